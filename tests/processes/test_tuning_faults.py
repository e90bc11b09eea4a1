"""What only a real process shows of tuning/test_tuning_faults.py."""

from pathlib import Path

from tests.support.data import read_json
from tests.support.processes import start, wait_until
from tests.support.provider import Reply
from tests.support.pupil_and_coach import classroom
from tests.support.tuning_runs import START, page_text


def test_a_killed_tuning_says_that_its_spending_is_stale(provider):
    provider.script = lambda it: Reply(delay=60) if it.number == 45 else classroom()(it)
    flags = "--prompt", START, "--out", "t", "--max-requests", 150, "--concurrency", 1
    process = start("tune", *provider.flags(), *flags)
    wait_until(lambda: len(provider.calls) > 45)
    process.kill()
    process.communicate()
    summary = read_json(Path("t/summary.json"))
    assert summary["stale"] and 20 < summary["requests"] <= 45 and "Stale:" in page_text()
