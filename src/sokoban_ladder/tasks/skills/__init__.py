"""Which skill fails: reading a board, following moves on it, or judging it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter

from sokoban_ladder.analysis.advice import advice_on
from sokoban_ladder.analysis.stuck import Reason
from sokoban_ladder.common.record import Json
from sokoban_ladder.common.seeds import checked_count
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.runner import Dialogue
from sokoban_ladder.stats.intervals import ALPHA, Estimate, Share
from sokoban_ladder.tasks.display import PERCENT, Banded, Chart, Line, share_axis
from sokoban_ladder.tasks.metrics import Figure, Metric, PassAtK, Ranking, share_lines
from sokoban_ladder.tasks.pairing import Pair
from sokoban_ladder.tasks.result_set import ResultSet
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.skills.skill_boards import LENGTHS, SKILLS_SET, asked_of
from sokoban_ladder.tasks.skills.skill_questions import Skill, SkillObservation, SkillQuestion
from sokoban_ladder.tasks.skills.skill_record import Pattern, SkillRecord
from sokoban_ladder.tasks.summary import Summary
from sokoban_ladder.tasks.task import MAX_SAMPLES, PuzzleChoice, Sample, SampleSet, Task

_SOUND = 0.9  # a skill with a lower share of right answers fails
_CHANCE = {Skill.READ: 0, Skill.FOLLOW: 0, Skill.JUDGE: 0.5}
_NAMES = {
    Skill.READ: "Reading the board",
    Skill.FOLLOW: "Following moves",
    Skill.JUDGE: "Judging a position",
}
_ADVICE = {
    Skill.READ: "have it copy out each row with its y, or give its games `board=` lists",
    Skill.FOLLOW: "have it write down where things are after each move",
}


def _samples(choice: PuzzleChoice) -> SampleSet[SkillObservation]:
    seed, board = choice.seed, choice.forms.board
    samples = [
        Sample(
            SampleId(skill.value, number),
            SkillQuestion(seed, skill, board),
            partial(asked_of, skill, seed, number),
        )
        for number in range(checked_count(choice.puzzles, "puzzles", MAX_SAMPLES // len(Skill)))
        for skill in Skill
    ]
    conditions = Conditions(
        kind="skills", variant="skills", board=board, turns=1, seed=seed, puzzle_set=SKILLS_SET
    )
    return SampleSet(conditions, samples, typical=samples[1])


def _one_question(sample: Sample[SkillObservation], player: PlayerInfo) -> Dialogue[Json]:
    asked = sample.input()
    answer, _ = yield asked
    about = {"skill": asked["question"], "rows": asked["board"], "moves": asked.get("moves", "")}
    return about | {"policy": player.label, "answer": answer}


class SkillFigures(Share):
    """The share of right answers, and the wrong ones by their pattern, the commonest first."""

    chance: float
    patterns: dict[Pattern, int]

    @property
    def unusable(self) -> int:
        return self.patterns.get(Pattern.UNUSABLE, 0)

    @property
    def falls_short(self) -> bool:
        return self.count < _SOUND * self.of

    @property
    def fails(self) -> bool:
        """This is true if the skill would fall short even had every unusable reply been right."""
        return self.count + self.unusable < _SOUND * self.of


class SkillsSummary(Summary):
    """The summary of a test of skills has one field for each of its metrics."""

    puzzles: int
    right: Estimate
    skills: dict[Skill, SkillFigures]
    pass_at_k: dict[str, Share]
    follow_by_length: dict[str, Share]
    judge_by_reason: dict[str, Share]
    fails_first: Skill | None


_RIGHT = Ranking[SkillsSummary](
    key="right",
    title="Right answers",
    value=attrgetter("right"),
    words="share of right answers",
    axis=share_axis("right answers"),
)


def _of_skill(results: ResultSet, skill: Skill) -> ResultSet:
    return ResultSet(
        (result for result in results if result.id.group == skill),
        missing=(missing for missing in results.missing if missing.id.group == skill),
    )


def _figures(results: ResultSet, skill: Skill) -> SkillFigures:
    asked = _of_skill(results, skill)
    counts = Counter(dict.fromkeys(Pattern, 0))  # so that ties keep this order
    counts.update(result.row.pattern for result in asked if result.row.pattern)
    share, patterns = asked.share(_RIGHT.value), dict((+counts).most_common())
    return SkillFigures(**dict(share), chance=_CHANCE[skill], patterns=patterns)


@dataclass(frozen=True)
class _BySkill(Metric[SkillsSummary]):
    def figure(self, results: ResultSet) -> dict[Skill, SkillFigures]:
        return {skill: _figures(results, skill) for skill in Skill}

    def lines(self, summary: SkillsSummary) -> Iterable[Line]:
        for skill, found in summary.skills.items():
            telling = [
                f"{count:,} × {pattern.words}"
                for pattern, count in found.patterns.items()
                if pattern.advice
            ]
            beside = "; ".join([f"chance {found.chance:.0%}", *telling[:2]])
            yield Line.of(_NAMES[skill], found, beside=beside)

    def contrast(self, before: ResultSet, after: ResultSet) -> dict[Skill, Estimate]:
        pairs = {skill: Pair(_of_skill(before, skill), _of_skill(after, skill)) for skill in Skill}
        return {skill: _RIGHT.difference([pair], ALPHA).estimate for skill, pair in pairs.items()}

    def contrast_lines(self, contrast: dict[Skill, Estimate]) -> Iterable[Line]:
        return (Line.of(_NAMES[skill], found, f"+{PERCENT}") for skill, found in contrast.items())


def _by_length(results: ResultSet) -> dict[str, Share]:
    def within(band: range) -> ResultSet:
        return results.where(lambda row: len(row.letters) in band)

    return {
        name: some.share(_RIGHT.value) for name, band in LENGTHS.items() if (some := within(band))
    }


def _by_reason(results: ResultSet) -> dict[str, Share]:
    def lost_by(reason: Reason | None) -> ResultSet:
        return _of_skill(results, Skill.JUDGE).where(lambda row: row.reason is reason)

    return {
        str(reason or "winnable"): some.share(_RIGHT.value)
        for reason in (None, *Reason)
        if (some := lost_by(reason))
    }


def _judging(reason: str) -> str:
    return f"Judging: {reason if reason == 'winnable' else 'lost, ' + reason.replace('_', ' ')}"


def _first_short(skills: Mapping[Skill, SkillFigures]) -> Skill | None:
    return next((skill for skill in Skill if skills[skill].falls_short), None)


def _fails_first(results: ResultSet) -> Skill | None:
    """Return the first skill that falls short, unless unusable replies may be the whole cause."""
    skills = {skill: _figures(results, skill) for skill in Skill}
    skill = _first_short(skills)
    return skill if skill and skills[skill].fails else None


def _headline(summary: SkillsSummary) -> str:
    if not (skill := _first_short(summary.skills)):
        is_whole = all(found.of for found in summary.skills.values())
        return f"No skill is seen to fail: each had {_SOUND:.0%} right or more." if is_whole else ""
    found = summary.skills[skill]
    if not found.fails:
        return (
            f"{_NAMES[skill]} cannot be judged, because {found.unusable:,} of its {found.of:,}"
            f" questions had no usable reply; {_advice_on_replies(summary)}."
        )
    pattern, count = next(iter(found.patterns.items()))
    is_telling = pattern.advice and 3 * count >= found.of - found.count
    mostly = f", most often with {pattern.words}" if is_telling else ""
    advice = pattern.advice if is_telling else _ADVICE.get(skill, Pattern.MISSED_LOSS.advice)
    if pattern is Pattern.UNUSABLE:
        advice = _advice_on_replies(summary)
    return f"{_NAMES[skill]} fails first, at {found.mean:.0%} right{mostly}; {advice}."


def _advice_on_replies(summary: SkillsSummary) -> str:
    """Return the advice for the commonest cause of the test's unusable replies."""
    shares = summary.unusable_replies
    cause = max(shares, key=lambda miss: shares[miss].count, default=None)
    return advice_on(cause, Pattern.UNUSABLE.advice)


def _chart(folders: Sequence[tuple[str, SkillsSummary]]) -> Chart:
    series: list[Banded] = [
        (name, number, summary.follow_by_length) for number, (name, summary) in enumerate(folders)
    ]
    return Chart.by_bands("moves to follow", LENGTHS, share_axis("right answers"), series)


SKILLS = Task(
    name="skills",
    samples=_samples,
    dialogue=_one_question,
    scorer=SkillRecord,
    summary=SkillsSummary,
    metrics=(
        _RIGHT,
        Figure("puzzles", lambda results: len(results.clusters)),
        _BySkill("skills"),
        PassAtK("pass_at_k", _RIGHT.value),
        Figure(
            "follow_by_length",
            _by_length,
            share_lines("Following {} moves".format),
            is_detail=True,
            chart=_chart,
        ),
        Figure("judge_by_reason", _by_reason, share_lines(_judging), is_detail=True),
        Figure("fails_first", _fails_first, headline=_headline),
    ),
    id_columns=lambda sample_id: {"question": sample_id.group, "puzzle": sample_id.number},
)
