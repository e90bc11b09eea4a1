"""An exam's tasks, which are single turns, and their records."""

from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import field_validator

from sokoban_ladder.analysis.diagnosis import Diagnosis, Finding, diagnose_turn
from sokoban_ladder.analysis.grading import Grade, grade_turn
from sokoban_ladder.analysis.review import ANALYSIS_VERSION
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.records import Record
from sokoban_ladder.evals.records import Finished, Played
from sokoban_ladder.evals.settings import Settings
from sokoban_ladder.game.config import TURN_MOVES, Hint, Player
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.game.turn import play_turn
from sokoban_ladder.ladder import puzzle_episode
from sokoban_ladder.levels.difficulty import Difficulty
from sokoban_ladder.levels.puzzles import Series, puzzle_of
from sokoban_ladder.models.transcript import Transcript
from sokoban_ladder.policies.baselines import pusher
from sokoban_ladder.policies.scripted import random_pushes
from sokoban_ladder.rules.board import read_board
from sokoban_ladder.search.tablebase import Tablebase


class Marks(Record):
    """What the solver makes of a puzzle's reply, and of the others that it stands beside."""

    version: int = ANALYSIS_VERSION
    distance: int
    points: int
    most: int
    pusher: int
    random: int
    executed: str
    diagnosis: list[Finding]
    totals: dict[str, int]


class GradedFacts(Played):
    """A puzzle and the plans made for it."""

    status: Literal["graded"] = "graded"
    policy: str
    rows: tuple[str, ...]
    plan: Plan | None
    pusher_plan: Plan
    random_plan: Plan

    @field_validator("rows")
    @classmethod
    def _is_board(cls, rows: tuple[str, ...]) -> tuple[str, ...]:
        read_board(rows)
        return rows

    def grade(self, plan: Plan | None, misses: tuple[Miss, ...] = ()) -> Grade:
        room, start = read_board(self.rows)
        return grade_turn(Tablebase(room), play_turn(room, start, plan, TURN_MOVES, misses=misses))

    def with_analysis(self) -> "Graded":
        return Graded.model_validate(dict(self))

    def judged_again(self, folder: Path | None = None) -> Finished:
        misses = tuple(miss for miss, count in self.misses.items() for _ in range(min(count, 2)))
        grade, (room, start) = self.grade(self.plan, misses), read_board(self.rows)
        most = Tablebase(room).most_progress(start, TURN_MOVES)
        diagnosis = diagnose_turn(grade, most)
        marks = Marks(
            distance=grade.pushes_left_before or 0,
            points=grade.points,
            most=most,
            pusher=self.grade(self.pusher_plan).points,
            random=self.grade(self.random_plan).points,
            executed=grade.executed,
            diagnosis=diagnosis.findings,
            totals=diagnosis.totals,
        )
        return Finished(Graded.model_validate(dict(self) | {"analysis": marks}), {})

    def foreign_to(self, settings: Settings) -> str | None:
        is_ours = self.policy == Player(label=settings.policy).label
        return None if is_ours else f"it is {self.policy}'s"


class Graded(GradedFacts):
    """A graded puzzle, with this release's analysis."""

    analysis: Marks

    def add_to(self, diagnosis: Diagnosis, folder: str) -> None:
        name = self.key.replace("-", " ").replace("_", " ")
        diagnosis.add_findings(self.analysis.diagnosis, self.analysis.totals, name, None)


class PuzzleTask(NamedTuple):
    seed: int
    number: int
    hide: tuple[Hint, ...] = ()
    series: Series = Series.EXAM
    difficulty: Difficulty | None = None

    @property
    def key(self) -> str:
        return (
            f"{'puzzle' if self.series is Series.EXAM else self.series.name.lower()}-{self.number}"
        )

    def start(self, player: Player) -> Episode:
        level = puzzle_of(self.seed, self.number, self.series, self.difficulty)
        return puzzle_episode(self.seed, level, player, self.hide)

    def finish(self, episode: Episode, transcript: Transcript) -> Finished:
        level = episode.level_at(0)
        seen = puzzle_episode(self.seed, level, Player()).observation()
        facts = GradedFacts(
            **Played.facts(self.key, episode, transcript),
            policy=episode.player.label,
            rows=tuple(level.rows),
            plan=episode.turns[0].plan,
            pusher_plan=pusher(seen),
            random_plan=random_pushes(self.seed, seen),
        )
        return facts.judged_again()
