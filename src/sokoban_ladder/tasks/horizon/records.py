"""One puzzle that is to be solved in one reply: asking it, and what went wrong first."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from pydantic import Field

from sokoban_ladder.analysis.checking import Failure, check_solution, no_solution
from sokoban_ladder.analysis.review import ANALYSIS_VERSION
from sokoban_ladder.analysis.teacher import whole_solution
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.records import Json, Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.config import AS_THE_GAME, Asking, Player
from sokoban_ladder.game.plan import LongPlan, Plan
from sokoban_ladder.game.reading import ReplyError, fitted
from sokoban_ladder.game.solution import parse_solution
from sokoban_ladder.levels.board import as_board
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.policies.base import Decision
from sokoban_ladder.policies.baselines import pusher
from sokoban_ladder.policies.questions import Script, SolutionQuestion
from sokoban_ladder.policies.shortcuts import straight
from sokoban_ladder.rules.board import read_board
from sokoban_ladder.rules.level import Level, tier_of
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.tasks.horizon.puzzles import solution_episode
from sokoban_ladder.tasks.kind import PolicyFor
from sokoban_ladder.tasks.records import Finished, PuzzleRecord, Row
from sokoban_ladder.viewer.presentation import present_solution

BASELINES: dict[str, Script] = {"straight": straight, "pusher": pusher}


class SolutionAnalysis(Record):
    """What the solver makes of a reply, and whether each baseline solves the same puzzle."""

    version: int = ANALYSIS_VERSION
    solved: bool
    failure: Failure | None
    note: str
    first_blocked: int | None
    executed: str
    baselines: dict[str, bool]


class SolutionRecord(PuzzleRecord):
    """A graded solution. `repeats` counts the folder's answers to its board."""

    title: str = Field("", exclude_if=lambda title: not title)
    pushes: int | None  # the fewest, if the solver can search its board
    repeats: int = 1
    plan: LongPlan | None
    analysis: SolutionAnalysis

    @classmethod
    def of(cls, level: Level, decision: Decision[Plan], **facts: object) -> Finished:
        plan = decision.reply and fitted(decision.reply, level.room)
        about = {"rows": level.rows, "title": level.title, "pushes": level.opt_pushes or None}
        return cls.judged_again(facts | about | {"plan": plan, "misses": Counter(decision.misses)})

    @property
    def name(self) -> str:
        return self.title or super().name

    @property
    def level(self) -> Level:
        return Level(*read_board(self.board), tier_of(self.pushes or 0), self.pushes or 0)

    def analyze(self) -> SolutionAnalysis:
        level = self.level
        board, baselines = as_board(level), {}
        if self.plan:
            check = check_solution(board, self.plan)
        else:
            miss = Miss.CUT_OFF if Miss.CUT_OFF in self.misses else Miss.MALFORMED
            check = no_solution(board, ReplyError(self.why_unusable, miss))
        if self.pushes:
            seen = solution_episode(0, level).observation()
            baselines = {
                name: check_solution(board, parse_solution(script(seen))).solved
                for name, script in BASELINES.items()
            }
        return SolutionAnalysis(
            solved=check.solved,
            failure=check.failure,
            note="" if check.solved else str(check),
            first_blocked=check.first_blocked,
            executed=check.walk.moves,
            baselines=baselines,
        )

    @property
    def value(self) -> int:
        return int(self.analysis.solved)

    @property
    def outcome(self) -> str:
        return self.analysis.failure.words if self.analysis.failure else "solved"

    def _solution(self) -> LongPlan | None:
        room, start = read_board(self.board)
        return whole_solution(Tablebase(room), start) if self.pushes else None

    def shown(self) -> tuple[str, list[Json]]:
        level, about = self.level, "One reply, on a board past the solver's limits"
        sides = [(f"Played: {self.outcome}", self.analysis.note, self.plan)]
        if solution := self._solution():
            about = f"One reply, {counted(level.opt_pushes, 'push', 'pushes')} from solved"
            sides.append(("A solution", "", solution))
        return about, [
            {"title": title, "remark": remark, "level": present_solution(level, plan)}
            for title, remark, plan in sides
        ]

    def in_words(self) -> str:
        lines = [f"{self.name}, {self.policy}:", *self.board]
        lines.append(f"{self.outcome.capitalize()}. {self.analysis.note}".strip())
        if solution := self._solution():
            lines.append(f"A solution: {', '.join(map(str, solution.actions))}.")
        return "\n".join(lines)

    def rows(self) -> Iterator[tuple[str, Row]]:
        about = {
            "status": self.status,
            "pushes": self.pushes,
            "repeats": self.repeats,
            "title": self.title,
        }
        found = self.analysis.as_dict() | self.analysis.baselines
        yield "puzzles", about | found | {"board": "|".join(self.board)}


class SolutionTask(NamedTuple):
    key: str
    seed: int
    puzzle: Callable[[], Level]
    asking: Asking = AS_THE_GAME

    async def play(self, player: Player, policy_for: PolicyFor) -> Callable[[Usage], Finished]:
        level = self.puzzle()
        episode = solution_episode(self.seed, level, self.asking)
        with policy_for(SolutionQuestion(episode.config)) as policy:
            decision = await policy.decide(episode.observation())
        record = partial(SolutionRecord.of, level, decision, key=self.key, policy=player.label)
        return lambda usage: record(usage=usage)


def key_of(number: int) -> str:
    return f"puzzle-{number}"
