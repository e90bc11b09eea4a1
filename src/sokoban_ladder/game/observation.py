"""This module builds what a player is shown at the start of a turn, with the league's keys."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

from sokoban_ladder.game.config import ALIAS, Config
from sokoban_ladder.game.history import LevelPlay, Outcome, Turn
from sokoban_ladder.rules.moves import legal_pushes
from sokoban_ladder.rules.room import DIRECTIONS, Room, ascending, draw


class SeenSquare(TypedDict):
    """A `SeenSquare` is a square's column and row, counted from 0 at the top left."""

    x: int
    y: int


class SeenCrate(SeenSquare):
    """A `SeenCrate` is a crate as shown to the player: its square, and its number `i` this turn."""

    i: int
    on_target: bool


class SeenMark(SeenSquare):
    """A `SeenMark` is a goal square as shown to the player. It is `filled` if a crate is on it."""

    filled: bool


class SeenPush(TypedDict):
    """A `SeenPush` is a legal push as shown to the player.

    It moves crate number `box` in the direction `dir`, onto the square `to`.
    """

    box: int
    dir: str
    to: list[int]


class SeenLevel(TypedDict):
    """A `SeenLevel` describes the level in play. Its `index` counts from 1."""

    index: int
    of: int
    tier: str
    opt_pushes: int
    moves_left: int
    turns_left: int
    pushes_made: int
    boxes_on_targets: int


class World(TypedDict):
    """A `World` tells the player the board's size, what its symbols mean and the move limits."""

    size: int
    width: NotRequired[int]  # with the height, only if the board is not the league's
    height: NotRequired[int]
    legend: dict[str, str]
    dirs: list[str]
    moves_per_turn: int
    step_budget: int


class LastTurn(TypedDict):
    """A `LastTurn` tells the player which moves its previous reply made, and what went wrong."""

    executed: str
    pushes: int
    blocked: int
    truncated: bool
    dropped: int
    unreachable: int


class Observation(TypedDict):
    """An `Observation` is what a player is shown at the start of a turn, such as the board.

    Two keys are hints, which the game's settings may leave out. `dead_squares` lists the squares
    from which a crate can never reach a goal, and `pushes_available` lists the legal pushes.
    """

    you: str
    level: SeenLevel
    turn: int
    tick: int
    world: World
    board: list[str]
    player: SeenSquare
    boxes: list[SeenCrate]
    targets: list[SeenMark]
    dead_squares: NotRequired[list[list[int]]]
    pushes_available: NotRequired[list[SeenPush]]
    levels_solved: int
    solved_weight: int
    history: list[dict[str, str]]
    last_turn: LastTurn | None
    notes: str


_LEGEND = {
    "#": "wall",
    " ": "floor",
    ".": "target",
    "$": "box",
    "*": "box on target",
    "@": "you",
    "+": "you on a target",
}


def observe(
    config: Config, plays: Sequence[LevelPlay], last: Turn | None, notes: str
) -> Observation:
    """Return what the player is shown at the start of its next turn.

    `plays` holds the levels begun so far, and ends with the current one. `last` is the game's
    previous turn, if it has one. `notes` is the text that the player last wrote for itself.
    """
    *finished, current = plays
    room, position = current.level.room, current.position
    crates = ascending(position.crates)
    crate_numbers = {cell: number for number, cell in enumerate(crates)}
    solved = [play.level.tier for play in finished if play.outcome is Outcome.SOLVED]
    observation: Observation = {
        "you": ALIAS,
        "level": {
            "index": len(plays),
            "of": len(config.tier_ladder),
            "tier": current.level.tier.value,
            "opt_pushes": current.level.opt_pushes,
            "moves_left": config.step_budget - current.moves,
            "turns_left": config.level_turn_cap - len(current.turns),
            "pushes_made": current.pushes,
            "boxes_on_targets": current.parked,
        },
        "turn": last.number + 1 if last else 1,
        "tick": last.ticks[-1].number if last else 0,
        "world": {
            "size": max(room.width, room.height),
            "width": room.width,
            "height": room.height,
            "legend": dict(_LEGEND),
            "dirs": list(DIRECTIONS),
            "moves_per_turn": config.turn_moves,
            "step_budget": config.step_budget,
        },
        "board": draw(room, position),
        "player": _seen_square(room, position.cog),
        "boxes": [
            {"i": number, **_seen_square(room, cell), "on_target": bool(room.marks >> cell & 1)}
            for number, cell in enumerate(crates)
        ],
        "targets": [
            {**_seen_square(room, cell), "filled": cell in crate_numbers}
            for cell in ascending(room.marks)
        ],
        "dead_squares": [*map(list, room.squares(room.dead_squares))],
        "pushes_available": [
            {
                "box": crate_numbers[push.crate],
                "dir": push.direction,
                "to": list(room.xy(push.landing(room))),
            }
            for push in legal_pushes(room, position)
        ],
        "levels_solved": len(solved),
        "solved_weight": sum(tier.weight for tier in solved),
        "history": [
            {"tier": play.level.tier.value, "outcome": play.outcome.value} for play in finished
        ],
        "last_turn": _last_turn(last) if last else None,
        "notes": notes,
    }
    if room.is_ten_by_ten:
        del observation["world"]["width"], observation["world"]["height"]
    for hint in config.hide:
        observation.pop(hint, None)
    return observation


def _seen_square(room: Room, cell: int) -> SeenSquare:
    x, y = room.xy(cell)
    return {"x": x, "y": y}


def _last_turn(turn: Turn) -> LastTurn:
    return {
        "executed": turn.executed,
        "pushes": sum(tick.pushed for tick in turn.ticks),
        "blocked": sum(tick.blocked for tick in turn.ticks),
        "truncated": turn.truncated,
        "dropped": turn.dropped,
        "unreachable": turn.unreachable,
    }
