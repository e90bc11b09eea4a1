"""An evaluation on disk. An episode counts once its `record.json`, written last, is there."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

from filelock import FileLock, Timeout
from pydantic import Field, TypeAdapter, ValidationError

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB, read_bytes, write_whole
from sokoban_ladder.common.records import first_problem
from sokoban_ladder.evals.records import Broken, Finished, Scored
from sokoban_ladder.evals.settings import VERSION, Settings
from sokoban_ladder.policies.model.exchange import Answer
from sokoban_ladder.policies.model.transcript import TRANSCRIPT, read_transcript

SETTINGS, EPISODES, RECORD = "eval.json", "episodes", "record.json"
_RECORDS: TypeAdapter[Scored | Broken] = TypeAdapter(
    Annotated[Scored | Broken, Field(discriminator="status")]
)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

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

    def check(self, settings: Settings) -> None:
        """Refuse to mix this evaluation with another, or with other files."""
        if not (self.path / SETTINGS).exists():
            if any(not file.name.startswith(".") for file in self.path.glob("*")):
                raise InputError(f"{self.path} holds other files; give --out a new folder")
        elif (differences := self.settings().differences(settings)) and self._holds_work():
            raise InputError(
                f"{self.path} holds an evaluation with other settings: {'; '.join(differences)}."
                " Give --out a new folder."
            )

    def _holds_work(self) -> bool:
        """A run that never got an answer, say for a mistyped model, binds the folder to nothing."""
        return any(
            isinstance(self.record(key), Scored) or self.answers(key) for key in self.episode_keys()
        )

    @contextmanager
    def claimed(self, settings: Settings) -> Iterator[None]:
        self.check(settings)
        lock = FileLock(self.path / ".lock", timeout=0)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise InputError(f"another process is running the evaluation in {self.path}") from None
        except OSError as error:
            raise InputError(f"cannot write in {self.path}: {error.strerror}") from None
        try:
            self.check(settings)
            for draft in self.path.rglob(".*.part"):
                draft.unlink()
            if not (self.path / SETTINGS).exists() or self.settings() != settings:
                shutil.rmtree(self.path / EPISODES, ignore_errors=True)
                write_whole(
                    self.path / SETTINGS, settings.model_dump_json(indent=2) + "\n", replace=True
                )
            yield
        finally:
            lock.release()

    def episode(self, key: str) -> Path:
        return self.path / EPISODES / key

    def episode_keys(self) -> list[str]:
        """Seeds come in their numbers' order."""
        names = (folder.name for folder in (self.path / EPISODES).glob("*-*"))
        return sorted(names, key=lambda name: (len(name), name))

    def record(self, key: str) -> Scored | Broken | None:
        file = self.episode(key) / RECORD
        try:
            return _RECORDS.validate_json(read_bytes(file, MB)) if file.exists() else None
        except ValidationError as error:
            problem = first_problem(error)
            raise InputError(
                f"{file}: damaged ({problem}); remove it, and eval makes it again"
            ) from None

    def records(self) -> Iterator[Scored | Broken]:
        """Read afresh each time, so that memory does not grow with the evaluation."""
        return filter(None, map(self.record, self.episode_keys()))

    def scored(self) -> Iterator[Scored]:
        return (record for record in self.records() if isinstance(record, Scored))

    def answers(self, key: str) -> list[Answer]:
        exchanges = read_transcript(self.episode(key) / TRANSCRIPT)
        return [exchange.answer for exchange in exchanges if exchange.answer]

    def save(self, finished: Finished) -> None:
        files = finished.files | {RECORD: finished.record.model_dump_json() + "\n"}
        for name, content in files.items():
            write_whole(self.episode(finished.record.key) / name, content, replace=True)
