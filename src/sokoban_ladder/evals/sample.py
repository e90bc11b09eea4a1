"""A folder's metrics, from one pass over its records."""

from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from sokoban_ladder.analysis.diagnosis import Diagnosis
from sokoban_ladder.evals.episodes import Scored
from sokoban_ladder.evals.folder import Folder
from sokoban_ladder.evals.records import Broken, Played
from sokoban_ladder.models.usage import Usage

Of = TypeVar("Of", bound=Played)


@dataclass(frozen=True, eq=False)
class Metric(Generic[Of]):
    """What to count in a record, and what that is a count out of."""

    count: Callable[[Of], float]
    out_of: Callable[[Of], float]


class Table(Generic[Of]):
    """The metrics of one kind of record."""

    def __init__(self, *shared: "Table[Any]") -> None:
        self.metrics: list[Metric[Of]] = [it for table in shared for it in table.metrics]

    def add(
        self, count: Callable[[Of], float], out_of: Callable[[Of], float] = lambda _: 1
    ) -> Metric[Of]:
        self.metrics.append(Metric(count, out_of))
        return self.metrics[-1]


class Column(NamedTuple):
    """A metric's count and total from each task."""

    counts: Sequence[float]
    totals: Sequence[float]


class Sample:
    """The metrics of a folder's played tasks, in the order of `keys`, and the others' fates."""

    def __init__(self, folder: Folder, table: Table[Any]) -> None:
        self.folder = folder
        self.keys: list[str] = []
        self.errors: dict[str, str] = {}
        self.unfinished: list[str] = []
        self.level_points: dict[str, list[int]] = {}
        self.usage, self.diagnosis = Usage(), Diagnosis()
        self._columns = {metric: (array("d"), array("d")) for metric in table.metrics}
        for key in folder.task_keys():
            record = folder.record(key)
            self.usage = Usage.total([self.usage, folder.usage(key, record)])
            if record is None:
                self.unfinished.append(key)
            elif isinstance(record, Broken):
                self.errors[key] = record.error
            else:
                self._add(record)

    def _add(self, record: Played) -> None:
        self.keys.append(record.key)
        if isinstance(record, Scored):
            self.level_points[record.key] = [*map(record.points, range(record.results.level_count))]
        record.add_to(self.diagnosis, f"{self.folder.settings.unit}s/{record.key}")
        for metric, (counts, totals) in self._columns.items():
            counts.append(metric.count(record))
            totals.append(metric.out_of(record))

    def __getitem__(self, metric: Metric[Any]) -> Column:
        return Column(*self._columns[metric])

    def among(self, metric: Metric[Any], keys: Sequence[str]) -> Column:
        rows = {key: row for row, key in enumerate(self.keys)}
        return Column(*([column[rows[key]] for key in keys] for column in self[metric]))
