"""A seed's fixed set of puzzles, which are exported to be answered elsewhere."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from math import exp, log, sqrt
from typing import NamedTuple, Self, get_args

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.seeds import MAX_SEED
from sokoban_ladder.game.config import HINTS, Asking, BoardForm, ReplyForm
from sokoban_ladder.rules.level import Level
from sokoban_ladder.tasks.horizon.puzzles import HORIZON_SET, LONGEST, MOST_PUZZLES, horizon_puzzle

_GOLDEN = (sqrt(5) - 1) / 2
_PREFIX = HORIZON_SET.replace(" ", "-")
_CUSTOM_ID = re.compile(
    rf"{_PREFIX}-([0-9]{{1,19}})-([0-9]{{1,4}})"
    rf"-({'|'.join(get_args(BoardForm))})-({'|'.join(get_args(ReplyForm))})-([01]{{{len(HINTS)}}})"
)


def fixed_length(number: int) -> int:
    """However many puzzles are taken, their lengths lie evenly in the logarithm."""
    return round(exp(log(LONGEST) * (number * _GOLDEN % 1)))


def fixed_puzzle(seed: int, number: int) -> Level:
    return horizon_puzzle(seed, number, fixed_length(number))


class CustomId(NamedTuple):
    """A request's name in a batch: which puzzle it asks, and how. It has 64 characters at most."""

    seed: int
    number: int
    asking: Asking

    @classmethod
    def read(cls, text: object) -> Self:
        found = _CUSTOM_ID.fullmatch(str(text))
        if not found or int(found[1]) > MAX_SEED or int(found[2]) >= MOST_PUZZLES:
            raise InputError(f'"custom_id" {text!r:.70} is not one that `export=` wrote')
        hide = tuple(hint for hint, shown in zip(HINTS, found[5], strict=True) if shown == "0")
        return cls(int(found[1]), int(found[2]), Asking(hide, found[3], found[4]))  # type: ignore[arg-type]

    def __str__(self) -> str:
        hide, board, reply = self.asking
        shown = "".join("0" if hint in hide else "1" for hint in HINTS)
        return f"{_PREFIX}-{self.seed}-{self.number}-{board}-{reply}-{shown}"


def are_fixed_puzzles(seed: int, puzzles: Iterable[Level], likely: Collection[int] = ()) -> bool:
    """Whether all of some puzzles are of a seed's set. The `likely` numbers are tried first."""
    by_length = defaultdict[int, set[str]](set)
    for puzzle in puzzles:
        by_length[puzzle.opt_pushes].add(str(puzzle))
    numbers = sorted(range(MOST_PUZZLES), key=lambda number: number not in likely)
    for pushes, boards in sorted(by_length.items()):
        ours = (str(fixed_puzzle(seed, n)) for n in numbers if fixed_length(n) == pushes)
        while boards and (board := next(ours, None)):
            boards.discard(board)
        if boards:
            return False
    return True
