"""Ways to play with no plan at all: push each crate straight at a mark, whatever is in the way."""

from dataclasses import dataclass

from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.plan import MAX_ACTIONS, MAX_TIMES, Plan, PushAction
from sokoban_ladder.rules.room import Direction, Position, Room, read_board


@dataclass(frozen=True)
class Shortcut:
    """It gives each loose crate the nearest free mark, and pushes along one axis and the other."""

    vertical_first: bool = False
    nearest_first: bool = False  # the crates nearest to the cog, and not in reading order

    def __call__(self, observation: Observation) -> Plan:
        return self.plan(*read_board(observation["board"]))

    def plan(self, room: Room, position: Position) -> Plan:
        marks, cog = room.squares(room.marks & ~position.crates), room.xy(position.cog)
        crates = enumerate(room.squares(position.crates))
        loose = [(box, at) for box, at in crates if not room.marks >> room.cell_at(*at) & 1]
        if self.nearest_first:
            loose.sort(key=lambda it: _distance(cog, it[1]))
        entries = []
        for box, (x, y) in loose:
            marks.remove(mark := min(marks, key=lambda it: _distance(it, (x, y))))
            legs: list[tuple[Direction, int]] = [
                ("R" if mark[0] > x else "L", abs(mark[0] - x)),
                ("D" if mark[1] > y else "U", abs(mark[1] - y)),
            ]
            for way, times in legs[::-1] if self.vertical_first else legs:
                if times:
                    entries.append(PushAction(box=box, dir=way, times=min(times, MAX_TIMES)))
        return Plan(actions=tuple(entries[:MAX_ACTIONS]))


def _distance(one: tuple[int, int], other: tuple[int, int]) -> int:
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


straight = Shortcut()
SHORTCUTS = (straight, Shortcut(True), Shortcut(False, True), Shortcut(True, True))
