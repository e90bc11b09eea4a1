"""The horizon's reference players, which it writes into the package"""

import json
from collections import Counter
from itertools import product

from bench.measure import IS_TINY, show, size
from sokoban_ladder import check_solution
from sokoban_ladder.common.parallel import cores, map_in_order
from sokoban_ladder.options import HORIZON_PUZZLES
from sokoban_ladder.tasks.horizon.figures import REFERENCES, references
from sokoban_ladder.tasks.horizon.horizon_puzzles import HORIZON_SET, horizon_puzzle, length_of
from tests.support.lookahead_players import LOOKERS, as_agent

SEEDS = range(size(10, 1))


def who_solves(puzzle):
    rows = horizon_puzzle(*puzzle).rows
    return [
        name
        for name, looker in LOOKERS.items()
        if check_solution(rows, as_agent(looker)({"board": rows}), strict=True).solved
    ]


def measure(_):
    puzzles = list(product(SEEDS, range(size(HORIZON_PUZZLES, 2))))
    asked = Counter(length_of(number) for _, number in puzzles)
    solved = Counter()
    for (_, number), names in zip(puzzles, map_in_order(who_solves, puzzles, cores()), strict=True):
        solved.update((name, length_of(number)) for name in names)
    lengths = sorted(asked)
    measured = {
        "set": HORIZON_SET,
        "lengths": lengths,
        "asked": [asked[pushes] for pushes in lengths],
        "solved": {name: [solved[name, pushes] for pushes in lengths] for name in LOOKERS},
    }
    if not IS_TINY:
        REFERENCES.write_text(json.dumps(measured) + "\n")
    for name, found in references().items():
        horizon = found.horizon
        show(name, f"{horizon.pushes:.1f}", f"{horizon.low:.1f} to {horizon.high:.1f}")
