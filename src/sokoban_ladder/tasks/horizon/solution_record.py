"""A graded solution, and what went wrong first."""

from collections.abc import Iterable
from typing import Annotated, NamedTuple

from pydantic import Field

from sokoban_ladder.analysis.checking import Failure, SolutionCheck, check_solution, no_solution
from sokoban_ladder.analysis.depth import depth
from sokoban_ladder.analysis.review import ANALYSIS_VERSION
from sokoban_ladder.analysis.teacher import whole_solution
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.record import Json, Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.plan import LongPlan, Plan
from sokoban_ladder.game.plan_reading import ReplyError
from sokoban_ladder.levels.board import as_board
from sokoban_ladder.rules.level import Level, tier_of
from sokoban_ladder.rules.room import read_board
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.tasks.horizon.horizon_puzzles import cluster_of
from sokoban_ladder.tasks.sample_records import PuzzleRecord
from sokoban_ladder.viewer.presentation import present_solution


class SolutionAnalysis(Record):
    """What the solver makes of a reply."""

    version: int = ANALYSIS_VERSION
    solved: bool
    failure: Failure | None
    note: str
    first_blocked: int | None
    executed: str
    depth: int | None = None


class SolutionRow(NamedTuple):
    title: str
    pushes: Annotated[int | None, "Pushes"]
    depth: Annotated[int | None, "Depth"]
    strict: bool
    solved: bool
    failure: Failure | None
    first_blocked: int | None
    attempt: int  # the last that it made
    attempts: int
    executed: str
    board: str


def checked(
    level: Level, plan: Plan | None, misses: Iterable[Miss], strict: bool = False
) -> SolutionCheck:
    """The check of a player's decision."""
    if plan:
        return check_solution(as_board(level), plan, strict)
    misses = [*dict.fromkeys(misses)]
    why = ", then ".join(miss.words for miss in misses) or "it could not be read"
    miss = Miss.CUT_OFF if Miss.CUT_OFF in misses else Miss.MALFORMED
    return no_solution(as_board(level), ReplyError(why, miss))


class SolutionRecord(PuzzleRecord):
    """A graded solution."""

    title: str = Field("", exclude_if=lambda title: not title)
    pushes: int | None  # the fewest, if the solver can search its board
    strict: bool = False
    attempts: int = 1  # that it was allowed
    earlier: tuple[LongPlan | None, ...] = ()
    plan: LongPlan | None
    last_misses: tuple[Miss, ...] = ()
    # Whether two scripted policies solved it. Only release 0.3.0 played them.
    baselines: dict[str, bool] = Field({}, exclude_if=lambda solved: not solved)
    analysis: SolutionAnalysis

    @property
    def name(self) -> str:
        return self.title or super().name

    @property
    def pushes_to_solve(self) -> int | None:
        return self.pushes

    @property
    def level(self) -> Level:
        return Level(*read_board(self.board), tier_of(self.pushes or 0), self.pushes or 0)

    def analyze(self) -> SolutionAnalysis:
        level = self.level
        check = checked(level, self.plan, self.last_misses or self.misses, self.strict)
        return SolutionAnalysis(
            solved=check.solved,
            failure=check.failure,
            note="" if check.solved else str(check),
            first_blocked=check.first_blocked,
            executed=check.walk.moves,
            depth=depth(level.room, level.start) if self.pushes else None,
        )

    def row(self) -> SolutionRow:
        return SolutionRow(
            title=self.title,
            pushes=self.pushes,
            depth=self.analysis.depth,
            strict=self.strict,
            solved=self.analysis.solved,
            failure=self.analysis.failure,
            first_blocked=self.analysis.first_blocked,
            attempt=len(self.earlier) + 1,
            attempts=self.attempts,
            executed=self.analysis.executed,
            board="|".join(self.board),
        )

    @property
    def cluster(self) -> str:
        return cluster_of(self.board)

    @property
    def remarks(self) -> list[str]:
        return [self.outcome]

    @property
    def turns_without_reply(self) -> tuple[int, int]:
        return [*self.earlier, self.plan].count(None), len(self.earlier) + 1

    @property
    def outcome(self) -> str:
        return self.analysis.failure.words if self.analysis.failure else "solved"

    def _solution(self) -> LongPlan | None:
        room, start = read_board(self.board)
        return whole_solution(Tablebase(room), start) if self.pushes else None

    def _moves_played(self, plan: Plan | None) -> int:
        """With the blocked move that ends a strict check."""
        check = checked(self.level, plan, (), self.strict)
        return max(1, check.moves + bool(self.strict and check.first_blocked))

    def shown(self) -> tuple[str, list[Json]]:
        level, about = self.level, "A board past the solver's limits"
        sides = [
            (f"Attempt {number}", str(checked(level, plan, (), self.strict)), plan)
            for number, plan in enumerate(self.earlier, 1)
        ]
        last = f"Attempt {len(sides) + 1}" if sides else "Played"
        sides.append((f"{last}: {self.outcome}", self.analysis.note, self.plan))
        if solution := self._solution():
            about = f"{counted(level.opt_pushes, 'push', 'pushes')} from solved"
            sides.append(("A solution", "", solution))
        return about, [
            {
                "title": title,
                "remark": remark,
                "level": present_solution(level, plan, self._moves_played(plan)),
            }
            for title, remark, plan in sides
        ]

    def first_fault(self) -> int:
        fault = checked(self.level, self.plan, (), self.strict).fault
        is_a_move = fault and fault.failure in (Failure.BLOCKED_MOVE, Failure.FATAL_PUSH)
        return fault.moves_before + bool(is_a_move) if fault else 0

    def in_words(self) -> str:
        length = f", {counted(self.pushes, 'push', 'pushes')} from solved" if self.pushes else ""
        lines = [f"{self.name}{length}, {self.policy}:", *self.board]
        lines += [
            f"Attempt {n}: {checked(self.level, plan, (), self.strict)}"
            for n, plan in enumerate(self.earlier, 1)
        ]
        lines += [f"Played: {self.analysis.executed}"] * bool(self.analysis.executed)
        lines.append(f"{self.outcome.capitalize()}. {self.analysis.note}".strip())
        if solution := self._solution():
            lines.append(f"A solution: {checked(self.level, solution, ()).walk.moves}")
        return "\n".join(lines)
