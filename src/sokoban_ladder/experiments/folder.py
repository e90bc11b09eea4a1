"""A folder of results on disk. A sample counts once its `record.json`, written last, is there."""

import re
import shutil
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import Field

from sokoban_ladder.analysis.review import ANALYSIS_VERSION
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import make_folder, write_whole
from sokoban_ladder.common.record import Record
from sokoban_ladder.common.stored import FOLDER_VERSION, current_record, current_settings, reading
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.levels.collection import Coverage
from sokoban_ladder.models.prices import Price
from sokoban_ladder.models.transcript import TRANSCRIPT, Transcript
from sokoban_ladder.tasks.horizon.fitted import fitted_figures
from sokoban_ladder.tasks.registry import TASKS
from sokoban_ladder.tasks.result_set import Missing
from sokoban_ladder.tasks.sample_records import BEGUN, RECORD, Begun, ErrorRecord, TaskRecord
from sokoban_ladder.tasks.settings import Settings
from sokoban_ladder.tasks.task import Sample, Task

SETTINGS = "eval.json"
ASKED = "asked.json"
SUMMARY = "summary.json"
_KEY = re.compile(r"(?:level-[0-9a-f]{16}|[a-z_]+-(?:0|[1-9][0-9]*))(?:\.[1-9][0-9]{0,3})?")


class Requested(Record):
    """`asked.json`: every task that a command has asked for, in order, and the prices."""

    version: int = FOLDER_VERSION
    tasks: list[str] = Field(default_factory=list)
    lengths: dict[str, int] = Field({}, exclude_if=lambda chosen: not chosen)  # of 0.4.0's rounds
    price: Price | None = None  # the user's own, for answers whose cost was not reported
    listed_price: Price | None = None
    collection: Coverage | None = None  # of the last file of levels that was played whole


class Folder:
    """One that `may_write` stores what it judges again; any other keeps that in memory."""

    def __init__(self, path: Path, may_write: bool = False) -> None:
        self.path, self._may_write = path, may_write
        self._judged_again: dict[str, TaskRecord | ErrorRecord] = {}

    @cached_property
    def settings(self) -> Settings:
        if not (self.path / SETTINGS).is_file():
            raise InputError(f"{self.path} is not a folder of tasks: it has no {SETTINGS}")
        with reading(self.path / SETTINGS) as fields:
            settings = Settings.model_validate(current_settings(fields))
        if settings.kind not in TASKS:
            raise InputError(f"{self.path}: written by a newer release; upgrade sokoban-ladder")
        return settings

    @cached_property
    def asked(self) -> Requested:
        if not (self.path / ASKED).exists():
            return Requested()
        with reading(self.path / ASKED) as fields:
            return Requested.model_validate(fields)

    @cached_property
    def fitted_figures(self) -> dict[str, Any]:
        """These are the figures that an earlier release fitted, which no summary may replace."""
        if not self.settings.fitted_by:
            return {}
        if not (self.path / SUMMARY).exists():
            return fitted_figures({})
        with reading(self.path / SUMMARY) as fields:
            return fitted_figures(fields)

    @property
    def task(self) -> Task:
        return TASKS[self.settings.kind]

    def place(self, key: str) -> Path:
        """A task's own folder."""
        return self.path / f"{self.task.unit}s" / key

    def transcript(self, key: str) -> Transcript:
        return Transcript(self.place(key) / TRANSCRIPT)

    def task_keys(self) -> list[str]:
        """Every task that was asked for or begun: by number, or in their file's order."""
        begun = sorted(it.name for it in self.place("").glob("[!.]*") if it.is_dir())
        keys = list(dict.fromkeys([*self.asked.tasks, *begun]))
        if stray := next((key for key in keys if not _KEY.fullmatch(key)), None):
            raise InputError(f"{self.place(stray)} is no {self.task.unit} of ours; move it out")
        return sorted(keys, key=lambda key: -1 if (number := number_in(key)) is None else number)

    def record(self, key: str) -> TaskRecord | ErrorRecord | None:
        """A task's record. One with an older analysis is judged again."""
        file, scorer = self.place(key) / RECORD, self.task.scorer
        if key in self._judged_again or not file.exists():
            return self._judged_again.get(key)
        with reading(file, advice="; remove it to have it made again") as stored:
            fields = current_record(stored, self._stamp_for)
            if fields["key"] != key:
                self._refuse(key, f"it is the record of {fields['key'][:40]}")
            if fields["status"] == "error":
                return ErrorRecord.model_validate(fields)
            if fields["settingsSha256"] not in (
                self.settings.sha256,
                *self.settings.earlier_stamps,
            ):
                self._refuse(key, "it was played under other settings")
            version = (fields.get("analysis") or {}).get("version")
            if version == ANALYSIS_VERSION or "analysis" not in scorer.model_fields:
                return scorer.model_validate(fields)
            record = scorer.judged(fields | {"version": FOLDER_VERSION}, file.parent)
        if self._may_write:
            self.save(record)
        else:
            self._judged_again[key] = record.model_copy(update={"files": {}})
        return record

    def _stamp_for(self, label: str, variant: str) -> str:
        ours = PlayerInfo(label=self.settings.policy).label, self.settings.variant
        return self.settings.sha256 if (label, variant) == ours else ""

    def _refuse(self, key: str, why: str) -> None:
        raise InputError(f"{self.place(key)} does not belong there: {why}; move it out")

    def played(self, key: str) -> Any:
        """A task's record if it was played to its end, and else None."""
        return record if isinstance(record := self.record(key), TaskRecord) else None

    def holds_answers(self) -> bool:
        """Whether a score or an answer binds the folder to its settings."""
        return (self.path / SETTINGS).exists() and any(
            self.played(key) or self.transcript(key).kept for key in self.task_keys()
        )

    def begin(self, sample: Sample) -> None:
        """Note that a sample is being asked, so that it counts as missing until it has a score."""
        if self.task.begun:
            note = self.task.begun(sample).model_dump_json() + "\n"
            write_whole(self.place(sample.key) / BEGUN, note, replace=True)
        else:
            make_folder(self.place(sample.key))

    def take_back(self, key: str) -> None:
        """Undo `begin`, unless a request was sent or the sample ended as an error."""
        place = self.place(key)
        if all(file.name == BEGUN for file in place.iterdir()):
            shutil.rmtree(place)

    def missing_answer(self, key: str, is_error: bool) -> Missing | None:
        """Return what is known of a sample that has no score, or None if it was never begun."""
        place = self.place(key)
        if not place.exists():
            return None
        if not (place / BEGUN).exists():
            return self.unreadable_answer(key)._replace(is_error=is_error)
        with reading(place / BEGUN, advice="; remove it") as fields:
            begun = Begun.model_validate(fields)
        return Missing(key, begun.cluster, is_error, begun.pushes)

    def unreadable_answer(self, key: str) -> Missing:
        """Return as much of a missing answer as its key tells."""
        cluster = None if self.task.begun else key.partition(".")[0]
        return Missing(key, cluster, pushes=self.asked.lengths.get(key))

    def unscored(self, samples: Sequence[Sample]) -> list[Sample]:
        """Those with no score. Errors come last, so that lasting ones hold up no other."""
        records = ((sample, self.record(sample.key)) for sample in samples)
        left = [pair for pair in records if not isinstance(pair[1], TaskRecord)]
        return [sample for sample, _ in sorted(left, key=lambda pair: pair[1] is not None)]

    def ask_for(self, keys: Iterable[str], **more: object) -> None:
        self.asked = self.asked.model_copy(update=more)
        self._write_asked(list(dict.fromkeys([*self.asked.tasks, *keys])))

    def forget(self, keys: Sequence[str]) -> None:
        """Drop some tasks that are no longer wanted, unless they hold what was paid for."""
        unpaid = [key for key in keys if not self.transcript(key).usage.requests]
        self._write_asked([key for key in self.asked.tasks if key not in unpaid])
        for key in unpaid:
            shutil.rmtree(self.place(key))

    def _write_asked(self, keys: list[str]) -> None:
        self.asked = self.asked.model_copy(update={"tasks": keys, "version": FOLDER_VERSION})
        write_whole(self.path / ASKED, self.asked.model_dump_json() + "\n", replace=True)

    def save(self, record: TaskRecord | ErrorRecord) -> None:
        files = {}
        if isinstance(record, TaskRecord):
            record = record.model_copy(update={"settings_sha256": self.settings.sha256})
            files = record.files
        for name, content in {**files, RECORD: record.model_dump_json() + "\n"}.items():
            write_whole(self.place(record.key) / name, content, replace=True)
        if isinstance(record, TaskRecord):
            (self.place(record.key) / BEGUN).unlink(missing_ok=True)


def number_in(key: str) -> int | None:
    """A task's number, unless it is known by its board."""
    return None if key.startswith("level-") else int(key.partition(".")[0].rpartition("-")[2])
