"""A kind of task, which is a value. Nothing outside `tasks` asks which kind it has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar

from sokoban_ladder.common.records import Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.config import Player
from sokoban_ladder.levels.collection import Coverage
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.options import ExperimentOptions
from sokoban_ladder.policies.base import Policy
from sokoban_ladder.policies.questions import Question, Read, Seen
from sokoban_ladder.stats.comparison import Conclusion, Difference, Scale
from sokoban_ladder.stats.intervals import Estimate, mean_of
from sokoban_ladder.tasks.display import Chart, Line
from sokoban_ladder.tasks.measurements import VALUE, Measurements, Metric, Metrics
from sokoban_ladder.tasks.records import Finished, Row, TaskRecord
from sokoban_ladder.tasks.settings import Conditions, Settings
from sokoban_ladder.tasks.summary import SharedFigures, Summary

MAX_TASKS = 100_000

Chosen = TypeVar("Chosen", bound=ExperimentOptions)
Kept = TypeVar("Kept", bound=TaskRecord)
Summed = TypeVar("Summed", bound=Summary)


class PolicyFor(Protocol):
    """The player of one task, for whatever the task asks."""

    def __call__(
        self, question: Question[Seen, Read], /
    ) -> AbstractContextManager[Policy[Seen, Read]]: ...


class Task(Protocol):
    """Something to play. `key` names its folder, and pairs it across folders."""

    @property
    def key(self) -> str: ...

    async def play(self, player: Player, policy_for: PolicyFor) -> Callable[[Usage], Finished]:
        """Play it, and give the function that judges it, which may take the solver some time."""


# All the tasks that are known so far, given the record of each that has ended.
TaskSource: TypeAlias = Callable[[Callable[[str], Any]], Sequence[Task]]


class Selection(NamedTuple):
    """The tasks that one command asks for."""

    conditions: Conditions
    keys: Sequence[str]  # of all its tasks, also those that are not yet known
    tasks: TaskSource
    # What a task asks, what it first shows, and its most turns: enough to forecast a cost.
    question: Question[Any, Any]
    observation: Callable[[], Mapping[str, object]]
    turns: int = 1
    collection: Coverage | None = None


class Contents(Protocol):
    """What a folder holds."""

    settings: Settings
    measured: Measurements
    collection: Coverage | None
    played: Callable[[str], Any]  # a task's record


class Comparison(Record):
    """A verdict on one `figure`. A difference is the candidate's less the baseline's."""

    baseline: str
    candidate: str
    pairs: int
    unpaired: int
    errors: int
    figure: str
    difference: Estimate  # at the level that the number of verdicts calls for
    verdict: Conclusion
    needed: tuple[int, int | None] | None
    seeds_to_tell: int | None
    sentence: str

    @property
    def basis(self) -> str:
        errors = counted(self.errors, "error")
        if not self.pairs:
            return f"each on its own puzzles; {errors} left out"
        return f"{counted(self.pairs, 'pair')}; {self.unpaired:,} unpaired and {errors} left out"

    def more_lines(self) -> Iterator[Line]:
        """Differences in other figures, on which there is no verdict."""
        yield from ()


class Kind(ABC, Generic[Chosen, Kept, Summed]):
    """What is played, what is kept of each task, and what is made of them all."""

    name: str  # stored in a folder; it also names the template of its report
    unit: str  # one task; its plural names the tasks' folder and table
    # Its tasks follow from the answers, in rounds, so a key is not the same task in two folders.
    is_adaptive = False
    figure: str  # what ranks folders: its key, its name in a sentence, and its format
    figure_words: str
    style: str
    record: type[Kept]
    metrics: Metrics[Kept]
    columns: Mapping[str, Sequence[str]]  # of each table

    @abstractmethod
    def select(self, options: Chosen) -> Selection: ...

    @abstractmethod
    def describe(self, conditions: Conditions) -> str:
        """What its tasks are, such as "exam of seed 0"."""

    def pairing(self, conditions: Conditions) -> tuple[object, ...]:
        """What two folders must share to be compared."""
        return (
            self.name,
            conditions.variant,
            conditions.turns,
            conditions.seed,
            conditions.puzzle_set,
        )

    def scale(self, measured: Measurements, keys: Sequence[str]) -> Scale:
        """Of a figure that is a mean. By default it is a share."""
        return Scale(0, 1, 1)

    @abstractmethod
    def summarize(self, shared: SharedFigures, folder: Contents) -> Summed: ...

    @abstractmethod
    def chart(self, folders: Sequence[tuple[str, Summed]]) -> Chart:
        """The folders' results by difficulty, with the first one's baselines."""

    def names(self, key: str) -> Row:
        """The columns that say which task a row is of."""
        return {self.unit: key.rpartition("-")[2]}

    def progress(self, mean: float) -> str:
        """How play is going, from the mean that its tasks have earned."""
        return f"{self.figure_words} {mean:{self.style}}"

    def way_on(self, numbers: str) -> str:
        """The command that plays some of a folder's tasks."""
        return "the command that asked for them"

    def result(
        self, measured: Measurements, keys: Sequence[str], metric: Metric[Any] = VALUE
    ) -> Estimate:
        """The figure that ranks a folder, or a baseline's, on some of its tasks."""
        return mean_of(measured.among(metric, keys).counts, *self.scale(measured, keys))

    def strength(self, measured: Measurements, keys: Sequence[str]) -> float:
        """What orders a ranking, also where a result has only a bound."""
        return self.result(measured, keys).mean or 0

    def difference(
        self, before: Measurements, after: Measurements, keys: Sequence[str], alpha: float
    ) -> Difference:
        olds, news = (it.among(VALUE, keys).counts for it in (before, after))
        return Difference.paired(olds, news, self.scale(before, keys), alpha)

    def in_detail(
        self, comparison: Comparison, before: Contents, after: Contents, keys: Sequence[str]
    ) -> Comparison:
        """The comparison, with whatever else this kind can say of two folders."""
        return comparison
