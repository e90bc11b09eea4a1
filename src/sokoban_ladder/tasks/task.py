"""A task: its samples, a dialogue, a scorer and metrics. Nothing else asks which task it has."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import cycle
from typing import Any, NamedTuple, Self, TypeAlias, get_type_hints

from sokoban_ladder.common.blocking import Worker
from sokoban_ladder.common.parallel import cores
from sokoban_ladder.common.records import Json
from sokoban_ladder.common.seeds import checked_count
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.levels.collection import Coverage
from sokoban_ladder.policies.base import Decision, Policy
from sokoban_ladder.policies.questions import Question
from sokoban_ladder.runner import Dialogue, converse
from sokoban_ladder.tasks.metrics import Metric, Ranking
from sokoban_ladder.tasks.records import TaskRecord
from sokoban_ladder.tasks.settings import Conditions

MAX_SAMPLES, MAX_REPEATS = 100_000, 1000


class Sample(NamedTuple):
    """Something to ask. `key` names its folder, and pairs it across folders."""

    key: str
    question: Question[Any, Any]
    input: Any  # what the dialogue makes it from
    length: int | None = None  # if that was chosen from earlier answers, and so must be kept


def repeated(sample: Sample, repeat: int) -> Sample:
    """The same, asked for the second time or a later one."""
    return sample._replace(key=_key_of(sample.key, repeat))


def _key_of(key: str, repeat: int) -> str:
    return f"{key}.{repeat}" if repeat > 1 else key


@contextmanager
def made_ahead(samples: Sequence[Sample]) -> Iterator[list[Sample]]:
    """The same samples, while the puzzles of chosen lengths are made on every core."""
    inputs = dict.fromkeys(sample.input for sample in samples if sample.length)
    workers = [Worker() for _ in range(min(cores(), len(inputs)))]
    made = {make: worker.submit(make) for make, worker in zip(inputs, cycle(workers))}
    try:
        yield [
            sample._replace(input=made[sample.input].result) if sample.length else sample
            for sample in samples
        ]
    finally:
        for future in made.values():
            future.cancel()
        for worker in workers:
            worker.close()


# The samples that are known so far. It is given the rows of those that have ended, with None for
# an error, and the lengths that were chosen before.
Rounds: TypeAlias = Callable[[Mapping[str, Any], Mapping[str, int]], Sequence[Sample]]


class SampleSet(NamedTuple):
    """What one command asks for."""

    conditions: Conditions
    keys: Sequence[str]  # also of the samples that are not yet known
    rounds: Rounds
    typical: Sample  # its rules are a folder's stamp, and its size forecasts the cost
    turns: int = 1  # of one dialogue, at most
    collection: Coverage | None = None

    @classmethod
    def fixed(cls, conditions: Conditions, samples: Sequence[Sample], **more: Any) -> Self:
        keys = [sample.key for sample in samples]
        return cls(conditions, keys, lambda *_: samples, samples[0])._replace(**more)

    def repeated(self, times: int) -> Self:
        """Rounds follow from first answers alone, so more repeats only ever add to a folder."""
        repeats = range(
            1, 1 + checked_count(times, "samples", min(MAX_REPEATS, MAX_SAMPLES // len(self.keys)))
        )

        def rounds(ended: Mapping[str, Any], lengths: Mapping[str, int]) -> list[Sample]:
            known = self.rounds(ended, lengths)
            return [repeated(sample, repeat) for repeat in repeats for sample in known]

        keys = [_key_of(key, repeat) for repeat in repeats for key in self.keys]
        return self._replace(keys=keys, rounds=rounds)


def _numbered(key: str) -> Json:
    return {"puzzle": key.rpartition("-")[2]}


@dataclass(frozen=True)
class Task:
    """A dialogue ends with the facts of which the scorer makes a record. The first metric ranks."""

    name: str
    samples: Callable[[Any], SampleSet]
    dialogue: Callable[[Sample, PlayerInfo], Dialogue[Json]]
    scorer: type[TaskRecord]
    metrics: tuple[Ranking, *tuple[Metric, ...]]
    unit: str = "puzzle"  # its plural names the records' folder and table
    key_columns: Callable[[str], Json] = _numbered

    @property
    def ranking(self) -> Ranking:
        return self.metrics[0]

    @property
    def options(self) -> Any:
        """The class of those that choose its samples."""
        return get_type_hints(self.samples)["options"]

    def first_observation(self, sample: Sample) -> Any:
        return next(self.dialogue(sample, PlayerInfo()))

    async def play(self, sample: Sample, player: PlayerInfo, policy: Policy[Any, Any]) -> Json:
        """The facts for the scorer, which may take the solver some time."""
        if sample.length:  # a long puzzle takes seconds, which no other's answer is to wait for
            with closing(Worker()) as worker:
                await worker.call(sample.input)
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
