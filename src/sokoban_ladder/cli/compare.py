from pathlib import Path
from typing import Annotated

import typer

from sokoban_ladder.cli import options as o


def compare(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR DIR...", help="Each is compared with the first.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="PAGE.html", help="The report; by default a new one under runs/."),
    ] = None,
    json: o.Json = False,
) -> None:
    """Say whether one evaluation beats another."""
    from sokoban_ladder.cli.terminal import Terminal, print_json
    from sokoban_ladder.common.errors import InputError
    from sokoban_ladder.evals import comparison
    from sokoban_ladder.evals.folder import Folder
    from sokoban_ladder.evals.report import write_comparison
    from sokoban_ladder.runs.folder import given_or_new

    if len(folders) < 2:
        raise InputError("compare takes two evaluation folders or more")
    first, *others = map(Folder, folders)
    comparisons = [comparison.compare(first, other) for other in others]
    with given_or_new(out and out.parent) as folder:
        page = out or folder / "report.html"
        write_comparison(page, [first, *others], comparisons)
    if json:
        return print_json(
            {"comparisons": [it.as_dict() for it in comparisons], "report": str(page)}
        )

    terminal = Terminal()
    for found in comparisons:
        terminal.say(found.sentence, "bold")
        terminal.say(found.basis)
        terminal.table(["", ">Difference", ">95% interval"], [line[:3] for line in found.lines])
        if found.partings:
            terminal.table(
                ["Where they part most", found.baseline, found.candidate, ">Points"],
                [
                    (
                        f"{it.name}, level {it.level}",
                        *(
                            side.cause.words if side.cause else "solved"
                            for side in (it.baseline, it.candidate)
                        ),
                        f"{it.points:+,}",
                    )
                    for it in found.partings
                ],
            )
    return terminal.say(f"The report is {page}")
