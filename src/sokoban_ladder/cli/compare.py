"""This module is the `compare` command, which ranks folders of results."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sokoban_ladder.cli import flags

if TYPE_CHECKING:
    from sokoban_ladder.experiments.leaderboard import Leaderboard

_MOST_NOTES_SHOWN = 6
_MOST_NAMED = 8  # folders, in one note
_LONGEST_CELL = 80  # characters, since a row cannot wrap


def compare(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="DIR DIR..."),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="The folder or .html file for the report, by default under runs/."
        ),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="SETTING",
            help='Estimate how much one setting, such as "effort", changes the result. This uses'
            " the folders that differ in that setting alone.",
        ),
    ] = None,
    json: flags.AsJson = False,
) -> None:
    """Rank folders of results, with a verdict on every pair.

    Give two or more folders from the same command, or the folder of a study.
    """
    print_leaderboard(folders, out, json, by=by)


def print_leaderboard(
    folders: list[Path], out: Path | None, json: bool, *, least: int = 2, by: str | None = None
) -> None:
    """Rank the players whose results are in `folders`, print the ranking, and write an HTML report.

    The report goes to `out`. Raises InputError if fewer than `least` folders can be compared. `by`
    names a setting, such as "board", whose effect on the results is estimated across the folders.
    """
    from sokoban_ladder.cli.terminal import print_json
    from sokoban_ladder.experiments.leaderboard import leaderboard
    from sokoban_ladder.reports.leaderboard_page import page_path, write_leaderboard
    from sokoban_ladder.runs.run_folder import given_or_new_folder

    with given_or_new_folder(out) as destination:
        page = page_path(destination)
        board = leaderboard(folders, least, by)
        write_leaderboard(page, board)
    if json:
        print_json(board.as_dict() | {"report": str(page)})
    else:
        print_ranking(board, page)


def _shortened(cell: str) -> str:
    """Return a very long cell without its middle. A name's end may tell it from another."""
    if len(cell) <= _LONGEST_CELL:
        return cell
    half = _LONGEST_CELL // 2
    return f"{cell[: half - 1]}…{cell[-half:]}"


def _each_of(paths: list[str]) -> str:
    """Return a phrase that names the folders for each of which a note holds."""
    named = ", ".join(paths[:_MOST_NAMED])
    if len(paths) > _MOST_NAMED:
        named += f" and {len(paths) - _MOST_NAMED:,} more"
    return f"Each of {named}" if len(paths) > 1 else named


def print_ranking(board: "Leaderboard", page: Path) -> None:
    """Print what a leaderboard shows, then its tables and its notes, and where its page is."""
    from sokoban_ladder.cli.terminal import Terminal
    from sokoban_ladder.common.text import counted
    from sokoban_ladder.experiments.origin_words import change_of_model
    from sokoban_ladder.experiments.takeaway import takeaway_of
    from sokoban_ladder.reports import ranking

    terminal = Terminal()

    def print_table(title: str, columns: ranking.Columns) -> None:
        if columns:
            terminal.say(title)
            rows = zip(*(map(_shortened, cells) for cells in columns.values()), strict=True)
            terminal.table(list(columns), rows, wraps=False)

    answer = takeaway_of(board)
    terminal.say(answer.headline, style="bold")
    for detail in answer.details:
        terminal.say(f"  {detail}")
    if len(board.comparisons) == 1:
        for line in board.comparisons[0].more_lines(board.task):
            interval = f" ({line.interval})" if line.interval else ""
            remark = f"; {line.beside}" if line.beside else ""
            terminal.say(f"  {line.name}: {line.mean}{interval}{remark}")
    if answer.buying:
        terminal.say(answer.buying, style="bold")
    terminal.say()

    print_table(f"The best buys. {ranking.buy_note(board)}", ranking.buy_columns(board))
    print_table(board.basis, ranking.ranking_columns(board))
    if len(board.effects) == 1:
        terminal.say(board.effects[0].sentence, style="bold")
    else:
        print_table(ranking.effect_note(board), ranking.effect_columns(board))

    for folder in board.folders:
        # The sentence of a single comparison has said this already.
        if len(board.comparisons) != 1 and (change := change_of_model(folder.summary.origin)):
            terminal.say(f"For {board.names[str(folder.path)]}, {change}.", style="yellow")
    for paths, note in board.notes[:_MOST_NOTES_SHOWN]:
        terminal.say(f"{_each_of(paths)}: {note}", style="yellow")
    if len(board.notes) > _MOST_NOTES_SHOWN:
        more_notes = counted(len(board.notes) - _MOST_NOTES_SHOWN, "more note")
        terminal.say(f"The report has {more_notes} of this kind.", style="yellow")
    terminal.say(f"The report is {page}")
