"""`record.json`: what a folder keeps of one task."""

import json
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path, PurePath
from typing import Any, Literal, NamedTuple, TypeAlias

from pydantic import Field, create_model

from sokoban_ladder.analysis.diagnosis import Diagnosis
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.records import Json, Record
from sokoban_ladder.common.stored import FOLDER_VERSION
from sokoban_ladder.models.usage import Usage

RECORD, PUZZLE_PAGE = "record.json", "puzzle.html"

Row: TypeAlias = Mapping[str, object]


class TaskRecord(Record):
    """A task that was played to its end. Each kind adds its facts, and an `analysis` of them."""

    version: int = FOLDER_VERSION
    key: str
    settings_sha256: str | None = None
    misses: dict[Miss, int]
    usage: Usage

    @classmethod
    @abstractmethod
    def judged_again(cls, facts: Json, folder: Path) -> "Finished":
        """The record of some stored facts with today's analysis, and the files that go with it."""

    @property
    @abstractmethod
    def value(self) -> int:
        """What the task earned."""

    @abstractmethod
    def rows(self) -> Iterator[tuple[str, Row]]:
        """Its rows, each with the name of its table."""

    def add_to(self, diagnosis: Diagnosis, folder: str) -> None:
        """Count its mistakes, with links to what its `folder` holds."""


class PuzzleRecord(TaskRecord):
    """The record of one reply on one board, which the viewer shows beside the solver's best."""

    status: Literal["graded"] = "graded"
    policy: str
    board: tuple[str, ...] = Field(alias="rows")
    analysis: Any

    @classmethod
    def judged_again(cls, facts: Json, folder: Path | None = None) -> "Finished":
        played = _without_analysis(cls).model_validate(facts | {"analysis": None})
        record = cls(**dict(played) | {"analysis": played.analyze()})
        data = json.dumps(record.presentation(), separators=(",", ":"))
        return Finished(record, {"puzzle.js": f"window.puzzle = {data};\n"})

    @abstractmethod
    def analyze(self) -> Record:
        """Today's analysis of its facts."""

    @abstractmethod
    def shown(self) -> tuple[str, list[Json]]:
        """What the page says that it is, and its sides. The player's side comes first."""

    @abstractmethod
    def in_words(self) -> str: ...

    @property
    def name(self) -> str:
        return self.key.replace("-", " ").replace("_", " ")

    @property
    def why_unusable(self) -> str:
        return ", then ".join(miss.words for miss in self.misses)

    def link(self, folder: str) -> str:
        return f"{PurePath(folder).parent.parent / PUZZLE_PAGE}?task={self.key}"

    def presentation(self) -> Json:
        about, sides = self.shown()
        return {
            "name": self.name.capitalize(),
            "policy": self.policy,
            "about": about,
            "sides": sides,
        }


@cache
def _without_analysis(record: type[PuzzleRecord]) -> type[PuzzleRecord]:
    return create_model(record.__name__, __base__=record, analysis=(None, None))


class ErrorRecord(Record):
    """A task that the provider, the agent's code or the harness broke. It has no score."""

    version: int = FOLDER_VERSION
    status: Literal["error"] = "error"
    key: str
    error: str
    traceback: str | None = None


class Finished(NamedTuple):
    """A record and its files. `told` is an error in full, for the user's eyes alone."""

    record: TaskRecord | ErrorRecord
    files: Mapping[str, str] = {}
    told: str = ""
