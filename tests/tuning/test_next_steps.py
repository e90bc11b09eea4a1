"""What a tuning takes from its coach, and the commands that it suggests."""

import shlex
from contextlib import suppress
from pathlib import Path

import pytest

from sokoban_ladder import ModelSpec
from sokoban_ladder.options import TuningOptions
from sokoban_ladder.tuning.coach import CoachError
from sokoban_ladder.tuning.next_steps import NextSteps
from sokoban_ladder.tuning.state import TuningState
from sokoban_ladder.tuning.tuning import Tuning
from tests.support.data import read_json
from tests.support.processes import sokoban
from tests.support.provider import Reply, failure
from tests.support.pupil_and_coach import classroom
from tests.support.tuning_runs import START

REFUSAL, NO_SUCH_MODEL = Reply("I cannot help with that."), failure(404)


def tune_with_bad_coach(provider, coachs_reply, league=False):
    provider.script = classroom(teacher=lambda _: coachs_reply)
    player, ended = ModelSpec("openai/fake", START, base_url=provider.url, league=league), []
    steps = NextSteps(Path("t"), provider.flags(), ["--coach", "openai/bad"])
    options = TuningOptions(out="t", max_requests=100, coach="openai/bad")
    with suppress(CoachError):
        Tuning(player, options, steps).run(ended.append)
    return ended[0]


def test_a_reply_that_was_sent_back_is_no_candidate_when_it_comes_again(provider):
    outcome = tune_with_bad_coach(provider, REFUSAL)
    assert [candidate.prompt for candidate in outcome.candidates] == [START]
    assert "could not be used" in outcome.ending


@pytest.mark.parametrize(("reply", "folder"), [(REFUSAL, "t-1"), (NO_SUCH_MODEL, "t")])
def test_a_failed_coach_is_not_suggested_again(provider, reply, folder):
    outcome = tune_with_bad_coach(provider, reply)
    (command,) = outcome.next_commands
    assert "--coach" not in command and f"--out {folder} " in command
    assert "another --coach" in outcome.advice


def test_a_gain_in_the_league_is_confirmed_with_the_leagues_fallback(provider):
    tune_with_bad_coach(provider, NO_SUCH_MODEL, league=True)
    state = TuningState.model_validate(read_json(Path("t/tune.json")))
    steps = NextSteps(Path("t"), [*provider.flags(), "--league"])
    before, after, _ = steps.confirm(state, "best.txt").commands
    assert "--fallback pusher" in before and "--fallback pusher" in after
    sokoban(*shlex.split(after)[1:], "--dry-run")
