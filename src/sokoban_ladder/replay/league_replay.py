"""Read the league's binary replays (`COWLDSOK`). They are never written."""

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
_LEVEL, _PLAN, _NOTE, _STOP = 1, 2, 3, 4
_MAX_RECORDS = 4 * MAX_TICKS
_VERBS = ("moves", "push", "goto", "wait")
_SETTINGS = {
    "variant": "variant",
    "parWeight": "par_weight",
    "turnMoves": "turn_moves",
    "levelTurnCap": "level_turn_cap",
    "maxTurns": "max_turns",
}


class _Bytes:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def take(self, count: int) -> bytes:
        if self.at + count > len(self.data):
            raise InputError(f"the league replay is cut short or damaged at byte {self.at}")
        self.at += count
        return self.data[self.at - count : self.at]

    def numbers(self, layout: str) -> tuple[int, ...]:
        return struct.unpack("<" + layout, self.take(struct.calcsize("<" + layout)))

    def text(self) -> str:
        return self.take(*self.numbers("I")).decode()


def read_league_replay(data: bytes) -> Replay:
    file = _Bytes(data)
    try:
        return _read(file)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"the league replay is damaged before byte {file.at}") from error


def _read(file: _Bytes) -> Replay:
    file.take(len(MAGIC))
    (version,) = file.numbers("H")
    if version != 1:
        raise InputError(f"league replay version {version} is not known; version 1 is")
    *_, config = [file.text() for _ in range(4)]
    levels, turns, notes = _read_records(file)
    (ticks,) = file.numbers("I")
    hashes = file.numbers(f"{min(ticks, MAX_TICKS + 1)}Q")
    if file.at != len(file.data):
        raise ValueError("bytes after the hashes")

    named = {note.get("k"): note for note in notes}
    if "result" not in named:
        raise InputError("the league replay has no results; the game did not finish writing it")
    results = Results.model_validate(named["result"]["results"])
    seat = named.get("register", {"name": results.names[0], "kind": results.policy_kinds[0]})
    stated = json.loads(config)
    settings = {name: stated[key] for key, name in _SETTINGS.items() if key in stated}
    directives = {note["turn"]: note for note in notes if note.get("k") == "directive"}
    return Replay(
        config=ladder_config(stated["seed"], [*map(Tier, stated["tierLadder"])], **settings),
        player=PlayerInfo(label=seat["name"], kind=seat["kind"]),
        levels=levels,
        turns=_with_drops(turns, directives, results),
        hashes=[f"{value:016x}" for value in hashes],
        results=results,
    )


def _read_records(
    file: _Bytes,
) -> tuple[list[StoredLevel], list[tuple[Source, Plan]], list[dict[str, Any]]]:
    levels: list[StoredLevel] = []
    turns: list[tuple[Source, Plan]] = []
    notes: list[dict[str, Any]] = []
    (length,) = file.numbers("I")
    end = file.at + length
    for _ in range(_MAX_RECORDS):
        if file.at == end:
            return levels, turns, notes
        kind, _tick = file.numbers("BI")
        if kind == _LEVEL:
            levels.append(_read_level(file))
        elif kind == _PLAN:
            turns.append(_read_turn(file))
        elif kind == _NOTE:
            notes.append(json.loads(file.text()))
        elif kind == _STOP:
            file.text(), file.text(), file.text()  # the results say the same
        else:
            break
    raise ValueError("not a record")


def _read_level(file: _Bytes) -> StoredLevel:
    file.numbers("H")
    tier = Tier(file.text())
    opt_pushes, relaxed, row_count = file.numbers("HBH")
    rows = tuple(file.text() for _ in range(row_count))
    file.take(2 * file.numbers("H")[0])  # the dead squares follow from the rows
    return StoredLevel(rows=rows, tier=tier, opt_pushes=opt_pushes, relaxed=bool(relaxed))


def _read_turn(file: _Bytes) -> tuple[Source, Plan]:
    _turn, _level, source, action_count = file.numbers("HHBH")
    if action_count > MAX_ACTIONS:
        raise ValueError("too many actions")
    entries = []
    for _ in range(action_count):
        verb, seq = _VERBS[file.numbers("B")[0]], file.text()
        box, way, times, x, y = file.numbers("5B")
        fields = {"seq": seq, "box": box, "dir": DIRECTIONS[way], "times": times, "x": x, "y": y}
        entries.append({"do": verb, **fields})
    plan = read_plan({"actions": entries, "say": file.text(), "notes": file.text()})
    return list(Source)[source], plan


def _with_drops(
    turns: list[tuple[Source, Plan]], directives: dict[int, dict[str, Any]], results: Results
) -> list[StoredTurn]:
    """The league keeps each turn's sum of dropped entries, and their two kinds only as totals.

    So the totals are dealt out over the turns' sums; the last turn takes any remainder.
    """
    overflow_left, invalid_left = results.actions_dropped, results.replies_repaired
    stored = []
    for number, (source, plan) in enumerate(turns, 1):
        directive = directives.get(number, {})
        dropped = (
            directive.get("dropped", 0) if number < len(turns) else overflow_left + invalid_left
        )
        overflow = min(dropped, overflow_left)
        invalid = min(dropped - overflow, invalid_left)
        overflow_left, invalid_left = overflow_left - overflow, invalid_left - invalid
        drops = {
            "overflow": overflow,
            "invalid": invalid,
            "clipped": directive.get("truncated", False),
        }
        stored.append(StoredTurn(plan=Plan.model_validate(dict(plan) | drops), source=source))
    return stored
