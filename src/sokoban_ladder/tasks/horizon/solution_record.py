"""This module checks a player's solution to a puzzle, and holds the record that is stored of it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, NamedTuple, Self

from pydantic import Field

from sokoban_ladder.analysis.checking import Failure, SolutionCheck, check_solution, no_solution
from sokoban_ladder.analysis.depth import depth
from sokoban_ladder.analysis.outlook import Inquiry
from sokoban_ladder.analysis.review import ANALYSIS_VERSION
from sokoban_ladder.analysis.teacher import whole_solution
from sokoban_ladder.common.errors import UndecidedError
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.record import Json, Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.plan import SOLUTION_MOVES, LongPlan, Plan
from sokoban_ladder.game.plan_reading import ReplyError
from sokoban_ladder.levels.board import as_board
from sokoban_ladder.policies.scripted import SCRIPT_NAMES
from sokoban_ladder.rules.level import Level, tier_of
from sokoban_ladder.rules.room import read_board
from sokoban_ladder.search.any_size import solver_for
from sokoban_ladder.tasks.horizon.horizon_puzzles import cluster_of
from sokoban_ladder.tasks.sample_records import PuzzleRecord
from sokoban_ladder.viewer.presentation import present_solution


class SolutionAnalysis(Record):
    """A solution analysis says whether a reply solved its puzzle, or what went wrong first."""

    version: int = ANALYSIS_VERSION
    solved: bool
    failure: Failure | None
    note: str  # the failure in words
    first_blocked: int | None
    executed: str  # the moves that the reply came to
    depth: int | None = None


class SolutionRow(NamedTuple):
    """A `SolutionRow` is the row in `puzzles.csv` for one answer that tries to solve a puzzle."""

    title: str
    pushes: Annotated[int | None, "Pushes"]
    depth: Annotated[int | None, "Depth"]
    strict: bool
    solved: bool
    failure: Failure | None
    first_blocked: int | None
    attempt: int  # the number of the player's last attempt
    attempts: int  # how many it was allowed
    executed: str
    board: str


def check_attempt(
    level: Level, plan: Plan | None, misses: Iterable[Miss] = (), strict: bool = False
) -> SolutionCheck:
    """Play the moves of `plan` on `level`, and return whether they solve it or what went wrong.

    If there is no plan, `misses` says why the player's replies were unusable. If `strict`, a move
    that is blocked fails the attempt.
    """
    if plan:
        return check_solution(as_board(level), plan, strict=strict)
    causes = list(dict.fromkeys(misses))
    why = ", then ".join(cause.words for cause in causes) or "it could not be read"
    miss = Miss.CUT_OFF if Miss.CUT_OFF in causes else Miss.MALFORMED
    return no_solution(as_board(level), ReplyError(why, miss))


def _move_of_first_fault(check: SolutionCheck) -> int:
    """Return the number of the move at which an attempt first went wrong, or 0 if it never did."""
    fault = check.fault
    if not fault:
        return 0
    if fault.failure in (Failure.BLOCKED_MOVE, Failure.FATAL_PUSH):
        return fault.moves_before + 1  # the fault is itself a move
    return fault.moves_before


def _is_unplayed_by_script(stored: Json) -> bool:
    """Return whether a stored record is of a large board that an earlier release's script passed.

    The script made no move on any such board. With a length, that would count against its horizon.
    """
    return stored["policy"] in SCRIPT_NAMES and not (stored["plan"] or {}).get("actions")


class SolutionRecord(PuzzleRecord):
    """A solution record holds a puzzle, the player's attempts at it, and the last one's grade."""

    title: str = Field("", exclude_if=lambda title: not title)
    pushes: int | None  # the fewest, if they are known
    strict: bool = False  # a blocked move fails an attempt
    attempts: int = 1  # how many the player was allowed
    earlier: tuple[LongPlan | None, ...] = ()  # the attempts before the last
    plan: LongPlan | None  # the last attempt, or None if it had no usable reply
    last_misses: tuple[Miss, ...] = ()  # why any replies in the last attempt were unusable
    # Whether two scripted policies solved it. Only release 0.3.0 played them.
    baselines: dict[str, bool] = Field(default_factory=dict, exclude_if=lambda solved: not solved)
    analysis: SolutionAnalysis

    @classmethod
    def from_facts(cls, facts: Json, folder: Path | None = None) -> Self:
        # Earlier releases did not search a large board, so its record gains its length here.
        if folder and facts["pushes"] is None and not _is_unplayed_by_script(facts):
            room, start = read_board(facts["rows"])
            if isinstance(pushes := Inquiry(room).pushes_left(start), int):
                facts = facts | {"pushes": pushes}
        return super().from_facts(facts, folder)

    @property
    def name(self) -> str:
        return self.title or super().name

    @property
    def pushes_to_solve(self) -> int | None:
        return self.pushes

    @property
    def level(self) -> Level:
        """Return the puzzle as a `Level`, with `opt_pushes` 0 if its fewest pushes are unknown."""
        room, start = read_board(self.board)
        pushes = self.pushes or 0
        return Level(room, start, tier_of(pushes), opt_pushes=pushes)

    def analyze(self) -> SolutionAnalysis:
        level = self.level
        check = check_attempt(level, self.plan, self.last_misses or self.misses, strict=self.strict)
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
        if self.analysis.solved and self.attempts > 1:
            return [self.outcome, f"on attempt {len(self.earlier) + 1}"]
        return [self.outcome]

    @property
    def turns_without_reply(self) -> tuple[int, int]:
        plans = [*self.earlier, self.plan]
        return plans.count(None), len(plans)

    @property
    def outcome(self) -> str:
        """Return "solved", or the kind of failure in words."""
        return self.analysis.failure.words if self.analysis.failure else "solved"

    def _solution(self) -> LongPlan | None:
        """Return the solver's solution to the puzzle, or None if it has none that fits a reply."""
        room, start = read_board(self.board)
        if not self.pushes:
            return None
        solver = solver_for(room)
        try:
            moves = solver.winning_line(start) or ""
        except UndecidedError:  # the length was stored by a release whose solver got further
            return None
        return whole_solution(solver, start) if len(moves) <= SOLUTION_MOVES else None

    def _check(self, plan: Plan | None) -> SolutionCheck:
        """Play `plan` on the puzzle, and return whether the puzzle was solved or what went wrong.

        If this record's `strict` is true, a blocked move, such as a step into a wall, fails the
        plan. The player's own attempts were judged by the same rule.
        """
        return check_attempt(self.level, plan, strict=self.strict)

    def _side(self, title: str, plan: Plan | None, check: SolutionCheck, remark: str) -> Json:
        """Return one board of the puzzle's web page, on which `plan` is played as in `check`."""
        moves = check.moves
        if self.strict and check.first_blocked:
            moves += 1  # the blocked move that ended the attempt
        return {
            "title": title,
            "remark": remark,
            "level": present_solution(self.level, plan, moves=max(1, moves)),
            "opensAt": _move_of_first_fault(check),
        }

    def shown(self) -> tuple[str, list[Json]]:
        # The page knows an attempt by the first word of its title.
        sides = []
        for number, plan in enumerate(self.earlier, start=1):
            check = self._check(plan)
            outcome = check.failure.words if check.failure else "solved"
            sides.append(self._side(f"Attempt {number}: {outcome}", plan, check, str(check)))
        last = f"Attempt {len(self.earlier) + 1}" if self.earlier else "Played"
        check = self._check(self.plan)
        sides.append(self._side(f"{last}: {self.outcome}", self.plan, check, self.analysis.note))
        if solution := self._solution():
            sides.append(self._side("A solution", solution, self._check(solution), remark=""))
        if not self.pushes:
            return "A board whose fewest pushes are not known", sides
        return f"{counted(self.pushes, 'push', 'pushes')} from solved", sides

    def in_words(self) -> str:
        length = f", {counted(self.pushes, 'push', 'pushes')} from solved" if self.pushes else ""
        lines = [f"{self.name}{length}, {self.policy}:", *self.board]
        for number, plan in enumerate(self.earlier, start=1):
            lines.append(f"Attempt {number}: {self._check(plan)}")
        if self.analysis.executed:
            lines.append(f"Played: {self.analysis.executed}")
        lines.append(f"{self.outcome.capitalize()}. {self.analysis.note}".strip())
        if solution := self._solution():
            lines.append(f"A solution: {check_attempt(self.level, solution).walk.moves}")
        return "\n".join(lines)
