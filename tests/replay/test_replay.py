import gzip
import json
import zlib
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings, strategies as st

from sokoban_ladder import new_episode, run
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.results import EndRule
from sokoban_ladder.replay.replay_file import MAX_REPLAY_BYTES
from sokoban_ladder.runs.finished_run import Run
from sokoban_ladder.runs.loading import verify
from tests.support.data import DATA
from tests.support.games import plans

OURS = run("pusher", seed=42).files["replay.json"].encode()
THEIRS = (DATA / "league" / "replays" / "deadline-1.replay").read_bytes()


def verified(data):
    Path("replay").write_bytes(data)
    return verify(Path("replay"))[0]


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


@pytest.mark.parametrize("data", [OURS, THEIRS], ids=["ours", "league"])
@pytest.mark.parametrize("pack", [gzip.compress, zlib.compress])
def test_compressed(data, pack):
    assert verified(pack(data)).files == verified(data).files


def changed(place, value):
    replay = target = json.loads(OURS)
    *path, last = (int(key) if key.isdigit() else key for key in place.split("."))
    for key in path:
        target = target[key]
    target[last] = value(target[last]) if callable(value) else value
    return json.dumps(replay).encode()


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


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a replay"),
        (b"[" * 100_000, "not a replay"),
        (OURS[:5000], "damaged"),
        (THEIRS[:5000], "cut short"),
        (THEIRS[:-8] + bytes(8), "tick 138 "),
        (THEIRS[:8] + b"\2" + THEIRS[9:], "version 2 is not known"),
        (gzip.compress(OURS)[:-20], "data is cut short"),
        (gzip.compress(bytes(MAX_REPLAY_BYTES + 1)), "over the limit of 16 MB"),
        (bytes(MAX_REPLAY_BYTES + 1), "over the limit of 16 MB"),
    ],
    ids=range(9),
)
def test_refused_files(data, message):
    with pytest.raises(InputError, match=message):
        verified(data)


def test_a_league_fallback_turn_is_played_but_not_judged():
    # Turn 5 of level 2, source scripted: its one push is the level's fatal one.
    header = b"\x02\x47\0\0\0\x05\0\x01\0"
    data = THEIRS.replace(header + b"\1", header + b"\2").replace(
        b'"fallbackTurns":0', b'"fallbackTurns":1'
    )
    before, after = (verified(it).analysis.levels[1] for it in (THEIRS, data))
    assert (before.fatal_tick, before.cause) == (78, "fatal_push")
    assert (after.fatal_tick, after.cause, after.best) == (None, "no_usable_reply", before.best)


@pytest.mark.parametrize(
    "original", [changed("presentation", None), THEIRS], ids=["ours", "league"]
)
def test_damage_gives_a_replay_or_a_clear_error(original):
    chance, refused = Random(2), 0
    for _ in range(600):
        data = bytearray(original)
        for _ in range(chance.randint(1, 3)):
            data[chance.randrange(len(data))] = chance.choice(b'\0\1\xff0179 "[{-')
        refused += 1
        with suppress(InputError):
            assert verified(bytes(data)).episode.done
            refused -= 1
    assert refused > 50
