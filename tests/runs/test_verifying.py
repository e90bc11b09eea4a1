"""A true replay verifies, and a changed one is refused with the place of the change."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from sokoban_ladder import new_episode
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.results import EndRule
from sokoban_ladder.runs.finished_run import Run
from tests.support.games import plans
from tests.support.replays import OURS, changed, verified


@settings(max_examples=15)
@given(
    st.integers(0, 2**63 - 1),
    st.lists(plans, max_size=25),
    st.sampled_from([EndRule.FAULT, EndRule.WALL_CLOCK]),
)
def test_any_episodes_replay_verifies(seed, turns, rule):
    episode = new_episode(seed, kind="llm")
    for turn in turns:
        if not episode.done:
            episode.play(turn)
    episode.stop(rule, "why")
    again = verified(Run(episode).files["replay.json"].encode()).episode
    assert (again.results(), again.hashes) == (episode.results(), episode.hashes)


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("hashes.99", "0" * 16, r"tick 100 \(turn 6\) differs"),
        ("hashes", lambda it: it[:-1], "tick 430 .* no hash"),
        ("hashes", lambda it: [*it, it[0]], "tick 431 has a hash"),
        ("turns.1.plan", None, "tick 21 "),
        ("turns", lambda it: [*it, it[0]], "turn 26 is recorded after"),
        ("levels", lambda it: it[:2], "level 3, which the replay lacks"),
        ("levels.0.rows.0", "#### #####", "walled all round"),
        ("results.scores", [9_000_000], "results.scores differs"),
        ("results.endRule", "fault", "results.endRule differs"),
        ("config.seed", 43, "results.seed differs"),
        (
            "presentation.levels.2.pushes.0.verdict",
            "fatal",
            "presentation.levels.2.pushes.0.verdict",
        ),
        ("presentation.perfectScore", 1, "presentation.perfectScore"),
        ("version", 3, "version 3 is newer"),
        ("format", "other", "not a replay"),
    ],
)
def test_a_change_is_named(place, value, message):
    with pytest.raises(InputError, match=message):
        verified(changed(place, value))


@pytest.mark.parametrize("relaxed", [b"false", b"true"])
def test_levels_must_be_the_seeds_even_with_no_presentation(relaxed):
    replay = json.loads(
        OURS.replace(b'"seed":42', b'"seed":43').replace(
            b'"relaxed":false', b'"relaxed":' + relaxed
        )
    )
    replay["results"]["levelTierRelaxed"] = [it["relaxed"] for it in replay["levels"]]
    del replay["presentation"]
    with pytest.raises(InputError, match="level 1 is not the one that seed 43 gives"):
        verified(json.dumps(replay).encode())


def test_a_files_level_must_take_the_pushes_that_it_states(released):
    replay = json.loads(Path("file-run/replay.json").read_text())
    replay["levels"][0]["optPushes"] += 1
    replay["results"]["levelOptPushes"][0] += 1
    with pytest.raises(InputError, match="level 1 does not take the"):
        verified(json.dumps(replay).encode())


def test_old_judgments_are_made_again():
    old = changed("presentation", {"version": 1, "levels": "whatever it was"})
    assert verified(old).files["replay.json"].encode() == OURS
