"""The horizon's reference players, which it writes into the package"""

import json

from bench.measure import show
from sokoban_ladder import check_solution
from sokoban_ladder.common.parallel import cores, map_in_order
from sokoban_ladder.tasks.horizon.fitting import REFERENCES, references
from sokoban_ladder.tasks.horizon.puzzles import HORIZON_SET, horizon_puzzle
from tests.support.lookers import LOOKERS, as_agent

LENGTHS, PUZZLES = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 32), 40


def solved_at(pushes):
    boards = [horizon_puzzle(0, number, pushes).rows for number in range(PUZZLES)]
    return [
        sum(check_solution(rows, agent({"board": rows}), strict=True).solved for rows in boards)
        for agent in map(as_agent, LOOKERS.values())
    ]


def measure(_):
    by_player = zip(*map_in_order(solved_at, LENGTHS, cores()), strict=True)
    solved = dict(zip(LOOKERS, by_player, strict=True))
    measured = {"set": HORIZON_SET, "puzzles": PUZZLES, "lengths": LENGTHS, "solved": solved}
    REFERENCES.write_text(json.dumps(measured) + "\n")
    for name, found in references().items():
        show(
            name,
            f"{found.horizon.pushes:.1f}",
            f"{found.horizon.low:.1f} to {found.horizon.high:.1f}",
        )
