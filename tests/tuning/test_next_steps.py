"""What a tuning takes from its coach, and the commands that it suggests."""

import shlex
from pathlib import Path

import pytest

from sokoban_ladder.tuning.next_steps import NextSteps
from sokoban_ladder.tuning.state import TuningState
from tests.support.data import read_json
from tests.support.processes import sokoban
from tests.support.provider import Reply, failure
from tests.support.pupil import classroom
from tests.support.tunings import START, tune

REFUSING = classroom(teacher=lambda _: Reply("I cannot help with that."))


def tune_with(provider, *flags, status=0):
    budget = "--max-requests", 100
    sokoban(
        "tune", *provider.flags(), "--prompt", START, "--out", "t", *budget, *flags, status=status
    )
    return read_json(Path("t/summary.json"))


def test_a_reply_that_was_sent_back_is_no_candidate_when_it_comes_again(provider):
    provider.script = REFUSING
    outcome = tune(provider, 100)
    assert [candidate.prompt for candidate in outcome.candidates] == [START]
    assert "could not be used" in outcome.ending


@pytest.mark.parametrize(
    ("script", "status"), [(REFUSING, 0), (classroom(teacher=lambda _: failure(404)), 1)]
)
def test_a_failed_coach_is_not_suggested_again(provider, script, status):
    provider.script = script
    summary = tune_with(provider, "--coach", "openai/bad", status=status)
    (command,) = summary["nextCommands"]
    assert "--coach" not in command and "another --coach" in summary["advice"]
    sokoban(*shlex.split(command)[1:], "--coach", "openai/good", "--dry-run")


@pytest.mark.parametrize("flags", [[], ["--league"]])
def test_a_gain_in_the_league_is_confirmed_with_the_leagues_fallback(provider, flags):
    provider.script = REFUSING
    tune_with(provider, *flags)
    state = TuningState.model_validate(read_json(Path("t/tune.json")))
    steps = NextSteps(Path("t"), [*map(str, provider.flags()), *flags])
    for command in steps.confirm(state, "best.txt").commands[:2]:
        assert ("--fallback pusher" in command) == bool(flags)
        sokoban(*shlex.split(command)[1:], "--dry-run")
