from pathlib import Path
from typing import Annotated

import typer

from sokoban_ladder.cli import flags


def compare(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR DIR...", help="Folders of one kind.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="The report's folder or .html page; by default under runs/."
        ),
    ] = None,
    json: flags.AsJson = False,
) -> None:
    """Rank folders of results, with a verdict on every pair."""
    print_leaderboard(folders, out, json)


def print_leaderboard(folders: list[Path], out: Path | None, json: bool, least: int = 2) -> None:
    from sokoban_ladder.cli.terminal import Terminal, print_json
    from sokoban_ladder.common.text import words_for
    from sokoban_ladder.experiments.leaderboard import leaderboard
    from sokoban_ladder.reports.leaderboard_page import page_path, write_leaderboard
    from sokoban_ladder.runs.folder import given_or_new
    from sokoban_ladder.tasks.display import Line

    with given_or_new(out) as place:
        page, board = page_path(place), leaderboard(folders, least)
        write_leaderboard(page, board)
    if json:
        return print_json(board.as_dict() | {"report": str(page)})

    terminal, ranking = Terminal(), board.task.ranking
    terminal.say(board.basis, "bold")
    terminal.table(
        [">Rank", "Folder", "Player", ">Mean", ">95% interval", "Played as"],
        [
            (
                it.rank,
                it.folder,
                *Line.of(it.policy, it.result, ranking.style)[:3],
                words_for("players")[it.player_kind],
            )
            for it in board.ranking
        ],
    )
    for found in board.comparisons:
        difference = Line.of("", found.difference, f"+{ranking.style}")
        terminal.say(found.sentence, "bold")
        interval = f" ({difference.interval})" * bool(difference.interval)
        size = f"{difference.mean}{interval}; " * (found.difference.place is not None)
        terminal.say(f"  {size}{found.basis}")
        for line in found.more_lines(board.task):
            terminal.say(f"  {line.name}: {line.mean} ({line.interval})")
    if len(board.comparisons) > 1:
        terminal.say(f"The {len(board.comparisons)} verdicts are corrected for their number.")
    for it in board.left_out:
        terminal.say(f"{it.folder}: {it.why}", "yellow")
    return terminal.say(f"The report is {page}")
