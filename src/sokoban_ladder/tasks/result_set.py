"""The rows of a folder's scored samples, in clusters that are independent of one another."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple, Self, TypeAlias

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.stats.intervals import Share, share_of, widened
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.sample_records import TaskRecord

Value: TypeAlias = Callable[[Any], float]  # of a row


class Result(NamedTuple):
    """All that reports need of a record, which is too large to keep for every sample."""

    id: SampleId
    cluster: str
    status: str
    row: Any
    usage: Usage
    misses: dict[Miss, int]
    turns_without_reply: tuple[int, int]
    name: str
    link: str | None
    remarks: list[str]
    pushes_to_solve: int | None = None

    @classmethod
    def of(cls, record: TaskRecord) -> Self:
        return cls(
            id=record.id,
            cluster=record.cluster,
            status=record.status,
            row=record.row(),
            usage=record.usage,
            misses=record.misses,
            turns_without_reply=record.turns_without_reply,
            name=record.name,
            link=record.link,
            remarks=record.remarks,
            pushes_to_solve=record.pushes_to_solve,
        )


class Missing(NamedTuple):
    """A missing answer is a sample that was begun and has no score: an error, or one cut short."""

    id: SampleId
    cluster: str | None  # None if the release that asked it did not note its board
    is_error: bool = False
    pushes: int | None = None  # the length of its puzzle, where that matters and is known


class ResultSet:
    """A result set is some results, and the answers that are `missing` beside them.

    `record` reads the whole record of a result, by its id.
    """

    def __init__(
        self,
        results: Iterable[Result],
        record: Callable[[SampleId], Any] = id,
        missing: Iterable[Missing] = (),
    ) -> None:
        self._results = list(results)
        self.record = record
        self.missing = list(missing)

    @classmethod
    def joined(cls, parts: Sequence["ResultSet"]) -> Self:
        """Return the results of several folders as if one folder held them all."""
        results = (result for part in parts for result in part)
        return cls(results, missing=(missing for part in parts for missing in part.missing))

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

    @property
    def begun(self) -> set[str]:
        """These are the clusters that have a score or a missing answer."""
        return {*self.clusters, *(missing.cluster for missing in self.missing if missing.cluster)}

    @property
    def are_counted(self) -> bool:
        """This is true if there are results, and the tokens of each are truly known."""
        return bool(self) and all(result.usage.are_replies_counted for result in self)

    @cached_property
    def whole(self) -> "ResultSet":
        """This is the same set with each result in the place of its row, to reach its usage."""
        return ResultSet((result._replace(row=result) for result in self), missing=self.missing)

    def where(self, holds: Callable[[Any], object]) -> "ResultSet":
        """Return the results whose rows pass a test. Missing answers, having none, go."""
        return ResultSet((result for result in self if holds(result.row)), self.record)

    def among(self, clusters: Collection[str]) -> "ResultSet":
        """Return the results of some clusters, in that order, so that two folders' rows pair up."""
        places = {cluster: place for place, cluster in enumerate(clusters)}
        chosen = (result for result in self if result.cluster in places)
        kept = {None, *places}
        return ResultSet(
            sorted(chosen, key=lambda result: places[result.cluster]),
            self.record,
            missing=(missing for missing in self.missing if missing.cluster in kept),
        )

    def values(self, value: Value, missing: float | None = None) -> dict[str, list[float]]:
        """Return each cluster's values. Missing answers count as `missing`, if that is given."""
        values = {cluster: [*map(value, rows)] for cluster, rows in self.clusters.items()}
        if missing is not None:
            for sample in self.missing:
                values.setdefault(sample.cluster or str(sample.id), []).append(missing)
        return values

    def sums(self, value: Value, missing: float | None = None) -> list[float]:
        return [sum(values) for values in self.values(value, missing).values()]

    def means(self, value: Value, missing: float | None = None) -> list[float]:
        return [fmean(values) for values in self.values(value, missing).values()]

    def share(self, count: Value, out_of: Value = lambda _: 1) -> Share:
        """Return the sum of a count over the sum of what it is out of.

        Its interval holds whether the missing answers had counted for none or for all.
        """
        sizes = [out_of(result.row) for result in self]
        counting = sum(map(bool, sizes))
        seen = _share(self.sums(count), self.sums(out_of), counting)
        if not (self.missing and counting):
            return seen
        size = fmean(sizes)
        totals = self.sums(out_of, missing=size)
        counting += len(self.missing)
        at_worst = _share(self.sums(count, missing=0), totals, counting)
        at_best = _share(self.sums(count, missing=size), totals, counting)
        return widened(seen, at_worst, at_best)


def _share(counts: Sequence[float], totals: Sequence[float], rows: int) -> Share:
    """Return the share in some clusters, whose `rows` may all agree and so count as one each."""
    rows_each = rows / (sum(map(bool, totals)) or 1) or 1
    share = share_of([part / rows_each for part in counts], [part / rows_each for part in totals])
    return share.model_copy(update={"count": round(sum(counts), 3) + 0.0, "of": round(sum(totals))})
