"""`episodes.csv` and `levels.csv`."""

import codecs
import csv
from collections.abc import Iterable, Iterator
from pathlib import Path

from sokoban_ladder.common.files import writing
from sokoban_ladder.evals.folder import Folder
from sokoban_ladder.evals.records import Broken, Scored

_EPISODE_COLUMNS = (
    "episode,seed,title,status,score,perfectScore,win,levelsSolved,turns,fallbackTurns,"
    "requests,inputTokens,outputTokens,latencyMs,pusherScore,error"
)
_LEVEL_COLUMNS = (
    "episode,seed,level,title,tier,optPushes,optMoves,outcome,cause,moves,best,slow,fatalTick,"
    "fallbackTurns"
)

Row = dict[str, object]


def write_tables(folder: Folder) -> None:
    _write(folder.path / "episodes.csv", _EPISODE_COLUMNS, map(_episode_row, folder.records()))
    levels = (row for record in folder.scored() for row in _level_rows(record))
    _write(folder.path / "levels.csv", _LEVEL_COLUMNS, levels)


def _write(path: Path, columns: str, rows: Iterable[Row]) -> None:
    with writing(path, replace=True) as file:
        # The byte-order mark tells Excel that this is UTF-8.
        text = codecs.getwriter("utf-8-sig")(file)
        table = csv.DictWriter(text, columns.split(","), extrasaction="ignore")
        table.writeheader()
        table.writerows({name: _inert(value) for name, value in row.items()} for row in rows)


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def _names(key: str) -> Row:
    kind, _, number = key.partition("-")
    return {"episode": key, "seed": number if kind == "seed" else None}


def _episode_row(record: Scored | Broken) -> Row:
    row = _names(record.key) | {"status": record.status}
    if isinstance(record, Broken):
        return row | {"error": record.error}
    results = record.results
    return (
        row
        | record.usage.as_dict()
        | {
            "title": record.analysis.levels[0].title,
            "score": results.scores[0],
            "perfectScore": record.analysis.perfect_score,
            "win": results.win[0],
            "levelsSolved": results.levels_solved,
            "turns": results.turns_played,
            "fallbackTurns": results.fallback_turns,
            "pusherScore": record.pusher.score,
        }
    )


def _level_rows(record: Scored) -> Iterator[Row]:
    for number, level in enumerate(record.analysis.levels, 1):
        yield _names(record.key) | {"level": number} | level.as_dict()
