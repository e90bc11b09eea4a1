"""Metrics: each makes one figure of a folder's rows, and says how it is shown and compared."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from math import inf
from statistics import fmean
from typing import Any, ClassVar, Generic, TypeAlias

from sokoban_ladder.common.record import Json
from sokoban_ladder.common.text import counted
from sokoban_ladder.stats.difference import Difference
from sokoban_ladder.stats.intervals import (
    Estimate,
    Share,
    linearized,
    mean_of,
    pass_at,
    share_of,
    widened,
)
from sokoban_ladder.tasks.display import PERCENT, POINTS, SHARE, Axis, Chart, Line, with_interval
from sokoban_ladder.tasks.pairing import Gap, Pair, gains_of
from sokoban_ladder.tasks.result_set import ResultSet, Value
from sokoban_ladder.tasks.summary import Figures

Words: TypeAlias = Callable[[Figures], str]


def _nothing(_: object) -> str:
    return ""


@dataclass(frozen=True)
class Metric(Generic[Figures]):
    """A figure, which the summary holds under `key`. Words and charts may draw on any other."""

    key: str
    _: KW_ONLY
    is_detail: bool = False  # its lines stand apart from the result
    headline: Words[Figures] = _nothing
    note: Words[Figures] = _nothing  # what a reader must know to read the result rightly
    caveat: Words[Figures] = _nothing  # what else the result measures, which a verdict must say too
    chart: Callable[[Sequence[tuple[str, Figures]]], Chart] | None = None

    left_out: Callable[[ResultSet], str] = _nothing  # a sentence on the rows that it cannot count
    has_figure: ClassVar[bool] = True  # or else it only compares two folders

    def figure(self, results: ResultSet) -> Any:
        raise NotImplementedError

    @property
    def name(self) -> str:
        return self.key

    def lines(self, summary: Figures) -> Iterable[Line]:
        return ()

    def numbers(self, results: ResultSet) -> Mapping[str, float | None]:
        """Its figure with no interval, for another framework's table."""
        figure = self.figure(results) if self.has_figure else None
        parts = figure if isinstance(figure, dict) else {self.name: figure}
        prefix = f"{self.key} " if isinstance(figure, dict) else ""
        return {
            f"{prefix}{name}": part.mean
            for name, part in parts.items()
            if isinstance(part, Estimate)
        }

    def contrast(self, before: ResultSet, after: ResultSet) -> Any:
        """What it says of two folders' paired rows, with no verdict. None leaves it out."""

    def contrast_lines(self, contrast: Any) -> Iterable[Line]:
        return ()


@dataclass(frozen=True)
class Figure(Metric[Figures]):
    """Any function of the rows."""

    of: Callable[[ResultSet], Any]
    shown: Callable[[Any], Iterable[Line]] = lambda _: ()

    def figure(self, results: ResultSet) -> Any:
        return self.of(results)

    def lines(self, summary: Figures) -> Iterable[Line]:
        return self.shown(getattr(summary, self.key))


@dataclass(frozen=True)
class ShareOf(Metric[Figures]):
    """The sum of a count over the sum of what it is out of."""

    title: str
    count: Value
    out_of: Value = lambda _: 1
    beside: Words[Figures] = _nothing
    is_contrasted: bool = False
    is_shown: bool = True  # or else another metric's lines have it

    @property
    def name(self) -> str:
        return self.title

    def figure(self, results: ResultSet) -> Share:
        return results.share(self.count, self.out_of)

    def lines(self, summary: Figures) -> Iterable[Line]:
        if self.is_shown:
            yield Line.of(self.title, getattr(summary, self.key), beside=self.beside(summary))

    def contrast(self, before: ResultSet, after: ResultSet) -> Estimate | None:
        if not self.is_contrasted:
            return None
        totals = before.sums(self.out_of), after.sums(self.out_of)
        olds, news = map(linearized, (before.sums(self.count), after.sums(self.count)), totals)
        if not olds or not news:
            return Estimate()
        differences = [new - old for old, new in zip(olds, news, strict=True)]
        return mean_of(differences, -1, 1, step=1 / min(map(fmean, totals)))

    def contrast_lines(self, contrast: Estimate) -> Iterable[Line]:
        if self.is_shown:
            yield Line.of(self.title, contrast, f"+{PERCENT}", "a plain 95% interval; no verdict")


def shares(
    results: ResultSet,
    groups: Iterable[Any],
    count: Callable[..., float],
    out_of: Callable[..., float],
) -> dict[Any, Share]:
    """A share for each group that occurs. The two functions take a row and a group."""

    def share(group: Any) -> Share:
        return results.share(lambda row: count(row, group), lambda row: out_of(row, group))

    return {group: found for group in groups if (found := share(group)).of}


def share_lines(title: Callable[[Any], str]) -> Callable[[Mapping[Any, Share]], list[Line]]:
    return lambda found: [Line.counting(title(group), share) for group, share in found.items()]


@dataclass(frozen=True)
class PassAtK(Metric[Figures]):
    """For each k, the share of puzzles that one of k samples gets right."""

    is_right: Value

    def figure(self, results: ResultSet) -> dict[str, Share]:
        def share(k: int, missing: float | None) -> Share:
            puzzles = results.values(self.is_right, missing).values()
            chances = [pass_at(k, len(each), int(sum(each))) for each in puzzles if len(each) >= k]
            return share_of(chances, [1] * len(chances))

        most_samples = max(map(len, results.clusters.values()), default=0)
        return {
            str(k): widened(share(k, missing=None), share(k, missing=0), share(k, missing=1))
            for k in range(1, most_samples + 1)
        }

    def lines(self, summary: Figures) -> Iterable[Line]:
        found = getattr(summary, self.key)
        shown = (k for k in range(2, len(found) + 1) if k.bit_count() == 1 or k == len(found))
        return [
            Line.of(
                f"Right in one of {k} samples",
                found[str(k)],
                beside=counted(found[str(k)].of, "puzzle"),
            )
            for k in shown
        ]


@dataclass(frozen=True)
class Mean(Metric[Figures]):
    """A `Mean` is the mean of one value of the rows, with its interval.

    A row whose value is None is left out. If the value has a `most`, the interval allows for
    missing answers.
    """

    title: str
    value: Callable[[Any], Any]  # of a row
    _: KW_ONLY
    style: str = POINTS  # a format, such as ".1f"
    beside: Words[Figures] = _nothing
    least: float = 0  # that the value can be
    most: Value | None = None
    step: Callable[[ResultSet], float] = lambda _: 0  # the jump that one rare sample can make

    @property
    def name(self) -> str:
        return self.title

    def figure(self, results: ResultSet) -> Any:
        return self.estimate(results)

    def lines(self, summary: Figures) -> Iterable[Line]:
        return [Line.of(self.title, getattr(summary, self.key), self.style, self.beside(summary))]

    def estimate(self, results: ResultSet) -> Estimate:
        known = results.where(lambda row: self.value(row) is not None)
        seen = self.mean_of(known, self.value)
        if not (self.most and known and results.missing):
            return seen
        known.missing = results.missing
        # A missing puzzle was never graded, so the most of any other stands in for its own.
        most = max(self.most(result.row) for result in known)
        at_worst = self.mean_of(known, self.value, missing=self.least)
        at_best = self.mean_of(known, self.value, missing=most)
        return widened(seen, at_worst, at_best)

    def mean_of(self, results: ResultSet, value: Value, missing: float | None = None) -> Estimate:
        """Return the mean of any value that is on this metric's scale, such as a baseline's."""
        most = fmean(results.means(self.most, missing) or [0]) if self.most else inf
        return mean_of(results.means(value, missing), self.least, most, self.step(results))


@dataclass(frozen=True, kw_only=True)
class Ranking(Mean[Figures]):
    """A ranking is the mean by which folders are compared. By default a row earns 0 or 1."""

    words: str  # its name in a sentence
    axis: Axis = SHARE
    style: str = PERCENT
    most: Value = lambda _: 1
    step: Callable[[ResultSet], float] = lambda _: 1

    def standing(self, results: ResultSet) -> Json:
        """Return the figures that a ranking shows of one folder, by the fields of a Standing."""
        return {"result": self.estimate(results)}

    def cost(self, results: ResultSet) -> float:
        """Return what breaks a tie in a ranking. The lowest comes first."""
        return 0

    def difference(self, pairs: Sequence[Pair], alpha: float) -> Difference:
        """Return the candidates' mean gain over the baselines, on what each pair shares."""
        everything = ResultSet.joined([results for pair in pairs for results in pair])
        most = max((self.most(result.row) for result in everything), default=0)
        gains = gains_of(pairs, self.value, self.least)
        return Difference.of(gains, most - self.least, self.step(everything), alpha)

    def gap(self, pairs: Sequence[Pair], alpha: float) -> Gap:
        """Return that difference, with whatever else a comparison says of it."""
        difference = self.difference(pairs, alpha)
        return Gap(difference, with_interval(difference.estimate, f"+{self.style}"))

    def progress(self, mean: float) -> str:
        """Return how play is going in words, from the mean that the samples have earned."""
        return f"{self.words} {mean:{self.style}}"


Metrics: TypeAlias = tuple[Ranking[Figures], *tuple[Metric[Figures], ...]]  # the first one ranks
