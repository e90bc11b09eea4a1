import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from sokoban_ladder.cli import flags


class Fewest(StrEnum):
    PUSHES = "pushes"
    MOVES = "moves"


def solve(
    file: Annotated[Path, typer.Argument(help="XSB, SOK, Boxoban or SLC; - is standard input.")],
    metric: Annotated[Fewest, typer.Option(help="What to take the fewest of.")] = Fewest.PUSHES,
    json: flags.AsJson = False,
) -> None:
    """Solve each level optimally, or prove it unsolvable.

    Solutions are in LURD notation: small letters walk and capitals push.
    """
    from sokoban_ladder.common.errors import InputError
    from sokoban_ladder.common.files import name_of
    from sokoban_ladder.common.progress import progress
    from sokoban_ladder.common.text import counted, in_flags, printable
    from sokoban_ladder.levels.level_files import Faulty, read_collection
    from sokoban_ladder.rules.solver_limits import limit_error
    from sokoban_ladder.search.solver import SEARCHES, pushes_in

    faults = 0
    with progress("Levels", None, bar=not sys.stdout.isatty()) as advance:
        for done, entry in enumerate(read_collection(file), 1):
            line: dict[str, object] = {"title": entry.title}
            if not isinstance(entry, Faulty) and (error := limit_error(entry.room)):
                entry = Faulty.of(done - 1, entry.title, entry.line, error)
            if isinstance(entry, Faulty):
                faults += 1
                line["error"] = f"{entry.cause} (the level starts on line {entry.line})"
                print(in_flags(f"{name_of(file)}: {entry}"), file=sys.stderr)
                told = None
            elif (solution := SEARCHES[metric](entry.room, entry.start)) is None:
                line |= {"solvable": False, "pushes": None, "moves": None, "solution": None}
                told = "no solution"
            else:
                pushes, moves = pushes_in(solution), len(solution)
                line |= {"solvable": True, "pushes": pushes, "moves": moves, "solution": solution}
                told = f"{counted(pushes, 'push', 'pushes')}, {counted(moves, 'move')}: {solution}"
            if json:
                from sokoban_ladder.cli.terminal import print_json

                print_json(line, None)
            elif told:
                print(printable(f"{entry.title}: {told}"))
            advance(done)
    if faults:
        levels = f"{counted(faults, 'level')} in {name_of(file)}"
        raise InputError(f"{levels} could not be read, or lay past the solver's limits")
