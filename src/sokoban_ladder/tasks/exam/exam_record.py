"""This module grades one turn on an exam puzzle, and holds the record that is stored of it."""

from collections import Counter
from itertools import islice
from typing import Annotated, NamedTuple

from sokoban_ladder.analysis.diagnosis import Diagnosis, Finding, diagnose_turn
from sokoban_ladder.analysis.grading import Grade
from sokoban_ladder.analysis.review import ANALYSIS_VERSION
from sokoban_ladder.analysis.teacher import best_turn_plan
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.record import Json, Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.config import TURN_MOVES
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.game.turn import play_turn
from sokoban_ladder.policies.shortcuts import straight
from sokoban_ladder.rules.level import Level, tier_of
from sokoban_ladder.rules.room import read_board
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.tasks.sample_records import MistakeRow, PuzzleRecord, Totals
from sokoban_ladder.viewer.presentation import present_turn

_REPLIES_PER_TURN = 2  # the first reply and its one retry


class ExamRow(NamedTuple):
    """An `ExamRow` is the row of `puzzles.csv` for one graded answer.

    See `ExamAnalysis` for the meaning of its numeric fields.
    """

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
    """An `ExamAnalysis` holds the points that a player earned for one turn on a puzzle.

    It also lists the turn's mistakes, and the points of scripted players on the same puzzle.
    """

    version: int = ANALYSIS_VERSION
    distance: int  # the fewest pushes that solve the puzzle
    points: int  # how many pushes nearer to solved the turn ended, or -1 if it lost the level
    most: int  # the most points that any turn could earn
    # These three are the points of the scripted baselines.
    pusher: int
    random: int
    straight: int
    executed: str  # the moves that the player's plan came to
    diagnosis: list[Finding]
    totals: dict[str, int]


class ExamRecord(PuzzleRecord):
    """An `ExamRecord` is what is stored of a player's one turn on a puzzle.

    It holds the board, the player's plan, the plans of two scripted players for comparison, and the
    points that each plan earned.
    """

    plan: Plan | None  # None if the player gave no usable reply
    pusher_plan: Plan
    random_plan: Plan
    analysis: ExamAnalysis

    @property
    def level(self) -> Level:
        """Return the puzzle as a level. The solver is run to find its fewest pushes."""
        room, start = read_board(self.board)
        distance = Tablebase(room).pushes_left(start) or 0
        return Level(room, start, tier_of(distance), opt_pushes=distance)

    def grade(self, plan: Plan | None) -> Grade:
        """Play a plan on the puzzle, and return its grade. The plan need not be the player's."""
        misses: tuple[Miss, ...] = ()
        if plan is self.plan:
            misses = tuple(islice(Counter(self.misses).elements(), _REPLIES_PER_TURN))
        room, start = read_board(self.board)
        turn = play_turn(room, start, plan, TURN_MOVES, misses=misses)
        return Grade(room, turn, error=None if plan else self.why_unusable)

    def analyze(self) -> ExamAnalysis:
        room, start = read_board(self.board)
        grade = self.grade(self.plan)
        most_points = Tablebase(room).most_progress(start, TURN_MOVES)
        diagnosis = diagnose_turn(grade, most_points)
        return ExamAnalysis(
            distance=grade.pushes_left_before or 0,
            points=grade.points,
            most=most_points,
            pusher=self.grade(self.pusher_plan).points,
            random=self.grade(self.random_plan).points,
            straight=self.grade(straight.plan(room, start)).points,
            executed=grade.executed,
            diagnosis=diagnosis.findings,
            totals=diagnosis.totals,
        )

    def row(self) -> ExamRow:
        analysis = self.analysis
        return ExamRow(
            points=analysis.points,
            distance=analysis.distance,
            most=analysis.most,
            pusher=analysis.pusher,
            random=analysis.random,
            straight=analysis.straight,
            usable=bool(self.plan),
            executed=analysis.executed,
            board="|".join(self.board),
            totals=Totals.of(analysis.totals),
            mistakes=[MistakeRow.of(finding) for finding in analysis.diagnosis],
        )

    @property
    def remarks(self) -> list[str]:
        return [finding.title for finding in self.analysis.diagnosis]

    @property
    def turns_without_reply(self) -> tuple[int, int]:
        return int(self.plan is None), 1

    def add_to(self, diagnosis: Diagnosis, folder: str) -> None:
        diagnosis.add_findings(
            self.analysis.diagnosis,
            self.analysis.totals,
            episode=self.name,
            page=self.link_from(folder),
        )

    def _grade_of_best_turn(self, level: Level) -> Grade:
        return self.grade(best_turn_plan(Tablebase(level.room), level.start))

    def shown(self) -> tuple[str, list[Json]]:
        level = self.level
        played = self.grade(self.plan)
        best = self._grade_of_best_turn(level)
        remarks = [str(played.fatal)] if played.fatal else []
        for finding in self.analysis.diagnosis:
            example = finding.examples[0]
            if not example.stuck_crates:  # a fatal push has its remark already
                remarks.append(f"{finding.title}: {example.note.rstrip('.')}.")

        def side(title: str, grade: Grade, remark: str) -> Json:
            return {
                "title": f"{title}: {counted(grade.points, 'point')}",
                "remark": remark,
                "level": present_turn(level, grade),
            }

        caption = f"One turn, {counted(level.opt_pushes, 'push', 'pushes')} from solved"
        faults = [finding.examples[0].tick for finding in self.analysis.diagnosis]
        return caption, [
            side("Played", played, remark="\n".join(remarks)) | {"opensAt": min(faults, default=0)},
            side("Best", best, remark=""),
        ]

    def in_words(self) -> str:
        level = self.level
        played = self.grade(self.plan)
        best = self._grade_of_best_turn(level)
        best_actions = ", ".join(str(entry.action) for entry in best.entries)
        lines = [
            f"{self.name}, {self.policy}:",
            str(level),
            str(played),
            f"The best turn earns {best.points}: {best_actions}.",
        ]
        return "\n".join(lines)
