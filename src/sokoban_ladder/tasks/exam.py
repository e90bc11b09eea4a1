"""The exam: single turns on fixed puzzles, which rank players with far fewer requests."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from statistics import fmean
from typing import Literal, NamedTuple

from sokoban_ladder.analysis.diagnosis import Diagnosis, Finding, diagnose_turn
from sokoban_ladder.analysis.grading import Grade
from sokoban_ladder.analysis.review import ANALYSIS_VERSION
from sokoban_ladder.analysis.teacher import top_plan
from sokoban_ladder.common.records import Json, Record
from sokoban_ladder.common.seeds import checked_count, checked_seed
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.config import AS_THE_GAME, TURN_MOVES, Asking, Player
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.game.turn import play_turn
from sokoban_ladder.ladder import Ladder, puzzle_episode
from sokoban_ladder.levels.difficulty import Difficulty
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.options import ExamOptions
from sokoban_ladder.policies.baselines import pusher
from sokoban_ladder.policies.questions import PlanQuestion
from sokoban_ladder.policies.scripted import random_pushes
from sokoban_ladder.policies.shortcuts import straight
from sokoban_ladder.rules.board import read_board
from sokoban_ladder.rules.level import Level, tier_of
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.stats.comparison import Scale
from sokoban_ladder.stats.intervals import Estimate, Share
from sokoban_ladder.tasks.columns import (
    COST_COLUMNS,
    MISTAKE_COLUMNS,
    TOTAL_COLUMNS,
    USAGE_COLUMNS,
    totals_row,
)
from sokoban_ladder.tasks.display import POINTS, Axis, Banded, Chart, Line, mean_text
from sokoban_ladder.tasks.episodes.playing import played_out
from sokoban_ladder.tasks.kind import MAX_TASKS, Contents, Kind, PolicyFor, Selection
from sokoban_ladder.tasks.measurements import Measurements, Metrics, bands
from sokoban_ladder.tasks.puzzles import PUZZLE_SET, Series, puzzle_of
from sokoban_ladder.tasks.records import Finished, PuzzleRecord, Row
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.summary import SharedFigures, Summary
from sokoban_ladder.viewer.presentation import present_turn

_PLAIN = "exam"  # the variant of an exam at the ladder's difficulty
_JUMP = 3  # points that one rare puzzle may add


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

    @property
    def value(self) -> int:
        return self.analysis.points

    def add_to(self, diagnosis: Diagnosis, folder: str) -> None:
        found = self.analysis
        diagnosis.add_findings(found.diagnosis, found.totals, self.name, self.link(folder))

    def _own_and_best(self) -> tuple[Level, Grade, Grade]:
        level = self.level
        return (
            level,
            self.grade(self.plan),
            self.grade(top_plan(Tablebase(level.room), level.start)),
        )

    def shown(self) -> tuple[str, list[Json]]:
        level, own, best = self._own_and_best()
        remarks = [str(own.fatal)] if own.fatal else []
        remarks += [
            f"{it.title}: {it.examples[0].note}."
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

    def in_words(self) -> str:
        level, own, best = self._own_and_best()
        entries = ", ".join(str(it.action) for it in best.entries)
        heading, better = f"{self.name}, {self.policy}", f"The best turn earns {best.points}"
        return f"{heading}:\n{level}\n{own}\n{better}: {entries}."

    def rows(self) -> Iterator[tuple[str, Row]]:
        about = {"status": self.status, "usable": bool(self.plan), "board": "|".join(self.board)}
        yield "puzzles", dict(self.analysis) | totals_row(self.analysis.totals) | about
        yield from (("mistakes", finding.as_dict()) for finding in self.analysis.diagnosis)


class ExamTask(NamedTuple):
    seed: int
    number: int
    asking: Asking = AS_THE_GAME
    series: Series = Series.EXAM
    difficulty: Difficulty | None = None

    @property
    def key(self) -> str:
        name = "puzzle" if self.series is Series.EXAM else self.series.name.lower()
        return f"{name}-{self.number}"

    def start(self, player: Player) -> Episode:
        level = puzzle_of(self.seed, self.number, self.series, self.difficulty)
        return puzzle_episode(self.seed, level, player, self.asking)

    async def play(self, player: Player, policy_for: PolicyFor) -> Callable[[Usage], Finished]:
        return partial(self._finish, await played_out(self.start(player), policy_for))

    def _finish(self, episode: Episode, usage: Usage) -> Finished:
        level, (turn,) = episode.level_at(0), episode.turns
        seen = puzzle_episode(self.seed, level, Player()).observation()
        facts = {
            "key": self.key,
            "misses": Counter(turn.misses),
            "usage": usage,
            "policy": episode.player.label,
            "rows": level.rows,
            "plan": turn.plan,
            "pusher_plan": pusher(seen),
            "random_plan": random_pushes(self.seed, seen),
        }
        return ExamRecord.judged_again(facts)


_BANDS = bands(1, 4, 6, 9, 13, 19, 35)
_METRICS = Metrics[ExamRecord]()
_BASELINES = {
    "random": _METRICS.add(lambda it: it.analysis.random),
    "straight": _METRICS.add(lambda it: it.analysis.straight),
    "pusher": _METRICS.add(lambda it: it.analysis.pusher),
    "most": _METRICS.add(lambda it: it.analysis.most),
}
_DISTANCE = _METRICS.add(lambda it: it.analysis.distance)
_FATAL = _METRICS.add(lambda it: it.analysis.points < 0)
_NO_PLAN = _METRICS.add(lambda it: it.plan is None)


class PointsFigures(Record):
    """The mean points of some puzzles, and those of the baselines on the same puzzles."""

    puzzles: int
    points: Estimate
    baselines: dict[str, Estimate]

    def line(self, name: str) -> Line:
        beside = ", ".join(f"{who} {mean_text(it, POINTS)}" for who, it in self.baselines.items())
        return Line.of(name, self.points, POINTS, beside)


class ExamSummary(Summary, PointsFigures):
    """An exam's figures. They rest on the graded puzzles alone, which `puzzles` counts."""

    format: Literal["sokoban-ladder/exam-summary"] = "sokoban-ladder/exam-summary"
    seed: int
    puzzle_set: str
    by_distance: dict[str, PointsFigures]
    fatal_rate: Share

    @property
    def played(self) -> str:
        return counted(self.puzzles, "puzzle")

    def result_lines(self) -> Iterator[Line]:
        yield self.line("Points")
        for band, found in self.by_distance.items():
            yield found.line(f"{band} pushes away ({found.puzzles:,})")
        yield Line.of("Levels lost", self.fatal_rate)


class Exam(Kind[ExamOptions, ExamRecord, ExamSummary]):
    name, unit = "exam", "puzzle"
    figure, figure_words, style = "points", "mean exam points", POINTS
    record, metrics = ExamRecord, _METRICS
    columns = {  # noqa: RUF012
        "puzzles": (
            *("puzzle", "status", "points", "distance", "most", "pusher", "random", "usable"),
            *(
                "executed",
                "board",
                *USAGE_COLUMNS,
                "error",
                *COST_COLUMNS,
                "turns",
                *TOTAL_COLUMNS,
                "straight",
            ),
        ),
        "mistakes": MISTAKE_COLUMNS,
    }

    def select(self, options: ExamOptions) -> Selection:
        ladder, seed = Ladder.chosen(options), checked_seed(options.seed)
        tasks = [
            ExamTask(seed, number, ladder.asking, difficulty=ladder.difficulty)
            for number in range(checked_count(options.puzzles, "puzzles", MAX_TASKS))
        ]
        variant = _PLAIN if ladder.difficulty.name == "ladder" else ladder.difficulty.name
        conditions = Conditions(
            kind=self.name,
            variant=variant,
            **ladder.asking._asdict(),
            seed=seed,
            puzzle_set=PUZZLE_SET,
        )
        first = tasks[0].start(Player())
        question = PlanQuestion(first.config)
        return Selection(
            conditions, [it.key for it in tasks], lambda _: tasks, question, first.observation
        )

    def describe(self, conditions: Conditions) -> str:
        variant = f" ({conditions.variant})" * (conditions.variant != _PLAIN)
        return f"exam of seed {conditions.seed}{variant} on {conditions.puzzle_set}"

    def scale(self, measured: Measurements, keys: Sequence[str]) -> Scale:
        return Scale(-1, fmean(measured.among(_BASELINES["most"], keys).counts or [0]), _JUMP)

    def summarize(self, shared: SharedFigures, folder: Contents) -> ExamSummary:
        found = folder.measured

        def points_of(keys: Sequence[str]) -> PointsFigures:
            return PointsFigures(
                puzzles=len(keys),
                points=self.result(found, keys),
                baselines={who: self.result(found, keys, it) for who, it in _BASELINES.items()},
            )

        distances = list(zip(found.keys, map(int, found[_DISTANCE].counts), strict=True))
        keys = {name: [key for key, n in distances if n in band] for name, band in _BANDS.items()}
        return ExamSummary(
            **dict(shared),
            **dict(points_of(found.keys)),
            seed=folder.settings.seed or 0,
            puzzle_set=folder.settings.puzzle_set or PUZZLE_SET,
            by_distance={name: points_of(some) for name, some in keys.items() if some},
            fatal_rate=found.share(_FATAL),
            fallback_turns=found.share(_NO_PLAN),
        )

    def chart(self, folders: Sequence[tuple[str, ExamSummary]]) -> Chart:
        series: list[Banded] = [
            (name, number, {band: it.points for band, it in summary.by_distance.items()})
            for number, (name, summary) in enumerate(folders)
        ]
        first = folders[0][1]
        series += [
            (who, who, {band: it.baselines[who] for band, it in first.by_distance.items()})
            for who in first.baselines
        ]
        means = [it.mean or 0 for *_, values in series for it in values.values()]
        return Chart.by_bands(
            "pushes from solved", _BANDS, Axis.linear("points", [-1, 1, *means]), series
        )


EXAM = Exam()
