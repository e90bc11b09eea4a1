"""The rows of a folder's scored samples, in clusters that are independent of one another."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple, Self, TypeAlias

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.stats.intervals import Share, share_of
from sokoban_ladder.tasks.records import TaskRecord

Value: TypeAlias = Callable[[Any], float]  # of a row


class Result(NamedTuple):
    """All that reports need of a record, which is too large to keep for every sample."""

    key: str
    cluster: str
    status: str
    row: Any
    usage: Usage
    misses: dict[Miss, int]
    turns_without_reply: tuple[int, int]
    name: str
    link: str | None
    remarks: list[str]

    @classmethod
    def of(cls, record: TaskRecord) -> Self:
        fields = {name: getattr(record, name) for name in cls._fields}
        return cls(**fields | {"row": record.row()})


class ResultSet:
    """Some results. `record` reads the whole record of one.

    `failed_lengths` are those of the samples that ended as errors, where a length was chosen.
    """

    def __init__(
        self,
        results: Iterable[Result],
        record: Callable[[str], Any] = id,
        failed_lengths: Sequence[int] = (),
    ) -> None:
        self._results, self.record, self.failed_lengths = list(results), record, failed_lengths

    def __iter__(self) -> Iterator[Result]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    @cached_property
    def clusters(self) -> dict[str, list[Any]]:
        rows = defaultdict(list)
        for result in self:
            rows[result.cluster].append(result.row)
        return dict(rows)

    @cached_property
    def whole(self) -> "ResultSet":
        """With each result in the place of its row, for what every task counts."""
        return ResultSet(result._replace(row=result) for result in self)

    def where(self, holds: Callable[[Any], object]) -> "ResultSet":
        return ResultSet((result for result in self if holds(result.row)), self.record)

    def among(self, clusters: Collection[str]) -> "ResultSet":
        """Those of some clusters, in that order, so that two folders' rows pair up."""
        places = {cluster: place for place, cluster in enumerate(clusters)}
        chosen = (result for result in self if result.cluster in places)
        return ResultSet(sorted(chosen, key=lambda result: places[result.cluster]), self.record)

    def sums(self, value: Value) -> list[float]:
        return [sum(map(value, rows)) for rows in self.clusters.values()]

    def means(self, value: Value) -> list[float]:
        return [fmean(map(value, rows)) for rows in self.clusters.values()]

    def share(self, count: Value, out_of: Value = lambda _: 1) -> Share:
        """A cluster's rows may all agree, so its interval is that of one row from each."""
        counts, totals = self.sums(count), self.sums(out_of)
        rows = sum(bool(out_of(result.row)) for result in self) / (sum(map(bool, totals)) or 1) or 1
        share = share_of([part / rows for part in counts], [part / rows for part in totals])
        return share.model_copy(
            update={"count": round(sum(counts), 3) + 0.0, "of": round(sum(totals))}
        )
