"""This module estimates the pushes that a position needs, by matching its crates to marks.

Idea: each crate must end on a mark of its own. So no solution is shorter than the cheapest such
matching, in which a crate costs the pushes that it would need alone. This is the Hungarian method.
After a push, only the crate that moved is taken out of the matching, and added again.

Layout: `crates` has the stance (`maze.py`) of the crate that is matched to each mark, or
`UNMATCHED`. `prices` has a price for each mark.

Why it is right: every matched crate is at a mark where its pushes less the mark's price are the
least. Any whole matching pays each price once, so none can be cheaper than one with that property.

A room with too many marks to match counts each crate's pushes to its nearest mark instead.
"""

from typing import NamedTuple

from sokoban_ladder.search.jit import helper
from sokoban_ladder.search.maze import FAR, Maze
from sokoban_ladder.search.words import Array, i64

UNMATCHED = 1  # no crate has this stance, which is a side of the wall
IMPOSSIBLE = 1 << 30  # more pushes than any matching costs


class Chains(NamedTuple):
    """`Chains` is the scratch space of `add_crate`, with an item for each mark.

    A chain gives the new crate a mark, gives that mark's crate another, and so on.
    """

    costs: Array  # of the cheapest chain that ends at the mark
    previous: Array  # the mark whose crate comes to this one in that chain, or -1 for the new crate
    is_settled: Array  # whether that chain is known to be the cheapest


@helper
def add_crate(maze: Maze, stance: int, crates: Array, prices: Array, chains: Chains) -> bool:
    """Add the crate with this `stance` to a cheapest matching, and keep the matching cheapest.

    Return False if the crates cannot all have marks of their own. This is Dijkstra's search over
    the marks, for the cheapest chain that ends at an unmatched one.
    """
    marks = len(crates)
    if not maze.distances.shape[1]:
        return _add_anywhere(maze, stance, crates)
    costs, previous, is_settled = chains
    for mark in range(marks):
        costs[mark] = IMPOSSIBLE
        is_settled[mark] = False

    moved = i64(stance)  # the crate that the chain has displaced
    end = i64(-1)  # the mark that it was displaced from
    cost_so_far = i64(0)
    while moved != UNMATCHED:
        cheapest = i64(-1)
        least = i64(IMPOSSIBLE)
        for mark in range(marks):
            if is_settled[mark]:
                continue
            pushes = maze.distances[moved, mark]
            if pushes != FAR and cost_so_far + pushes - prices[mark] < costs[mark]:
                costs[mark] = cost_so_far + pushes - prices[mark]
                previous[mark] = end
            # Among equals an unmatched mark is best, since it ends the chain.
            if costs[mark] < least or (costs[mark] == least and crates[mark] == UNMATCHED):
                cheapest = mark
                least = costs[mark]
        if least == IMPOSSIBLE:
            return False
        end = cheapest
        is_settled[end] = True
        moved = i64(crates[end])
        cost_so_far = least - (maze.distances[moved, end] - i64(prices[end]))

    for mark in range(marks):
        if is_settled[mark]:
            prices[mark] -= costs[end] - costs[mark]
    while previous[end] >= 0:
        crates[end] = crates[previous[end]]
        end = previous[end]
    crates[end] = stance
    return True


@helper
def _add_anywhere(maze: Maze, stance: int, crates: Array) -> bool:
    """Put a crate in the first free place of `crates`, and return whether it can reach a mark."""
    place = 0
    while crates[place] != UNMATCHED:
        place += 1
    crates[place] = stance
    return bool(maze.nearest[stance] != FAR)


@helper
def estimate(maze: Maze, crates: Array) -> int:
    """Return the cost of a whole matching, which is a lower bound on the pushes that are left."""
    pushes = i64(0)
    for mark in range(len(crates)):
        stance = crates[mark]
        pushes += maze.distances[stance, mark] if maze.distances.shape[1] else maze.nearest[stance]
    return pushes


@helper
def least_change(maze: Maze, before: int, after: int, mark: int, prices: Array) -> int:
    """Return the least by which a push changes the estimate, without matching the crates again.

    The push takes the crate that is matched to `mark` from the stance `before` to `after`, from
    which it must be able to reach some mark.
    """
    if not maze.distances.shape[1]:
        return i64(maze.nearest[after]) - i64(maze.nearest[before])
    least = i64(IMPOSSIBLE)
    for other in range(len(prices)):
        if maze.distances[after, other] != FAR:
            least = min(least, i64(maze.distances[after, other]) - prices[other])
    return least - (i64(maze.distances[before, mark]) - i64(prices[mark]))
