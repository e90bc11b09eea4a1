from pathlib import Path
from typing import Annotated

import typer

from sokoban_ladder.cli import flags

_MOST_TOLD = 6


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
    by: Annotated[
        str | None, typer.Option(metavar="SETTING", help="Pool the effect of one, such as board.")
    ] = None,
    json: flags.AsJson = False,
) -> None:
    """Rank folders of results, with a verdict on every pair."""
    print_leaderboard(folders, out, json, by=by)


def print_leaderboard(
    folders: list[Path], out: Path | None, json: bool, least: int = 2, by: str | None = None
) -> None:
    from sokoban_ladder.cli.terminal import Terminal, print_json
    from sokoban_ladder.common.text import counted
    from sokoban_ladder.experiments.leaderboard import leaderboard
    from sokoban_ladder.reports.leaderboard_page import page_path, write_leaderboard
    from sokoban_ladder.reports.ranking import ranking_columns
    from sokoban_ladder.runs.run_folder import given_or_new

    with given_or_new(out) as place:
        page, board = page_path(place), leaderboard(folders, least, by)
        write_leaderboard(page, board)
    if json:
        return print_json(board.as_dict() | {"report": str(page)})

    terminal = Terminal()
    terminal.say(board.basis, "bold")
    columns = ranking_columns(board)
    terminal.table([*columns], zip(*columns.values(), strict=True), wraps=False)
    for found in board.comparisons if len(board.comparisons) == 1 else ():
        terminal.say(found.sentence, "bold")
        terminal.say(f"  {found.size}; {found.basis}")
        for line in found.more_lines(board.task):
            interval = f" ({line.interval})" if line.interval else ""
            terminal.say(f"  {line.name}: {line.mean}{interval}")
    if (pairs := len(board.comparisons)) > 1 and board.shared:
        terminal.say(f"The verdicts are corrected for all {pairs:,} pairs, which the report has.")
    if board.effects and pairs > 1:
        terminal.say("An effect is corrected only for the number of effects, so it may say more.")
    for effect in board.effects:
        terminal.say(effect.sentence, "bold")
    for names, why in board.notes[:_MOST_TOLD]:
        terminal.say(f"{names}: {why}", "yellow")
    if untold := len(board.notes[_MOST_TOLD:]):
        terminal.say(f"The report has {counted(untold, 'more note')} of this kind.", "yellow")
    return terminal.say(f"The report is {page}")
