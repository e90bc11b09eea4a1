"""This module is the `solve` command, which solves the levels in a file."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sokoban_ladder.cli import flags, process
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.text import counted, in_flags, printable

if TYPE_CHECKING:
    from sokoban_ladder.levels.collection_solver import LevelResult


class Fewest(StrEnum):
    """`Fewest` chooses whether `sokoban solve` minimises the number of pushes or of moves."""

    PUSHES = "pushes"
    MOVES = "moves"


def solve(
    file: Annotated[
        Path,
        typer.Argument(),
    ],
    metric: Annotated[
        Fewest, typer.Option(help="Whether a solution has the fewest pushes or the fewest moves.")
    ] = Fewest.PUSHES,
    json: flags.AsJson = False,
) -> None:
    """Solve each level optimally, or prove it unsolvable.

    FILE holds levels in XSB, SOK, Boxoban or SLC, or is - for standard input.

    Solutions are in LURD notation: small letters walk and capitals push. A level that is too hard
    is reported as undecided, and the command then exits with status 3.
    """
    from json import dumps

    from sokoban_ladder.common.files import name_of
    from sokoban_ladder.common.progress import progress
    from sokoban_ladder.levels.collection_solver import solving
    from sokoban_ladder.levels.level_files import Faulty, read_collection

    faults = 0
    undecided = 0
    with (
        solving(read_collection(file), metric.value) as results,
        # A bar would get in the way of solutions that are printed to the same terminal.
        progress("Levels", None, bar=not sys.stdout.isatty()) as advance,
    ):
        for number, result in enumerate(results, 1):
            if isinstance(result, Faulty):
                faults += 1
                print(in_flags(f"{name_of(file)}: {result}"), file=sys.stderr)
                if json:
                    cause = f"{result.cause} (the level starts on line {result.line})"
                    print(dumps({"title": result.title, "error": cause}), flush=True)
            else:
                if result.at_least is not None:
                    undecided += 1
                print(dumps(_as_fields(result)) if json else _as_text(result), flush=True)
            advance(number)
    if undecided:
        process.complain(f"the search gave up on {counted(undecided, 'level')} in {name_of(file)}")
    if faults:
        raise InputError(f"{counted(faults, 'level')} in {name_of(file)} could not be read")
    if undecided:
        raise typer.Exit(process.EXIT_OUT_OF_BUDGET)
    process.skip_clean_up()


def _as_text(outcome: "LevelResult") -> str:
    """Return a level's line of text: its title, and its solution or why it has none."""
    if outcome.at_least is not None:
        unit = ("push", "pushes") if outcome.metric == Fewest.PUSHES else ("move", "moves")
        words = f"undecided; any solution takes at least {counted(outcome.at_least, *unit)}"
    elif outcome.pushes is None or outcome.moves is None:
        words = "no solution"
    else:
        length = f"{counted(outcome.pushes, 'push', 'pushes')}, {counted(outcome.moves, 'move')}"
        caveat = " (only the pushes are proved fewest)" if outcome.proves_only_pushes else ""
        words = f"{length}{caveat}: {outcome.solution}"
    return printable(f"{outcome.level.title}: {words}")


def _as_fields(outcome: "LevelResult") -> dict[str, object]:
    """Return the fields of a level's line of JSON."""
    fields: dict[str, object] = {
        "title": outcome.level.title,
        "solvable": outcome.solution is not None,
        "pushes": outcome.pushes,
        "moves": outcome.moves,
        "solution": outcome.solution,
    }
    if outcome.at_least is not None:
        fields |= {"solvable": None, "atLeast": outcome.at_least}
    if outcome.proves_only_pushes:
        fields["movesProvedFewest"] = False
    return fields
