"""This module holds the vector form of `Sokoban-v0`, in which one Numba call steps every board.

All state is in arrays that the kernels change in place. Their arguments are gathered once and
passed by position, to keep a step fast.
"""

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
    """`SokobanVectorEnv` is a Gymnasium vector environment that plays many boards at once.

    The boards draw their levels from one fixed set. A board that ends is reset by the next step.
    With `solver=True`, `info` has the fewest pushes that still solve each level, and any push that
    makes a level unwinnable ends it. With `copy=False` the returned arrays are the environment's
    own, so the next step changes them.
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
        num_envs = checked_count(num_envs, "num_envs")
        self.num_envs = num_envs
        self.copy = copy
        self.render_mode = checked_render_mode(render_mode)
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
        source = LevelSource.chosen(levels, form="vector")
        self.pool = source.pool(size=size, seed=checked_seed(pool_seed))
        self._tables = tables_of(self.pool, megabytes) if solver else None
        self._rows = self.pool.rows()

        self._boards = np.zeros((num_envs, batch.RANDOM_STATE + 1), np.uint64)
        self._planes = np.zeros((num_envs, *SHAPE), np.uint8)
        self._planes[:, 0] = 1  # the border's walls, which no step draws
        self._rewards = np.zeros(num_envs)
        self._flags = np.zeros((3, num_envs), np.bool_)  # terminated, truncated and solved
        self._judged_crates = np.zeros(num_envs, np.uint64)  # where the solver last saw them
        self._pushes_left = np.zeros(num_envs, np.int64)
        self._started = False

    def __getstate__(self) -> dict[str, Any]:
        # A copied view no longer follows its array, so a copy makes its views anew.
        views = {
            name
            for name, member in vars(SokobanVectorEnv).items()
            if type(member) is cached_property
        }
        return {name: value for name, value in vars(self).items() if name not in views}

    def __copy__(self) -> "SokobanVectorEnv":
        """Return a copy with its own boards, sharing the read-only levels and solver tables."""
        shared = self.pool, self._rows, self._tables
        return deepcopy(self, memo={id(part): part for part in shared})

    @cached_property
    def _step_arguments(self) -> tuple[Any, ...]:
        """Return the fixed arguments for `batch.step_boards`, which plays one move on each board.

        These are all its arguments except the first, the actions. They are the same for every step,
        so they are cached.
        """
        planes = self._planes.reshape(self.num_envs, -1)
        points = np.array(self._points, np.float64)
        step_budget = np.uint64(self._step_budget)
        # The solver finds every loss that the deadlock tests do, so with it they are not run.
        end_on_deadlock = self._end_on_deadlock and not self._tables
        return (
            self._boards,
            planes,
            self._rows,
            points,
            step_budget,
            end_on_deadlock,
            self._rewards,
            self._flags,
        )

    @cached_property
    def _judge_arguments(self) -> tuple[Any, ...]:
        """Return the arguments for calling `judge_boards` on this environment's boards.

        That function looks up how many pushes are still needed to solve each board.
        """
        assert self._tables
        return (
            self._boards,
            self._judged_crates,
            self._pushes_left,
            float(self._points.deadlock),
            self._end_on_deadlock,
            self._rewards,
            self._flags,
            self._tables.starts,
            *self._tables.joined,
        )

    @cached_property
    def _outputs(self) -> tuple[Array, ...]:
        """Return the arrays from which `step` builds its return values.

        In order, they are:

        - the observations
        - the number of pushes still needed to solve each board
        - a mask that tells Gymnasium which boards have an `info` (all do)
        - the rewards
        - the terminated, truncated and solved flags, as three arrays

        The first three are read-only, because each step reuses them and rewrites only what changed.
        """
        planes = self._planes.view()
        pushes_left = self._pushes_left.view()
        all_boards = np.ones(self.num_envs, np.bool_)  # the mask of the boards that have an `info`
        for array in (planes, pushes_left, all_boards):
            array.flags.writeable = False
        terminated, truncated, solved = self._flags
        return planes, pushes_left, all_boards, self._rewards, terminated, truncated, solved

    @property
    def levels(self) -> list[Level]:
        """Return the level that each board is playing."""
        return [self.pool[number] for number in self._boards[:, batch.LEVEL].tolist()]

    def reset(
        self, *, seed: int | Iterable[int | None] | None = None, options: Info | None = None
    ) -> tuple[Planes, Info]:
        """Start a new level on every board, and return the observations and `info`.

        `seed` may be a list with one seed for each board, which then decides the levels it plays.
        """
        check_options(options)
        seeds = self._seeds_by_board(seed) if isinstance(seed, Iterable) else {}
        super().reset(seed=None if isinstance(seed, Iterable) else seed)
        random_states = self.np_random.integers(1 << 64, size=self.num_envs, dtype=np.uint64)
        for board, board_seed in seeds.items():
            sequence = np.random.SeedSequence(board_seed)
            random_states[board] = sequence.generate_state(1, np.uint64)[0]
        if seeds:  # so that later resets with no seed follow from these, too
            self.np_random = np.random.default_rng(random_states)
        self._boards[:, batch.RANDOM_STATE] = random_states
        self._boards[:, batch.MOVES] = batch.ENDED  # so that the step below starts a new level
        self._started = True
        planes, *_, info = self.step(np.zeros(self.num_envs, np.int64))
        return planes, info

    def _seeds_by_board(self, seeds: Iterable[int | None]) -> dict[int, int]:
        """Return a dict from each board's index to its validated seed, skipping seeds of None."""
        listed = list(seeds)
        if len(listed) != self.num_envs:
            raise InputError(
                f"seed= must list {self.num_envs} seeds, one for each board, not {len(listed)}"
            )
        return {board: checked_seed(seed) for board, seed in enumerate(listed) if seed is not None}

    def step(self, actions: Array) -> tuple[Planes, Array, Array, Array, Info]:
        if not self._started:
            raise ResetNeeded("call reset() before step()")
        given = np.asarray(actions)
        if given.shape != (self.num_envs,) or given.dtype.kind not in "iu":
            raise ValueError(
                f"actions must be {self.num_envs} integers,"
                f" not {given.dtype} of shape {given.shape}"
            )
        numbers = given.astype(np.int64, copy=not given.flags.carray)
        invalid = batch.step_boards(numbers, *self._step_arguments)
        if invalid >= 0:
            raise ValueError(f"actions[{invalid}] is {given[invalid]}; it must be 0, 1, 2 or 3")
        planes, pushes_left, all_boards, rewards, terminated, truncated, solved = self._outputs
        info = {}
        if self._tables:
            judge_boards(*self._judge_arguments)
            info["pushes_left"] = pushes_left.copy() if self.copy else pushes_left
            info["_pushes_left"] = all_boards
        if self.copy:
            planes = planes.copy()
            rewards = rewards.copy()
            terminated = terminated.copy()
            truncated = truncated.copy()
            solved = solved.copy()
        info["is_success"] = solved
        info["_is_success"] = all_boards
        return planes, rewards, terminated, truncated, info

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        if not self._started:
            raise ResetNeeded("call reset() before render()")
        boards = map(unpack, self._boards)
        return tuple(picture(board.room, board.position, self.render_mode) for board in boards)


def _step_budget(max_episode_steps: int | None) -> int:
    """Return the most steps allowed on a level, given Gymnasium's `max_episode_steps`.

    None gives the game's default limit. −1 means no limit, and gives a very large number.
    """
    if max_episode_steps is None:
        return STEP_BUDGET
    if max_episode_steps == _NO_LIMIT:
        return int(batch.ENDED)
    return min(checked_count(max_episode_steps, "max_episode_steps"), int(batch.ENDED))
