"""The exam: single turns on fixed puzzles, which rank players with far fewer requests."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from operator import attrgetter
from typing import Annotated, NamedTuple

from sokoban_ladder.analysis.diagnosis import Diagnosis, Finding, diagnose_turn
from sokoban_ladder.analysis.grading import Grade
from sokoban_ladder.analysis.review import ANALYSIS_VERSION
from sokoban_ladder.analysis.teacher import best_turn_plan
from sokoban_ladder.common.record import Json, Record
from sokoban_ladder.common.seeds import checked_count
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.config import TURN_MOVES, Forms, PlayerInfo, ladder_config
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.game.turn import play_turn
from sokoban_ladder.ladder import puzzle_episode
from sokoban_ladder.levels.difficulty import Difficulty
from sokoban_ladder.policies.baselines import pusher
from sokoban_ladder.policies.questions import PlanQuestion
from sokoban_ladder.policies.scripted import random_pushes
from sokoban_ladder.policies.shortcuts import straight
from sokoban_ladder.rules.level import Level, Tier, tier_of
from sokoban_ladder.rules.room import read_board
from sokoban_ladder.runner import Dialogue, turns_of
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.stats.intervals import Estimate, Share
from sokoban_ladder.tasks.display import POINTS, Axis, Banded, Chart, Line, bands, means_text
from sokoban_ladder.tasks.exam_puzzles import PUZZLE_SET, Series, puzzle_of
from sokoban_ladder.tasks.metrics import Figure, Ranking, ShareOf
from sokoban_ladder.tasks.result_set import ResultSet
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.sample_records import MistakeRow, PuzzleRecord, Totals
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.summary import Summary
from sokoban_ladder.tasks.task import MAX_SAMPLES, PuzzleChoice, Sample, SampleSet, Task
from sokoban_ladder.viewer.presentation import present_turn

_JUMP = 3  # points that one rare puzzle may add
_BANDS = bands(1, 4, 6, 9, 13, 19, 35)


class ExamRow(NamedTuple):
    points: Annotated[int, "Points"]
    distance: Annotated[int, "Pushes away"]
    most: Annotated[int, "most"]
    pusher: Annotated[int, "pusher"]
    random: int
    straight: int
    usable: bool
    executed: str
    board: str
    totals: Totals
    mistakes: list[MistakeRow]


class ExamAnalysis(Record):
    """What the solver makes of a puzzle's reply, and of the others that it stands beside."""

    version: int = ANALYSIS_VERSION
    distance: int
    points: int
    most: int
    pusher: int
    random: int
    straight: int
    executed: str
    diagnosis: list[Finding]
    totals: dict[str, int]


class ExamRecord(PuzzleRecord):
    """A graded puzzle, and the plans made for it."""

    plan: Plan | None
    pusher_plan: Plan
    random_plan: Plan
    analysis: ExamAnalysis

    @property
    def level(self) -> Level:
        room, start = read_board(self.board)
        distance = Tablebase(room).pushes_left(start) or 0
        return Level(room, start, tier_of(distance), distance)

    def grade(self, plan: Plan | None) -> Grade:
        """Of the player's plan, or of another."""
        misses = tuple(islice(Counter(self.misses).elements(), 2 * (plan is self.plan)))
        room, start = read_board(self.board)
        turn = play_turn(room, start, plan, TURN_MOVES, misses=misses)
        return Grade(room, turn, None if plan else self.why_unusable)

    def analyze(self) -> ExamAnalysis:
        (room, start), graded = read_board(self.board), self.grade
        grade, most = graded(self.plan), Tablebase(room).most_progress(start, TURN_MOVES)
        diagnosis = diagnose_turn(grade, most)
        return ExamAnalysis(
            distance=grade.pushes_left_before or 0,
            points=grade.points,
            most=most,
            pusher=graded(self.pusher_plan).points,
            random=graded(self.random_plan).points,
            straight=graded(straight.plan(room, start)).points,
            executed=grade.executed,
            diagnosis=diagnosis.findings,
            totals=diagnosis.totals,
        )

    def row(self) -> ExamRow:
        found = self.analysis
        return ExamRow(
            *(found.points, found.distance, found.most, found.pusher, found.random, found.straight),
            *(bool(self.plan), found.executed, "|".join(self.board)),
            Totals.of(found.totals),
            [*map(MistakeRow.of, found.diagnosis)],
        )

    @property
    def remarks(self) -> list[str]:
        return [finding.title for finding in self.analysis.diagnosis]

    @property
    def turns_without_reply(self) -> tuple[int, int]:
        return int(self.plan is None), 1

    def add_to(self, diagnosis: Diagnosis, folder: str) -> None:
        found = self.analysis
        diagnosis.add_findings(found.diagnosis, found.totals, self.name, self.link_from(folder))

    def _own_and_best(self) -> tuple[Level, Grade, Grade]:
        level = self.level
        return (
            level,
            self.grade(self.plan),
            self.grade(best_turn_plan(Tablebase(level.room), level.start)),
        )

    def shown(self) -> tuple[str, list[Json]]:
        level, own, best = self._own_and_best()
        remarks = [str(own.fatal)] if own.fatal else []
        remarks += [
            f"{it.title}: {it.examples[0].note.rstrip('.')}."
            for it in self.analysis.diagnosis
            if not it.examples[0].stuck_crates
        ]
        return f"One turn, {counted(level.opt_pushes, 'push', 'pushes')} from solved", [
            {
                "title": f"{title}: {counted(grade.points, 'point')}",
                "remark": "\n".join(remarks) if grade is own else "",
                "level": present_turn(level, grade),
            }
            for title, grade in (("Played", own), ("Best", best))
        ]

    def first_fault(self) -> int:
        return min((finding.examples[0].tick for finding in self.analysis.diagnosis), default=0)

    def in_words(self) -> str:
        level, own, best = self._own_and_best()
        entries = ", ".join(str(it.action) for it in best.entries)
        heading, better = f"{self.name}, {self.policy}", f"The best turn earns {best.points}"
        return f"{heading}:\n{level}\n{own}\n{better}: {entries}."


@dataclass(frozen=True)
class ExamChoice(PuzzleChoice):
    """An exam choice also says how hard the puzzles' levels are."""

    difficulty: Difficulty


def exam_id(number: int, series: Series = Series.EXAM) -> SampleId:
    return SampleId("puzzle" if series is Series.EXAM else series.name.lower(), number)


def exam_sample(
    seed: int,
    sample_id: SampleId,
    forms: Forms,
    series: Series = Series.EXAM,
    difficulty: Difficulty | None = None,
) -> Sample[Level]:
    assert sample_id.index is not None
    puzzle = partial(puzzle_of, seed, sample_id.index, series, difficulty)
    return Sample(sample_id, _question(seed, forms), puzzle)


@cache
def _question(seed: int, forms: Forms) -> PlanQuestion:
    return PlanQuestion(ladder_config(seed, [Tier.UNFILTERED], **forms._asdict()))


def _samples(choice: ExamChoice) -> SampleSet[Level]:
    samples = [
        exam_sample(choice.seed, exam_id(number), choice.forms, difficulty=choice.difficulty)
        for number in range(checked_count(choice.puzzles, "puzzles", MAX_SAMPLES))
    ]
    conditions = Conditions(
        kind="exam",
        variant="exam" if choice.difficulty.name == "ladder" else choice.difficulty.name,
        **choice.forms._asdict(),
        seed=choice.seed,
        puzzle_set=PUZZLE_SET,
    )
    return SampleSet(conditions, samples, typical=samples[0])


def _one_turn(sample: Sample[Level], player: PlayerInfo) -> Dialogue[Json]:
    level, question = sample.input(), sample.question
    assert isinstance(question, PlanQuestion)
    episode = puzzle_episode(question.seed, level, player, question.config.forms)
    yield from turns_of(episode)
    seen = puzzle_episode(question.seed, level, player).observation()
    return {
        "policy": player.label,
        "rows": level.rows,
        "plan": episode.turns[0].plan,
        "pusher_plan": pusher(seen),
        "random_plan": random_pushes(question.seed, seen),
    }


class BandFigures(Record):
    """The mean points of some puzzles, and those of the baselines on the same puzzles."""

    puzzles: int
    points: Estimate
    baselines: dict[str, Estimate]


class ExamSummary(Summary):
    """An exam's summary has one field for each of its metrics."""

    puzzles: int
    points: Estimate
    baselines: dict[str, Estimate]
    by_distance: dict[str, BandFigures]
    fatal_rate: Share


def _baselines(results: ResultSet) -> dict[str, Estimate]:
    names = "random", "straight", "pusher", "most"
    return {name: _POINTS.mean_of(results, attrgetter(name)) for name in names}


def _by_distance(results: ResultSet) -> dict[str, BandFigures]:
    def within(band: range) -> ResultSet:
        return results.where(lambda row: row.distance in band)

    return {
        name: BandFigures(
            puzzles=len(some.clusters), points=_POINTS.estimate(some), baselines=_baselines(some)
        )
        for name, band in _BANDS.items()
        if (some := within(band))
    }


def _band_lines(by_distance: dict[str, BandFigures]) -> list[Line]:
    return [
        Line.of(
            f"{band} pushes away ({found.puzzles:,})",
            *(found.points, POINTS, means_text(found.baselines, POINTS)),
        )
        for band, found in by_distance.items()
    ]


def _chart(folders: Sequence[tuple[str, ExamSummary]]) -> Chart:
    series: list[Banded] = [
        (name, number, {band: found.points for band, found in summary.by_distance.items()})
        for number, (name, summary) in enumerate(folders)
    ]
    first = folders[0][1]
    series += [
        (who, who, {band: found.baselines[who] for band, found in first.by_distance.items()})
        for who in first.baselines
    ]
    return Chart.by_bands("pushes from solved", _BANDS, _POINTS.axis, series)


_POINTS = Ranking[ExamSummary](
    key="points",
    title="Points",
    value=attrgetter("points"),
    words="mean exam points",
    style=POINTS,
    beside=lambda summary: means_text(summary.baselines, POINTS),
    axis=Axis("points a puzzle", (0, 1)),
    least=-1,
    most=attrgetter("most"),
    step=lambda _: _JUMP,
)
EXAM = Task(
    name="exam",
    samples=_samples,
    dialogue=_one_turn,
    scorer=ExamRecord,
    summary=ExamSummary,
    has_diagnosis=True,
    metrics=(
        _POINTS,
        Figure("puzzles", lambda results: len(results.clusters)),
        Figure("baselines", _baselines),
        Figure("by_distance", _by_distance, _band_lines, chart=_chart),
        ShareOf("fatal_rate", "Levels lost", lambda row: row.points < 0),
    ),
)
