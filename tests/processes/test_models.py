"""What only a real process shows of models/test_models.py."""

import signal
from pathlib import Path

import pytest

from tests.support.data import read_json
from tests.support.processes import finish, sokoban, start, wait_until
from tests.support.provider import Reply, like_pusher

pytestmark = pytest.mark.usefixtures("no_backoff")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_writes_what_was_played(provider, number):
    provider.script = lambda call: like_pusher(call) if call.number < 4 else Reply(delay=600)
    process = start("run", "--seed", 42, *provider.flags(), "--out", "out")
    wait_until(lambda: len(provider.calls) == 5)
    process.send_signal(number)
    finish(process, 130)
    results = read_json(Path("out/results.json"))
    assert (results["reason"], results["levelsSolved"], results["turnsPlayed"]) == ("fault", 1, 4)
    assert "interrupted" in results["stopDetail"]

    provider.script, flags = like_pusher, (*provider.flags(), "--out", "out")
    assert "go on from it with --resume" in sokoban("run", *flags, status=2).err
    assert "score 2,170,275" in sokoban("run", *flags, "--resume").out
    assert len(provider.calls) == 25 + 1
    assert "exists already" in sokoban("run", *flags, "--resume", status=2).err
