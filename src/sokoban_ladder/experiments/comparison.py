"""This module compares two folders of one task, and puts the verdict in words."""

from collections.abc import Iterator, Mapping
from math import ceil

from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from sokoban_ladder.common.record import Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.experiments.folder_words import FolderWords
from sokoban_ladder.experiments.names import in_a_sentence
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.stats.difference import Conclusion, Difference, Judged
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.display import Line
from sokoban_ladder.tasks.horizon.figures import Horizon
from sokoban_ladder.tasks.horizon.horizon_summary import FittedSummary
from sokoban_ladder.tasks.pairing import Gap, Pair, TokenVerdict
from sokoban_ladder.tasks.task import AnyTask


class Comparison(Record):
    """A `Comparison` says which of two players did better at the same task, if that can be told.

    `baseline` and `candidate` are the paths of their results folders. `verdict` says whether the
    candidate is better or worse, judged by the metric whose name is in `figure`. The differences in
    the task's other metrics are extra fields. Every difference is the candidate's value minus the
    baseline's.
    """

    model_config = ConfigDict(extra="allow")

    baseline: str
    candidate: str
    pairs: int  # how many samples both folders have a score for
    unpaired: int  # how many only one has a score for, not counting the other's errors
    errors: int
    figure: str
    difference: Estimate  # its interval is wider when more pairs of folders are compared
    size: str  # the difference in words
    ratio: Estimate | None  # of two horizons
    verdict: Conclusion
    tokens: TokenVerdict | None
    needed: tuple[int, int | None] | None  # the least and most samples that would give a verdict
    seeds_to_tell: int | None  # the samples that would, if the true difference is as seen
    sentence: str
    sentences: list[str] = Field(exclude=True)  # the same text, with the verdict first

    @property
    def basis(self) -> str:
        """Return a phrase that says how many samples were compared and how many were left out.

        An example is "60 pairs; 3 unpaired and 1 error left out". A pair is a sample on which both
        players have a score.
        """
        errors = counted(self.errors, "error")
        if not self.pairs:
            return f"each on its own puzzles; {errors} left out"
        return f"{counted(self.pairs, 'pair')}; {self.unpaired:,} unpaired and {errors} left out"

    @property
    def part_verdicts(self) -> dict[str, Conclusion]:
        """Return the verdict on each part of the task that has its own, such as each skill."""
        contrasts = (self.model_extra or {}).values()
        return {
            str(part): judged.verdict
            for contrast in contrasts
            if isinstance(contrast, dict)
            for part, judged in contrast.items()
            if isinstance(judged, Judged)
        }

    def more_lines(self, task: AnyTask) -> Iterator[Line]:
        """Yield table rows that show how the two players differ in each of the task's metrics."""
        for metric in task.metrics:
            if contrast := (self.model_extra or {}).get(to_camel(metric.key)):
                yield from metric.contrast_lines(contrast)


def compare(
    before: Snapshot, after: Snapshot, names: Mapping[str, str], alpha: float
) -> Comparison:
    """Compare a baseline player's results, `before`, with a candidate player's, `after`.

    The comparison uses all the samples that the two share. `names` maps each results folder's path
    to its player's name. `alpha` is the chance that the confidence interval misses the true
    difference.
    """
    task = before.task
    pair = Pair(before.results, after.results)
    contrasts = {}
    if isinstance(before.summary, FittedSummary) and isinstance(after.summary, FittedSummary):
        gap = _gap_between_fits(before.summary.horizon, after.summary.horizon)
    else:
        gap = task.ranking.gap([pair], alpha)
        old = before.results.among(pair.shared)
        new = after.results.among(pair.shared)
        for metric in task.metrics:
            contrast = metric.verdicts(pair, alpha) or metric.contrast(old, new)
            if contrast is not None:
                contrasts[to_camel(metric.key)] = contrast
        gap = gap._replace(difference=_counted_in_puzzles(gap.difference, task))
    contrasts[task.ranking.key] = gap.difference.estimate
    scored_in_either = before.results.clusters.keys() | after.results.clusters.keys()
    with_errors = {missing.cluster for side in pair for missing in side.missing if missing.is_error}
    sentences = list(_sentences(before, after, names, gap))
    return Comparison(
        baseline=str(before.path),
        candidate=str(after.path),
        pairs=gap.difference.pairs,
        unpaired=len(scored_in_either - {*pair.shared} - with_errors),
        errors=len(before.errors.keys() | after.errors.keys()),
        figure=task.ranking.key,
        difference=gap.difference.estimate,
        size=gap.size,
        ratio=gap.ratio,
        verdict=gap.difference.verdict,
        tokens=gap.tokens,
        needed=gap.difference.needed,
        seeds_to_tell=gap.difference.needed_as_seen,
        sentence=" ".join(sentences),
        sentences=sentences,
        **contrasts,
    )


def _counted_in_puzzles(difference: Difference, task: AnyTask) -> Difference:
    """Return a difference whose numbers of samples needed are counted as `puzzles=` counts."""
    if not difference.needed:
        return difference
    least, most = difference.needed
    as_seen = difference.needed_as_seen
    each = task.questions_each
    return difference._replace(
        needed=(ceil(least / each), most and ceil(most / each)),
        needed_as_seen=as_seen and ceil(as_seen / each),
    )


def _gap_between_fits(old: Horizon, new: Horizon) -> Gap:
    """Return how many more pushes ahead one player (`new`) can plan than another (`old`).

    Both estimates come from an earlier release, which gave each player different puzzles. One
    player therefore counts as better only if the two confidence intervals do not overlap.
    """
    estimate = Estimate(
        mean=_minus(new.pushes, old.pushes),
        low=_minus(new.low, old.high),
        high=_minus(new.high, old.low),
    )
    size = "by their intervals" if estimate.mean is None else f"{estimate.mean:+.1f} pushes"
    return Gap(Difference(estimate, pairs=0), size)


def _minus(new: float | None, old: float | None) -> float | None:
    """Return `new - old`, or None if either is unknown."""
    if new is None or old is None:
        return None
    return new - old


def _sentences(
    before: Snapshot, after: Snapshot, names: Mapping[str, str], gap: Gap
) -> Iterator[str]:
    """Yield a sentence on which of two players did better, then any advice and warnings.

    `gap` is the measured difference between the results `before` and `after`. `names` maps each
    results folder's path to its player's name.
    """
    baseline = in_a_sentence(names[str(before.path)])
    candidate = in_a_sentence(names[str(after.path)])
    task = before.task
    difference = gap.difference
    figure = "fitted horizon" if before.settings.fitted_by else task.ranking.words
    if difference.verdict == "cannot tell":
        yield f"{candidate} against {baseline}: cannot tell by {figure}."
    else:
        yield f"{candidate} is {difference.verdict} than {baseline} in {figure}."
    unfinished = [folder for folder in (after, before) if folder.results.missing]
    if difference.verdict == "cannot tell" and unfinished and difference.pairs:
        for folder in unfinished:
            missing = counted(len(folder.results.missing), "missing answer")
            yield (
                f"{in_a_sentence(names[str(folder.path)])} has {missing}, which could change that."
                f" To finish {folder.path}, {FolderWords(folder).way_to_finish}."
            )
    elif difference.needed:
        least, most = difference.needed
        if most:
            yield f"That would take {least:,} to {most:,} {task.unit}s in each folder."
        else:
            yield (
                f"That would take at least {least:,} {task.unit}s in each folder,"
                " and they may be equal."
            )
    if gap.tokens:
        yield token_sentence(gap.tokens, baseline, candidate)
    for folder in (after, before):
        if caveat := FolderWords(folder).caveat:
            yield f"For {in_a_sentence(names[str(folder.path)])}, {caveat}."
    if difference.needed and not before.settings.puzzle_set:
        yield "An exam needs far fewer requests."


def token_sentence(tokens: TokenVerdict, baseline: str, candidate: str) -> str:
    """Return a sentence that says which of two players solves puzzles with fewer tokens.

    `baseline` and `candidate` are the players' names.
    """
    verdict = f"{candidate} is {tokens.verdict} than {baseline}"
    if tokens.verdict == "cannot tell":
        verdict = f"cannot tell {candidate} from {baseline}"
    return (
        f"At solving in few tokens, {verdict}: it won {counted(tokens.cheaper, 'puzzle')} and lost"
        f" {tokens.dearer:,}. A player wins a puzzle by solving it in fewer tokens than the other,"
        " or by solving it when the other fails."
    )
