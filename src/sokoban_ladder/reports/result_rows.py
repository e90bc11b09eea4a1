"""This module makes the rows that `load_results` returns for one folder.

A row has the folder's settings, the cells of its CSV, the last answer, and any keys that were kept
from a line of a file of answers.
"""

from collections.abc import Iterator
from enum import Enum
from hashlib import sha256
from pathlib import Path

from sokoban_ladder.common.prose import split_thinking
from sokoban_ladder.common.record import Json
from sokoban_ladder.common.text import encodable
from sokoban_ladder.experiments.names import settings_of
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.models.exchange import Answer
from sokoban_ladder.models.saved import response_of
from sokoban_ladder.models.transcript import TRANSCRIPT, last_exchange
from sokoban_ladder.reports.tables import main_rows, tables_of
from sokoban_ladder.tasks.sample_id import SampleId

_ANSWER_COLUMNS = ("text", "thinking", "reportedModel")
_OWN_KEY_PREFIX = "line."  # for a user's key that has the name of one of our columns
_PLAIN_TYPES = {str, int, float, bool, type(None)}


def rows_of(name: str, snapshot: Snapshot) -> Iterator[Json]:
    """Yield a row for each sample of the folder called `name`, with a score or without."""
    task = snapshot.task
    csv_columns = tables_of(task)[f"{task.unit}s"]
    settings = _setting_cells(name, snapshot)
    blank = dict.fromkeys([*settings, *csv_columns, *_ANSWER_COLUMNS]) | settings
    board_ids = _board_ids(snapshot) if task.takes_boards else None
    for sample_id, cells in (*main_rows(snapshot), *_damaged_rows(snapshot)):
        row = blank.copy()
        for column, value in cells.items():
            if column in row:
                row[column] = value if type(value) in _PLAIN_TYPES else _text_of(value)
        if board_ids is not None:
            row["boardId"] = board_ids.get(sample_id)
        if snapshot.settings.player_kind != "scripted":
            _add_transcript(row, snapshot.folder.file(sample_id, TRANSCRIPT))
        yield row


def _setting_cells(name: str, snapshot: Snapshot) -> Json:
    """Return a folder's name and settings. Those whose names mean more in a row are renamed."""
    settings = snapshot.settings
    chosen = settings_of(snapshot)
    return {
        "folder": name,
        "kind": settings.kind,
        "policy": settings.policy,
        "playerKind": settings.player_kind,
        "boardForm": chosen.pop("board"),
        "replyForm": chosen.pop("reply"),
        **chosen,
        "league": bool(chosen["league"]),
        "baseUrl": settings.base_url,
        "variant": settings.variant,
        "turnLimit": settings.turns,
        "puzzleSet": settings.puzzle_set,
        "seed": settings.seed,
    }


def _damaged_rows(snapshot: Snapshot) -> Iterator[tuple[SampleId, Json]]:
    """Yield the id and the few known cells of each sample whose record cannot be read."""
    readable = set(snapshot.ids)
    damaged = (missing.id for missing in snapshot.results.missing if missing.id not in readable)
    for sample_id, why in zip(damaged, snapshot.damaged, strict=True):
        cells = {"sample": sample_id.epoch, "status": "damaged", "error": why}
        yield sample_id, snapshot.task.id_columns(sample_id) | cells


def _board_ids(snapshot: Snapshot) -> dict[SampleId, str]:
    """Return a hash of each begun sample's board, which is the same in every folder."""
    clusters: dict[SampleId, str | None] = {
        result.id: result.cluster for result in snapshot.results
    }
    clusters |= {missing.id: missing.cluster for missing in snapshot.results.missing}
    return {
        sample_id: sha256(board.encode()).hexdigest()[:16]
        for sample_id, board in clusters.items()
        if board
    }


def _text_of(value: object) -> str:
    """Return a cell that is not of a built-in type, such as an enum, as its text in the CSV."""
    return str(value.value if isinstance(value, Enum) else value)


def _add_transcript(row: Json, transcript: Path) -> None:
    """Add a sample's last answer to its row, and the keys that were kept from its line."""
    if not (exchange := last_exchange(transcript)):
        return
    if exchange.answer:
        row |= _answer_cells(exchange.answer)
    for name, value in exchange.other_keys.items():
        # A name that has the prefix already gets it again, so that no two names become one.
        is_taken = name in row or name.startswith(_OWN_KEY_PREFIX)
        row[_OWN_KEY_PREFIX + name if is_taken else name] = value


def _answer_cells(answer: Answer) -> Json:
    """Return an answer's text and its thinking, wherever its provider put that thinking."""
    response = response_of(answer)
    text, in_tags = split_thinking(answer.text)
    thoughts = [thought.strip() for thought in (response.thinking, *in_tags)]
    return {
        "text": text,
        "thinking": encodable("\n\n".join(filter(None, thoughts))) or None,
        "reportedModel": response.model,
    }
