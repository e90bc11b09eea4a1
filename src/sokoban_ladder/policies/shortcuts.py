"""This module holds policies that never plan: they push each crate straight at a marked square."""

from dataclasses import dataclass

from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.plan import MAX_ACTIONS, MAX_TIMES, Plan, PushAction
from sokoban_ladder.rules.room import Direction, Position, Room, read_board


@dataclass(frozen=True)
class Shortcut:
    """A `Shortcut` is a naive policy that pushes each crate straight at the nearest free goal.

    It pushes along one axis and then along the other, whatever is in the way. Crates that are on a
    goal square already are left alone.
    """

    vertical_first: bool = False
    nearest_first: bool = False  # take crates by distance from the player, not in reading order

    def __call__(self, observation: Observation) -> Plan:
        return self.plan(*read_board(observation["board"]))

    def plan(self, room: Room, position: Position) -> Plan:
        """Return a plan that pushes each crate straight at the nearest free goal square.

        Obstacles are ignored, so some of the pushes may be impossible.
        """
        free_marks = room.squares(room.marks & ~position.crates)
        loose_crates = [
            (box, square)
            for box, square in enumerate(room.squares(position.crates))
            if not room.marks >> room.cell_at(*square) & 1
        ]
        if self.nearest_first:
            player = room.xy(position.cog)
            loose_crates.sort(key=lambda crate: _distance(player, crate[1]))
        actions = []
        for box, (x, y) in loose_crates:
            mark_x, mark_y = min(free_marks, key=lambda mark: _distance(mark, (x, y)))
            free_marks.remove((mark_x, mark_y))
            legs: list[tuple[Direction, int]] = [
                ("R" if mark_x > x else "L", abs(mark_x - x)),
                ("D" if mark_y > y else "U", abs(mark_y - y)),
            ]
            if self.vertical_first:
                legs.reverse()
            for direction, times in legs:
                if times:
                    actions.append(PushAction(box=box, dir=direction, times=min(times, MAX_TIMES)))
        return Plan(actions=tuple(actions[:MAX_ACTIONS]))


def _distance(one: tuple[int, int], other: tuple[int, int]) -> int:
    """Return the Manhattan distance between two squares."""
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


straight = Shortcut()
SHORTCUTS = (
    straight,
    Shortcut(vertical_first=True),
    Shortcut(nearest_first=True),
    Shortcut(vertical_first=True, nearest_first=True),
)
