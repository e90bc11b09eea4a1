"""This module holds `Sokoban-v0`, one level with one move for each step."""

from numbers import Integral
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.seeds import MAX_SEED
from sokoban_ladder.gym.env_settings import (
    Info,
    LevelSource,
    Rewards,
    check_options,
    check_switches,
)
from sokoban_ladder.gym.rendering import (
    METADATA,
    Extent,
    Planes,
    checked_render_mode,
    picture,
    planes_of,
    planes_space,
)
from sokoban_ladder.levels.board import as_board
from sokoban_ladder.levels.collection import level_of
from sokoban_ladder.rules.deadlock import find_deadlock
from sokoban_ladder.rules.level import Level
from sokoban_ladder.rules.moves import step
from sokoban_ladder.rules.room import DIRECTIONS, SIZE, is_solved, parked
from sokoban_ladder.search.tablebase import Tablebase


class SokobanEnv(gymnasium.Env[Planes, Any]):
    """`SokobanEnv` is a Gymnasium environment in which each action moves the player one square.

    `gymnasium.make` adds the step limit `max_episode_steps`. With `solver=True`, `info` has the
    fewest pushes that still solve the level, and any push that makes the level unwinnable ends it.
    """

    metadata = METADATA
    level: Level

    def __init__(
        self,
        *,
        end_on_deadlock: bool = True,
        deadlock_cost: float | None = None,
        solver: bool = False,
        render_mode: str | None = None,
        **levels: Any,
    ) -> None:
        self.action_space = gymnasium.spaces.Discrete(len(DIRECTIONS))
        self.render_mode = checked_render_mode(render_mode)
        self._rewards = Rewards.chosen(deadlock_cost, end_on_deadlock)
        self._source = LevelSource.chosen(levels, form="single")
        files = self._source.from_files
        self._extent = files.extent if files else (SIZE, SIZE)
        self.observation_space = planes_space(self._extent)
        check_switches(solver=solver, end_on_deadlock=end_on_deadlock)
        self._solver = solver
        self._end_on_deadlock = end_on_deadlock
        self._table: Tablebase | None = None
        self._running = False

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Planes, Info]:
        """Start a random level, or the one given as `options={"level": level}`.

        That level may be a `Level`, a `Board` or XSB text.
        """
        check_options(options, "level")
        super().reset(seed=seed)
        if options:
            self.level = _given_level(options["level"], self._extent)
        else:
            self.level = self._random_level()
        self._position = self.level.start
        self._running = True
        self._table = Tablebase(self.level.room) if self._solver else None
        return planes_of(self.level.room, self._position, self._extent), self._info()

    def _random_level(self) -> Level:
        if levels := self._source.from_files:
            return levels[int(self.np_random.integers(len(levels)))]
        return self._source.generate(int(self.np_random.integers(MAX_SEED)))

    def step(self, action: Any) -> tuple[Planes, float, bool, bool, Info]:
        number = action[()] if isinstance(action, np.ndarray) else action
        if not isinstance(number, Integral) or not 0 <= int(number) < len(DIRECTIONS):
            raise ValueError(f"an action must be 0, 1, 2 or 3 (U, D, L, R), not {action!r}")
        if not self._running:
            raise ResetNeeded("the level is over, or has not begun; call reset()")
        room = self.level.room
        before = self._position
        after = step(room, before, DIRECTIONS[int(number)])
        self._position = after

        info = self._info()
        reward = self._rewards.step
        lost = False
        if after.crates != before.crates:
            reward += self._rewards.park * (parked(room, after) - parked(room, before))
            if deadlock := find_deadlock(room, after):
                info["deadlock"] = deadlock.kind.value
            lost = self._end_on_deadlock and (bool(deadlock) or info.get("pushes_left") == -1)
        if info["is_success"]:
            reward += self._rewards.solve
        elif lost:
            reward += self._rewards.deadlock
        self._running = not (info["is_success"] or lost)
        return planes_of(room, after, self._extent), reward, not self._running, False, info

    def _info(self) -> Info:
        info: Info = {"is_success": is_solved(self.level.room, self._position)}
        if self._table:
            left = self._table.pushes_left(self._position)
            # A number even when lost, since vector wrappers stack `info` into arrays.
            info["pushes_left"] = -1 if left is None else left
            info["best_pushes"] = [
                (*self.level.room.xy(push.crate), DIRECTIONS.index(push.direction))
                for push in self._table.best_pushes(self._position)
            ]
        return info

    def render(self) -> Any:
        if not hasattr(self, "level"):
            raise ResetNeeded("call reset() before render()")
        return picture(self.level.room, self._position, self.render_mode, self._extent)


def _given_level(given: Any, extent: Extent) -> Level:
    """Return the level that was passed to `reset`, or raise InputError if it cannot be played."""
    height, width = extent
    try:
        board = as_board(given)
        if board.room.height > height or board.room.width > width:
            raise InputError(f"it does not fit the observation's {height} rows and {width} columns")
        return given if isinstance(given, Level) else level_of(board.room, board.position)
    except (InputError, TypeError) as error:
        raise InputError(f"the option 'level': {error}") from None
