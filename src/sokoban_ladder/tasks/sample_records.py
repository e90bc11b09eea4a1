"""`record.json`: what a folder keeps of one sample."""

import json
from abc import abstractmethod
from functools import cache
from pathlib import Path, PurePath
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, create_model

from sokoban_ladder.analysis.diagnosis import Diagnosis, Finding
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.record import Json, Record
from sokoban_ladder.common.stored import FOLDER_VERSION
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.tasks.sample_id import SampleId

RECORD = "record.json"
BEGUN = "begun.json"
PUZZLE_PAGE = "puzzle.html"


class MistakeRow(NamedTuple):
    kind: str
    count: int  # type: ignore[assignment]
    points: float
    moves: float

    @classmethod
    def of(cls, found: Finding) -> Self:
        return cls(found.kind, found.count, found.points, found.moves)


class Totals(NamedTuple):
    """What a sample's mistakes are out of."""

    turns: int = 0
    replies: int = 0
    entries: int = 0
    moves: int = 0
    pushes: int = 0
    levels: int = 0

    @classmethod
    def of(cls, totals: dict[str, int]) -> Self:
        return cls(*(totals.get(name, 0) for name in cls._fields))


class TaskRecord(Record):
    """A sample that was played to its end. A task's scorer adds its own facts, and its row."""

    version: int = FOLDER_VERSION
    key: str
    status: str = "graded"
    settings_sha256: str | None = None
    misses: dict[Miss, int]
    usage: Usage
    files: dict[str, str] = Field({}, exclude=True, repr=False)  # to be written beside it

    @classmethod
    def judged(cls, facts: Json, folder: Path | None = None) -> Self:
        """From a dialogue's facts, or from stored ones whose `analysis` is old."""
        return cls.model_validate(facts)

    @abstractmethod
    def row(self) -> Any:
        """A NamedTuple, whose fields are the CSV's columns.

        A field that is annotated with a heading is on the page too. One that is a NamedTuple is
        spread into columns, and a list of them is a table of its own.
        """

    @property
    def id(self) -> SampleId:
        return SampleId.parse(self.key)

    @property
    def name(self) -> str:
        return self.id.words

    @property
    def pushes_to_solve(self) -> int | None:
        """Return the length of its puzzle, if failures are to be shown from the shortest."""
        return None

    @property
    def cluster(self) -> str:
        """Results that share this are not independent."""
        return str(self.id.first)

    @property
    def link(self) -> str | None:
        """From the folder to its page."""
        return None

    @property
    def remarks(self) -> list[str]:
        """How it went, in words that other results may share."""
        return []

    @property
    def turns_without_reply(self) -> tuple[int, int]:
        """How many, and of how many turns."""
        return int(0 < self.usage.replies <= sum(self.misses.values())), 1

    def add_to(self, diagnosis: Diagnosis, folder: str) -> None:
        """Count its mistakes, with links to what its `folder` holds."""


class PuzzleRecord(TaskRecord):
    """The record of a reply on one board, which the viewer shows beside the solver's best."""

    policy: str
    board: tuple[str, ...] = Field(alias="rows")
    analysis: Any

    @classmethod
    def judged(cls, facts: Json, folder: Path | None = None) -> Self:
        played = _without_analysis(cls).model_validate(facts | {"analysis": None})
        record = cls(**dict(played) | {"analysis": played.analyze()})
        data = json.dumps(record.presentation(), separators=(",", ":"))
        return record.model_copy(update={"files": {"puzzle.js": f"window.puzzle = {data};\n"}})

    @abstractmethod
    def analyze(self) -> Record:
        """Today's analysis of its facts."""

    @abstractmethod
    def shown(self) -> tuple[str, list[Json]]:
        """What the page calls it, and its sides. One for each of the player's turns comes first."""

    @abstractmethod
    def in_words(self) -> str: ...

    @property
    def why_unusable(self) -> str:
        return ", then ".join(miss.words for miss in self.misses)

    @property
    def link(self) -> str:
        return f"{PUZZLE_PAGE}?task={self.key}"

    def link_from(self, folder: str) -> str:
        return str(PurePath(folder).parent.parent / self.link)

    def presentation(self) -> Json:
        about, sides = self.shown()
        name = self.name[:1].upper() + self.name[1:]
        shown = {"name": name, "policy": self.policy, "about": about, "sides": sides}
        return shown | {"opensAt": self.first_fault()}

    def first_fault(self) -> int:
        """The move at which its page opens."""
        return 0


@cache
def _without_analysis(record: type[PuzzleRecord]) -> type[PuzzleRecord]:
    return create_model(record.__name__, __base__=record, analysis=(None, None))


class Begun(Record):
    """`begun.json` says which puzzle a sample is, from when it is asked until it has a score."""

    version: int = FOLDER_VERSION
    cluster: str
    pushes: int | None


class ErrorRecord(Record):
    """A sample that the provider, the agent's code or the harness broke. It has no score."""

    version: int = FOLDER_VERSION
    status: Literal["error"] = "error"
    key: str
    error: str
    traceback: str | None = None
