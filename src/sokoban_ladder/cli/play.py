"""This module is the `play` command, with which a person plays in the browser."""

from typing import Annotated

from sokoban_ladder.common.flag import Flag
from sokoban_ladder.options import LevelOptions, RunFolder, SeedOption


def play(
    *,
    seed: SeedOption = None,
    levels: LevelOptions,
    out: RunFolder = None,
    host: Annotated[
        str, Flag("ADDRESS", "This machine's network address, to play on a phone.")
    ] = "127.0.0.1",
    port: Annotated[int, Flag("N", "The port to listen on. By default, any that is free.")] = 0,
) -> None:
    """Play the ladder yourself, in the browser."""
    import asyncio
    import threading
    import webbrowser

    from sokoban_ladder.cli.commentary import print_closing
    from sokoban_ladder.cli.terminal import Terminal
    from sokoban_ladder.ladder import Ladder
    from sokoban_ladder.runs.finished_run import Run
    from sokoban_ladder.runs.run_folder import given_or_new_folder, run_folder
    from sokoban_ladder.server.hosting import host_person

    terminal = Terminal()

    def invite(url: str) -> None:
        terminal.say(f"Play at {url}\nCtrl-C stops, and saves what you have played.")
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    def print_ending(run: Run | None, page_stays_up: bool) -> None:
        if run:
            print_closing(terminal, run, for_person=True)
        else:
            terminal.say("Stopped before the first move, so there is nothing to save.")
        if page_stays_up:
            terminal.say("The page with the analysis stays up until Ctrl-C.")

    ladder = Ladder.chosen(**vars(levels))
    config, own_levels = ladder.episode(seed, turn_moves=1, level_turn_cap=ladder.step_budget)
    with given_or_new_folder(out) as folder, run_folder(folder):
        hosting = host_person(
            config,
            own_levels,
            folder.absolute(),
            address=(host, port),
            invite=invite,
            on_end=print_ending,
        )
        asyncio.run(hosting)
