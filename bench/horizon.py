"""The horizon's intervals and verdicts, on simulated players, and its cost"""

import os
from pathlib import Path
from statistics import fmean, median

from bench.measure import command, show
from sokoban_ladder.common.parallel import cores, map_in_order
from sokoban_ladder.stats.comparison import conclusion_on
from tests.support.curves import covers, fit_of, logistic

RUNS = 400
HORIZONS, SLOPES = (1.5, 3, 8, 20, 35), (1.5, 2, 4)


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


def measure(_):
    players = [(horizon, slope) for slope in SLOPES for horizon in HORIZONS]
    found = dict(zip(players, map_in_order(on_the_curve, players, cores()), strict=True))
    for slope in SLOPES:
        covered, widths, _ = zip(*(found[it, slope] for it in HORIZONS), strict=True)
        show(f"slope {slope}: covered", f"{min(covered):.1%} to {max(covered):.1%}", "target 93%")
        show(
            "  top over bottom",
            f"{min(widths):.2f} to {max(widths):.2f}",
            "target 1.6 from slope 2",
        )
    odd = {
        "a sharp edge after 8": (lambda it: it <= 8, 8.5),
        "one slip in ten, crossing at 9.4": (lambda it: 0.9 * logistic(10)(it), 9.4),
        "one slip in ten, and a sharp edge after 20": (lambda it: 0.9 * (it <= 20), 20.5),
    }
    for name, (chance, truth) in odd.items():
        covered, width, middle = coverage_and_width(chance, truth)
        show(name, f"{middle:.1f}", f"{covered:.0%} covered; top over bottom {width:.2f}")
    wrong = list(map_in_order(told_apart, players[::2], cores()))
    show("equal players told apart", f"{fmean(wrong):.1%}", f"at most {max(wrong):.1%}; target 5%")
    os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])
    for name, target in (("at_ten", 5), ("at_thirty_five", 30)):
        used = command("horizon", "--agent", f"tests.support.curves:{name}", "--out", name)
        show(f"a run {name}, with the player's own work", f"{used.cpu:.1f} s", f"target {target} s")
