"""`Sokoban-v0`: one level, one move a step."""

from numbers import Integral
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from sokoban_ladder.common.seeds import MAX_SEED
from sokoban_ladder.game.config import STEP_BUDGET
from sokoban_ladder.gym.pictures import (
    METADATA,
    Planes,
    checked_render_mode,
    picture,
    planes_of,
    planes_space,
)
from sokoban_ladder.gym.task import DEADLOCK_COST, LevelSource, Rewards
from sokoban_ladder.rules.board import DIRECTIONS, is_solved, parked, xy
from sokoban_ladder.rules.deadlock import find_deadlock
from sokoban_ladder.rules.level import Level
from sokoban_ladder.rules.moves import step
from sokoban_ladder.search.tablebase import Tablebase

Info = dict[str, Any]


class SokobanEnv(gymnasium.Env[Planes, Any]):
    """With `solver`, `info` has the exact pushes left, and a fatal push ends the level."""

    metadata = METADATA
    level: Level

    def __init__(
        self,
        *,
        deadlock_cost: float = DEADLOCK_COST,
        solver: bool = False,
        render_mode: str | None = None,
        **levels: Any,
    ) -> None:
        self.observation_space = planes_space()
        self.action_space = gymnasium.spaces.Discrete(len(DIRECTIONS))
        self.render_mode = checked_render_mode(render_mode)
        self._source = LevelSource(**levels)
        self._rewards = Rewards(deadlock=-deadlock_cost)
        self._solver = solver
        self._table: Tablebase | None = None
        self._moves = STEP_BUDGET

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Planes, Info]:
        """`options={"level": level}` plays that level."""
        super().reset(seed=seed)
        self.level = (options or {}).get("level") or self._draw_level()
        self._position, self._moves = self.level.start, 0
        self._table = Tablebase(self.level.room) if self._solver else None
        return planes_of(self.level.room, self._position), self._info()

    def _draw_level(self) -> Level:
        if levels := self._source.from_file:
            return levels[int(self.np_random.integers(len(levels)))]
        return self._source.generate(int(self.np_random.integers(MAX_SEED)))

    def step(self, action: Any) -> tuple[Planes, float, bool, bool, Info]:
        number = action[()] if isinstance(action, np.ndarray) else action
        if not isinstance(number, Integral) or not 0 <= int(number) < len(DIRECTIONS):
            raise ValueError(f"an action is 0, 1, 2 or 3 (U, D, L, R), not {action!r}")
        if self._moves == STEP_BUDGET:
            raise ResetNeeded("the level is over, or not begun; call reset()")
        room, before = self.level.room, self._position
        self._position = after = step(room, before, DIRECTIONS[int(number)])
        self._moves += 1

        info, reward, lost = self._info(), self._rewards.step, False
        if after.crates != before.crates:
            reward += self._rewards.park * (parked(room, after) - parked(room, before))
            if deadlock := find_deadlock(room, after):
                info["deadlock"] = deadlock.kind.value
            lost = bool(deadlock) or info.get("pushes_left") == -1
        if info["is_success"]:
            reward += self._rewards.solve
        elif lost:
            reward += self._rewards.deadlock
        terminated = info["is_success"] or lost
        truncated = self._moves == STEP_BUDGET and not terminated
        if terminated:
            self._moves = STEP_BUDGET
        return planes_of(room, after), reward, terminated, truncated, info

    def _info(self) -> Info:
        info: Info = {"is_success": is_solved(self.level.room, self._position)}
        if self._table:
            left = self._table.pushes_left(self._position)
            # A number even when lost, since vector wrappers stack `info` into arrays.
            info["pushes_left"] = -1 if left is None else left
            info["best_pushes"] = [
                (*xy(push.crate), DIRECTIONS.index(push.direction))
                for push in self._table.best_pushes(self._position)
            ]
        return info

    def render(self) -> Any:
        return picture(self.level.room, self._position, self.render_mode)
