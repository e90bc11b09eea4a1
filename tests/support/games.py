"""These helpers make small boards, plans and quick episodes."""

import json

from hypothesis import strategies as st

from sokoban_ladder import run
from sokoban_ladder.game.config import PlayerInfo, ladder_config
from sokoban_ladder.game.reply import parse_reply
from sokoban_ladder.ladder import start_episode
from sokoban_ladder.levels.level_files import parse_collection
from sokoban_ladder.rules.level import Level, Tier
from sokoban_ladder.rules.room import Position, Room, cell_set
from sokoban_ladder.search.solver import fewest_pushes, pushes_in


def board(*rows):
    (puzzle,) = parse_collection("\n".join(rows))
    return puzzle.room, puzzle.start


def level(*rows, title=""):
    room, start = board(*rows)
    return Level(room, start, Tier.UNFILTERED, pushes_in(fewest_pushes(room, start)), title)


def open_room():
    return level("########", "#      #", "#      #", "#@ $  .#", "#      #", "#      #", "########")


def doorway():
    """One push right jams two crates in the door, on live squares and in no 2 × 2 block."""
    return level("##########", "#    #   #", "# @$ $ ..#", "#####    #", "##########")


def episode_of(*levels, kind="scripted", **settings):
    config = ladder_config(0, [it.tier for it in levels], levels_from="file", **settings)
    return start_episode(config, PlayerInfo(kind=kind), levels)


def plan(*actions, **fields):
    """A string is a `moves` entry."""
    entries = [{"do": "moves", "seq": it} if isinstance(it, str) else it for it in actions]
    return parse_reply(json.dumps({"actions": entries, **fields}, ensure_ascii=False))


def scripted_episode(name, seed, variant="ladder"):
    return run(name, seed=seed, variant=variant).episode


@st.composite
def small_boards(draw):
    """A small floor, perhaps in pieces, on the league's board or one of its own; 1 to 8 crates."""
    chance = draw(st.randoms(use_true_random=True))
    width, height = chance.choice(
        [(5, 4), (4, 5), (4, 4), (8, 2), (2, 8), (9, 2), (2, 10), (20, 1)]
    )
    size = (
        (10, 10) if max(width, height) <= 8 and chance.random() < 0.6 else (width + 2, height + 2)
    )
    left, top = chance.randint(1, size[0] - 1 - width), chance.randint(1, size[1] - 1 - height)
    cells = [left + x + size[0] * (top + y) for x in range(width) for y in range(height)]
    floor = chance.sample(cells, len(cells) - chance.randint(0, 3))
    count = chance.choice([1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8])
    walls = (1 << size[0] * size[1]) - 1 ^ cell_set(floor)
    room = Room(walls, cell_set(chance.sample(floor, count)), *size)
    if chance.random() < 0.3:
        cog, *crates = chance.sample(floor, count + 1)
        return room, Position(cell_set(crates), cog)
    # Random crates are nearly always lost, so most boards are walked back from the solution.
    crates = room.marks
    cog = chance.choice([cell for cell in floor if not crates >> cell & 1])
    for _ in range(80):
        way = chance.choice(room.steps)[1]
        if cog + way in floor and not crates >> cog + way & 1:
            if crates >> cog - way & 1:
                crates ^= 1 << cog - way | 1 << cog
            cog += way
    return room, Position(crates, cog)


_NUMBERS = st.integers(-1, 10)
_ENTRIES = st.one_of(
    st.fixed_dictionaries({"do": st.just("moves"), "seq": st.text("UDLRud", max_size=25)}),
    st.fixed_dictionaries({"do": st.just("goto"), "x": _NUMBERS, "y": _NUMBERS}),
    st.fixed_dictionaries(
        {
            "do": st.just("push"),
            "box": st.integers(0, 4),
            "dir": st.sampled_from("UDLR"),
            "times": _NUMBERS,
        }
    ),
    st.just({"do": "wait"}),
)
plans = st.none() | st.builds(
    lambda entries, say: plan(*entries, say=say, notes=say),
    st.lists(_ENTRIES, max_size=10),
    st.text(st.characters(exclude_characters="<"), max_size=20),
)


CORRIDOR = ["#" * 30, "#@" + " " * 13 + "$" + " " * 12 + ".#", "#" * 30]
HALL = [
    "##################",
    "#@ $.  #####  $. #",
    "#    $.       $. #",
    "#  $.  ##### $ . #",
    "##################",
]
