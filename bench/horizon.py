"""The horizon's intervals and verdicts, on simulated players, and its cost"""

from functools import partial
from statistics import fmean, median

from bench.measure import command, cpu_seconds, show, size
from sokoban_ladder import horizon
from sokoban_ladder.common.parallel import cores, map_in_order
from sokoban_ladder.levels.deep import deep_puzzle
from tests.support.chance_players import (
    covers,
    flat,
    logistic,
    share_told_apart,
    sharp_edge,
    simulated_horizons,
    true_horizon,
)
from tests.support.lookahead_players import PLAYERS, as_agent

RUNS = size(2000, 2)
PUZZLES = size(64, 2)
MIDDLES = (1.5, 3, 8, 20, 50)
SIMULATED = {
    **{
        f"slope {slope}, {lapses:.0%} lapses": [logistic(at, slope, lapses) for at in MIDDLES]
        for slope, lapses in ((1.5, 0), (2, 0), (4, 0), (2, 0.2), (2, 0.4))
    },
    "flat": [flat(percent / 100) for percent in range(10, 100, 5)],
    "a sharp edge": [sharp_edge(longest) for longest in MIDDLES],
}


def coverage_and_width(chance):
    found, truth = simulated_horizons(chance, RUNS), true_horizon(chance)
    coverage = fmean(covers(horizon, truth) for horizon in found)
    return coverage, median(horizon.high / horizon.low for horizon in found)


def making(pushes):
    """The CPU seconds of each of some puzzles."""
    return [cpu_seconds(partial(deep_puzzle, f"bench {n}", pushes), 1) for n in range(size(40, 1))]


def horizon_of(name):
    return horizon(as_agent(PLAYERS[name]), puzzles=PUZZLES).summary.horizon


def measure(_):
    deep_puzzle("compile", 1)
    for pushes in (8, 30, 44, 64):
        times = making(pushes)
        show(
            f"making a puzzle of {pushes} pushes",
            f"{median(times):.3f} s",
            f"at most {max(times):.2f} s",
        )
    for name, found in zip(PLAYERS, map_in_order(horizon_of, [*PLAYERS], cores()), strict=True):
        show(name, f"{found.pushes:.1f}", f"{found.low:.1f} to {found.high:.1f}")
    for name, chances in SIMULATED.items():
        covered, widths = zip(*map(coverage_and_width, chances), strict=True)
        show(
            f"{name}: covered",
            f"{min(covered):.1%} to {max(covered):.1%}",
            f"top over bottom {min(widths):.2f} to {max(widths):.2f}",
        )
    equals = [chances[len(chances) // 2] for chances in SIMULATED.values()]
    wrong = [share_told_apart(chance, chance, RUNS) for chance in equals]
    show("equal players told apart", f"{fmean(wrong):.1%}", f"at most {max(wrong):.1%}")
    for middle in (12, 16):
        share = share_told_apart(logistic(8, 2), logistic(middle, 2), RUNS)
        show(f"horizons of 8 and {middle} told apart", f"{share:.0%}")
    runs = [
        command("horizon", "--seed", seed, "--puzzles", PUZZLES, "--out", f"pusher-{seed}")
        for seed in range(size(10, 1))
    ]
    walls = [run.wall for run in runs]
    show(
        "horizon --policy pusher, wall time",
        f"{median(walls):.1f} s",
        f"at most {max(walls):.1f} s",
    )
