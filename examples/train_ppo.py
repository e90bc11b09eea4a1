"""This script trains Stable-Baselines3's PPO on the vector form of the environment Sokoban-v0.

It trains on 20,000 levels, and tests on 2,000 others. With --solver, the agent also earns a reward
for each push that brings it nearer to a solution.

    pip install stable-baselines3
    python examples/train_ppo.py 1500000 --crates 2 --pushes 3 8 --seed 0 --solver

Over three seeds, this command solved 11.7% to 13.2% of the test levels. Without --solver, it solved
5.5% to 5.9%.

A high deadlock_cost teaches the agent to do nothing. On levels with one crate, a run with one seed
solved 58% at the default cost of 2, and 4% at a cost of 20.
"""

import argparse

import gymnasium
import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("steps", nargs="?", type=int, default=1_000_000)
parser.add_argument("deadlock_cost", nargs="?", type=float)
parser.add_argument("--crates", type=int, default=1)
parser.add_argument("--pushes", type=int, nargs=2, default=(1, 3), metavar=("LEAST", "MOST"))
parser.add_argument("--solver", action="store_true", help="reward each push nearer to solved")
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()


def make_boards(count, **options):
    levels = {"crates": args.crates, "pushes": tuple(args.pushes)}
    return gymnasium.make_vec("sokoban_ladder.gym:Sokoban-v0", count, **levels, **options)


def around_the_cog(planes):
    """Return the walls, marks and crates in an 11 × 11 window that is centred on the cog.

    A small network learns far sooner from this view than from the whole board.
    """
    count = len(planes)
    y, x = divmod(planes[:, 3].reshape(count, -1).argmax(1), 10)
    padded = np.zeros((count, 3, 20, 20), np.uint8)
    padded[:, :, 5:15, 5:15] = planes[:, :3]
    windows = np.lib.stride_tricks.sliding_window_view(padded, (11, 11), axis=(2, 3))
    return windows[np.arange(count), :, y, x].reshape(count, -1).astype(np.float32)


class Boards(VecEnv):
    """This class adapts the vector environment to Stable-Baselines3's interface.

    A finished board is reset by its next step, which earns no reward.
    """

    def __init__(self, boards):
        self.boards = boards
        window = gymnasium.spaces.Box(0, 1, (3 * 11 * 11,))
        super().__init__(boards.num_envs, window, boards.single_action_space)

    def reset(self):
        planes, info = self.boards.reset(seed=self._seeds)
        self.left, self.ended = info.get("pushes_left"), np.zeros(self.num_envs, bool)
        return around_the_cog(planes)

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        planes, rewards, terminated, truncated, info = self.boards.step(self.actions)
        if args.solver:
            # +1 for a push nearer and −1 for each further off, so back and forth earns nothing.
            before, self.left = self.left, info["pushes_left"]
            rewards += np.where(self.ended | (self.left < 0), 0, before - self.left)
        seen, self.ended = around_the_cog(planes), terminated | truncated
        infos = [{} for _ in seen]
        for board in np.flatnonzero(truncated):
            infos[board] = {"TimeLimit.truncated": True, "terminal_observation": seen[board]}
        return seen, rewards, self.ended, infos

    def get_attr(self, attr_name, indices=None):
        return [getattr(self.boards, attr_name)] * self.num_envs

    def env_is_wrapped(self, wrapper_class, indices=None):
        return [False] * self.num_envs

    def close(self):
        self.boards.close()

    set_attr = env_method = None  # PPO calls neither


def report(model, episodes=2000):
    """Print how the model does, without the solver, on levels that training never uses."""
    boards = make_boards(episodes, pool_size=episodes, pool_seed=1)
    (planes, _), playing = boards.reset(seed=0), np.ones(episodes, bool)
    solved = deadlocked = 0
    while playing.any():
        actions, _ = model.predict(around_the_cog(planes))
        planes, _, terminated, truncated, info = boards.step(actions)
        solved += np.sum(playing & info["is_success"])
        deadlocked += np.sum(playing & terminated & ~info["is_success"])
        playing &= ~(terminated | truncated)
    print(f"{solved / episodes:.1%} solved, {deadlocked / episodes:.1%} deadlocked", flush=True)


boards = make_boards(64, pool_size=20_000, solver=args.solver, deadlock_cost=args.deadlock_cost)
tuning = {"n_steps": 64, "batch_size": 512, "n_epochs": 4, "learning_rate": 1e-3}
model = PPO("MlpPolicy", Boards(boards), **tuning, seed=args.seed)
report(model)
report(model.learn(args.steps))
