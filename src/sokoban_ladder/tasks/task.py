"""A task: its samples, a dialogue, a scorer and metrics. Nothing else asks which task it has."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, get_type_hints

from sokoban_ladder.common.blocking import Worker
from sokoban_ladder.common.parallel import cores
from sokoban_ladder.common.record import Json
from sokoban_ladder.common.seeds import checked_count
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.levels.collection import Coverage
from sokoban_ladder.policies.interfaces import Decision, Policy
from sokoban_ladder.policies.questions import Question
from sokoban_ladder.runner import Dialogue, converse
from sokoban_ladder.tasks.metrics import Mean, Metric
from sokoban_ladder.tasks.sample_records import Begun, TaskRecord
from sokoban_ladder.tasks.settings import Conditions

MAX_SAMPLES, MAX_REPEATS = 100_000, 1000


class Sample(NamedTuple):
    """Something to ask. `key` names its folder, and pairs it across folders."""

    key: str
    question: Question[Any, Any]
    input: Any  # what the dialogue makes it from


def repeated(sample: Sample, repeat: int) -> Sample:
    """Return the same sample, as it is asked for the second time or a later one."""
    return sample._replace(key=f"{sample.key}.{repeat}") if repeat > 1 else sample


class SampleSet(NamedTuple):
    """A sample set is all that one command asks for. It is the same for every player."""

    conditions: Conditions
    samples: Sequence[Sample]
    typical: Sample  # its rules are a folder's stamp, and its size forecasts the cost
    turns: int = 1  # of one dialogue, at most
    collection: Coverage | None = None

    @property
    def keys(self) -> list[str]:
        return [sample.key for sample in self.samples]

    def repeated(self, times: int) -> Self:
        """Return the set with every sample asked so many times, all the first times first."""
        times = checked_count(times, "samples", min(MAX_REPEATS, MAX_SAMPLES // len(self.samples)))
        return self._replace(
            samples=[
                repeated(sample, repeat)
                for repeat in range(1, times + 1)
                for sample in self.samples
            ]
        )


def _numbered(key: str) -> Json:
    return {"puzzle": key.rpartition("-")[2]}


@dataclass(frozen=True)
class Task:
    """A dialogue ends with the facts of which the scorer makes a record. The first metric ranks."""

    name: str
    samples: Callable[[Any], SampleSet]
    dialogue: Callable[[Sample, PlayerInfo], Dialogue[Json]]
    scorer: type[TaskRecord]
    metrics: tuple[Mean, *tuple[Metric, ...]]
    unit: str = "puzzle"  # its plural names the records' folder and table
    key_columns: Callable[[str], Json] = _numbered
    is_slow_to_make: bool = False  # a sample's input is a function that may take seconds
    begun: Callable[[Sample], Begun] | None = None  # what to note, if a key does not tell it

    @property
    def ranking(self) -> Mean:
        return self.metrics[0]

    @property
    def options(self) -> Any:
        """The class of those that choose its samples."""
        return get_type_hints(self.samples)["options"]

    def first_observation(self, sample: Sample) -> Any:
        return next(self.dialogue(sample, PlayerInfo()))

    @contextmanager
    def made_ahead(self, samples: Sequence[Sample]) -> Iterator[Sequence[Sample]]:
        """Yield the same samples, while their puzzles are made in order on every core."""
        if not self.is_slow_to_make:
            yield samples
            return
        makers = dict.fromkeys(sample.input for sample in samples)
        with closing(Worker(threads=min(cores(), len(makers)))) as workers:
            made = {make: workers.submit(make) for make in makers}
            try:
                yield [sample._replace(input=made[sample.input].result) for sample in samples]
            finally:
                for future in made.values():
                    future.cancel()

    async def until_made(self, sample: Sample) -> None:
        """Wait for a sample's puzzle, without holding up the answers to other samples."""
        if self.is_slow_to_make:
            with closing(Worker()) as worker:
                await worker.call(sample.input)

    async def play(self, sample: Sample, player: PlayerInfo, policy: Policy[Any, Any]) -> Json:
        """The facts for the scorer, which may take the solver some time."""
        facts, misses = await converse(self.dialogue(sample, player), policy)
        return facts | {"key": sample.key, "misses": misses}

    def answered(self, sample: Sample, player: PlayerInfo, decision: Decision[Any]) -> Json:
        """As `play`, for a dialogue of one turn whose reply is at hand."""
        next(dialogue := self.dialogue(sample, player))
        try:
            dialogue.send(decision)
        except StopIteration as end:
            return dict(end.value, key=sample.key, misses=Counter(decision.misses))
        raise ValueError(f"{self.name} takes more than one reply")
