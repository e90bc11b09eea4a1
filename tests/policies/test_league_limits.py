"""What `--league` takes from the league, and the documented way into it."""

import re
import shlex

import pytest

from sokoban_ladder.policies.model import league_limits
from sokoban_ladder.policies.model.league_limits import Limits, TurnClock
from sokoban_ladder.policies.model.spec import LEAGUE_SLUG
from tests.support.data import ROOT
from tests.support.model_play import WIN, each_protocol, play
from tests.support.provider import Reply


@each_protocol
def test_the_strategy_stands_before_the_observation(provider, protocol):
    play(provider, protocol, Reply("Hm."), league=True, prompt="Go {right}.")
    for call in provider.calls:
        question = call.messages[0]["content"]
        assert "Go {right}." not in call.system
        assert question.index("rules come first") < question.index("Go {") < question.index('"you"')


@pytest.mark.parametrize(
    ("turn_before", "first", "allowed"),
    [
        (None, 1, [6, 3]),
        (None, 30, [6, 2.5]),
        (3, 5.8, [6, 2.7]),
        (1.6, 30, [6, 1.5]),
        (0.05, 30, [5.95, 0]),
    ],
)
def test_the_retry_has_what_the_turn_leaves(turn_before, first, allowed):
    clock = TurnClock()
    if turn_before is not None:
        clock.seconds_for(1)
        clock.count(turn_before)
    seconds = clock.seconds_for(1)
    clock.count(first)
    assert [seconds, clock.seconds_for(2)] == allowed


def test_the_pause_runs_from_the_last_request_though_it_was_a_retry():
    clock = TurnClock()
    for attempt, seconds in ((1, 4), (2, 0.6), (1, 30)):
        clock.seconds_for(attempt)
        clock.count(seconds)
    assert clock.seconds_for(2) == 0.5


def test_a_retry_waits_for_the_pause_too():
    clock = TurnClock(Limits(turn=5))
    clock.seconds_for(1)
    clock.count(0.1)
    assert clock.seconds_for(2) == 1.9


def test_a_retry_within_its_own_limit_and_past_the_turns_is_late(provider, monkeypatch):
    monkeypatch.setattr(
        league_limits, "Limits", lambda: Limits(1.3, first_request=0.6, retry=5, spacing=0)
    )
    episode = play(provider, "openai", Reply(delay=0.7), Reply(WIN.text, delay=0.3), league=True)
    assert [turn.misses for turn in episode.turns] == [("late", "late"), ()]


def test_the_documented_upload_gives_the_player_a_model():
    app = pytest.importorskip("coworld.cli").app
    from typer.main import get_command

    manual = (ROOT / "docs" / "league.md").read_text(encoding="utf-8").replace("\\\n", "")
    given = {}
    for line in re.findall(r"^coworld (.*)", manual, re.MULTILINE):
        name, *arguments = shlex.split(line)
        given[name] = get_command(app).commands[name].make_context(name, arguments).params
    upload = given["upload-policy"]
    assert (upload["use_llm"], upload["llm_model"]) == (True, LEAGUE_SLUG)
    assert upload["secret_env"][0].startswith("PLAYER_PROMPT=") and "submit" in given
