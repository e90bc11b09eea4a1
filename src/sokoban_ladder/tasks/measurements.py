"""What is counted in each task's record, gathered in one pass over a folder."""

from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Generic, NamedTuple, TypeVar

from sokoban_ladder.analysis.diagnosis import Diagnosis
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.stats.intervals import Share, share_of
from sokoban_ladder.tasks.records import ErrorRecord, TaskRecord

Of = TypeVar("Of", bound=TaskRecord)


@dataclass(frozen=True, eq=False)
class Metric(Generic[Of]):
    """What to count in a record, and what that is a count out of."""

    count: Callable[[Of], float]
    out_of: Callable[[Of], float]


class Metrics(list[Metric[Of]]):
    """The metrics of one kind of record."""

    def add(
        self, count: Callable[[Of], float], out_of: Callable[[Of], float] = lambda _: 1
    ) -> Metric[Of]:
        self.append(Metric(count, out_of))
        return self[-1]


_SHARED = Metrics[TaskRecord]()


def _missed_by(miss: Miss) -> Metric[TaskRecord]:
    return _SHARED.add(lambda it: it.misses.get(miss, 0), lambda it: it.usage.replies)


VALUE = _SHARED.add(lambda it: it.value)
MISSES = {miss: _missed_by(miss) for miss in Miss}
LATENCY = _SHARED.add(lambda it: it.usage.latency_ms, lambda it: it.usage.replies)


def bands(*starts: int) -> dict[str, range]:
    closed = {f"{low}-{end - 1}": range(low, end) for low, end in pairwise(starts)}
    return closed | {f"{starts[-1]}+": range(starts[-1], 1 << 16)}


class Column(NamedTuple):
    """A metric's count and total from each task."""

    counts: Sequence[float]
    totals: Sequence[float]


class Measurements:
    """The metrics of the played tasks, in the order of `keys`, and what became of the others."""

    def __init__(self, metrics: Sequence[Metric[Any]]) -> None:
        self.keys: list[str] = []
        self.errors: dict[str, str] = {}
        self.unfinished: list[str] = []
        self.usage, self.diagnosis = Usage(), Diagnosis()
        self._columns = {metric: (array("d"), array("d")) for metric in (*_SHARED, *metrics)}

    def add(
        self, key: str, record: TaskRecord | ErrorRecord | None, usage: Usage, folder: str
    ) -> None:
        self.usage = Usage.total([self.usage, usage])
        if record is None:
            self.unfinished.append(key)
        elif isinstance(record, ErrorRecord):
            self.errors[key] = record.error
        else:
            self.keys.append(key)
            record.add_to(self.diagnosis, folder)
            for metric, (counts, totals) in self._columns.items():
                counts.append(metric.count(record))
                totals.append(metric.out_of(record))

    def __getitem__(self, metric: Metric[Any]) -> Column:
        return Column(*self._columns[metric])

    def among(self, metric: Metric[Any], keys: Sequence[str]) -> Column:
        rows = {key: row for row, key in enumerate(self.keys)}
        return Column(*([column[rows[key]] for key in keys] for column in self[metric]))

    def share(self, metric: Metric[Any]) -> Share:
        return share_of(*self[metric])
