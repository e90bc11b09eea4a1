"""1,024 boards of Boxoban unfiltered-test-000, random actions (steps a second of CPU, one core)"""

import os
import sys
from pathlib import Path

import gymnasium
import numpy as np

from bench.measure import boxoban, command, cpu_seconds, has_peer, one_core, show, size
from sokoban_ladder.gym.rendering import planes_of

SOKOBAN = "sokoban_ladder.gym:Sokoban-v0"
BOARDS = size(1024, 8)
STEPS = size(1000, 10)
SOLVER_POOL = size(256, 2)
ACTIONS = np.random.default_rng(0).integers(4, size=(STEPS, BOARDS))


def seconds(work):
    work()
    return cpu_seconds(work, runs=5)


def ours(env):
    """A step that only resets a board is not counted."""
    env.reset(seed=0)
    resets = sum(np.count_nonzero(env.step(actions)[1] == 0) for actions in ACTIONS)

    def run():
        env.reset(seed=0)
        for actions in ACTIONS:
            env.step(actions)

    return (ACTIONS.size - resets) / seconds(run)


def jumanji(levels):
    """The better of a Python loop, as ours is called, and a loop inside one compiled call."""
    import jax
    from jumanji.environments.routing.sokoban import Sokoban, constants, generator
    from jumanji.wrappers import AutoResetWrapper

    class FromFile(generator.HuggingFaceDeepMindGenerator):
        def __init__(self):
            walls, marks, crates, cogs = np.stack(
                [planes_of(it.room, it.start) for it in levels], 1
            )
            self._fixed_grids = jax.numpy.asarray(walls * constants.WALL + marks * constants.TARGET)
            self._variable_grids = jax.numpy.asarray(
                crates * constants.BOX + cogs * constants.AGENT
            )

    env = AutoResetWrapper(Sokoban(generator=FromFile(), time_limit=200))
    start, _ = jax.vmap(env.reset)(jax.random.split(jax.random.PRNGKey(0), BOARDS))
    step, actions = jax.jit(jax.vmap(env.step)), jax.numpy.asarray(ACTIONS[:200])
    rows = list(actions)

    def loop():
        state = start
        for row in rows:
            state, timestep = step(state, row)
        jax.block_until_ready(timestep)

    scan = jax.jit(lambda: jax.lax.scan(step, start, actions))
    return actions.size / min(seconds(loop), seconds(lambda: jax.block_until_ready(scan())))


def training_set(levels):
    """900 files of 1,000 levels in Boxoban's layout: its training set's size, from repeats."""
    folder = Path("train")
    folder.mkdir()
    text = "".join(f"; {number}\n{level}\n\n" for number, level in enumerate(levels[:1000]))
    for number in range(size(900, 2)):
        (folder / f"{number:03}.txt").write_text(text)
    return folder


def show_making(name, **arguments):
    """The cost of a whole process that makes the vector environment and resets it."""
    code = f"import gymnasium; gymnasium.make_vec({SOKOBAN!r}, {BOARDS}, **{arguments}).reset()"
    cost = command("-c", code, program=sys.executable)
    show(name, f"{cost.cpu:.1f} s, {cost.megabytes:.0f} MB")


@one_core()
def measure(options):
    path = boxoban(options, "unfiltered-test-000.txt")
    levels = gymnasium.make_vec(SOKOBAN, levels=path).pool
    theirs = jumanji(levels) if has_peer("jumanji") else float("nan")
    show("Jumanji with autoreset", f"{theirs / 1e6:.2f} million")
    judged = {"solver": True, "pool_size": SOLVER_POOL}
    for name, arguments in (
        ("ours", {"levels": path}),
        (f"solver, {SOLVER_POOL} of these levels", {"levels": path} | judged),
        (f"solver, {SOLVER_POOL} generated levels", judged),
    ):
        for copy in (True, False):
            rate = ours(gymnasium.make_vec(SOKOBAN, BOARDS, copy=copy, **arguments))
            ratio = f"{rate / theirs:.1f}× Jumanji"
            show(f"{name}, copy={copy}", f"{rate / 1e6:.1f} million", ratio)

    folder = os.fspath(training_set(levels))
    show_making("loading 900,000 levels in 900 files", levels=folder)
    show_making(
        "10,000 of them with the solver", levels=folder, solver=True, pool_size=size(10_000, 2)
    )
    show_making("1,000 generated levels with the solver", solver=True, pool_size=size(1000, 2))
