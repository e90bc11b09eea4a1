"""A task is four values: its samples, a dialogue, a scorer and metrics.

Folders, resuming, limits and reports belong to one loop, which never asks which task it has.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any, Generic, Self, TypeAlias, TypeVar

from sokoban_ladder.common.blocking import Worker
from sokoban_ladder.common.parallel import cores
from sokoban_ladder.common.record import Json
from sokoban_ladder.common.seeds import checked_count
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.config import Forms, PlayerInfo
from sokoban_ladder.levels.collection import Coverage
from sokoban_ladder.policies.interfaces import Decision, Policy
from sokoban_ladder.policies.questions import Question
from sokoban_ladder.rules.level import Level
from sokoban_ladder.rules.solver_limits import can_search
from sokoban_ladder.runner import Dialogue, converse
from sokoban_ladder.tasks.metrics import Metrics, Ranking
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.sample_records import Begun, TaskRecord
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.summary import Figures

MAX_SAMPLES = 100_000
MAX_EPOCHS = 1000

Choice = TypeVar("Choice")  # the checked options that say which samples are asked
Input = TypeVar("Input")  # what a dialogue starts from, such as a level


@dataclass(frozen=True)
class PuzzleChoice:
    """A `PuzzleChoice` says which puzzles to ask, by a seed and a count, and how to show them."""

    seed: int
    puzzles: int
    forms: Forms


@dataclass(frozen=True)
class Sample(Generic[Input]):
    """A `Sample` is one puzzle or episode to put to a player.

    Calling `input` returns what is to be played, such as a level. It is a function because making a
    puzzle takes time, and may be done in another thread or process.
    """

    id: SampleId
    question: Question[Any, Any]
    input: Callable[[], Input]

    def in_epoch(self, epoch: int) -> Self:
        """Return a copy of this episode or puzzle, labelled as repeat number `epoch`, from 1."""
        return replace(self, id=self.id.in_epoch(epoch))

    @property
    def is_in_large_room(self) -> bool:
        """Return whether this is a user's level on which a search may take seconds."""
        level = self.input.value if isinstance(self.input, Given) else None
        return isinstance(level, Level) and not can_search(level.room)


@dataclass(frozen=True, eq=False)
class Given(Generic[Input]):
    """A `Given` is a callable that returns a fixed value.

    It serves as a `Sample`'s `input` when the puzzle already exists and need not be generated.
    """

    value: Input

    def __call__(self) -> Input:
        return self.value


@dataclass(frozen=True)
class SampleSet(Generic[Input]):
    """A `SampleSet` holds the puzzles or episodes to be played, with their shared settings.

    It is the same for every player.
    """

    conditions: Conditions
    samples: Sequence[Sample[Input]]
    typical: Sample[Input]  # a representative, for the hash of the rules and the cost estimate
    turns: int = 1  # of one dialogue, at most
    collection: Coverage | None = None  # which levels of a user's file could be played

    @property
    def ids(self) -> list[SampleId]:
        return [sample.id for sample in self.samples]

    def in_epochs(self, epochs: int) -> Self:
        """Return a copy of this set in which every puzzle or episode is run several times.

        `epochs` is the number of runs of each. All are run once before any is repeated.
        """
        most_epochs = min(MAX_EPOCHS, MAX_SAMPLES // len(self.samples))
        epochs = checked_count(epochs, "samples", most_epochs)
        repeated = [
            sample.in_epoch(epoch) for epoch in range(1, epochs + 1) for sample in self.samples
        ]
        return replace(self, samples=repeated)


def _puzzle_number(sample_id: SampleId) -> Json:
    """Return the CSV column that says which puzzle a row belongs to."""
    return {"puzzle": sample_id.number if sample_id.index is None else sample_id.index}


@dataclass(frozen=True, kw_only=True)
class Task(Generic[Choice, Input, Figures]):
    """A `Task` defines one kind of measurement, such as playing episodes or solving puzzles.

    It says which samples (episodes or puzzles) a player gets, how they are presented, how an answer
    is scored, and which metrics are reported.
    """

    name: str
    samples: Callable[[Choice], SampleSet[Input]]
    dialogue: Callable[[Sample[Input], PlayerInfo], Dialogue[Json]]  # it returns facts to score
    scorer: type[TaskRecord]  # the record that is made of those facts
    metrics: Metrics[Figures]
    summary: type[Figures]  # with a field for each metric's figure
    unit: str = "puzzle"  # its plural names the samples' folder and their table
    questions_each: int = 1  # how many samples are asked for each one of `puzzles=`
    id_columns: Callable[[SampleId], Json] = _puzzle_number  # the CSV columns that name a sample
    has_diagnosis: bool = False  # its records count mistakes, which add up over folders
    takes_boards: bool = False  # a file of answers may draw its puzzles, and need not name them
    is_slow_to_make: bool = False  # a sample's input may take seconds
    # A task whose results are paired by board, and not by id, notes a sample's board with this.
    begun: Callable[[Sample[Input]], Begun] | None = None
    # This narrows a choice to the samples that the scripted policy of a given name can play.
    for_script: Callable[[Choice, str], Choice] | None = None

    @property
    def ranking(self) -> Ranking[Figures]:
        """Return the metric by which the task's players are ranked and compared."""
        return self.metrics[0]

    def count_in_words(self, samples: int) -> str:
        """Return a number of different samples in words, counted as a user asks for them."""
        if self.questions_each == 1:
            return counted(samples, self.unit)
        puzzles, left_over = divmod(samples, self.questions_each)
        questions = counted(samples, "question")
        return questions if left_over else f"{counted(puzzles, self.unit)} ({questions})"

    def first_observation(self, sample: Sample[Input]) -> Any:
        """Return the first observation that a player sees in this episode or puzzle."""
        return next(self.dialogue(sample, PlayerInfo()))

    @contextmanager
    def made_ahead(self, samples: Sequence[Sample[Input]]) -> Iterator[Sequence[Sample[Input]]]:
        """Generate the puzzles of `samples` in background threads during a `with` block.

        The block gets the same samples, and their puzzles are generated in order. No threads are
        started if this task's puzzles are quick to make.
        """
        if not self.is_slow_to_make:
            yield samples
            return
        makers = dict.fromkeys(sample.input for sample in samples)
        with closing(Worker(threads=min(cores(), len(makers)))) as workers:
            futures = {make: workers.submit(make) for make in makers}
            try:
                yield [replace(sample, input=futures[sample.input].result) for sample in samples]
            finally:
                for future in futures.values():
                    future.cancel()

    async def until_made(self, sample: Sample[Input]) -> None:
        """Wait until a sample's puzzle is generated, without blocking the other samples."""
        if self.is_slow_to_make:
            with closing(Worker()) as worker:
                await worker.call(sample.input)

    async def facts_of(
        self, sample: Sample[Input], player: PlayerInfo, policy: Policy[Any, Any]
    ) -> Json:
        """Play one puzzle or episode, and return what happened as JSON, ready to be scored.

        `policy` makes the replies, and `player` describes who is playing.
        """
        facts, misses = await converse(self.dialogue(sample, player), policy)
        return facts | {"key": str(sample.id), "misses": misses}

    def facts_of_reply(
        self, sample: Sample[Input], player: PlayerInfo, decision: Decision[Any]
    ) -> Json:
        """Return the puzzle and the reply in `decision` as JSON, ready to be scored.

        The player is not asked again. Raise ValueError if the sample needs more than one reply.
        """
        dialogue = self.dialogue(sample, player)
        next(dialogue)
        try:
            dialogue.send(decision)
        except StopIteration as end:
            return dict(end.value, key=str(sample.id), misses=Counter(decision.misses))
        raise ValueError(f"{self.name} takes more than one reply")


AnyTask: TypeAlias = Task[Any, Any, Any]
