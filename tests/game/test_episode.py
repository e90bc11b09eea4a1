"""The cases that the league's recordings do not reach."""

import json

import pytest
from hypothesis import given, settings, strategies as st

from sokoban_ladder import new_episode
from sokoban_ladder.game.config import PlayerInfo, ladder_config
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.results import EndRule
from sokoban_ladder.policies.baselines import nudger, pusher
from sokoban_ladder.rules.room import draw
from tests.support.games import board, episode_of, level, open_room, plan, plans


def test_a_turn_with_no_plan_waits_and_keeps_the_notes():
    episode = episode_of(open_room(), kind="llm")
    episode.play(plan("U", notes="remember"))
    assert episode.play(None).executed == "." * 20
    assert episode.observation()["notes"] == "remember"
    episode.play(plan())
    assert episode.observation()["notes"] == ""
    episode.stop(EndRule.FAULT)
    assert (episode.results()["llmTurns"], episode.results()["fallbackTurns"]) == (2, 1)


@pytest.mark.parametrize(
    ("last", "outcome", "score"),
    [("RRRR", "solved", 1_010_000), ("RDRUU", "deadlocked", 0), ("RRR", "outofsteps", 0)],
)
def test_what_happens_on_move_200_counts(last, outcome, score):
    episode = episode_of(open_room())
    for _ in range(9):
        episode.play(None)
    episode.play(plan("L" * (20 - len(last)) + last))
    results = episode.results()
    assert (results["levelOutcome"], results["levelMoves"]) == ([outcome], [200])
    assert (results["scores"], results["endRule"]) == ([score], "ladderComplete")


def test_the_sixtieth_turn_completes_the_ladder():
    episode = new_episode(1)
    while not episode.done:
        episode.play(None)
    results = episode.results()
    assert (results["endRule"], results["turnsPlayed"], results["finalTick"]) == (
        "ladderComplete",
        60,
        1200,
    )


def test_the_turn_cap():
    episode = episode_of(open_room(), open_room(), max_turns=2, turn_moves=3)
    episode.play(plan("RRRR"))
    assert episode.observation()["last_turn"]["truncated"]
    episode.play(None)
    results = episode.results()
    assert (results["reason"], results["endRule"], results["stepBudget"]) == (
        "complete",
        "turnCap",
        30,
    )
    assert (results["levelOutcome"], results["levelMoves"]) == (["outofsteps", "unreached"], [6, 0])


@pytest.mark.parametrize(
    ("rule", "reason"), [(EndRule.WALL_CLOCK, "deadline"), (EndRule.FAULT, "fault")]
)
def test_a_level_that_was_only_seen_is_unreached(rule, reason):
    episode = episode_of(open_room(), level("######", "#@$.*#", "######"))
    episode.play(plan("RRRR"))
    episode.observation()
    episode.stop(rule, "é" * 300)
    results = episode.results()
    assert (results["reason"], results["stopDetail"]) == (reason, "é" * 200)
    assert results["levelOutcome"] == ["solved", "unreached"]
    assert (results["levelOptPushes"], results["levelBoxesPlaced"]) == ([3, 0], [1, 0])
    assert results["scores"] == [1_010_196]


def test_levels_are_made_when_they_are_due():
    asked = []
    config = ladder_config(0, [open_room().tier] * 2)
    episode = Episode(config, lambda index: asked.append(index) or open_room(), PlayerInfo())
    assert asked == []
    episode.play(plan("RRRR"))
    assert asked == [0]


def test_a_crate_that_the_level_lacks_is_a_dropped_entry():
    turn = episode_of(open_room()).play(plan({"do": "push", "box": 1, "dir": "R"}, "U"))
    assert (turn.executed[:2], turn.dropped, turn.unreachable) == ("U.", 1, 0)


@pytest.mark.parametrize("baseline", [pusher, nudger])
def test_a_baseline_with_no_legal_push_waits(baseline):
    observation = episode_of(open_room()).observation()
    observation["board"] = draw(*board("#####", "#$@.#", "#####"))
    assert baseline(observation) == plan({"do": "wait"})


@pytest.mark.parametrize("seed", [-1, 2**63, 1.5, "7", True])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(ValueError, match="a seed must be a whole number"):
        new_episode(seed)


def cells_with(rows, glyphs):
    return [(x, y) for y, row in enumerate(rows) for x, glyph in enumerate(row) if glyph in glyphs]


@settings(max_examples=25)
@given(st.integers(10**12, 2**63 - 1), st.lists(plans, min_size=1, max_size=6))
def test_the_observation_agrees_with_its_board_and_keeps_secrets(seed, turns):
    episode = new_episode(seed, label="the-real-name")
    for turn in turns:
        seen = episode.observation()
        for key, glyphs in (("boxes", "$*"), ("targets", ".*+")):
            assert [(it["x"], it["y"]) for it in seen[key]] == cells_with(seen["board"], glyphs)
        assert [(seen["player"]["x"], seen["player"]["y"])] == cells_with(seen["board"], "@+")
        assert episode.plays[-1].level.room.xy(episode.plays[-1].position.cog) in cells_with(
            seen["board"], "@+"
        )
        text = json.dumps(seen | {"notes": ""})
        assert not any(it in text for it in (str(seed), "the-real-name", "score", "solution"))
        assert json.loads(json.dumps(seen)) == seen
        episode.play(turn)
