"""What only a real process shows of policies/test_agents.py."""

import signal
from pathlib import Path

from sokoban_ladder import (
    load_replay,
)
from tests.support.agent_module import calls, mine as mine
from tests.support.processes import finish, start, wait_until


def test_ctrl_c_does_not_wait_for_an_agent_that_hangs(mine):
    process = start(
        "run", "--agent", "mine:play", "--out", "out", program="sokoban", env={"HANG_AT": 3}
    )
    wait_until(lambda: Path("calls").exists() and calls() == 3)
    process.send_signal(signal.SIGINT)
    finish(process, 130)
    assert load_replay("out").results["turnsPlayed"] == 2
