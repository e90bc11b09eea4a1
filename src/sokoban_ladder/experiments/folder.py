"""This module reads and writes a folder of results on disk.

The folder holds its settings, the list of samples that were asked for, and one subfolder for each
sample. A sample counts once its `record.json`, which is written last, is there.
"""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import Field

from sokoban_ladder.analysis.review import ANALYSIS_VERSION
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import make_folder, write_whole
from sokoban_ladder.common.record import Json, Record
from sokoban_ladder.common.stored import FOLDER_VERSION, current_record, current_settings, reading
from sokoban_ladder.experiments.stop import Stop
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.levels.collection import Coverage
from sokoban_ladder.models.prices import Price
from sokoban_ladder.models.transcript import TRANSCRIPT, Transcript
from sokoban_ladder.tasks.registry import TASKS
from sokoban_ladder.tasks.result_set import Missing
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.sample_records import (
    BEGUN,
    RECORD,
    Begun,
    ErrorRecord,
    PuzzleRecord,
    TaskRecord,
)
from sokoban_ladder.tasks.settings import Settings
from sokoban_ladder.tasks.task import AnyTask, Sample

SETTINGS = "eval.json"
ASKED = "asked.json"
SUMMARY = "summary.json"


class Requested(Record):
    """A `Requested` lists every episode or puzzle that a results folder was ever meant to hold.

    It also holds the price of the model's tokens, and is stored as `asked.json`.
    """

    version: int = FOLDER_VERSION
    tasks: list[str] = Field(default_factory=list)  # the names of the samples' folders
    # Each puzzle's length in pushes, which only release 0.4.0 chose during play and stored.
    lengths: dict[str, int] = Field({}, exclude_if=lambda lengths: not lengths)
    price: Price | None = None  # the user's own, for answers whose cost was not reported
    listed_price: Price | None = None  # the model's published price
    collection: Coverage | None = None  # of the last file of levels that was played whole
    # Why the last command that played left samples unplayed, if it did.
    stop: Stop | None = Field(None, exclude_if=lambda stop: stop is None)


class Folder:
    """A `Folder` reads and writes the files of one player's results on one task.

    A sample's saved result is graded again as it is read, if an older version of the analysis
    graded it. The new result is written back if `may_write` is true, and is otherwise kept in
    memory.
    """

    def __init__(self, path: Path, may_write: bool = False) -> None:
        self.path = path
        self._may_write = may_write
        self._judged_again: dict[SampleId, TaskRecord] = {}
        self._hashed: tuple[Settings, str] | None = None

    @property
    def exists(self) -> bool:
        return (self.path / SETTINGS).is_file()

    @cached_property
    def settings(self) -> Settings:
        """Return the settings with which this folder's results were produced.

        Raises InputError if they are missing or cannot be read.
        """
        if not self.exists:
            raise InputError(f"{self.path} is not a folder of results: it has no {SETTINGS}")
        with reading(self.path / SETTINGS) as fields:
            settings = Settings.model_validate(current_settings(fields))
        if settings.kind not in TASKS:
            raise InputError(f"{self.path}: written by a newer release; upgrade sokoban-ladder")
        return settings

    @cached_property
    def asked(self) -> Requested:
        """Return the puzzles or episodes requested so far, and token prices, from `asked.json`."""
        if not (self.path / ASKED).exists():
            return Requested()
        with reading(self.path / ASKED) as fields:
            return Requested.model_validate(fields)

    @contextmanager
    def stored_summary(self) -> Iterator[Json]:
        """Open `summary.json` as a dict for a `with` block, whose errors then name that file.

        The dict is empty if there is no such file.
        """
        if not (self.path / SUMMARY).exists():
            yield {}
            return
        with reading(self.path / SUMMARY) as fields:
            yield fields

    @property
    def task(self) -> AnyTask:
        return TASKS[self.settings.kind]

    @property
    def _settings_hash(self) -> str:
        """Return the hash of `settings`, which is worked out again only if they are replaced."""
        if not self._hashed or self._hashed[0] is not self.settings:
            self._hashed = self.settings, self.settings.sha256
        return self._hashed[1]

    @property
    def _samples_folder(self) -> Path:
        return self.path / f"{self.task.unit}s"

    def place(self, sample_id: SampleId) -> Path:
        """Return the path of a sample's own subfolder."""
        return self._samples_folder / str(sample_id)

    def file(self, sample_id: SampleId, name: str) -> Path:
        """Return the path of a file in a sample's subfolder."""
        return self.path.joinpath(f"{self.task.unit}s/{sample_id}/{name}")  # one join is faster

    def transcript(self, sample_id: SampleId) -> Transcript:
        return Transcript(self.file(sample_id, TRANSCRIPT))

    def sample_ids(self) -> list[SampleId]:
        """Return the id of every sample that was requested or begun in this folder.

        Numbered samples are sorted by number. Any others come first, in the order requested.
        """
        _, subfolders, _ = next(os.walk(self._samples_folder), ("", [], []))
        begun = sorted(name for name in subfolders if not name.startswith("."))
        ids = []
        for name in dict.fromkeys([*self.asked.tasks, *begun]):
            try:
                ids.append(SampleId.parse(name))
            except ValueError:
                stray = self._samples_folder / name
                raise InputError(
                    f"{stray} is not one of this folder's {self.task.unit}s; move it out"
                ) from None
        return sorted(ids, key=lambda sample_id: -1 if sample_id.index is None else sample_id.index)

    def record(self, sample_id: SampleId) -> TaskRecord | ErrorRecord | None:
        """Return a sample's saved result or saved error, or None if it has neither yet."""
        file = self.file(sample_id, RECORD)
        if sample_id in self._judged_again or not file.exists():
            return self._judged_again.get(sample_id)
        scorer = self.task.scorer
        with reading(file, advice="; remove it to have it made again") as stored:
            fields = current_record(stored, self._settings_hash_for)
            if fields["key"] != str(sample_id):
                self._refuse(sample_id, f"it is the record of {fields['key'][:40]}")
            if fields["status"] == "error":
                return ErrorRecord.model_validate(fields)
            accepted_hashes = (self._settings_hash, *self.settings.earlier_stamps)
            if fields["settingsSha256"] not in accepted_hashes:
                self._refuse(sample_id, "it was played under other settings")
            version = (fields.get("analysis") or {}).get("version")
            if version == ANALYSIS_VERSION or "analysis" not in scorer.model_fields:
                return scorer.model_validate(fields)
            record = scorer.from_facts(fields | {"version": FOLDER_VERSION}, file.parent)
        if self._may_write:
            self.save(record)
        else:
            self._judged_again[sample_id] = record.model_copy(update={"files": {}})
        return record

    def _settings_hash_for(self, label: str, variant: str) -> str:
        """Return a hash of the settings that are assumed to have produced an old result.

        Older results were saved without that hash. They name only the player (`label`) and the
        variant of the task (`variant`). If both match this folder's settings, the hash of those
        settings is returned. Otherwise the empty string is returned.
        """
        own_label = PlayerInfo(label=self.settings.policy).label
        if label == own_label and variant == self.settings.variant:
            return self.settings.sha256
        return ""

    def _refuse(self, sample_id: SampleId, why: str) -> None:
        """Raise InputError to say that a sample's files belong to a different results folder."""
        raise InputError(f"{self.place(sample_id)} does not belong there: {why}; move it out")

    def played(self, sample_id: SampleId) -> Any:
        """Return a sample's record if it was played to its end, or else None."""
        record = self.record(sample_id)
        return record if isinstance(record, TaskRecord) else None

    def played_records(self) -> Iterator[TaskRecord]:
        """Return the records of all the samples that were played to their end."""
        return filter(None, map(self.played, self.sample_ids()))

    def holds_answers(self) -> bool:
        """Return whether this folder holds any scored sample or any saved answer from a model.

        If it does, its settings must not be replaced.
        """
        return self.exists and any(
            self.played(sample_id) or self.transcript(sample_id).reusable_exchanges
            for sample_id in self.sample_ids()
        )

    def begin(self, sample: Sample[Any]) -> None:
        """Mark a sample as started on disk, so that it counts as missing until it has a score."""
        if self.task.begun:
            note = self.task.begun(sample).model_dump_json() + "\n"
            write_whole(self.place(sample.id) / BEGUN, note, replace=True)
        else:
            make_folder(self.place(sample.id))

    def take_back(self, sample_id: SampleId) -> None:
        """Delete a started sample's subfolder, so that the sample counts as never started.

        Nothing is deleted if a request was sent for the sample, or if it ended as an error.
        """
        place = self.place(sample_id)
        if all(file.name == BEGUN for file in place.iterdir()):
            shutil.rmtree(place)

    def missing_answer(self, sample_id: SampleId, is_error: bool) -> Missing | None:
        """Return a placeholder for a sample that has no score, or None if it was never begun.

        `is_error` is true if the sample ended in an error, and false if it is just unfinished.
        """
        place = self.place(sample_id)
        if not place.exists():
            return None
        try:
            with reading(place / BEGUN, advice="; remove it") as fields:
                begun = Begun.model_validate(fields)
        except InputError as error:
            # A running command may add or remove the file at any moment, so it is not looked for.
            if not isinstance(error.__cause__, FileNotFoundError):
                raise
            return self.unreadable_answer(sample_id)._replace(is_error=is_error)
        return Missing(sample_id, cluster=begun.cluster, is_error=is_error, pushes=begun.pushes)

    def unreadable_answer(self, sample_id: SampleId) -> Missing:
        """Return a placeholder for the result of a sample whose files are absent or damaged.

        It holds only what can be worked out from the sample's id.
        """
        cluster = None if self.task.begun else str(sample_id.first)
        return Missing(sample_id, cluster, pushes=self.asked.lengths.get(str(sample_id)))

    def unscored(self, samples: Sequence[Sample[Any]]) -> list[Sample[Any]]:
        """Return those of `samples` that have no score yet.

        The ones that ended as errors come last, so that they do not delay the untried ones.
        """
        untried = []
        errors = []
        for sample in samples:
            record = self.record(sample.id)
            if record is None:
                untried.append(sample)
            elif isinstance(record, ErrorRecord):
                errors.append(sample)
        return untried + errors

    def expect(
        self,
        ids: Iterable[SampleId],
        price: Price | None,
        listed_price: Price | None = None,
        collection: Coverage | None = None,
    ) -> None:
        """Add `ids` to this results folder's list of requested samples, without writing to disk.

        The method `save_asked` writes that list later, together with these values:

        - `price`: the token price that the user gave.
        - `listed_price`: the model's published token price.
        - `collection`: how many levels could be played, if the user supplied a file of levels.
        """
        self.asked = Requested(
            tasks=list(dict.fromkeys([*self.asked.tasks, *map(str, ids)])),
            lengths=self.asked.lengths,
            price=price,
            listed_price=listed_price,
            collection=collection,
            stop=self.asked.stop,
        )

    def save_asked(self) -> None:
        """Write the list of samples that were asked for to `asked.json`."""
        write_whole(self.path / ASKED, self.asked.model_dump_json() + "\n", replace=True)

    def save_stop(self, stop: Stop | None) -> None:
        """Write to `asked.json` why play stopped early, or with None, that it did not."""
        self.asked = self.asked.model_copy(update={"stop": stop})
        self.save_asked()

    def forget(self, ids: Sequence[SampleId]) -> None:
        """Delete the episodes or puzzles `ids` from this results folder.

        Any for which a request was already sent to the model is kept.
        """
        unpaid = [sample_id for sample_id in ids if not self.transcript(sample_id).usage.requests]
        dropped = set(map(str, unpaid))
        kept = [name for name in self.asked.tasks if name not in dropped]
        self.asked = self.asked.model_copy(update={"tasks": kept})
        self.save_asked()
        for sample_id in unpaid:
            shutil.rmtree(self.place(sample_id))

    def save(self, record: TaskRecord | ErrorRecord) -> None:
        """Write a sample's result or error to its subfolder.

        Any files that go with a result, such as a replay, are written first.
        """
        place = self.place(SampleId.parse(record.key))
        files = {}
        if isinstance(record, TaskRecord):
            record = record.model_copy(update={"settings_sha256": self.settings.sha256})
            files = record.files
        for name, content in {**files, RECORD: record.model_dump_json() + "\n"}.items():
            write_whole(place / name, content, replace=True)
        if isinstance(record, TaskRecord):
            (place / BEGUN).unlink(missing_ok=True)


def puzzle_at(path: Path) -> PuzzleRecord | None:
    """Return the saved result of the puzzle whose own subfolder is `path`.

    Return None if `path` is not a puzzle's subfolder. Raise InputError if the puzzle has no score.
    """
    place = path.resolve()
    if place.parent.name != "puzzles" or not (place.parents[1] / SETTINGS).is_file():
        return None
    try:
        sample_id = SampleId.parse(place.name)
    except ValueError:
        raise InputError(f"{path}: no such puzzle has been played") from None
    record = Folder(place.parents[1]).record(sample_id)
    if isinstance(record, ErrorRecord):
        raise InputError(f"{path} was not played: {record.error}")
    if not isinstance(record, PuzzleRecord):
        raise InputError(f"{path}: no such puzzle has been played")
    return record
