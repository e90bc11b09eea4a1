"""What only a real process shows of models/test_paid_answers.py."""

import os
import pty
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.data import read_json
from tests.support.processes import BIN, environment, finish, sokoban, start, wait_until
from tests.support.provider import Reply, failure, in_order, like_pusher


def test_a_folder_has_one_player_at_a_time(provider):
    provider.script = lambda _: Reply(delay=600)
    first = start("run", *provider.flags(), "--out", "out")
    wait_until(lambda: provider.calls)
    for second in (("run", *provider.flags()), ("play",)):
        assert "another process" in sokoban(*second, "--out", "out", status=2).err
    first.kill()
    first.communicate()
    assert len(provider.calls) == 1
    sokoban("run", "--out", "out")


@pytest.mark.parametrize("command", [("run", "--seed"), ("eval", "--seeds")])
def test_closing_the_terminal_saves(provider, command):
    provider.script = lambda call: Reply(like_pusher(call).text, delay=call.number == 4)
    screen, terminal = pty.openpty()
    arguments = [BIN / "sokoban", *command, "42", *provider.flags(), "--out", "out"]
    process = subprocess.Popen(arguments, env=environment(), stdout=terminal, stderr=terminal)
    os.close(terminal)
    os.set_blocking(screen, False)
    wait_until(lambda: len(provider.calls) == 5)
    os.close(screen)
    for _ in range(2):
        process.send_signal(signal.SIGHUP)
        time.sleep(0.05)
    assert process.wait(60) == 130
    if command[0] == "run":
        assert read_json(Path("out/results.json"))["turnsPlayed"] == 4
    else:
        assert read_json(Path("out/summary.json"))["unfinished"] == 1
    assert next(Path("out").rglob("transcript.jsonl")).read_text().count("\n") == 5


def test_a_closed_pipe_costs_an_evaluation_nothing(provider):
    provider.script = in_order(Reply(delay=5.5))  # so that a line of progress falls due
    process = start("eval", "--seeds", "1,42", *provider.flags(), "--out", "e", program="sokoban")
    process.stdout.close()
    process.stderr.close()
    assert process.wait(200) == 0
    assert read_json(Path("e/summary.json"))["episodes"] == 2


def test_when_credit_runs_out_the_answers_in_flight_are_kept(provider):
    provider.script = lambda call: failure(402) if call.number == 3 else Reply(delay=2)
    process = start("eval", "--seeds", "0..99", "--concurrency", 4, "--out", "e", *provider.flags())
    assert "out of credit" in finish(process, 1).err and len(provider.calls) == 4
    assert len(list(Path("e").rglob("transcript.jsonl"))) == 3
    assert read_json(Path("e/summary.json"))["errors"] == 0
