"""One puzzle that is to be solved in one reply: asking it, and what went wrong first."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from sokoban_ladder.analysis.grading import Grade
from sokoban_ladder.analysis.review import ANALYSIS_VERSION
from sokoban_ladder.analysis.teacher import whole_solution
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.records import Json, Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.config import AS_THE_GAME, Asking, Player
from sokoban_ladder.game.entries import Fate
from sokoban_ladder.game.history import Outcome
from sokoban_ladder.game.plan import LongPlan, Plan
from sokoban_ladder.game.reading import fitted
from sokoban_ladder.game.solution import first_blocked, plan_solves, play_solution
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.policies.base import Decision
from sokoban_ladder.policies.baselines import pusher
from sokoban_ladder.policies.questions import Script, SolutionQuestion
from sokoban_ladder.policies.shortcuts import straight
from sokoban_ladder.rules.board import read_board
from sokoban_ladder.rules.level import Level, tier_of
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.tasks.horizon.puzzles import horizon_puzzle, solution_episode
from sokoban_ladder.tasks.kind import PolicyFor
from sokoban_ladder.tasks.records import Finished, PuzzleRecord, Row
from sokoban_ladder.viewer.presentation import present_turn

BASELINES: dict[str, Script] = {"straight": straight, "pusher": pusher}


class Failure(StrEnum):
    """What went wrong first in a reply that did not solve its puzzle."""

    NO_USABLE_REPLY = "no_usable_reply"
    CUT_OFF = "cut_off"
    BLOCKED_MOVE = "blocked_move"
    IMPOSSIBLE_ENTRY = "impossible_entry"
    FATAL_PUSH = "fatal_push"
    STOPPED_SHORT = "stopped_short"

    @property
    def words(self) -> str:
        return self.replace("_", " ")


class SolutionAnalysis(Record):
    """What the solver makes of a reply, and whether each baseline solves the same puzzle."""

    version: int = ANALYSIS_VERSION
    solved: bool
    failure: Failure | None
    note: str
    first_blocked: int | None
    executed: str
    baselines: dict[str, bool]


def _first_failure(grade: Grade, misses: Mapping[Miss, int]) -> tuple[Failure | None, str]:
    if grade.turn.outcome is Outcome.SOLVED:
        return None, ""
    if not grade.usable:
        failure = Failure.CUT_OFF if Miss.CUT_OFF in misses else Failure.NO_USABLE_REPLY
        return failure, f"The reply was unusable: {grade.error}."
    fatal, moves = grade.fatal, 0
    for entry in grade.entries:
        if fatal and fatal.move <= moves:
            break
        if entry.fate in (Fate.DROPPED, Fate.SKIPPED):
            return Failure.IMPOSSIBLE_ENTRY, str(entry)
        if entry.blocked and not (fatal and fatal.move < entry.blocked[0]):
            return Failure.BLOCKED_MOVE, f"Move {entry.blocked[0]} was blocked."
        moves += len(entry.moves)
    if fatal:
        return Failure.FATAL_PUSH, str(fatal)
    left = counted(grade.pushes_left_after or 0, "push", "pushes")
    return Failure.STOPPED_SHORT, f"It ended {left} from solved."


class SolutionRecord(PuzzleRecord):
    """A graded solution. `repeats` counts the folder's answers to its board."""

    pushes: int
    repeats: int = 1
    plan: LongPlan | None
    analysis: SolutionAnalysis

    @classmethod
    def of(cls, level: Level, decision: Decision[Plan], **facts: object) -> Finished:
        plan = decision.reply and fitted(decision.reply, level.room)
        about = {"rows": level.rows, "pushes": level.opt_pushes}
        return cls.judged_again(facts | about | {"plan": plan, "misses": Counter(decision.misses)})

    @property
    def level(self) -> Level:
        return Level(*read_board(self.board), tier_of(self.pushes), self.pushes)

    def grade(self, plan: Plan | None) -> Grade:
        room, start = read_board(self.board)
        return Grade(room, play_solution(room, start, plan), None if plan else self.why_unusable)

    def analyze(self) -> SolutionAnalysis:
        level, grade = self.level, self.grade(self.plan)
        seen = solution_episode(0, level).observation()
        failure, note = _first_failure(grade, self.misses)
        return SolutionAnalysis(
            solved=not failure,
            failure=failure,
            note=note,
            first_blocked=first_blocked(level.room, grade.turn),
            executed=grade.executed if self.plan else "",
            baselines={
                name: plan_solves(level.room, level.start, it(seen))
                for name, it in BASELINES.items()
            },
        )

    @property
    def value(self) -> int:
        return int(self.analysis.solved)

    @property
    def outcome(self) -> str:
        return self.analysis.failure.words if self.analysis.failure else "solved"

    def shown(self) -> tuple[str, list[Json]]:
        level = self.level
        best = whole_solution(Tablebase(level.room), level.start)
        sides = (f"Played: {self.outcome}", self.analysis.note, self.plan), ("A solution", "", best)
        return f"One reply, {counted(self.pushes, 'push', 'pushes')} from solved", [
            {"title": title, "remark": remark, "level": present_turn(level, self.grade(plan))}
            for title, remark, plan in sides
        ]

    def in_words(self) -> str:
        level = self.level
        best = ", ".join(map(str, whole_solution(Tablebase(level.room), level.start).actions))
        played = f"{self.outcome.capitalize()}. {self.analysis.note}".strip()
        return f"{self.name}, {self.policy}:\n{level}\n{played}\nA solution: {best}."

    def rows(self) -> Iterator[tuple[str, Row]]:
        about = {"status": self.status, "pushes": self.pushes, "repeats": self.repeats}
        found = self.analysis.as_dict() | self.analysis.baselines
        yield "puzzles", about | found | {"board": "|".join(self.board)}


class SolutionTask(NamedTuple):
    seed: int
    number: int
    pushes: int
    asking: Asking = AS_THE_GAME

    @property
    def key(self) -> str:
        return key_of(self.number)

    async def play(self, player: Player, policy_for: PolicyFor) -> Callable[[Usage], Finished]:
        level = horizon_puzzle(self.seed, self.number, self.pushes)
        episode = solution_episode(self.seed, level, self.asking)
        with policy_for(SolutionQuestion(episode.config)) as policy:
            decision = await policy.decide(episode.observation())
        record = partial(SolutionRecord.of, level, decision, key=self.key, policy=player.label)
        return lambda usage: record(usage=usage)


def key_of(number: int) -> str:
    return f"puzzle-{number}"
