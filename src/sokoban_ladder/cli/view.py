"""This module is the `view` command, which shows a replay or a puzzle in the browser."""

from pathlib import Path
from typing import Annotated

import typer

from sokoban_ladder.cli import flags

_PRIVATE_PAGE = "private.html"


def view(
    replay: flags.ReplayFile,
    out: Annotated[
        Path | None,
        typer.Option(metavar="PAGE.html", help="Write the page to this file, and do not open it."),
    ] = None,
) -> None:
    """Watch a replay or a puzzle in the browser.

    REPLAY is a replay.json, a league replay, or the folder of one episode or puzzle. With a folder,
    the page also shows the model's own words.
    """
    import tempfile
    import webbrowser

    from sokoban_ladder.common.errors import InputError
    from sokoban_ladder.common.files import refuse_existing, write_whole
    from sokoban_ladder.common.text import printable
    from sokoban_ladder.reports.pages import page_for
    from sokoban_ladder.runs.finished_run import PAGE, REPLAY

    if out:
        refuse_existing(out)
    html, is_private = page_for(replay)
    # A run's own page is meant to be shared, so the player's words must not take its place.
    if is_private and out and out.name == PAGE and out.with_name(REPLAY).exists():
        raise InputError(
            f"{out} is the page that a run's folder shares, and this one has the player's own"
            " words; give `out=` another name"
        )
    name = _PRIVATE_PAGE if is_private else PAGE
    page = out or Path(tempfile.mkdtemp(prefix="sokoban-"), name)
    write_whole(page, html)
    print(printable(str(page)), flush=True)
    if is_private:
        typer.echo("This page has the player's own words, which may reveal the prompt.", err=True)
    if not out and not webbrowser.open(page.as_uri()):
        typer.echo("No browser was found; open that file in one.", err=True)
