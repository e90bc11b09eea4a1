"""What only a real process shows of models/test_budget.py."""

import signal
from pathlib import Path

import pytest

from tests.support.data import read_json
from tests.support.processes import finish, start, wait_until
from tests.support.provider import O3_CHAT_USAGE, O3_USAGE, Reply

pytestmark = pytest.mark.usefixtures("no_backoff")
O3_USAGE |= {"output_tokens": 100}
O3_CHAT_USAGE |= {"completion_tokens": 100}


def test_an_answer_that_ctrl_c_drops_is_counted(provider):
    provider.script = lambda _: Reply(reasoning="so " * 2500, events=3, ending="stays open")
    process = start("exam", "--puzzles", 1, *provider.flags(), "--out", "x")
    wait_until(lambda: provider.calls)
    process.send_signal(signal.SIGINT)
    finish(process, 130)
    summary = read_json(Path("x/summary.json"))
    assert (summary["requests"], summary["outputTokens"]) == (1, 3000)
