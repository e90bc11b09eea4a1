"""Simulated players of three kinds, from near random to near perfect. None is a model."""

from heapq import heappop, heappush
from itertools import count
from random import Random
from typing import NamedTuple

from sokoban_ladder.game.plan import Plan, PushAction
from sokoban_ladder.policies.baselines import _estimate, plan_of
from sokoban_ladder.policies.shortcuts import Shortcut, straight
from sokoban_ladder.rules.deadlock import find_deadlock
from sokoban_ladder.rules.moves import after_push, legal_pushes, pushes_of, region
from sokoban_ladder.rules.room import read_board
from sokoban_ladder.search.tablebase import Tablebase


class Planner(NamedTuple):
    """It searches best first, and sees the whole solution once that is within `sight` pushes."""

    expansions: int
    pushes: int  # sent a turn
    slip: float  # the chance that a push is any legal one
    careful: bool  # of the deadlocks that the game notices
    sight: int = 0

    def __call__(self, observation):
        chance = Random(f"{self} {observation['turn']} {observation['board']}")
        room, position = read_board(observation["board"])
        line, at = [], position
        for push in self._line(room, position)[: self.pushes]:
            slipped = chance.random() < self.slip
            line.append(chance.choice(legal_pushes(room, at)) if slipped else push)
            at = after_push(room, at, line[-1])
            if slipped:
                break
        return plan_of(observation, line) if line else Plan()

    def _line(self, room, start):
        if self.sight and 0 < (Tablebase(room).pushes_left(start) or 0) <= self.sight:
            return list(pushes_of(room, start.cog, Tablebase(room).winning_line(start)))
        ages, seen, best = count(), {(start.crates, region(room, start))}, (999, ())
        frontier = [(0, next(ages), start, ())]
        for _ in range(self.expansions):
            if not frontier or best[0] == 0:
                break
            *_, position, line = heappop(frontier)
            for push in legal_pushes(room, position):
                after = after_push(room, position, push)
                key = after.crates, region(room, after)
                if key not in seen and not (self.careful and find_deadlock(room, after)):
                    seen.add(key)
                    estimate, longer = (
                        _estimate(after.crates, room.marks, room.width),
                        (*line, push),
                    )
                    best = min(best, (estimate, longer), key=lambda it: it[0])
                    heappush(frontier, (len(longer) + estimate, next(ages), after, longer))
        return best[1]


def longest_way_first(observation):
    """A shortcut that no puzzle was chosen against. It pairs the nearest crate and mark first."""
    crates = {it["i"]: it for it in observation["boxes"] if not it["on_target"]}
    marks, entries = [it for it in observation["targets"] if not it["filled"]], []
    while crates:
        pairs = (
            (it["x"] - at["x"], it["y"] - at["y"], box, it)
            for box, at in crates.items()
            for it in marks
        )
        dx, dy, box, mark = min(pairs, key=lambda it: abs(it[0]) + abs(it[1]))
        del crates[box], marks[marks.index(mark)]
        legs = sorted([(abs(dx), "LR"[dx > 0]), (abs(dy), "UD"[dy > 0])], reverse=True)
        entries += [PushAction(box=box, dir=way, times=times) for times, way in legs if times]
    return Plan(actions=entries)


SEARCHERS = [
    Planner(*row)
    for row in (
        (1, 1, 0.8, False), (1, 1, 0, True), (2, 2, 0.45, False), (2, 4, 0.2, True),
        (4, 8, 0.35, True), (4, 4, 0, True), (8, 6, 0.1, True), (8, 8, 0, False),
        (12, 3, 0.02, True), (24, 8, 0, True),
    )
]  # fmt: skip
SOLVERS = [Planner(4, 8, 0, True, sight) for sight in (4, 6, 8, 12, 16, 24, 40)]
SHORTCUTS = {"straight": straight, "vertical first": Shortcut(True), "unseen": longest_way_first}
PLAYERS = [*SEARCHERS, *SOLVERS, *SHORTCUTS.values()]
