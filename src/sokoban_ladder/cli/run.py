"""This module is the `run` command, which plays and judges one episode."""

from typing import TYPE_CHECKING

import typer

from sokoban_ladder.cli import flags
from sokoban_ladder.options import RunOptions

if TYPE_CHECKING:
    from sokoban_ladder.policies.interfaces import Player


def run(
    options: RunOptions, player: flags.PlayerFlags, typed: flags.Typed, json: flags.AsJson = False
) -> None:
    """Play one episode, and judge every push."""
    from sokoban_ladder.cli.choices import chosen_player
    from sokoban_ladder.cli.terminal import keep_stdout_for_json

    if json:
        keep_stdout_for_json()
    with chosen_player(player, typed, options.label, options.out) as chosen:
        _play_and_print(options, chosen, json)


def _play_and_print(options: RunOptions, player: "Player", json: bool) -> None:
    """Play one episode and print its results.

    If the episode is stopped early, the program exits with a status that says why.
    """
    from sokoban_ladder.checked_options import run_job
    from sokoban_ladder.cli.commentary import (
        Commentary,
        print_closing,
        print_counts,
        print_unanalysed,
    )
    from sokoban_ladder.cli.process import (
        EXIT_ERRORS,
        EXIT_INTERRUPTED,
        complain,
        ignore_interrupts,
    )
    from sokoban_ladder.cli.terminal import Terminal, print_json
    from sokoban_ladder.common.blocking import wait_for
    from sokoban_ladder.common.errors import FaultError
    from sokoban_ladder.policies.own_code import AgentError
    from sokoban_ladder.runs.finished_run import Run
    from sokoban_ladder.runs.playing import play_run
    from sokoban_ladder.runs.run_folder import given_or_new_folder

    job = run_job(options)
    # An outside agent may never arrive, so no folder is made until it does.
    if player.is_untrusted:
        job.ladder.episode(job.seed)  # bad levels are refused before the wait
        wait_for(player.arrival())
    terminal = Terminal()
    commentary = None if player.is_untrusted else Commentary(terminal)
    # `play_run` hands over the run through `on_end`, even if it then raises.
    run: Run | None = None
    is_analysed = False

    def on_end(ended_run: Run, was_analysed: bool) -> None:
        nonlocal run, is_analysed
        ignore_interrupts()  # only the files are left to write
        run = ended_run
        is_analysed = was_analysed

    cause = ""
    status = 0
    with given_or_new_folder(options.out) as folder:
        try:
            job = job._replace(destination=job.destination._replace(path=folder))
            wait_for(play_run(job, player, commentary, on_end))
        except AgentError as error:
            complain(f"the episode has no score: {error}\n{error.trace}")
            raise typer.Exit(EXIT_ERRORS) from None
        except FaultError as fault:
            cause = str(fault)
            status = EXIT_ERRORS
        except KeyboardInterrupt:
            cause = "interrupted"
            status = EXIT_INTERRUPTED

    if run is not None:
        if player.is_untrusted:
            print_counts(run)
        elif is_analysed:
            print_closing(terminal, run)
        else:
            print_unanalysed(terminal, run)
        if json:
            print_json(run.results)
    if not status:
        return
    if run is not None and run.results["reason"] == "complete":
        complain(cause)
    else:
        complain(f"the episode ended early (fault): {cause}")
        if run is not None and player.kind == "model":
            complain(f"to go on, give the same command with --out {folder} --resume")
    raise typer.Exit(status)
