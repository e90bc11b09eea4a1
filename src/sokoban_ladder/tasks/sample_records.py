"""This module holds the formats in which a folder stores one sample, such as `record.json`."""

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
    """A `MistakeRow` says how often a sample had one kind of mistake, and what that cost."""

    kind: str
    count: int  # type: ignore[assignment]
    points: float
    moves: float

    @classmethod
    def of(cls, finding: Finding) -> Self:
        """Return the row for one finding of a diagnosis."""
        return cls(
            kind=finding.kind, count=finding.count, points=finding.points, moves=finding.moves
        )


class Totals(NamedTuple):
    """`Totals` counts a sample's turns, moves and so on, to give each mistake a rate."""

    turns: int = 0
    replies: int = 0
    entries: int = 0
    moves: int = 0
    pushes: int = 0
    levels: int = 0

    @classmethod
    def of(cls, totals: dict[str, int]) -> Self:
        """Return the totals that a diagnosis counted. Any that it lacks are 0."""
        return cls(**{name: totals.get(name, 0) for name in cls._fields})


class TaskRecord(Record):
    """A task record is what `record.json` stores of a sample that was played to its end.

    Each task's scorer is a subclass, which adds the task's own facts and its `row`.
    """

    version: int = FOLDER_VERSION
    key: str  # the sample's id
    status: str = "graded"
    settings_sha256: str | None = None
    misses: dict[Miss, int]  # how many replies were unusable, by cause
    usage: Usage
    files: dict[str, str] = Field({}, exclude=True, repr=False)  # to be written beside it

    @classmethod
    def from_facts(cls, facts: Json, folder: Path | None = None) -> Self:
        """Return the scored record for the `facts` that a sample's dialogue returned.

        A stored record whose analysis is out of date is scored again in the same way. The `facts`
        are then its fields, and `folder` is where it is stored.
        """
        return cls.model_validate(facts)

    @abstractmethod
    def row(self) -> Any:
        """Return the sample's row in the task's CSV file, as a NamedTuple of its columns.

        A field that is annotated with a heading is shown on the report's page too. A field that is
        a NamedTuple is spread into columns, and a list of NamedTuples becomes a table of its own.
        """

    @property
    def id(self) -> SampleId:
        return SampleId.parse(self.key)

    @property
    def name(self) -> str:
        """Return what a report calls the sample, such as "puzzle 7"."""
        return self.id.words

    @property
    def pushes_to_solve(self) -> int | None:
        """Return the fewest pushes that solve the puzzle, or None if the task does not say.

        Reports use it to show the failures on the shortest puzzles first.
        """
        return None

    @property
    def cluster(self) -> str:
        """Return the name of the puzzle or episode, which all of its epochs share."""
        return str(self.id.first)

    @property
    def link(self) -> str | None:
        """Return the address of the sample's page, relative to the folder of results, if any."""
        return None

    @property
    def remarks(self) -> list[str]:
        """Return short labels for how the sample went, such as "solved"."""
        return []

    @property
    def turns_without_reply(self) -> tuple[int, int]:
        """Return the number of turns that had no usable reply, and the number of all turns."""
        were_all_unusable = 0 < self.usage.replies <= sum(self.misses.values())
        return int(were_all_unusable), 1

    def add_to(self, diagnosis: Diagnosis, folder: str) -> None:
        """Add the sample's mistakes to a diagnosis. `folder` is the sample's own, for links."""


class PuzzleRecord(TaskRecord):
    """A puzzle record is the record of a reply about one board, which the viewer can show."""

    policy: str
    board: tuple[str, ...] = Field(alias="rows")
    analysis: Any

    @classmethod
    def from_facts(cls, facts: Json, folder: Path | None = None) -> Self:
        # A record analyzes itself, so it is first built without its analysis.
        unanalyzed = _without_analysis(cls).model_validate(facts | {"analysis": None})
        fields = dict(unanalyzed) | {"analysis": unanalyzed.analyze()}
        record = cls(**fields)
        page_data = json.dumps(record.presentation(), separators=(",", ":"))
        files = {"puzzle.js": f"window.puzzle = {page_data};\n"}
        return record.model_copy(update={"files": files})

    @abstractmethod
    def analyze(self) -> Record:
        """Judge the reply with the solver, and return the value for the `analysis` field."""

    @abstractmethod
    def shown(self) -> tuple[str, list[Json]]:
        """Return a caption for the puzzle's page, and the boards that it shows side by side.

        The first boards show the player's replies, one each. Any others show the solver's.
        """

    @abstractmethod
    def in_words(self) -> str:
        """Return the board, the reply and how it was judged, as text for the terminal."""

    @property
    def why_unusable(self) -> str:
        """Return the causes of the unusable replies in words, or "" if there were none."""
        return ", then ".join(miss.words for miss in self.misses)

    @property
    def link(self) -> str:
        return f"{PUZZLE_PAGE}?task={self.key}"

    def link_from(self, folder: str) -> str:
        """Return the address of the puzzle's page, given the path of the sample's own folder."""
        return str(PurePath(folder).parent.parent / self.link)

    def presentation(self) -> Json:
        """Return the data from which the viewer draws the puzzle's page."""
        caption, sides = self.shown()
        return {
            "name": self.name[:1].upper() + self.name[1:],
            "policy": self.policy,
            "about": caption,
            "sides": sides,
            "opensAt": self.first_fault(),
        }

    def first_fault(self) -> int:
        """Return the move at which the reply first went wrong, or 0. The page opens there."""
        return 0


@cache
def _without_analysis(record: type[PuzzleRecord]) -> type[PuzzleRecord]:
    """Return a subclass of a record's class whose `analysis` is None."""
    return create_model(record.__name__, __base__=record, analysis=(None, None))


class Begun(Record):
    """A `Begun` notes which puzzle a sample is, so that a missing answer can be accounted for.

    It is stored as `begun.json` from when the sample is asked until it has a score.
    """

    version: int = FOLDER_VERSION
    cluster: str
    pushes: int | None


class ErrorRecord(Record):
    """An error record is stored for a sample that failed with an error, and so has no score.

    The error may be the provider's, the agent's or the harness's.
    """

    version: int = FOLDER_VERSION
    status: Literal["error"] = "error"
    key: str
    error: str
    traceback: str | None = None
