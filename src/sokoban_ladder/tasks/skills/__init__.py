"""Which skill fails: reading a board, following moves on it, or judging it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from sokoban_ladder.analysis.stuck import Reason
from sokoban_ladder.common.seeds import checked_count, checked_seed
from sokoban_ladder.common.text import counted
from sokoban_ladder.ladder import checked_form
from sokoban_ladder.options import SkillsOptions
from sokoban_ladder.stats.intervals import ALPHA, Estimate, Share, share_of
from sokoban_ladder.tasks.columns import COST_COLUMNS, USAGE_COLUMNS
from sokoban_ladder.tasks.display import PERCENT, SHARES, Banded, Chart, Line
from sokoban_ladder.tasks.kind import MAX_TASKS, Comparison, Contents, Kind, Selection
from sokoban_ladder.tasks.measurements import Measurements, Metric, Metrics
from sokoban_ladder.tasks.records import Row
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.skills.puzzles import LENGTHS, SKILLS_SET
from sokoban_ladder.tasks.skills.questions import Skill, SkillQuestion
from sokoban_ladder.tasks.skills.records import Pattern, SkillRecord, SkillTask
from sokoban_ladder.tasks.summary import SharedFigures, Summary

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
_METRICS = Metrics[SkillRecord]()


def _right_among(counts: Callable[[SkillRecord], bool]) -> Metric[SkillRecord]:
    return _METRICS.add(lambda it: it.value * counts(it), counts)


def _of_skill(skill: Skill) -> Metric[SkillRecord]:
    return _right_among(lambda it: it.skill is skill)


def _of_lengths(band: range) -> Metric[SkillRecord]:
    return _right_among(lambda it: len(it.moves) in band)


def _of_reason(reason: Reason | None) -> Metric[SkillRecord]:
    return _right_among(lambda it: it.skill is Skill.JUDGE and it.analysis.reason is reason)


def _with_pattern(skill: Skill, pattern: Pattern) -> Metric[SkillRecord]:
    return _METRICS.add(lambda it: (it.skill, it.analysis.pattern) == (skill, pattern))


_SKILLS = {skill: _of_skill(skill) for skill in Skill}
_BY_LENGTH = {name: _of_lengths(band) for name, band in LENGTHS.items()}
_BY_REASON = {str(it or "winnable"): _of_reason(it) for it in (None, *Reason)}
_PATTERNS = {skill: {it: _with_pattern(skill, it) for it in Pattern} for skill in Skill}
_UNUSABLE = _METRICS.add(lambda it: it.answer is None)


class SkillFigures(Share):
    """The share of right answers, and the wrong ones by their pattern, the commonest first."""

    chance: float
    patterns: dict[Pattern, int]


class SkillsSummary(Summary):
    """The figures of a test of skills. `puzzles` counts the graded questions of all three."""

    format: Literal["sokoban-ladder/skills-summary"] = "sokoban-ladder/skills-summary"
    seed: int
    puzzle_set: str
    puzzles: int
    skills: dict[Skill, SkillFigures]
    follow_by_length: dict[str, Share]
    judge_by_reason: dict[str, Share]
    fails_first: Skill | None

    @property
    def played(self) -> str:
        return counted(self.puzzles, "question")

    def result_lines(self) -> Iterator[Line]:
        for skill, found in self.skills.items():
            beside = [f"chance {found.chance:.0%}"]
            beside += [f"{n:,} × {it.words}" for it, n in found.patterns.items() if it.advice][:2]
            yield Line.of(_NAMES[skill], found, beside="; ".join(beside))

    def cause_lines(self) -> Iterator[Line]:
        for band, found in self.follow_by_length.items():
            yield Line.of(f"Following {band} moves ({found.of:,})", found)
        for reason, found in self.judge_by_reason.items():
            board = "winnable" if reason == "winnable" else f"lost, {reason.replace('_', ' ')}"
            yield Line.of(f"Judging: {board} ({found.of:,})", found)

    def headline(self) -> str:
        if not (skill := self.fails_first):
            asked = [it for it in self.skills.values() if it.of]
            is_whole = len(asked) == len(Skill)
            return f"No skill is seen to fail: each had {_SOUND:.0%} right or more." * is_whole
        found = self.skills[skill]
        pattern, count = next(iter(found.patterns.items()))
        is_telling = pattern.advice and 3 * count >= found.of - found.count
        mostly = f", most often with {pattern.words}" if is_telling else ""
        advice = pattern.advice if is_telling else _ADVICE.get(skill, Pattern.MISSED_LOSS.advice)
        return f"{_NAMES[skill]} fails first, at {found.mean:.0%} right{mostly}; {advice}."


class SkillsComparison(Comparison):
    skills: dict[Skill, Estimate]

    def more_lines(self) -> Iterator[Line]:
        return (Line.of(_NAMES[skill], it, f"+{PERCENT}") for skill, it in self.skills.items())


def _share(found: Measurements, metric: Metric[SkillRecord]) -> Share:
    """Among the questions that it is of."""
    counts = [count for count, total in zip(*found[metric], strict=True) if total]
    return share_of(counts, [1] * len(counts))


class Skills(Kind[SkillsOptions, SkillRecord, SkillsSummary]):
    name, unit = "skills", "puzzle"
    figure, figure_words, style = "right", "share of right answers", PERCENT
    record, metrics = SkillRecord, _METRICS
    columns = {  # noqa: RUF012
        "puzzles": (
            *("question", "puzzle", "status", "right", "pattern", "reason", "letters", "answer"),
            *("expected", "board", "error", *USAGE_COLUMNS, *COST_COLUMNS),
        )
    }

    def select(self, options: SkillsOptions) -> Selection:
        seed = checked_seed(options.seed)
        board = checked_form(options.board, Literal["rows", "image"], "board")
        tasks = [
            SkillTask(SkillQuestion(seed, skill, board), number)
            for number in range(checked_count(options.puzzles, "puzzles", MAX_TASKS // len(Skill)))
            for skill in Skill
        ]
        conditions = Conditions(
            kind=self.name,
            variant=self.name,
            hide=(),
            board=board,
            turns=1,
            seed=seed,
            puzzle_set=SKILLS_SET,
        )
        keys, typical = [it.key for it in tasks], tasks[1]
        return Selection(conditions, keys, lambda _: tasks, typical.question, typical.asked)

    def describe(self, conditions: Conditions) -> str:
        return f"skills of seed {conditions.seed} on {conditions.puzzle_set}"

    def names(self, key: str) -> Row:
        return dict(zip(("question", "puzzle"), key.split("-"), strict=True))

    def summarize(self, shared: SharedFigures, folder: Contents) -> SkillsSummary:
        found = folder.measured

        def figures(skill: Skill) -> SkillFigures:
            counts = Counter(
                {it: int(sum(found[by].counts)) for it, by in _PATTERNS[skill].items()}
            )
            share, patterns = _share(found, _SKILLS[skill]), dict((+counts).most_common())
            return SkillFigures(**dict(share), chance=_CHANCE[skill], patterns=patterns)

        def shares(metrics: dict[str, Metric[SkillRecord]]) -> dict[str, Share]:
            return {
                name: it for name, metric in metrics.items() if (it := _share(found, metric)).of
            }

        skills = {skill: figures(skill) for skill in Skill}
        return SkillsSummary(
            **dict(shared),
            seed=folder.settings.seed or 0,
            puzzle_set=folder.settings.puzzle_set or SKILLS_SET,
            puzzles=len(found.keys),
            skills=skills,
            follow_by_length=shares(_BY_LENGTH),
            judge_by_reason=shares(_BY_REASON),
            fails_first=next(
                (name for name, it in skills.items() if it.count < _SOUND * it.of), None
            ),
            fallback_turns=found.share(_UNUSABLE),
        )

    def chart(self, folders: Sequence[tuple[str, SkillsSummary]]) -> Chart:
        series: list[Banded] = [
            (name, n, it.follow_by_length) for n, (name, it) in enumerate(folders)
        ]
        return Chart.by_bands("moves to follow", LENGTHS, SHARES._replace(label="right"), series)

    def in_detail(
        self, comparison: Comparison, before: Contents, after: Contents, keys: Sequence[str]
    ) -> Comparison:
        def difference(skill: Skill) -> Estimate:
            its = [key for key in keys if key.startswith(skill)]
            return self.difference(before.measured, after.measured, its, ALPHA).estimate

        return SkillsComparison(**dict(comparison), skills={it: difference(it) for it in Skill})


SKILLS = Skills()
