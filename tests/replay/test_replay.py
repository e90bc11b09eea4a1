import gzip
import zlib
from contextlib import suppress
from random import Random

import pytest

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.replay.replay_file import MAX_REPLAY_BYTES
from tests.support.replays import OURS, THEIRS, changed, verified


@pytest.mark.parametrize("data", [OURS, THEIRS], ids=["ours", "league"])
@pytest.mark.parametrize("pack", [gzip.compress, zlib.compress])
def test_compressed(data, pack):
    assert verified(pack(data)).files == verified(data).files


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
