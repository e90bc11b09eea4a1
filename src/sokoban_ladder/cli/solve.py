"""This module is the `solve` command, which solves the levels in a file."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from sokoban_ladder.cli import flags


class Fewest(StrEnum):
    """`Fewest` chooses whether `sokoban solve` minimises the number of pushes or of moves."""

    PUSHES = "pushes"
    MOVES = "moves"


def solve(
    file: Annotated[Path, typer.Argument(help="XSB, SOK, Boxoban or SLC; - is standard input.")],
    metric: Annotated[
        Fewest, typer.Option(help="What a solution has the fewest of.")
    ] = Fewest.PUSHES,
    json: flags.AsJson = False,
) -> None:
    """Solve each level optimally, or prove it unsolvable.

    Solutions are in LURD notation: small letters walk and capitals push.
    """
    from sokoban_ladder.common.errors import InputError
    from sokoban_ladder.common.files import name_of
    from sokoban_ladder.common.progress import progress
    from sokoban_ladder.common.text import counted, in_flags
    from sokoban_ladder.levels.level_files import Faulty, read_collection
    from sokoban_ladder.rules.solver_limits import limit_error
    from sokoban_ladder.search.solver import SEARCHES

    faults = 0
    # A bar would get in the way of solutions that are printed to the same terminal.
    with progress("Levels", None, bar=not sys.stdout.isatty()) as advance:
        for index, entry in enumerate(read_collection(file)):
            if not isinstance(entry, Faulty) and (error := limit_error(entry.room)):
                entry = Faulty.of(index, entry.title, entry.line, error)
            if isinstance(entry, Faulty):
                faults += 1
                print(in_flags(f"{name_of(file)}: {entry}"), file=sys.stderr)
                if json:
                    cause = f"{entry.cause} (the level starts on line {entry.line})"
                    _print_json_line({"title": entry.title, "error": cause})
            else:
                solution = SEARCHES[metric](entry.room, entry.start)
                _print_solution(entry.title, solution, json)
            advance(index + 1)
    if faults:
        levels = f"{counted(faults, 'level')} in {name_of(file)}"
        raise InputError(f"{levels} could not be read, or exceeded the solver's limits")


def _print_solution(title: str, solution: str | None, json: bool) -> None:
    """Print a level's `title` and `solution` on one line, with the counts of pushes and moves.

    `solution` is None if the level is unsolvable. With `json`, the line is a JSON object.
    """
    from sokoban_ladder.common.text import counted, printable
    from sokoban_ladder.search.solver import pushes_in

    if solution is None:
        pushes = moves = None
        words = "no solution"
    else:
        pushes = pushes_in(solution)
        moves = len(solution)
        words = f"{counted(pushes, 'push', 'pushes')}, {counted(moves, 'move')}: {solution}"
    if json:
        _print_json_line(
            {
                "title": title,
                "solvable": solution is not None,
                "pushes": pushes,
                "moves": moves,
                "solution": solution,
            }
        )
    else:
        print(printable(f"{title}: {words}"))


def _print_json_line(fields: dict[str, object]) -> None:
    from sokoban_ladder.cli.terminal import print_json  # only now, since it loads Rich

    print_json(fields, indent=None)
