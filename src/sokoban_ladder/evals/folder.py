"""An evaluation or exam on disk. A task counts once its `record.json`, written last, is there."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB, read_bytes, write_whole
from sokoban_ladder.common.records import Record, first_problem
from sokoban_ladder.evals.episodes import ScoredFacts
from sokoban_ladder.evals.puzzles import GradedFacts
from sokoban_ladder.evals.records import RECORD, Broken, Finished, Played, Tasks
from sokoban_ladder.evals.settings import VERSION, Settings
from sokoban_ladder.levels.collection import Coverage
from sokoban_ladder.models.prices import Price
from sokoban_ladder.models.transcript import TRANSCRIPT, Transcript
from sokoban_ladder.models.usage import Usage

SETTINGS, LEDGER = "eval.json", "asked.json"
_KEY = re.compile(r"level-[0-9a-f]{16}|[a-z_]+-(?:0|[1-9][0-9]*)")
_RECORDS: TypeAdapter[ScoredFacts | GradedFacts | Broken] = TypeAdapter(
    Annotated[ScoredFacts | GradedFacts | Broken, Field(discriminator="status")]
)

Stored = TypeVar("Stored", bound=Record)
Kind = TypeVar("Kind", bound=Played)


class Ledger(Record):
    """`asked.json`: every task that a command has asked for, in order, and the prices."""

    version: Literal[2] = 2
    tasks: list[str] = Field(default_factory=list)
    price: Price | None = None  # the user's own, for answers whose cost was not reported
    listed_price: Price | None = None
    collection: Coverage | None = None  # of the last file of levels that was played whole


class Folder:
    """One that `may_write` stores what it judges again; any other keeps that in memory."""

    def __init__(self, path: Path, may_write: bool = False) -> None:
        self.path, self._may_write = path, may_write
        self._judged_again: dict[str, Played | Broken] = {}

    @cached_property
    def settings(self) -> Settings:
        if not (self.path / SETTINGS).is_file():
            raise InputError(f"{self.path} is not an evaluation or an exam: it has no {SETTINGS}")
        return self._read(SETTINGS, Settings)

    @cached_property
    def ledger(self) -> Ledger:
        return self._read(LEDGER, Ledger) if (self.path / LEDGER).exists() else Ledger()

    def _read(self, name: str, model: type[Stored]) -> Stored:
        data = read_bytes(self.path / name, 64 * MB)
        try:
            return model.model_validate_json(data)
        except ValidationError as error:
            problem = f"damaged ({first_problem(error)})"
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            if json.loads(data)["version"] > VERSION:
                problem = "written by a newer release; upgrade sokoban-ladder"
        raise InputError(f"{self.path / name}: {problem}")

    def place(self, key: str) -> Path:
        """A task's own folder."""
        return self.path / f"{self.settings.unit}s" / key

    def task_keys(self) -> list[str]:
        """Every task that was asked for or begun: by number, or in their file's order."""
        begun = sorted(it.name for it in self.place("").glob("[!.]*") if it.is_dir())
        keys = list(dict.fromkeys([*self.ledger.tasks, *begun]))
        if stray := next((key for key in keys if not _KEY.fullmatch(key)), None):
            raise InputError(f"{self.place(stray)} is no {self.settings.unit} of ours; move it out")
        return sorted(
            keys, key=lambda key: (0, "") if key.startswith("level-") else (len(key), key)
        )

    def record(self, key: str) -> Played | Broken | None:
        """A task's record. One with another release's analysis is judged again."""
        file = self.place(key) / RECORD
        if key in self._judged_again or not file.exists():
            return self._judged_again.get(key)
        try:
            stored = _RECORDS.validate_json(read_bytes(file, MB))
            if foreign := self._foreign(key, stored):
                raise InputError(f"{file.parent} does not belong there: {foreign}; move it out")
            if isinstance(stored, Broken):
                return stored
            if stored.is_current:
                return stored.with_analysis()
        except ValidationError as error:
            problem = first_problem(error)
            raise InputError(
                f"{file}: damaged ({problem}); remove it to have it made again"
            ) from None
        finished = stored.judged_again(file.parent)
        if self._may_write:
            self.save(finished)
        else:
            self._judged_again[key] = finished.record
        return finished.record

    def _foreign(self, key: str, record: Played | Broken) -> str | None:
        if record.key != key:
            return f"it is the record of {record.key[:40]}"
        if isinstance(record, Broken):
            return None
        settings = self.settings
        if isinstance(record, GradedFacts) != settings.is_exam:
            return f"it is no {settings.unit}"
        # Release 0.1.0 stamped no record, and only its scripted ones can lie beside newer ones.
        may_lack_stamp = settings.version == 1 or not (settings.model or settings.code_sha256)
        stamp = record.settings_sha256 or (may_lack_stamp and settings.sha256)
        other = None if stamp == settings.sha256 else "it was played under other settings"
        return record.foreign_to(settings) or other

    def records(self, kind: type[Kind]) -> Iterator[Kind]:
        """The records of a kind, read afresh, so that memory does not grow with the folder."""
        return (it for it in map(self.record, self.task_keys()) if isinstance(it, kind))

    def usage(self, key: str, record: Played | Broken | None) -> Usage:
        """What a task has cost, whether or not it was finished."""
        return record.usage if isinstance(record, Played) else self.transcript(key).usage

    def transcript(self, key: str) -> Transcript:
        return Transcript(self.place(key) / TRANSCRIPT)

    def holds_work(self) -> bool:
        """Whether a score or an answer binds the folder to its settings."""
        return (self.path / SETTINGS).exists() and any(
            isinstance(self.record(key), Played) or self.transcript(key).kept
            for key in self.task_keys()
        )

    def missing(self, tasks: Tasks) -> Tasks:
        """The tasks with no score. Errors come last, so that lasting ones hold up no other."""
        records = ((task, self.record(task.key)) for task in tasks)
        left = [(task, record) for task, record in records if not isinstance(record, Played)]
        return [task for task, record in sorted(left, key=lambda pair: pair[1] is not None)]

    def save(self, finished: Finished) -> None:
        record = finished.record
        if isinstance(record, Played):
            record = record.model_copy(update={"settings_sha256": self.settings.sha256})
        for name, content in (finished.files | {RECORD: record.model_dump_json() + "\n"}).items():
            write_whole(self.place(record.key) / name, content, replace=True)
