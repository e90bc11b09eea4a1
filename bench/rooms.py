"""Other shapes and difficulties: Microban and `expert` (one core)"""

import statistics

from bench.measure import cpu_seconds, one_core, show, size
from bench.planners import Planner
from sokoban_ladder import new_episode
from sokoban_ladder.levels.difficulty import VARIANTS
from sokoban_ladder.levels.generator import generate_on
from sokoban_ladder.levels.level_files import read_collection
from sokoban_ladder.rules.solver_limits import can_search
from sokoban_ladder.search.solver import fewest_pushes

SEEDS = size(12, 1)
TIES = {
    "easy": (Planner(1, 1, 1, False), Planner(1, 1, 0.8, False)),
    "expert": (Planner(8, 8, 0, True, 34), Planner(8, 8, 0, True, 99)),
}


def solved(planner, variant):
    episodes = [new_episode(seed, variant) for seed in range(SEEDS)]
    for episode in episodes:
        while not episode.done:
            episode.play(planner(episode.observation()))
    return statistics.fmean(it.results()["levelsSolved"] for it in episodes) / 6


def microban(options):
    puzzles = [it for it in read_collection(options.microban) if can_search(it.room)]
    ours = cpu_seconds(lambda: [fewest_pushes(it.room, it.start) for it in puzzles])
    show(f"Microban's {len(puzzles)} in the fewest pushes", f"{ours:.2f} s")


@one_core()
def measure(options):
    if options.microban.exists():
        microban(options)
    else:
        print(f"  No {options.microban} (set MICROBAN=FILE).")

    rungs = list(enumerate(VARIANTS["expert"]))
    times = [
        cpu_seconds(lambda seed=seed: [generate_on(it, seed, index) for index, it in rungs], 1)
        for seed in range(size(20, 1))
    ]
    show(
        "an expert ladder, mean of 20",
        f"{statistics.fmean(times):.2f} s",
        f"slowest {max(times):.2f} s",
    )

    for variant, planners in TIES.items():
        for ladder in ("ladder", variant):
            shares = (f"{solved(it, ladder):.0%}" for it in planners)
            show(
                f"levels solved on {ladder}, by the two planners for {variant}",
                " and ".join(shares),
            )
