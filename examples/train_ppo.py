"""Train PPO on one-crate levels. Usage: python train_ppo.py [STEPS] [DEADLOCK_COST]"""

import sys

import gymnasium
import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

steps = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
cost = {"deadlock_cost": float(sys.argv[2])} if sys.argv[2:] else {}


def make_env():
    env = gymnasium.make("sokoban_ladder.gym:Sokoban-v0", crates=1, pushes=(1, 3), **cost)
    window = gymnasium.spaces.Box(0, 1, (3 * 11 * 11,))
    return gymnasium.wrappers.TransformObservation(env, around_the_cog, window)


def around_the_cog(planes):
    """Walls, marks and crates near the cog: a small network learns this far sooner."""
    y, x = divmod(planes[3].argmax(), 10)
    padded = np.zeros((3, 20, 20), np.float32)
    padded[:, 5:15, 5:15] = planes[:3]
    return padded[:, y : y + 11, x : x + 11].ravel()


def report(model, episodes=500):
    env, solved, deadlocked = make_env(), 0, 0
    for seed in range(10**6, 10**6 + episodes):
        (seen, info), over = env.reset(seed=seed), False
        while not over:
            seen, _, terminated, truncated, info = env.step(model.predict(seen)[0])
            over = terminated or truncated
        solved, deadlocked = solved + info["is_success"], deadlocked + ("deadlock" in info)
    print(f"{solved / episodes:.1%} solved, {deadlocked / episodes:.1%} deadlocked", flush=True)


envs = make_vec_env(make_env, n_envs=64, seed=0)
model = PPO("MlpPolicy", envs, n_steps=64, batch_size=512, n_epochs=4, learning_rate=1e-3, seed=0)
report(model)
report(model.learn(steps))
