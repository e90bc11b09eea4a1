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
from sokoban_ladder.models.origin import AnswerSource
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.tasks.sample_id import SampleId

RECORD = "record.json"
BEGUN = "begun.json"
PUZZLE_PAGE = "puzzle.html"


class MistakeRow(NamedTuple):
    """A `MistakeRow` is a CSV row that counts one kind of mistake in one puzzle or episode.

    It also has the points and the moves that those mistakes cost the player.
    """

    kind: str
    count: int  # type: ignore[assignment]
    points: float
    moves: float

    @classmethod
    def of(cls, finding: Finding) -> Self:
        """Return the CSV row for a `finding`: one kind of mistake, with its count and its cost."""
        return cls(
            kind=finding.kind, count=finding.count, points=finding.points, moves=finding.moves
        )


class Totals(NamedTuple):
    """`Totals` counts the turns, moves, pushes and so on in one puzzle or episode.

    A count of mistakes is divided by one of these to give a rate, such as mistakes per push.
    """

    turns: int = 0
    replies: int = 0
    entries: int = 0
    moves: int = 0
    pushes: int = 0
    levels: int = 0

    @classmethod
    def of(cls, totals: dict[str, int]) -> Self:
        """Return a `Totals` from a dict of counts, such as {"turns": 3}. Absent counts are 0."""
        return cls(**{name: totals.get(name, 0) for name in cls._fields})


class TaskRecord(Record):
    """A `TaskRecord` is what `record.json` stores about one finished puzzle or episode.

    Each task, or kind of test, has a subclass that scores its answers. The subclass adds the task's
    own fields and defines `row`.
    """

    version: int = FOLDER_VERSION
    key: str  # the sample's id
    status: str = "graded"
    settings_sha256: str | None = None
    misses: dict[Miss, int]  # how many replies were unusable, by cause
    usage: Usage
    # Where its answers came from. An earlier release's record has none.
    sources: tuple[AnswerSource, ...] = Field((), exclude_if=lambda sources: not sources)
    # These are to be written beside the record.
    files: dict[str, str] = Field(default_factory=dict, exclude=True, repr=False)

    @classmethod
    def from_facts(cls, facts: Json, folder: Path | None = None) -> Self:
        """Score what a player did on one puzzle or episode, and return the record to store.

        `facts` holds the raw outcome, such as the board and the player's plan.

        This also scores a stored record again when its analysis is out of date. `facts` is then the
        old record's fields, and `folder` is the directory that holds it.
        """
        return cls.model_validate(facts)

    @abstractmethod
    def row(self) -> Any:
        """Return this puzzle's or episode's row in the CSV file of results, as a NamedTuple.

        If a field's type annotation includes a column heading, the field also appears in the HTML
        report. A field that is itself a NamedTuple becomes several columns, and a list of
        NamedTuples becomes a separate table.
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
        """Return the puzzle's or episode's name, which is the same for every repeated run of it."""
        return str(self.id.first)

    @property
    def link(self) -> str | None:
        """Return the address of the web page that shows this sample, or None if it has none.

        The address is relative to the folder of results.
        """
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
        """Add the mistakes made in this puzzle or episode to `diagnosis`, a tally of mistakes.

        `folder` is the path of this sample's own directory, which is used to link to examples.
        """


class PuzzleRecord(TaskRecord):
    """A `PuzzleRecord` is what is stored of a player's reply about a single board.

    It also supplies the data for a web page that shows the board and the reply.
    """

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
        """Return the solver's analysis of the reply, to be stored in the `analysis` field."""

    @abstractmethod
    def shown(self) -> tuple[str, list[Json]]:
        """Return the caption and the side-by-side boards for this puzzle's web page.

        There is first one board for each of the player's replies. Any further boards show the
        solver's answer. A board's "opensAt" is the move of its first fault, if it has one.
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
        """Return the address of the web page that shows this puzzle.

        `folder` is the directory in which this puzzle's files are saved.
        """
        return str(PurePath(folder).parent.parent / self.link)

    def presentation(self) -> Json:
        """Return the JSON data from which a browser draws the puzzle's web page."""
        caption, sides = self.shown()
        return {
            "name": self.name[:1].upper() + self.name[1:],
            "policy": self.policy,
            "about": caption,
            "sides": sides,
        }


@cache
def _without_analysis(record: type[PuzzleRecord]) -> type[PuzzleRecord]:
    """Return a subclass of the class `record` in which the `analysis` field is always None."""
    return create_model(record.__name__, __base__=record, analysis=(None, None))


class Begun(Record):
    """A `Begun` notes which board a player was given, and the fewest pushes that solve that board.

    It is stored as `begun.json` until the player's answer is scored. If the run fails or is
    interrupted before then, the statistics can still take that puzzle into account.
    """

    version: int = FOLDER_VERSION
    cluster: str
    pushes: int | None


class ErrorRecord(Record):
    """An `ErrorRecord` is stored for a puzzle or episode that ended in an error, with no score.

    The error may come from the model's provider, from a user's agent, or from the benchmark itself.
    """

    version: int = FOLDER_VERSION
    status: Literal["error"] = "error"
    key: str
    error: str
    traceback: str | None = None
