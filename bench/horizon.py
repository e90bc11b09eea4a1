"""The horizon's intervals and verdicts, on simulated players, and its cost"""

import os
from functools import partial
from pathlib import Path
from statistics import fmean, median

from bench.measure import command, cpu_seconds, show
from sokoban_ladder import horizon
from sokoban_ladder.common.parallel import cores, map_in_order
from sokoban_ladder.levels.deep import deep_puzzle
from sokoban_ladder.stats.comparison import conclusion_on
from tests.support.curves import covers, fit_of, logistic
from tests.support.lookers import PLAYERS, as_agent

RUNS = 400
HORIZONS = (1.5, 3, 8, 20, 50)
CURVES = ((1.5, 0), (2, 0), (4, 0), (2, 0.2), (2, 0.4))  # slopes and slips


def coverage_and_width(chance, truth):
    found = [fit_of(chance, f"{truth} {run}").horizon for run in range(RUNS)]
    widths = [(it.high or 1e9) / (it.low or 1e-9) for it in found]
    return (
        fmean(covers(it, truth) for it in found),
        median(widths),
        median(it.place for it in found),
    )


def on_the_curve(player):
    return coverage_and_width(logistic(*player), player[0])


def told_apart(player):
    fits = ([fit_of(logistic(*player), f"{run} {it}") for it in "ab"] for run in range(RUNS // 2))
    return fmean(conclusion_on(a.less(b, 0.05)) != "cannot tell" for a, b in fits)


def making(pushes):
    """The CPU seconds of each of some puzzles."""
    return [cpu_seconds(partial(deep_puzzle, f"bench {n}", pushes), 1) for n in range(40)]


def horizon_of(name):
    return horizon(as_agent(PLAYERS[name])).summary.horizon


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
    players = [(truth, *curve) for curve in CURVES for truth in HORIZONS]
    found = dict(zip(players, map_in_order(on_the_curve, players, cores()), strict=True))
    for slope, slips in CURVES:
        covered, widths, _ = zip(*(found[truth, slope, slips] for truth in HORIZONS), strict=True)
        show(
            f"slope {slope}, {slips:.0%} slips: covered",
            f"{min(covered):.1%} to {max(covered):.1%}",
            f"top over bottom {min(widths):.2f} to {max(widths):.2f}",
        )
    wrong = list(map_in_order(told_apart, players[::4], cores()))
    show("equal players told apart", f"{fmean(wrong):.1%}", f"at most {max(wrong):.1%}")
    os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])
    for name in ("at_ten", "at_thirty_five"):
        used = command("horizon", "--agent", f"tests.support.curves:{name}", "--out", name)
        show(f"a run {name}, with the player's own work", f"{used.cpu:.1f} s")
