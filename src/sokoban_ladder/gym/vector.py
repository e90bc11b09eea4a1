"""`Sokoban-v0` as a native vector environment: one Numba call steps every board."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.config import STEP_BUDGET
from sokoban_ladder.gym.pictures import (
    METADATA,
    SHAPE,
    Planes,
    checked_render_mode,
    picture,
    planes_of,
    planes_space,
)
from sokoban_ladder.gym.task import DEADLOCK_COST, LevelSource, Rewards
from sokoban_ladder.rules.board import DIRECTIONS, Position
from sokoban_ladder.rules.level import Level
from sokoban_ladder.search import batch
from sokoban_ladder.search.words import Array, to_cells, to_word

POOL_SIZE = 1000


class SokobanVectorEnv(VectorEnv[Planes, Array, Array]):
    """A board that ends is reset by the next step, which ignores its action.

    With `copy=False` the returned arrays are the environment's own: the next step changes them.
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        *,
        pool_size: int | None = None,
        pool_seed: int = 0,
        copy: bool = True,
        deadlock_cost: float = DEADLOCK_COST,
        solver: bool = False,
        render_mode: str | None = None,
        **levels: Any,
    ) -> None:
        if solver:
            raise InputError('solver=True needs make_vec(..., vectorization_mode="sync")')
        if num_envs < 1 or (pool_size is not None and pool_size < 1):
            raise InputError("num_envs and pool_size are 1 or more")
        self.num_envs, self.copy = num_envs, copy
        self.render_mode = checked_render_mode(render_mode)
        self.single_observation_space, self.single_action_space = (
            planes_space(),
            Discrete(len(DIRECTIONS)),
        )
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

        self.pool = _fill_pool(LevelSource(**levels), pool_size, pool_seed)
        self._boards = np.zeros((num_envs, batch.CHANCE + 1), np.uint64)
        planes = np.zeros((num_envs, *SHAPE), np.uint8)
        signals = np.zeros(num_envs), np.zeros(num_envs, np.bool_), np.zeros(num_envs, np.bool_)
        self._arguments: tuple[Any, ...] = (
            self._boards,
            planes.reshape(num_envs, -1),
            np.array([_words(level) for level in self.pool], np.uint64),
            np.array([planes_of(level.room, level.start).ravel() for level in self.pool]),
            np.array(Rewards(deadlock=-deadlock_cost), np.float64),
            np.uint64(STEP_BUDGET),
            *signals,
        )
        # A step redraws only the cells that changed, so nobody else may write to the planes.
        shown = planes.view()
        shown.flags.writeable = False
        self._outputs: tuple[Array, Array, Array, Array] = (shown, *signals)
        self._started = False

    @property
    def levels(self) -> list[Level]:
        """The level that each board is playing."""
        return [self.pool[number] for number in self._boards[:, batch.LEVEL].tolist()]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Planes, dict[str, Any]]:
        if options:
            raise InputError(f"reset takes no options, and was given {', '.join(options)}")
        super().reset(seed=seed)
        self._boards[:, batch.CHANCE] = self.np_random.integers(
            1 << 64, size=self.num_envs, dtype=np.uint64
        )
        self._boards[:, batch.MOVES] = batch.ENDED
        self._started = True
        return self.step(np.zeros(self.num_envs, np.int64))[0], {}

    def step(self, actions: Array) -> tuple[Planes, Array, Array, Array, dict[str, Any]]:
        if not self._started:
            raise ResetNeeded("call reset() before step()")
        given = np.asarray(actions)
        if given.shape != (self.num_envs,) or given.dtype.kind not in "iu":
            raise ValueError(
                f"actions are {self.num_envs} integers, not {given.dtype} of shape {given.shape}"
            )
        invalid = batch.step_boards(given.astype(np.int64), *self._arguments)
        if invalid >= 0:
            raise ValueError(f"actions[{invalid}] is {given[invalid]}; an action is 0, 1, 2 or 3")
        planes, rewards, terminated, truncated = self._outputs
        if self.copy:
            return planes.copy(), rewards.copy(), terminated.copy(), truncated.copy(), {}
        return planes, rewards, terminated, truncated, {}

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        words = self._boards[:, [batch.CRATES, batch.COG]].tolist()
        positions = (
            Position(to_cells(crates), to_cells(cog).bit_length() - 1) for crates, cog in words
        )
        pairs = zip(self.levels, positions, strict=True)
        return tuple(picture(level.room, position, self.render_mode) for level, position in pairs)


def _fill_pool(source: LevelSource, size: int | None, seed: int) -> list[Level]:
    levels = source.from_file
    if not levels:
        return [source.generate(seed, number) for number in range(size or POOL_SIZE)]
    if size is None or size >= len(levels):
        return levels
    return [
        levels[number] for number in np.random.default_rng(seed).permutation(len(levels))[:size]
    ]


def _words(level: Level) -> list[int]:
    room, start = level.room, level.start
    return [
        *map(to_word, (room.floor, room.marks, room.dead_squares, start.crates, 1 << start.cog))
    ]
