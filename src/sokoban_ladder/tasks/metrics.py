"""This module holds the kinds of metric that tasks are built from.

A metric computes one figure from a folder's rows, of which each scored sample has one. It also says
how that figure is shown, and how it is compared between two folders.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from math import inf
from statistics import fmean
from typing import Any, ClassVar, Generic, TypeAlias

from sokoban_ladder.common.record import Json
from sokoban_ladder.common.text import counted
from sokoban_ladder.stats.difference import Difference, Judged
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
from sokoban_ladder.tasks.lead import Bar, Lead, costliest
from sokoban_ladder.tasks.pairing import Gap, Pair, gains_of
from sokoban_ladder.tasks.result_set import ResultSet, Value
from sokoban_ladder.tasks.summary import Figures, Summary

Words: TypeAlias = Callable[[Figures], str]  # a function that makes some text from a summary


def _no_words(_: object) -> str:
    return ""


@dataclass(frozen=True)
class Metric(Generic[Figures]):
    """A `Metric` computes one statistic of a player's results, such as its mean score.

    It also says how reports show that statistic, and how two players are compared on it. The
    functions that make its text and its chart are given the summary of all the statistics, so they
    may use other metrics' values too.
    """

    key: str  # the summary's field that holds the figure
    _: KW_ONLY
    is_detail: bool = False  # its lines are listed apart from the main result
    headline: Words[Figures] = _no_words  # the result in a few sentences
    note: Words[Figures] = _no_words  # what a reader must know to read the result rightly
    caveat: Words[Figures] = _no_words  # what else the result measures; a verdict says it too
    chart: Callable[[Sequence[tuple[str, Figures]]], Chart] | None = None  # of named summaries
    left_out: Callable[[ResultSet], str] = _no_words  # a sentence on the rows that it cannot count

    has_figure: ClassVar[bool] = True  # False for a metric that only compares two folders

    def figure(self, results: ResultSet) -> Any:
        """Compute this metric's value from `results`, to be stored in the summary's field `key`."""
        raise NotImplementedError

    @property
    def name(self) -> str:
        """Return what the metric is called in a table."""
        return self.key

    def lines(self, summary: Figures) -> Iterable[Line]:
        """Return the rows of a report's table that show this metric's value in `summary`."""
        return ()

    def numbers(self, results: ResultSet) -> Mapping[str, float | None]:
        """Return this metric's values as plain named numbers, with no confidence intervals.

        They are for an outside evaluation framework, such as Inspect.
        """
        if not self.has_figure:
            return {}
        figure = self.figure(results)
        if isinstance(figure, dict):
            parts = {f"{self.key} {name}": part for name, part in figure.items()}
        else:
            parts = {self.name: figure}
        return {name: part.mean for name, part in parts.items() if isinstance(part, Estimate)}

    def contrast(self, before: ResultSet, after: ResultSet) -> Any:
        """Return how two players differ on this metric, or None to omit it from comparisons.

        `before` holds the baseline player's results and `after` the other player's, with the
        puzzles in the same order. The difference is only for information. The task's main metric,
        its `Ranking`, decides which player is better.
        """

    def verdicts(self, pair: Pair, alpha: float) -> Mapping[str, Judged]:
        """Return a verdict on each part of this metric, such as each skill, if it has parts.

        They take the place of its `contrast`. `alpha` is the chance that any of them is wrong.
        """
        return {}

    def contrast_lines(self, contrast: Any) -> Iterable[Line]:
        """Return the table rows that show how two players differ on this metric.

        `contrast` is that difference, as returned by `Metric.contrast`.
        """
        return ()


@dataclass(frozen=True)
class Figure(Metric[Figures]):
    """A `Figure` is a metric that is no plain mean or share, such as a table or a count.

    `compute` makes its value from the graded puzzles or episodes.
    """

    compute: Callable[[ResultSet], Any]
    to_lines: Callable[[Any], Iterable[Line]] = lambda _: ()  # the table rows for that value

    def figure(self, results: ResultSet) -> Any:
        return self.compute(results)

    def lines(self, summary: Figures) -> Iterable[Line]:
        return self.to_lines(getattr(summary, self.key))


@dataclass(frozen=True)
class ShareOf(Metric[Figures]):
    """A `ShareOf` is a metric that is a proportion, such as the share of levels solved.

    Each scored puzzle or episode has a row of results. The metric is the sum of `count(row)`
    divided by the sum of `out_of(row)`.
    """

    title: str
    count: Value
    out_of: Value = lambda _: 1
    beside: Words[Figures] = _no_words  # a remark at the end of its table row
    is_contrasted: bool = False  # a comparison of two folders gives its difference
    is_shown: bool = True  # False if another metric's lines already show it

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
        old_totals = before.sums(self.out_of)
        new_totals = after.sums(self.out_of)
        old_shares = linearized(before.sums(self.count), old_totals)
        new_shares = linearized(after.sums(self.count), new_totals)
        if not old_shares or not new_shares:
            return Estimate()
        differences = [new - old for old, new in zip(old_shares, new_shares, strict=True)]
        step = 1 / min(fmean(old_totals), fmean(new_totals))
        return mean_of(differences, least=-1, most=1, step=step)

    def contrast_lines(self, contrast: Estimate) -> Iterable[Line]:
        if self.is_shown:
            remark = "a plain 95% interval; no verdict"
            yield Line.of(self.title, contrast, style=f"+{PERCENT}", beside=remark)


def shares(
    results: ResultSet,
    groups: Iterable[Any],
    count: Callable[..., float],
    out_of: Callable[..., float],
) -> dict[Any, Share]:
    """Return a proportion for each of the `groups`, such as the share solved at each difficulty.

    It is the sum of `count(row, group)` divided by the sum of `out_of(row, group)`, over the rows
    of `results`. A group whose divisor is 0 is left out.
    """

    def share_in(group: Any) -> Share:
        return results.share(lambda row: count(row, group), lambda row: out_of(row, group))

    by_group = {group: share_in(group) for group in groups}
    return {group: share for group, share in by_group.items() if share.of}


def share_lines(title: Callable[[Any], str]) -> Callable[[Mapping[Any, Share]], list[Line]]:
    """Return a function that makes a report's table rows from a `{group: share}` mapping.

    Each group gets one row, which is named `title(group)` and shows that group's share.
    """

    def to_lines(by_group: Mapping[Any, Share]) -> list[Line]:
        return [Line.counting(title(group), share) for group, share in by_group.items()]

    return to_lines


@dataclass(frozen=True)
class PassAtK(Metric[Figures]):
    """`PassAtK` gives, for each k, the share of puzzles with a right answer within k tries."""

    is_right: Value

    def figure(self, results: ResultSet) -> dict[str, Share]:
        def share(k: int, missing: float | None) -> Share:
            chances = [
                pass_at(k, samples=len(answers), right=int(sum(answers)))
                for answers in results.values(self.is_right, missing).values()
                if len(answers) >= k
            ]
            return share_of(chances, totals=[1] * len(chances))

        most_epochs = max(map(len, results.clusters.values()), default=0)
        return {
            str(k): widened(
                seen=share(k, missing=None),
                at_worst=share(k, missing=0),
                at_best=share(k, missing=1),
            )
            for k in range(1, most_epochs + 1)
        }

    def lines(self, summary: Figures) -> Iterable[Line]:
        """Return a report's rows on the share of puzzles answered rightly at least once in k tries.

        There is a row for k = 2, 4, 8 and so on, and one for the largest k.
        """
        by_k = getattr(summary, self.key)
        largest_k = len(by_k)
        lines = []
        for k in range(2, largest_k + 1):
            if k.bit_count() == 1 or k == largest_k:
                share = by_k[str(k)]
                puzzles = counted(share.of, "puzzle")
                lines.append(Line.of(f"Right in one of {k} samples", share, beside=puzzles))
        return lines


@dataclass(frozen=True)
class Mean(Metric[Figures]):
    """A `Mean` is a metric that averages `value(row)` over the rows of a player's results.

    It has a confidence interval. A row whose value is None is left out. If the upper bound `most`
    is given, the interval is widened to allow for puzzles that were asked but got no score.
    """

    title: str
    value: Callable[[Any], Any]  # of a row
    _: KW_ONLY
    style: str = POINTS  # a format, such as ".1f"
    beside: Words[Figures] = _no_words  # a remark at the end of its table row
    least: float = 0  # the least that the value can be
    most: Value | None = None  # the most that the value can be in a given row
    step: Callable[[ResultSet], float] = lambda _: 0  # the jump that one rare sample can make

    @property
    def name(self) -> str:
        return self.title

    def figure(self, results: ResultSet) -> Any:
        return self.estimate(results)

    def lines(self, summary: Figures) -> Iterable[Line]:
        return [Line.of(self.title, getattr(summary, self.key), self.style, self.beside(summary))]

    def estimate(self, results: ResultSet) -> Estimate:
        """Return this metric's mean over the episodes or puzzles, with a confidence interval."""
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
        """Return the mean of `value(row)` over the rows of `results`, and a confidence interval.

        The interval is computed from this metric's range of possible values, so `value` must have
        the same range. For example, if the metric is a model's score, `value` may return a scripted
        player's score.

        A puzzle that got no score counts as the number `missing`, or is left out if that is None.
        """
        most = fmean(results.means(self.most, missing) or [0]) if self.most else inf
        means = results.means(value, missing)
        return mean_of(means, least=self.least, most=most, step=self.step(results))


def _costliest_mistakes(summary: Summary) -> list[Bar]:
    return costliest(summary.diagnosis, summary.unexplained)


@dataclass(frozen=True, kw_only=True)
class Ranking(Mean[Figures]):
    """A `Ranking` is a task's main metric: the mean by which players are ranked and compared.

    By default it is a share of successes, in which each answer earns 0 or 1.
    """

    words: str  # its name in a sentence, such as "mean score"
    axis: Axis = SHARE
    style: str = PERCENT
    most: Value = lambda _: 1
    step: Callable[[ResultSet], float] = lambda _: 1
    # These three are for the top of a folder's page. `Lead` explains them.
    meaning: str = ""
    references: Callable[[Figures], Mapping[str, Estimate]] = lambda _: {}
    failings: Callable[[Figures], Sequence[Bar]] = _costliest_mistakes

    def lead(self, summary: Figures) -> Lead:
        """Return what a folder's page opens with, given its summary."""
        estimate = getattr(summary, self.key)
        return Lead(
            line=Line.of(self.title, estimate, self.style),
            meaning=self.meaning,
            estimate=estimate,
            style=self.style,
            axis=self.axis,
            references=self.references(summary),
            failings=self.failings(summary),
        )

    def standing(self, results: ResultSet) -> Json:
        """Return a player's values for its row of a leaderboard, as a dict keyed by field name."""
        return {"result": self.estimate(results)}

    def cost(self, results: ResultSet) -> float:
        """Return the number that orders the players of one rank. The lowest comes first."""
        return 0

    def difference(self, pairs: Sequence[Pair], alpha: float) -> Difference:
        """Return how far a candidate player's mean is above a baseline player's, on this metric.

        Each of the `pairs` holds a baseline's results and a candidate's, which are compared on the
        puzzles or episodes that both have. `alpha` is the chance that the confidence interval
        misses the true difference.
        """
        everything = ResultSet.joined([results for pair in pairs for results in pair])
        most = max((self.most(result.row) for result in everything), default=0)
        gains = gains_of(pairs, self.value, self.least)
        return Difference.of(
            gains, widest=most - self.least, step=self.step(everything), alpha=alpha
        )

    def gap(self, pairs: Sequence[Pair], alpha: float) -> Gap:
        """Return how far a candidate player is ahead of a baseline player, as numbers and as text.

        Each of the `pairs` holds a baseline's results and a candidate's. `alpha` is the chance that
        the confidence interval misses the true difference.
        """
        difference = self.difference(pairs, alpha)
        return Gap(difference, size=with_interval(difference.estimate, f"+{self.style}"))

    def progress(self, mean: float) -> str:
        """Return the text that shows `mean` on a progress line, such as "mean score 12"."""
        return f"{self.words} {mean:{self.style}}"


Metrics: TypeAlias = tuple[Ranking[Figures], *tuple[Metric[Figures], ...]]  # the first one ranks
