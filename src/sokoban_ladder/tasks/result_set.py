"""This module holds the results of a folder's scored samples, from which metrics are computed.

Results are grouped in clusters. A cluster is all the epochs of one puzzle or episode. Results
within a cluster are not independent, so confidence intervals count clusters and not results.
"""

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

Value: TypeAlias = Callable[[Any], float]  # a function that reads one number from a row


class Result(NamedTuple):
    """A `Result` holds what reports need to know about one scored puzzle or episode.

    It is a small part of the stored `TaskRecord`, which explains the fields. Whole records are too
    large to keep in memory for every sample.
    """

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
        """Return a `Result` with the fields that reports need, copied from a stored record."""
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
    """A `Missing` stands for a puzzle or episode that was asked but has no score.

    It either ended in an error or was interrupted.
    """

    id: SampleId
    cluster: str | None  # None if the release that asked it did not note its board
    is_error: bool = False
    pushes: int | None = None  # the length of its puzzle, where that matters and is known


def _no_record(sample_id: SampleId) -> Any:
    raise LookupError(f"this result set cannot read the record of {sample_id}")


class ResultSet:
    """A `ResultSet` holds a player's scored puzzles or episodes, from which metrics are computed.

    `missing` lists those that were asked but got no score. `record` is a function that reads
    everything stored about one result, given its id.
    """

    def __init__(
        self,
        results: Iterable[Result],
        record: Callable[[SampleId], Any] = _no_record,
        missing: Iterable[Missing] = (),
    ) -> None:
        self._results = list(results)
        self.record = record
        self.missing = list(missing)

    @classmethod
    def joined(cls, parts: Sequence["ResultSet"]) -> Self:
        """Return one set that holds all the results and all the missing answers of the `parts`."""
        results = (result for part in parts for result in part)
        return cls(results, missing=(missing for part in parts for missing in part.missing))

    def __iter__(self) -> Iterator[Result]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    @cached_property
    def clusters(self) -> dict[str, list[Any]]:
        """Return the results as CSV rows, grouped by puzzle or episode."""
        rows = defaultdict(list)
        for result in self:
            rows[result.cluster].append(result.row)
        return dict(rows)

    @property
    def begun(self) -> set[str]:
        """Return the puzzles or episodes that were asked, whether or not they got a score."""
        return {*self.clusters, *(missing.cluster for missing in self.missing if missing.cluster)}

    @cached_property
    def have_exact_tokens(self) -> bool:
        """Return True if there are results, and all their replies have exact token counts."""
        return bool(self) and all(result.usage.are_replies_counted for result in self)

    @cached_property
    def whole(self) -> "ResultSet":
        """Return a copy of this set that lets a metric read every field of each `Result`.

        A metric sees only `result.row`, which normally holds just the values for a CSV file. In the
        copy, `row` is the whole `Result`, which also has fields such as the tokens used.
        """
        return ResultSet((result._replace(row=result) for result in self), missing=self.missing)

    def where(self, holds: Callable[[Any], object]) -> "ResultSet":
        """Return the results for which `holds(result.row)` is true.

        The new set does not list the samples that were asked but got no score.
        """
        return ResultSet((result for result in self if holds(result.row)), self.record)

    def among(self, clusters: Collection[str]) -> "ResultSet":
        """Return the results of the puzzles or episodes named in `clusters`, in that order.

        The order lets two players' results be matched one to one.

        The new set also lists the runs of those puzzles that got no score, as after an error. If
        it is not known which puzzle such a run was for, it is listed too.
        """
        is_one_each = len(self) == len(self.clusters)
        if is_one_each and not self.missing and list(clusters) == list(self.clusters):
            return self  # which keeps what it has cached
        places = {cluster: place for place, cluster in enumerate(clusters)}
        chosen = (result for result in self if result.cluster in places)
        kept = {None, *places}
        return ResultSet(
            sorted(chosen, key=lambda result: places[result.cluster]),
            self.record,
            missing=(missing for missing in self.missing if missing.cluster in kept),
        )

    def values(self, value: Value, missing: float | None = None) -> dict[str, list[float]]:
        """Return `value(result.row)` for every result, grouped by puzzle or episode.

        A sample that was asked but got no score counts as `missing`, or is left out if that is
        None.
        """
        values = {cluster: [*map(value, rows)] for cluster, rows in self.clusters.items()}
        if missing is not None:
            for sample in self.missing:
                values.setdefault(sample.cluster or str(sample.id), []).append(missing)
        return values

    def sums(self, value: Value, missing: float | None = None) -> list[float]:
        """Return one total for each puzzle or episode: the sum of `value(row)` over its results.

        A puzzle may be run several times, and each run has a row of results. A run that got no
        score, as after an error, adds the number `missing`. It is left out if `missing` is None.
        """
        return [sum(values) for values in self.values(value, missing).values()]

    def means(self, value: Value, missing: float | None = None) -> list[float]:
        """Return one mean for each puzzle or episode: the mean of `value(row)` over its results.

        A puzzle may be run several times, and each run has a row of results. A run that got no
        score, as after an error, counts as the number `missing`. It is left out if `missing` is
        None.
        """
        return [fmean(values) for values in self.values(value, missing).values()]

    def share(self, count: Value, out_of: Value = lambda _: 1) -> Share:
        """Return the sum of `count(row)` divided by the sum of `out_of(row)`, over all results.

        Some samples may have got no score, as after an error. The confidence interval is widened so
        that it holds whether all of those would have failed or all would have succeeded.
        """
        row_totals = [out_of(result.row) for result in self]
        row_count = sum(total != 0 for total in row_totals)
        seen = _share(self.sums(count), self.sums(out_of), row_count)
        if not (self.missing and row_count):
            return seen
        typical_total = fmean(row_totals)
        totals = self.sums(out_of, missing=typical_total)
        row_count += len(self.missing)
        at_worst = _share(self.sums(count, missing=0), totals, row_count)
        at_best = _share(self.sums(count, missing=typical_total), totals, row_count)
        return widened(seen, at_worst, at_best)


def _share(counts: Sequence[float], totals: Sequence[float], row_count: int) -> Share:
    """Return the success rate `sum(counts) / sum(totals)`, with its confidence interval.

    Puzzle or episode i had `counts[i]` successes out of `totals[i]`, and `row_count` is the number
    of answers in all. The interval counts repeated answers to a puzzle as only one, since they may
    all agree.
    """
    cluster_count = sum(total != 0 for total in totals)
    rows_per_cluster = row_count / max(cluster_count, 1) if row_count else 1
    share = share_of(
        counts=[count / rows_per_cluster for count in counts],
        totals=[total / rows_per_cluster for total in totals],
    )
    unscaled = {"count": float(round(sum(counts), 3)), "of": round(sum(totals))}
    return share.model_copy(update=unscaled)
