"""This module reads the league's binary replays, which this package never writes.

A file holds `COWLDSOK`, a version, four strings of which the last is the configuration, a run of
records, and a hash for each tick. Numbers are little-endian, and a string follows its length.
"""

import json
import struct
from typing import Any

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.config import MAX_TICKS, PlayerInfo, ladder_config
from sokoban_ladder.game.plan import MAX_ACTIONS, Plan, Source
from sokoban_ladder.game.plan_reading import read_plan
from sokoban_ladder.game.results import Results
from sokoban_ladder.replay.format import Replay, StoredLevel, StoredTurn
from sokoban_ladder.rules.level import Tier
from sokoban_ladder.rules.room import DIRECTIONS

MAGIC = b"COWLDSOK"
_LEVEL, _PLAN, _NOTE, _STOP = 1, 2, 3, 4  # the kinds of record
_MAX_RECORDS = 4 * MAX_TICKS
_VERBS = ("moves", "push", "goto", "wait")
# The league's name for each setting, and ours.
_SETTINGS = {
    "variant": "variant",
    "parWeight": "par_weight",
    "turnMoves": "turn_moves",
    "levelTurnCap": "level_turn_cap",
    "maxTurns": "max_turns",
}


class _ByteReader:
    """A `_ByteReader` reads the fields of a binary file, one after another."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.offset = 0

    def take(self, count: int) -> bytes:
        """Return the next `count` bytes, or raise InputError if the file has fewer left."""
        if self.offset + count > len(self.data):
            raise InputError(f"the league replay is cut short or damaged at byte {self.offset}")
        self.offset += count
        return self.data[self.offset - count : self.offset]

    def numbers(self, layout: str) -> tuple[int, ...]:
        """Return the next numbers. `layout` gives their types, as a format of `struct`."""
        return struct.unpack("<" + layout, self.take(struct.calcsize("<" + layout)))

    def text(self) -> str:
        """Return the next string, which is stored as its length and then its UTF-8 bytes."""
        (length,) = self.numbers("I")
        return self.take(length).decode()


def read_league_replay(data: bytes) -> Replay:
    """Convert the bytes of a binary replay file to a `Replay`.

    Such files are written by Softmax's Sokoban league, whose game this project reimplements. Raise
    InputError if the file is damaged.
    """
    reader = _ByteReader(data)
    try:
        return _read_replay(reader)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"the league replay is damaged before byte {reader.offset}") from error


def _read_replay(reader: _ByteReader) -> Replay:
    """Read a whole binary replay file from `reader`, and return it as a `Replay`.

    A damaged file may raise InputError, or a built-in error such as ValueError or LookupError.
    """
    reader.take(len(MAGIC))
    (version,) = reader.numbers("H")
    if version != 1:
        raise InputError(
            f"league replay version {version} is not known; only version 1 can be read"
        )
    *_, config_json = [reader.text() for _ in range(4)]
    levels, turns, notes = _read_records(reader)
    (tick_count,) = reader.numbers("I")
    hashes = reader.numbers(f"{min(tick_count, MAX_TICKS + 1)}Q")
    if reader.offset != len(reader.data):
        raise ValueError("bytes after the hashes")

    notes_by_kind = {note.get("k"): note for note in notes}
    if "result" not in notes_by_kind:
        raise InputError("the league replay has no results; the game did not finish writing it")
    results = Results.model_validate(notes_by_kind["result"]["results"])
    seat = notes_by_kind.get(
        "register", {"name": results.names[0], "kind": results.policy_kinds[0]}
    )
    league_config = json.loads(config_json)
    settings = {name: league_config[key] for key, name in _SETTINGS.items() if key in league_config}
    directives = {note["turn"]: note for note in notes if note.get("k") == "directive"}
    tiers = [Tier(name) for name in league_config["tierLadder"]]
    return Replay(
        config=ladder_config(league_config["seed"], tiers, **settings),
        player=PlayerInfo(label=seat["name"], kind=seat["kind"]),
        levels=levels,
        turns=_with_dropped_counts(turns, directives, results),
        hashes=[f"{state_hash:016x}" for state_hash in hashes],
        results=results,
    )


def _read_records(
    reader: _ByteReader,
) -> tuple[list[StoredLevel], list[tuple[Source, Plan]], list[dict[str, Any]]]:
    """Read the main section of a binary replay, and return its levels, turns and JSON notes."""
    levels: list[StoredLevel] = []
    turns: list[tuple[Source, Plan]] = []
    notes: list[dict[str, Any]] = []
    (length,) = reader.numbers("I")
    end = reader.offset + length
    for _ in range(_MAX_RECORDS):
        if reader.offset == end:
            return levels, turns, notes
        kind, _tick = reader.numbers("BI")
        if kind == _LEVEL:
            levels.append(_read_level(reader))
        elif kind == _PLAN:
            turns.append(_read_turn(reader))
        elif kind == _NOTE:
            notes.append(json.loads(reader.text()))
        elif kind == _STOP:
            for _field in range(3):
                reader.text()  # skipped, since the results say the same
        else:
            break
    raise ValueError("not a record")


def _read_level(reader: _ByteReader) -> StoredLevel:
    reader.numbers("H")  # the level's number
    tier = Tier(reader.text())
    opt_pushes, relaxed, row_count = reader.numbers("HBH")
    rows = tuple(reader.text() for _ in range(row_count))
    (dead_square_count,) = reader.numbers("H")
    reader.take(2 * dead_square_count)  # skipped, since the dead squares follow from the rows
    return StoredLevel(rows=rows, tier=tier, opt_pushes=opt_pushes, relaxed=bool(relaxed))


def _read_turn(reader: _ByteReader) -> tuple[Source, Plan]:
    """Read one turn from a binary replay, and return who chose its actions, and the actions."""
    _turn, _level, source, action_count = reader.numbers("HHBH")
    if action_count > MAX_ACTIONS:
        raise ValueError("too many actions")
    entries = []
    for _ in range(action_count):
        verb = _VERBS[reader.numbers("B")[0]]
        seq = reader.text()
        box, direction, times, x, y = reader.numbers("5B")
        fields = {
            "seq": seq,
            "box": box,
            "dir": DIRECTIONS[direction],
            "times": times,
            "x": x,
            "y": y,
        }
        entries.append({"do": verb, **fields})
    plan = read_plan({"actions": entries, "say": reader.text(), "notes": reader.text()})
    return list(Source)[source], plan


def _with_dropped_counts(
    turns: list[tuple[Source, Plan]], directives: dict[int, dict[str, Any]], results: Results
) -> list[StoredTurn]:
    """Return `turns` as `StoredTurn`s, each with counts of the actions that the game dropped.

    A `StoredTurn` counts two kinds of dropped action: invalid ones, and those over the limit for a
    turn. A binary replay file has only each turn's combined count (in `directives`) and the
    episode's total for each kind (in `results`).

    So each turn's split is a guess. The totals are shared among the turns to match the combined
    counts, and the last turn takes any remainder.
    """
    overflow_left = results.actions_dropped
    invalid_left = results.replies_repaired
    stored = []
    for number, (source, plan) in enumerate(turns, 1):
        directive = directives.get(number, {})
        if number < len(turns):
            dropped = directive.get("dropped", 0)
        else:
            dropped = overflow_left + invalid_left
        overflow = min(dropped, overflow_left)
        invalid = min(dropped - overflow, invalid_left)
        overflow_left -= overflow
        invalid_left -= invalid
        drops = {
            "overflow": overflow,
            "invalid": invalid,
            "clipped": directive.get("truncated", False),
        }
        stored.append(StoredTurn(plan=Plan.model_validate(dict(plan) | drops), source=source))
    return stored
