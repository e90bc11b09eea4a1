"""Metrics: each makes one figure of a folder's rows, and says how it is shown and compared."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from statistics import fmean
from typing import Any, ClassVar, TypeAlias

from sokoban_ladder.common.text import counted
from sokoban_ladder.stats.comparison import Difference, Scale
from sokoban_ladder.stats.intervals import Estimate, Share, linearized, mean_of, pass_at, share_of
from sokoban_ladder.tasks.display import PERCENT, SHARE, Axis, Chart, Line
from sokoban_ladder.tasks.results import ResultSet, Value
from sokoban_ladder.tasks.summary import Summary

Words: TypeAlias = Callable[[Summary], str]


def _nothing(_: object) -> str:
    return ""


@dataclass(frozen=True)
class Metric:
    """A figure, which the summary holds under `key`. Words and charts may draw on any other."""

    key: str
    _: KW_ONLY
    is_detail: bool = False  # its lines stand apart from the result
    headline: Words = _nothing
    note: Words = _nothing  # what a reader must know to read the result rightly
    caveat: Words = _nothing  # what else the result measures, which a verdict must say too
    chart: Callable[[Sequence[tuple[str, Summary]]], Chart] | None = None

    def figure(self, results: ResultSet) -> Any:
        return NotImplemented  # which leaves it out of the summary

    def lines(self, summary: Summary) -> Iterable[Line]:
        return ()

    def numbers(self, results: ResultSet) -> Mapping[str, float | None]:
        """Its figure with no interval, for another framework's table."""
        figure, title = self.figure(results), getattr(self, "title", self.key)
        parts = figure if isinstance(figure, dict) else {title: figure}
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
class Figure(Metric):
    """Any function of the rows."""

    of: Callable[[ResultSet], Any]
    shown: Callable[[Any], Iterable[Line]] = lambda _: ()

    def figure(self, results: ResultSet) -> Any:
        return self.of(results)

    def lines(self, summary: Summary) -> Iterable[Line]:
        return self.shown(getattr(summary, self.key))


@dataclass(frozen=True)
class ShareOf(Metric):
    """The sum of a count over the sum of what it is out of."""

    title: str
    count: Value
    out_of: Value = lambda _: 1
    beside: Words = _nothing
    is_contrasted: bool = False

    def figure(self, results: ResultSet) -> Share:
        return results.share(self.count, self.out_of)

    def lines(self, summary: Summary) -> Iterable[Line]:
        return [Line.of(self.title, getattr(summary, self.key), beside=self.beside(summary))]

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
        return [Line.of(self.title, contrast, f"+{PERCENT}", "a plain 95% interval; no verdict")]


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
    return lambda found: [
        Line.of(title(group), share, beside=f"{share.count:,.0f} of {share.of:,}")
        for group, share in found.items()
    ]


@dataclass(frozen=True)
class PassAtK(Metric):
    """For each k, the share of puzzles that one of k samples gets right."""

    is_right: Value

    def figure(self, results: ResultSet) -> dict[str, Share]:
        tallies = [
            *zip(map(len, results.clusters.values()), results.sums(self.is_right), strict=True)
        ]

        def share(k: int) -> Share:
            chances = [
                pass_at(k, samples, int(right)) for samples, right in tallies if samples >= k
            ]
            return share_of(chances, [1] * len(chances))

        return {str(k): share(k) for k in range(1, 1 + max(tallies, default=(0, 0))[0])}

    def lines(self, summary: Summary) -> Iterable[Line]:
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
class Ranking(Metric):
    """The metric that ranks folders. `words` name it in a sentence."""

    title: str
    value: Value  # what one sample earned
    words: str
    style: str = PERCENT
    beside: Words = _nothing
    axis: Axis = SHARE
    is_paired: ClassVar[bool] = True  # or else each folder is ranked on all its own rows

    def estimate(self, results: ResultSet) -> Estimate:
        raise NotImplementedError

    def difference(self, before: ResultSet, after: ResultSet, alpha: float) -> Difference:
        raise NotImplementedError

    def pooled(
        self, pairs: Sequence[tuple[ResultSet, ResultSet]], alpha: float
    ) -> tuple[Estimate, int]:
        """The mean effect over several pairs of folders, and on how many of them it rests."""
        raise NotImplementedError

    def effect_text(self, effect: Estimate) -> str:
        line = Line.of("", effect, f"+{self.style}")
        return f"{line.mean} ({line.interval})"

    def strength(self, results: ResultSet) -> float:
        """What orders a ranking, also where a result has only a bound."""
        return self.estimate(results).mean or 0

    def progress(self, mean: float) -> str:
        """How play is going, from the mean that its samples have earned."""
        return f"{self.words} {mean:{self.style}}"


@dataclass(frozen=True)
class Mean(Ranking):
    """The mean of what the samples earned. By default that is 0 or 1."""

    scale: Callable[[ResultSet], Scale] = lambda _: Scale(0, 1, 1)

    def figure(self, results: ResultSet) -> Estimate:
        return self.estimate(results)

    def estimate(self, results: ResultSet, value: Value | None = None) -> Estimate:
        return mean_of(results.means(value or self.value), *self.scale(results))

    def lines(self, summary: Summary) -> Iterable[Line]:
        return [Line.of(self.title, getattr(summary, self.key), self.style, self.beside(summary))]

    def difference(self, before: ResultSet, after: ResultSet, alpha: float) -> Difference:
        olds, news = before.means(self.value), after.means(self.value)
        return Difference.paired(olds, news, self.scale(before), alpha)

    def pooled(
        self, pairs: Sequence[tuple[ResultSet, ResultSet]], alpha: float
    ) -> tuple[Estimate, int]:
        """All the pairs played the same puzzles, so a puzzle is still the unit."""
        olds, news = (
            [*map(fmean, zip(*(results.means(self.value) for results in side), strict=True))]
            for side in zip(*pairs, strict=True)
        )
        return Difference.paired(olds, news, self.scale(pairs[0][0]), alpha).estimate, len(pairs)
