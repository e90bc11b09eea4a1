"""This module holds the metrics of the test of skills, and the summary that stores them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

from sokoban_ladder.analysis.advice import advice_on
from sokoban_ladder.analysis.stuck import Reason
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.text import counted
from sokoban_ladder.stats.difference import Judged
from sokoban_ladder.stats.intervals import Estimate, Share
from sokoban_ladder.tasks.display import (
    PERCENT,
    Axis,
    BandedSeries,
    Chart,
    Curve,
    Line,
    Point,
    share_axis,
)
from sokoban_ladder.tasks.lead import FEWEST_FOR_ADVICE, Bar
from sokoban_ladder.tasks.metrics import Figure, Metric, Metrics, PassAtK, Ranking, share_lines
from sokoban_ladder.tasks.pairing import Pair
from sokoban_ladder.tasks.result_set import ResultSet
from sokoban_ladder.tasks.skills.skill_boards import LENGTHS
from sokoban_ladder.tasks.skills.skill_questions import Skill
from sokoban_ladder.tasks.skills.skill_record import Pattern
from sokoban_ladder.tasks.summary import Summary

_PASS_MARK = 0.9  # a skill with a lower share of right answers fails
_RIGHT_BY_CHANCE = {Skill.READ: 0, Skill.FOLLOW: 0, Skill.JUDGE: 0.5}
_NAMES = {
    Skill.READ: "Reading the board",
    Skill.FOLLOW: "Following moves",
    Skill.JUDGE: "Judging a position",
}
_ADVICE = {
    Skill.READ: "have it copy out each row with its y, or give its games `board=` lists",
    Skill.FOLLOW: "have it write down where things are after each move",
    Skill.JUDGE: Pattern.MISSED_LOSS.advice,
}


class SkillFigures(Share):
    """`SkillFigures` holds the share of right answers to the questions that test one skill.

    An example of a skill is following moves on a board. Wrong answers are counted by kind of error.
    """

    chance: float  # the share that guessing gets right
    patterns: dict[Pattern, int]  # the number of wrong answers of each kind, the commonest first

    @property
    def unusable(self) -> int:
        """Return how many of the skill's questions had no usable reply."""
        return self.patterns.get(Pattern.UNUSABLE, 0)

    @property
    def falls_short(self) -> bool:
        """Return whether the share of right answers is below the pass mark of 90%."""
        return self.count < _PASS_MARK * self.of

    @property
    def fails(self) -> bool:
        """Return whether under 90% of answers would be right even if all unusable ones were."""
        return self.count + self.unusable < _PASS_MARK * self.of


class SkillsSummary(Summary):
    """A `SkillsSummary` holds a player's overall results on questions about boards.

    They test three skills: reading a board, following moves, and judging whether it can be won.
    There is a field for each metric in this module's `METRICS`.
    """

    puzzles: int
    right: Estimate
    skills: dict[Skill, SkillFigures]
    pass_at_k: dict[str, Share]
    follow_by_length: dict[str, Share]
    judge_by_reason: dict[str, Share]
    fails_first: Skill | None

    def miss_words(self, miss: Miss) -> str:
        return miss.words.replace("plan", "answer")  # a question asks for no plan


def _references(summary: SkillsSummary) -> dict[str, Estimate]:
    """Return the share of these questions that guessing gets right, and that the solver does."""
    answers = sum(figures.of for figures in summary.skills.values())
    guessed = sum(figures.chance * figures.of for figures in summary.skills.values())
    return {"chance": Estimate(mean=guessed / (answers or 1)), "optimal": Estimate(mean=1)}


def _failings(summary: SkillsSummary) -> list[Bar]:
    """Return a bar for each kind of wrong answer in each skill, the commonest first."""
    bars = [
        Bar(
            name=pattern.words if pattern.advice else "wrong in another way",
            length=count / figures.of,
            amount=f"{count:,} of {counted(figures.of, 'answer')}",
            meaning=f"in {_NAMES[skill].lower()}",
        )
        for skill, figures in summary.skills.items()
        for pattern, count in figures.patterns.items()
    ]
    return sorted(bars, key=lambda bar: -bar.length)


_RIGHT = Ranking[SkillsSummary](
    key="right",
    title="Right answers",
    value=attrgetter("right"),
    words="share of right answers",
    axis=share_axis("right answers"),
    meaning="It is asked to read a board, to follow moves on it, and to judge if it can be won.",
    references=_references,
    failings=_failings,
)


def _of_skill(results: ResultSet, skill: Skill) -> ResultSet:
    """Return the part of `results` whose questions test `skill`, such as reading a board.

    It includes the questions that were asked but got no score.
    """
    return ResultSet(
        (result for result in results if result.id.group == skill),
        missing=(missing for missing in results.missing if missing.id.group == skill),
    )


def _figures(results: ResultSet, skill: Skill) -> SkillFigures:
    """Return the share of right answers to the questions that test `skill`.

    The result also counts each kind of wrong answer, such as x and y swapped.
    """
    answers = _of_skill(results, skill)
    counts = Counter(dict.fromkeys(Pattern, 0))  # so that ties keep this order
    counts.update(result.row.pattern for result in answers if result.row.pattern)
    patterns = {pattern: count for pattern, count in counts.most_common() if count}
    share = answers.share(_RIGHT.value)
    return SkillFigures(**dict(share), chance=_RIGHT_BY_CHANCE[skill], patterns=patterns)


@dataclass(frozen=True)
class _BySkill(Metric[SkillsSummary]):
    """This metric gives the share of right answers for each kind of question about a board.

    Each kind tests one skill: reading a board, following moves, or judging whether it can be won.
    """

    def figure(self, results: ResultSet) -> dict[Skill, SkillFigures]:
        return {skill: _figures(results, skill) for skill in Skill}

    def lines(self, summary: SkillsSummary) -> Iterable[Line]:
        for skill, figures in summary.skills.items():
            known_errors = [
                f"{count:,} × {pattern.words}"
                for pattern, count in figures.patterns.items()
                if pattern.advice
            ]
            beside = "; ".join([f"chance {figures.chance:.0%}", *known_errors[:2]])
            yield Line.of(_NAMES[skill], figures, beside=beside)

    def verdicts(self, pair: Pair, alpha: float) -> dict[str, Judged]:
        verdicts: dict[str, Judged] = {}
        for skill in Skill:
            answers = Pair(_of_skill(pair.baseline, skill), _of_skill(pair.candidate, skill))
            difference = _RIGHT.difference([answers], alpha / len(Skill))
            verdicts[skill] = Judged(**dict(difference.estimate), verdict=difference.verdict)
        return verdicts

    def contrast_lines(self, contrast: dict[Skill, Judged]) -> Iterable[Line]:
        for skill, judged in contrast.items():
            yield Line.of(_NAMES[skill], judged, style=f"+{PERCENT}", beside=judged.verdict)


def _by_length(results: ResultSet) -> dict[str, Share]:
    """Return how often a player rightly said where things are after a sequence of moves.

    The keys are ranges of the number of moves, such as "5-8".
    """

    def within(band: range) -> ResultSet:
        return results.where(lambda row: len(row.letters) in band)

    return {
        name: answers.share(_RIGHT.value)
        for name, band in LENGTHS.items()
        if (answers := within(band))
    }


def _by_reason(results: ResultSet) -> dict[str, Share]:
    """Return how often a player rightly said whether a board can be won, by kind of board.

    The keys are "winnable" and each reason for which a board can be lost.
    """

    def lost_by(reason: Reason | None) -> ResultSet:
        return _of_skill(results, Skill.JUDGE).where(lambda row: row.reason is reason)

    return {
        str(reason or "winnable"): answers.share(_RIGHT.value)
        for reason in (None, *Reason)
        if (answers := lost_by(reason))
    }


def _judging_title(reason: str) -> str:
    """Return a report's label, such as "Judging: winnable", for one group of questions.

    The questions ask whether a board can be won, and are grouped by the true answer. `reason` is
    "winnable", or else says why the group's boards are lost.
    """
    if reason == "winnable":
        return "Judging: winnable"
    return f"Judging: lost, {reason.replace('_', ' ')}"


def _first_short(skills: Mapping[Skill, SkillFigures]) -> Skill | None:
    """Return the most basic skill with under 90% right answers, or None if there is none.

    The order is reading a board, following moves, and then judging whether a board can be won.
    """
    return next((skill for skill in Skill if skills[skill].falls_short), None)


def _fails_first(results: ResultSet) -> Skill | None:
    """Return the most basic skill, such as reading a board, with under 90% right answers.

    Return None if every skill reaches 90%. Also return None if unusable replies could explain the
    shortfall: that is, if counting them as right would bring that skill up to 90%.
    """
    skills = {skill: _figures(results, skill) for skill in Skill}
    skill = _first_short(skills)
    return skill if skill and skills[skill].fails else None


def _headline(summary: SkillsSummary) -> str:
    """Return a sentence on the first skill that falls short, and on each other that fails."""
    first = _first_short(summary.skills)
    others = [
        f"{_NAMES[skill]} fails, with {figures.count:,.0f} of {figures.of:,} right."
        for skill, figures in summary.skills.items()
        if figures.fails and skill is not first
    ]
    return " ".join([_first_short_sentence(summary), *others])


def _first_short_sentence(summary: SkillsSummary) -> str:
    """Return a sentence that names the most basic skill that a player lacks, with advice.

    The skills are reading a board, following moves, and judging whether it can be won. The sentence
    may instead say that none fails, or that too many replies were unusable to tell.
    """
    skill = _first_short(summary.skills)
    if not skill:
        if all(figures.of for figures in summary.skills.values()):
            return f"No skill is seen to fail: each had {_PASS_MARK:.0%} right or more."
        return ""
    figures = summary.skills[skill]
    if not figures.fails:
        return (
            f"{_NAMES[skill]} cannot be judged, because {figures.unusable:,} of its {figures.of:,}"
            f" questions had no usable reply; {_advice_on_replies(summary)}."
        )
    verdict = f"{_NAMES[skill]} fails first, at {figures.mean:.0%} right"
    commonest, count = next(iter(figures.patterns.items()))
    wrong_answers = figures.of - figures.count
    if wrong_answers < FEWEST_FOR_ADVICE:
        return f"{verdict}."
    if commonest.advice and 3 * count >= wrong_answers:  # it explains a third of them or more
        verdict += f", most often with {commonest.words}"
        advice = commonest.advice
    else:
        advice = _ADVICE[skill]
    if commonest is Pattern.UNUSABLE:
        advice = _advice_on_replies(summary)
    return f"{verdict}; {advice}." if summary.takes_advice else f"{verdict}."


def _advice_on_replies(summary: SkillsSummary) -> str:
    """Return advice for the user on the commonest cause of unusable replies in `summary`."""
    shares = summary.unusable_replies
    cause = max(shares, key=lambda miss: shares[miss].count, default=None)
    return advice_on(cause, otherwise=Pattern.UNUSABLE.advice)


def _skills_chart(folders: Sequence[tuple[str, SkillsSummary]]) -> Chart:
    """Return a chart of each player's share of right answers in each skill, beside chance."""
    curves = []
    for number, (name, summary) in enumerate(folders):
        points = [
            Point(x=place, y=summary.skills[skill], title=_NAMES[skill].lower())
            for place, skill in enumerate(Skill)
            if summary.skills[skill].of
        ]
        if points:
            curves.append(Curve(name, style=number, points=points, line=()))
    if curves:
        steps = [
            (place + side, _RIGHT_BY_CHANCE[skill])
            for place, skill in enumerate(Skill)
            for side in (-0.5, 0.5)
        ]
        curves.append(Curve("chance", style="chance", points=[], line=steps))
    x = Axis("skill", span=(-0.5, len(Skill) - 0.5), bands=[skill.value for skill in Skill])
    note = f"A bar is a 95% interval. A skill fails with under {_PASS_MARK:.0%} right."
    return Chart("by-skill", x=x, y=share_axis("right answers"), curves=curves, note=note)


def _chart(folders: Sequence[tuple[str, SkillsSummary]]) -> Chart:
    """Return a chart of how often players rightly predict where a list of moves leaves things.

    The x axis is the number of moves in the list. `folders` has the name and summary of each folder
    of results, and each folder gets a curve.
    """
    series = [
        BandedSeries(name, style=number, by_band=summary.follow_by_length)
        for number, (name, summary) in enumerate(folders)
    ]
    return Chart.by_bands("moves to follow", LENGTHS, y=share_axis("right answers"), series=series)


METRICS: Metrics[SkillsSummary] = (
    _RIGHT,
    Figure("puzzles", lambda results: len(results.clusters)),
    _BySkill("skills", chart=_skills_chart),
    PassAtK("pass_at_k", is_right=_RIGHT.value),
    Figure(
        "follow_by_length",
        _by_length,
        to_lines=share_lines("Following {} moves".format),
        is_detail=True,
        chart=_chart,
    ),
    Figure("judge_by_reason", _by_reason, to_lines=share_lines(_judging_title), is_detail=True),
    Figure("fails_first", _fails_first, headline=_headline),
)
