"""1,024 boards of Boxoban unfiltered-test-000, random actions (steps a second, one core)"""

import statistics
import time

import gymnasium
import numpy as np

from bench.measure import boxoban, one_core, show
from sokoban_ladder.gym.pictures import planes_of

BOARDS, STEPS = 1024, 1000
ACTIONS = np.random.default_rng(0).integers(4, size=(STEPS, BOARDS))


def seconds(work):
    work()
    times = []
    for _ in range(5):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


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


@one_core()
def measure(options):
    path = boxoban(options, "unfiltered-test-000.txt")
    envs = [
        gymnasium.make_vec("sokoban_ladder.gym:Sokoban-v0", BOARDS, levels=path, copy=it)
        for it in (False, True)
    ]
    theirs = jumanji(envs[0].pool)
    show("Jumanji with autoreset", f"{theirs / 1e6:.2f} million")
    for env, target in zip(envs, (20, 8), strict=True):
        rate = ours(env)
        show(
            f"ours, copy={env.copy}",
            f"{rate / 1e6:.1f} million",
            f"{rate / theirs:.1f}× Jumanji; target {target}×",
        )
