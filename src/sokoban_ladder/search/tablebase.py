"""For one room, the fewest pushes left from every position."""

from math import comb

import numpy as np

from sokoban_ladder.rules.board import Position, Room
from sokoban_ladder.rules.moves import Push, after_push, legal_pushes
from sokoban_ladder.search.backward import NO_LIMIT, search_backward
from sokoban_ladder.search.jit import kernel
from sokoban_ladder.search.ranks import rank
from sokoban_ladder.search.words import Array, Word, to_word
from sokoban_ladder.search.workspace import MAX_DEPTH, workspace


class Tablebase:
    def __init__(self, room: Room) -> None:
        self.room = room
        floor, marks = to_word(room.floor), to_word(room.marks)
        alive = floor & ~to_word(room.dead_squares)
        deepest = workspace.run(search_backward, floor, marks, alive, MAX_DEPTH, NO_LIMIT, 0, 0)
        layers = workspace.layers[: deepest + 2].copy()
        self.winnable_positions = found = int(layers[-1])

        # Positions with the same crates form a chain, which starts at the crates' rank.
        heads = np.full(comb(alive.bit_count(), marks.bit_count()), -1, np.int32)
        links = np.empty(found, np.int32)
        _chain(workspace.crates, workspace.ranks, heads, links)
        self._table = workspace.ranks.copy(), heads, links, workspace.cogs[:found].copy(), layers

    def pushes_left(self, position: Position) -> int | None:
        """None if the position is unwinnable."""
        if position.crates & self.room.dead_squares:
            return None
        depth = _depth(to_word(position.crates), to_word(1 << position.cog), *self._table)
        return None if depth < 0 else depth

    def pushes_left_after(self, position: Position) -> dict[Push, int | None]:
        """Every legal push, with the fewest pushes left once it is made."""
        return {
            push: self.pushes_left(after_push(self.room, position, push))
            for push in legal_pushes(self.room, position)
        }

    def best_pushes(self, position: Position) -> list[Push]:
        """The pushes that bring the solution one push nearer."""
        before = self.pushes_left(position)
        if not before:
            return []
        return [
            push for push, left in self.pushes_left_after(position).items() if left == before - 1
        ]


@kernel("void(u8[::1], u4[::1], i4[::1], i4[::1])")
def _chain(crates: Array, ranks: Array, heads: Array, links: Array) -> None:
    for position in range(len(links)):
        slot = rank(crates[position], ranks)
        links[position], heads[slot] = heads[slot], position


@kernel("i8(u8, u8, u4[::1], i4[::1], i4[::1], u8[::1], i8[::1])")
def _depth(
    crates: Word, cog: Word, ranks: Array, heads: Array, links: Array, cogs: Array, layers: Array
) -> int:
    position = heads[rank(crates, ranks)]
    while position >= 0 and not cogs[position] & cog:
        position = links[position]
    depth = -1
    while position >= layers[depth + 1]:
        depth += 1
    return depth
