"""`Sokoban-v0` as a native vector environment: one Numba call steps every board."""

from collections.abc import Iterable
from copy import deepcopy
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.seeds import checked_count, checked_seed
from sokoban_ladder.game.config import STEP_BUDGET
from sokoban_ladder.gym.env_settings import (
    Info,
    LevelSource,
    Rewards,
    check_options,
    check_switches,
)
from sokoban_ladder.gym.rendering import (
    METADATA,
    SHAPE,
    Planes,
    checked_render_mode,
    picture,
    planes_space,
)
from sokoban_ladder.gym.rows import unpack
from sokoban_ladder.gym.solver_tables import SOLVER_MEGABYTES, tables_of
from sokoban_ladder.rules.level import Level
from sokoban_ladder.rules.room import DIRECTIONS
from sokoban_ladder.search import batch
from sokoban_ladder.search.pool_tables import judge_boards
from sokoban_ladder.search.words import Array

_NO_LIMIT = -1  # as `gymnasium.make` reads `max_episode_steps`


class SokobanVectorEnv(VectorEnv[Planes, Array, Array]):
    """Many boards on one pool of levels. A board that ends is reset by the next step.

    With `solver`, `info` has the exact pushes left, and a fatal push ends the level.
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
        max_episode_steps: int | None = None,
        end_on_deadlock: bool = True,
        deadlock_cost: float | None = None,
        solver: bool = False,
        solver_megabytes: int = SOLVER_MEGABYTES,
        render_mode: str | None = None,
        **levels: Any,
    ) -> None:
        self.num_envs = num_envs = checked_count(num_envs, "num_envs")
        self.copy, self.render_mode = copy, checked_render_mode(render_mode)
        self.single_observation_space = planes_space()
        self.single_action_space = Discrete(len(DIRECTIONS))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

        self._points = Rewards.chosen(deadlock_cost, end_on_deadlock)
        self._end_on_deadlock = bool(end_on_deadlock)
        check_switches(solver=solver, end_on_deadlock=end_on_deadlock, copy=copy)
        self._step_budget = _step_budget(max_episode_steps)
        megabytes = checked_count(solver_megabytes, "solver_megabytes")
        size = None if pool_size is None else checked_count(pool_size, "pool_size")
        self.pool = LevelSource.chosen(levels, "vector").pool(size, checked_seed(pool_seed))
        self._tables = tables_of(self.pool, megabytes) if solver else None
        self._rows = self.pool.rows()

        self._boards = np.zeros((num_envs, batch.CHANCE + 1), np.uint64)
        self._planes = np.zeros((num_envs, *SHAPE), np.uint8)
        self._planes[:, 0] = 1  # the border's walls, which no step draws
        self._rewards, self._flags = np.zeros(num_envs), np.zeros((3, num_envs), np.bool_)
        self._judged, self._left = np.zeros(num_envs, np.uint64), np.zeros(num_envs, np.int64)
        self._started = False

    def __getstate__(self) -> dict[str, Any]:
        # A copied view no longer follows its array, so a copy makes its views anew.
        views = {name for name, it in vars(SokobanVectorEnv).items() if type(it) is cached_property}
        return {name: value for name, value in vars(self).items() if name not in views}

    def __copy__(self) -> "SokobanVectorEnv":
        """A copy with boards of its own. The pool and its tables never change, and are shared."""
        shared = self.pool, self._rows, self._tables
        return deepcopy(self, {id(it): it for it in shared})

    @cached_property
    def _stepping(self) -> tuple[Any, ...]:
        planes, points = self._planes.reshape(self.num_envs, -1), np.array(self._points, np.float64)
        # The solver finds every loss that the deadlock tests do, so with it they are not run.
        endings = np.uint64(self._step_budget), self._end_on_deadlock and not self._tables
        return self._boards, planes, self._rows, points, *endings, self._rewards, self._flags

    @cached_property
    def _judging(self) -> tuple[Any, ...]:
        assert self._tables
        loss = float(self._points.deadlock), self._end_on_deadlock
        state = self._boards, self._judged, self._left, *loss, self._rewards, self._flags
        return *state, self._tables.starts, *self._tables.joined

    @cached_property
    def _outputs(self) -> tuple[Array, ...]:
        """What a step returns. It rewrites only what changed, so nobody else may write to some."""
        kept = self._planes.view(), self._left.view(), np.ones(self.num_envs, np.bool_)
        for array in kept:
            array.flags.writeable = False
        return *kept, self._rewards, *self._flags

    @property
    def levels(self) -> list[Level]:
        """The level that each board is playing."""
        return [self.pool[number] for number in self._boards[:, batch.LEVEL].tolist()]

    def reset(
        self, *, seed: int | Iterable[int | None] | None = None, options: Info | None = None
    ) -> tuple[Planes, Info]:
        """Start a level on every board. With a list of seeds, each settles its board's levels."""
        check_options(options)
        seeds = self._own_seeds(seed) if isinstance(seed, Iterable) else {}
        super().reset(seed=None if isinstance(seed, Iterable) else seed)
        chances = self.np_random.integers(1 << 64, size=self.num_envs, dtype=np.uint64)
        for board, own in seeds.items():
            (chances[board],) = np.random.SeedSequence(own).generate_state(1, np.uint64)
        if seeds:  # so that later resets with no seed follow from these, too
            self.np_random = np.random.default_rng(chances)
        self._boards[:, batch.CHANCE], self._boards[:, batch.MOVES] = chances, batch.ENDED
        self._started = True
        planes, *_, info = self.step(np.zeros(self.num_envs, np.int64))
        return planes, info

    def _own_seeds(self, seeds: Iterable[int | None]) -> dict[int, int]:
        if len(listed := list(seeds)) != self.num_envs:
            raise InputError(f"seed= lists {len(listed)} for num_envs={self.num_envs}")
        return {board: checked_seed(it) for board, it in enumerate(listed) if it is not None}

    def step(self, actions: Array) -> tuple[Planes, Array, Array, Array, Info]:
        if not self._started:
            raise ResetNeeded("call reset() before step()")
        given = np.asarray(actions)
        if given.shape != (self.num_envs,) or given.dtype.kind not in "iu":
            raise ValueError(
                f"actions are {self.num_envs} integers, not {given.dtype} of shape {given.shape}"
            )
        numbers = given.astype(np.int64, copy=not given.flags.carray)
        invalid = batch.step_boards(numbers, *self._stepping)
        if invalid >= 0:
            raise ValueError(f"actions[{invalid}] is {given[invalid]}; an action is 0, 1, 2 or 3")
        planes, left, everyone, rewards, terminated, truncated, solved = self._outputs
        info = {}
        if self._tables:
            judge_boards(*self._judging)
            info = {"pushes_left": left.copy() if self.copy else left, "_pushes_left": everyone}
        if self.copy:
            planes, rewards, solved = planes.copy(), rewards.copy(), solved.copy()
            terminated, truncated = terminated.copy(), truncated.copy()
        info["is_success"], info["_is_success"] = solved, everyone
        return planes, rewards, terminated, truncated, info

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        if not self._started:
            raise ResetNeeded("call reset() before render()")
        boards = map(unpack, self._boards)
        return tuple(picture(it.room, it.position, self.render_mode) for it in boards)


def _step_budget(max_episode_steps: int | None) -> int:
    if max_episode_steps is None:
        return STEP_BUDGET
    if max_episode_steps == _NO_LIMIT:
        return int(batch.ENDED)
    return min(checked_count(max_episode_steps, "max_episode_steps"), int(batch.ENDED))
