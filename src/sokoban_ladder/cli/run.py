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
    from sokoban_ladder.checked_options import run_job
    from sokoban_ladder.cli.commentary import (
        Commentary,
        print_closing,
        print_counts,
        print_unanalysed,
    )
    from sokoban_ladder.cli.process import complain, ignore_interrupts
    from sokoban_ladder.cli.terminal import Terminal, print_json
    from sokoban_ladder.common.blocking import wait_for
    from sokoban_ladder.common.errors import FaultError
    from sokoban_ladder.policies.own_code import AgentError
    from sokoban_ladder.runs.finished_run import Run
    from sokoban_ladder.runs.playing import play_run
    from sokoban_ladder.runs.run_folder import given_or_new

    job = run_job(options)
    if player.is_untrusted:  # its host may never call it, and then no folder is to be made
        job.ladder.episode(job.seed)  # bad levels are refused before the wait
        wait_for(player.arrival())
    terminal, ended = Terminal(), list[tuple[Run, bool]]()
    commentary = None if player.is_untrusted else Commentary(terminal)

    def on_end(finished: Run, is_analysed: bool) -> None:
        ignore_interrupts()  # only the files are left to write
        ended.append((finished, is_analysed))

    why, status = "", 0
    with given_or_new(options.out) as folder:
        try:
            job = job._replace(destination=job.destination._replace(path=folder))
            wait_for(play_run(job, player, commentary, on_end))
        except AgentError as error:
            complain(f"the episode has no score: {error}\n{error.trace}")
            raise typer.Exit(1) from None
        except FaultError as fault:
            why, status = str(fault), 1
        except KeyboardInterrupt:
            why, status = "interrupted", 130

    for finished, is_analysed in ended:
        if not commentary:
            print_counts(finished)
        elif is_analysed:
            print_closing(terminal, finished)
        else:
            print_unanalysed(terminal, finished)
        if json:
            print_json(finished.results)
    if status:
        is_whole = any(finished.results["reason"] == "complete" for finished, _ in ended)
        complain(why if is_whole else f"the episode ended early (fault): {why}")
        if ended and not is_whole and player.kind == "model":
            complain(f"to go on, give the same command with --out {folder} --resume")
        raise typer.Exit(status)
