"""The CSV files, from which every figure on a page can be worked out."""

import codecs
import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from pydantic.alias_generators import to_camel

from sokoban_ladder.common.files import writing
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.evals.episodes import Scored
from sokoban_ladder.evals.folder import Folder
from sokoban_ladder.evals.puzzles import Graded
from sokoban_ladder.evals.records import Broken, Played

_UNUSABLE = {reason: to_camel(f"unusable_{reason}") for reason in Miss}
_COSTS = ["dollars", "uncounted", *_UNUSABLE.values()]
_UNITS = ["replies", "entries", "moves", "pushes", "levels"]
COLUMNS = {
    "episodes.csv": [
        *("episode", "seed", "title", "status", "score", "perfectScore", "win", "levelsSolved"),
        *("turns", "fallbackTurns", "requests", "inputTokens", "outputTokens", "latencyMs"),
        *("pusherScore", "error", *_COSTS, *_UNITS, "thinkingTokens", "wasted"),
    ],
    "levels.csv": [
        *("episode", "seed", "level", "title", "tier", "optPushes", "optMoves", "outcome", "cause"),
        *("moves", "best", "slow", "fatalTick", "fallbackTurns", "fatal", "bestByChance"),
        *("safeByChance", "points", "movesLeft", "pusherSolved"),
    ],
    "puzzles.csv": [
        *("puzzle", "status", "points", "distance", "most", "pusher", "random", "usable"),
        *("executed", "board", "requests", "inputTokens", "outputTokens", "latencyMs", "error"),
        *(*_COSTS, "turns", *_UNITS, "thinkingTokens", "wasted"),
    ],
    "mistakes.csv": ["task", "kind", "count", "points", "weight", "moves"],
}

Row = Mapping[str, object]


def write_tables(folder: Folder, place: Path) -> None:
    rows = {f"{folder.settings.unit}s.csv": (_task_row(folder, key) for key in folder.task_keys())}
    if not folder.settings.is_exam:
        rows["levels.csv"] = (row for it in folder.records(Scored) for row in _level_rows(it))
    rows["mistakes.csv"] = (
        finding.as_dict() | {"task": record.key}
        for record in folder.records(Played)  # type: ignore[type-abstract]
        for finding in record.analysis.diagnosis
    )
    for name, table in rows.items():
        write_table(place / name, COLUMNS[name], table)


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    with writing(path, replace=True) as file:
        # The byte-order mark tells Excel that this is UTF-8.
        table = csv.DictWriter(
            codecs.getwriter("utf-8-sig")(file, "replace"), columns, extrasaction="ignore"
        )
        table.writeheader()
        table.writerows({name: _inert(value) for name, value in row.items()} for row in rows)


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def _names(key: str) -> dict[str, object]:
    kind, _, number = key.partition("-")
    return {"episode": key, "puzzle": number, "seed": number if kind == "seed" else None}


def _task_row(folder: Folder, key: str) -> Row:
    record = folder.record(key)
    usage = folder.usage(key, record)
    row = _names(key) | usage.as_dict() | {"dollars": usage.dollars(folder.ledger.price)}
    if usage.requests and not usage.tokens:
        row |= dict.fromkeys(("inputTokens", "outputTokens", "dollars"))  # unknown, and not 0
    if record is None:
        return row | {"status": "unfinished"}
    if isinstance(record, Broken):
        return row | {"status": record.status, "error": record.error}
    row |= {column: record.misses.get(reason, 0) for reason, column in _UNUSABLE.items()}
    row |= {unit: record.analysis.totals.get(unit, 0) for unit in ("turns", *_UNITS)}
    if isinstance(record, Graded):
        about = {"status": record.status, "usable": record.plan is not None}
        return row | dict(record.analysis) | about | {"board": "|".join(record.rows)}
    assert isinstance(record, Scored)
    results = record.results
    return row | {
        "status": record.status,
        "title": record.analysis.levels[0].title,
        "score": results.scores[0],
        "perfectScore": record.analysis.perfect_score,
        "win": results.win[0],
        "levelsSolved": results.levels_solved,
        "fallbackTurns": results.fallback_turns,
        "pusherScore": record.pusher.score,
    }


def _level_rows(record: Scored) -> Iterator[Row]:
    for index, level in enumerate(record.analysis.levels):
        beside = {"points": record.points(index), "pusherSolved": record.pusher.solved[index]}
        yield _names(record.key) | {"level": index + 1} | level.as_dict() | beside
