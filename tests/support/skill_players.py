"""These players answer the questions of the skills task, rightly or with one skill lacking."""

from sokoban_ladder import Board, pushes_left

STEPS = {"U": (0, -1), "D": (0, 1), "L": (-1, 0), "R": (1, 0)}


def squares(rows, glyphs):
    return [(x, y) for y, row in enumerate(rows) for x, it in enumerate(row) if it in glyphs]


def answer(seen, pushes=True, written=lambda x, y: [x, y]):
    """By a plain walk, which shares no code with the game's."""
    rows = seen["board"]
    if seen["question"] == "judge":
        return {"winnable": pushes_left(Board.from_xsb(rows)) is not None}
    ((x, y),), boxes, walls = squares(rows, "@+"), squares(rows, "$*"), squares(rows, "#")
    for dx, dy in map(STEPS.get, seen.get("moves", "")):
        ahead, beyond = (x + dx, y + dy), (x + 2 * dx, y + 2 * dy)
        if pushes and ahead in boxes:
            if beyond in boxes + walls:
                continue
            boxes[boxes.index(ahead)] = beyond
        x, y = (x, y) if ahead in walls else ahead
    lists = {"boxes": boxes[::-1], "targets": squares(rows, ".*+")}
    return {"player": written(x, y)} | {
        name: [written(*at) for at in it] for name, it in lists.items()
    }


def lacking(skill, flawed):
    return lambda seen: flawed(seen) if seen["question"] == skill else answer(seen)
