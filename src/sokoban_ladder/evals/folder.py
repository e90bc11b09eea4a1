"""An evaluation on disk. An episode counts once its `record.json`, written last, is there."""

import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from sokoban_ladder.analysis.review import ANALYSIS_VERSION
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB, read_bytes, write_whole
from sokoban_ladder.common.locks import sole_writer
from sokoban_ladder.common.records import first_problem
from sokoban_ladder.evals.metrics import Sample
from sokoban_ladder.evals.records import EPISODES, RECORD, Broken, Finished, Scored, ScoredFacts
from sokoban_ladder.evals.settings import VERSION, Settings
from sokoban_ladder.evals.tasks import Task
from sokoban_ladder.policies.model.transcript import TRANSCRIPT, Transcript
from sokoban_ladder.runs.loading import load_replay

SETTINGS = "eval.json"
_RECORDS: TypeAdapter[ScoredFacts | Broken] = TypeAdapter(
    Annotated[ScoredFacts | Broken, Field(discriminator="status")]
)

log = logging.getLogger(__name__)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._is_claimed = False
        self._judged_again: dict[str, Scored | Broken] = {}  # in a folder that we may only read

    def settings(self) -> Settings:
        file = self.path / SETTINGS
        if not file.is_file():
            raise InputError(f"{self.path} is not an evaluation: it has no {SETTINGS}")
        data = read_bytes(file, MB)
        try:
            return Settings.model_validate_json(data)
        except ValidationError as error:
            problem = f"damaged ({first_problem(error)})"
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            if json.loads(data)["version"] > VERSION:
                problem = "written by a newer release; upgrade sokoban-ladder"
        raise InputError(f"{file}: {problem}")

    def check(self, settings: Settings, tasks: Sequence[Task]) -> None:
        """Refuse to mix this evaluation with another, or with other files."""
        if not (self.path / SETTINGS).exists():
            if any(not file.name.startswith(".") for file in self.path.glob("*")):
                raise InputError(f"{self.path} holds other files; give `out=` a new folder")
        elif (stored := self.settings()) != settings and self.holds_work():
            if self._is_mended(stored, settings):
                return
            if differences := stored.differences(settings):
                raise InputError(
                    f"{self.path} holds an evaluation with other settings:"
                    f" {'; '.join(differences)}. Give `out=` a new folder."
                )
            if stored.reads_as_0_1_0 and self.missing(tasks):
                raise InputError(
                    f"{self.path} is from release 0.1.0, which asked models and read their replies"
                    " differently, so it cannot be extended. It still opens and compares;"
                    " to play more, give `out=` a new folder."
                )

    def _is_mended(self, stored: Settings, settings: Settings) -> bool:
        """Whether only the code differs, of an agent that raised: it was right to change that."""
        same = stored == settings.model_copy(
            update={"code_sha256": stored.code_sha256, "mended": stored.mended}
        )
        return same and any(isinstance(it, Broken) and it.traceback for it in self.records())

    def holds_work(self) -> bool:
        """Whether a score or an answer binds the folder to its settings."""
        return any(
            isinstance(self.record(key), Scored) or self.transcript(key).kept
            for key in self.episode_keys()
        )

    def missing(self, tasks: Sequence[Task]) -> list[Task]:
        """The tasks with no score. Errors come last, so that lasting ones hold up no other."""
        records = ((task, self.record(task.key)) for task in tasks)
        left = [(task, record) for task, record in records if not isinstance(record, Scored)]
        return [task for task, record in sorted(left, key=lambda pair: pair[1] is not None)]

    @contextmanager
    def claimed(self, settings: Settings, tasks: Sequence[Task]) -> Iterator[None]:
        with sole_writer(self.path):
            self.check(settings, tasks)
            for draft in self.path.rglob(".*.part"):
                draft.unlink()
            self._is_claimed = True
            self._judged_again.clear()
            stored = self.settings() if (self.path / SETTINGS).exists() else None
            if stored != settings:
                self._adopt(settings, stored)
            yield

    def _adopt(self, settings: Settings, stored: Settings | None) -> None:
        if not self.holds_work():
            for error in self.path.glob(f"{EPISODES}/*/{RECORD}"):
                error.unlink()  # the transcripts stay, since what they hold was paid for
        elif stored and stored.reads_as_0_1_0:
            return
        elif stored and (stored.mended or stored.code_sha256 != settings.code_sha256):
            log.warning("The agent's code has changed; %s keeps its earlier replies.", self.path)
            settings = settings.model_copy(update={"mended": True})
        write_whole(self.path / SETTINGS, settings.model_dump_json(indent=2) + "\n", replace=True)

    def episode(self, key: str) -> Path:
        return self.path / EPISODES / key

    def episode_keys(self) -> list[str]:
        """The episodes' names, with seeds in their numbers' order."""
        names = (folder.name for folder in (self.path / EPISODES).glob("*-*"))
        return sorted(names, key=lambda name: (len(name), name))

    def record(self, key: str) -> Scored | Broken | None:
        """An episode's record. One with another release's analysis is judged again."""
        file = self.episode(key) / RECORD
        if key in self._judged_again or not file.exists():
            return self._judged_again.get(key)
        try:
            stored = _RECORDS.validate_json(read_bytes(file, MB))
            if isinstance(stored, Broken):
                return stored
            if (
                isinstance(stored.analysis, dict)
                and stored.analysis.get("version") == ANALYSIS_VERSION
            ):
                return Scored.model_validate(dict(stored))
        except ValidationError as error:
            problem = first_problem(error)
            raise InputError(
                f"{file}: damaged ({problem}); remove it, and eval makes it again"
            ) from None
        finished = stored.judged(load_replay(self.episode(key)))
        if self._is_claimed:
            self.save(finished)
        else:
            self._judged_again[key] = finished.record
        return finished.record

    @cached_property
    def sample(self) -> Sample:
        """The metrics of the episodes that are there when it is first asked for."""
        return Sample(self.records())

    def records(self) -> Iterator[Scored | Broken]:
        """The records, read afresh each time, so that memory does not grow with the evaluation."""
        return filter(None, map(self.record, self.episode_keys()))

    def scored(self) -> Iterator[Scored]:
        return (record for record in self.records() if isinstance(record, Scored))

    def transcript(self, key: str) -> Transcript:
        return Transcript(self.episode(key) / TRANSCRIPT)

    def save(self, finished: Finished) -> None:
        files = finished.files | {RECORD: finished.record.model_dump_json() + "\n"}
        for name, content in files.items():
            write_whole(self.episode(finished.record.key) / name, content, replace=True)
