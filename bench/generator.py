"""Generating a six-level ladder (CPU, one core)"""

from bench.measure import cpu_seconds, has_peer, one_core, show, size
from sokoban_ladder import generate_level
from sokoban_ladder.game.config import variant_tiers
from sokoban_ladder.rules.room import BOARD, Room
from sokoban_ladder.search import tablebase
from sokoban_ladder.search.words import to_cells
from tests.support.reference import backward_layers

SEEDS = size(100, 1)
PLAIN_SEEDS = size(3, 1)  # plain Python is too slow for more


def ladders(seeds):
    for seed in range(seeds):
        for index, tier in enumerate(variant_tiers("ladder")):
            generate_level(seed, index, tier)


def searches_of(seeds):
    """Each search that these ladders make, failed attempts too, and the positions it finds."""
    made, real = [], tablebase.search_backward

    def noting(shape, floor, goals, squares, depth, cap):
        found = real(shape, floor, goals, squares, depth, cap)
        room = Room(BOARD ^ to_cells(floor), to_cells(goals[0]))
        made.append((room, depth, cap, len(found.crates)))
        return found

    tablebase.search_backward = noting
    ladders(seeds)
    tablebase.search_backward = real
    return made


@one_core()
def measure(_):
    ours = cpu_seconds(lambda: ladders(SEEDS)) / SEEDS
    positions = sum(found for *_, found in searches_of(SEEDS))
    show("ours, seeds 0..99", f"{1000 * ours:.1f} ms")
    show(
        "positions found (changes only if the search does)",
        f"{positions:,}",
        f"{1e9 * SEEDS * ours / positions:.0f} ns each",
    )

    def plainly():
        for room, depth, cap, found in searches:
            assert sum(map(len, backward_layers(room, depth, cap))) == found

    searches = searches_of(PLAIN_SEEDS)[: size(None, 1)]
    plain = cpu_seconds(plainly, runs=1)
    ratio = plain / cpu_seconds(lambda: ladders(PLAIN_SEEDS))
    show(
        "the same searches in plain Python, seeds 0..2",
        f"{1000 * plain / PLAIN_SEEDS:,.0f} ms",
        f"ours is {ratio:.0f}× faster",
    )

    if has_peer("reasoning_gym"):
        race_reasoning_gym(ours)


def race_reasoning_gym(ours):
    import reasoning_gym

    shape = {"min_w": 10, "max_w": 10, "min_h": 10, "max_h": 10, "min_boxes": 4, "max_boxes": 4}
    theirs = (
        cpu_seconds(
            lambda: list(reasoning_gym.create_dataset("sokoban", size=60, seed=0, **shape)), 1
        )
        / 10
    )
    show(
        "reasoning-gym, six 10 × 10 levels of 4 boxes",
        f"{1000 * theirs:,.0f} ms",
        f"ours is {theirs / ours:.1f}× faster",
    )
