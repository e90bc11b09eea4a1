"""This module plays a task into its folder, and prints the results or the likely cost."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import typer

from sokoban_ladder.cli.findings import print_top_findings
from sokoban_ladder.cli.process import EXIT_ERRORS, EXIT_INTERRUPTED, EXIT_OUT_OF_BUDGET, complain
from sokoban_ladder.cli.terminal import Terminal, print_json
from sokoban_ladder.common.blocking import wait_for
from sokoban_ladder.common.errors import AbortError
from sokoban_ladder.common.parallel import cores
from sokoban_ladder.common.text import counted, in_flags
from sokoban_ladder.experiments.experiment import Experiment
from sokoban_ladder.experiments.folder_words import FolderWords
from sokoban_ladder.experiments.forecast import Forecast, forecast_of
from sokoban_ladder.experiments.job import Job
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.measuring import run_experiment
from sokoban_ladder.models.budget import BudgetClosedError
from sokoban_ladder.models.prices import dollars_text
from sokoban_ladder.policies.interfaces import NEEDS_EXPLICIT_RESUME, Player
from sokoban_ladder.reports.pages import REPORT

_FAILURES_SHOWN = 6


@contextmanager
def exiting_if_stopped(resuming_command: str = "the same command") -> Iterator[None]:
    """Exit with a message and a failing status if the `with` block is stopped early.

    It may be stopped by Ctrl-C or by an AbortError, such as a limit on spending being reached.
    After Ctrl-C, the message tells the user to continue by running `resuming_command`.
    """
    try:
        yield
    except KeyboardInterrupt:
        cause = f"interrupted; {resuming_command} goes on from here"
        status = EXIT_INTERRUPTED
    except AbortError as error:
        cause = str(error)
        status = EXIT_OUT_OF_BUDGET if isinstance(error, BudgetClosedError) else EXIT_ERRORS
    else:
        return
    complain(f"stopped early: {cause}")
    raise typer.Exit(status)


def command_to_resume(players: Iterable[Player]) -> str:
    """Return words for the command that continues these players' work after it was stopped."""
    needs_flag = any(player.kind in NEEDS_EXPLICIT_RESUME for player in players)
    return "the same command with `resume=`" if needs_flag else "the same command"


def run_and_print(job: Job[Any, Any], player: Player, json: bool) -> None:
    """Run the episodes or puzzles of `job` with `player`, and print the results.

    The program exits with a failing status if play stopped early, or if any episode or puzzle ended
    in an error.
    """
    job = on_every_core(job, player)
    show = _print_counts if player.is_untrusted else print_results
    with exiting_if_stopped(command_to_resume([player])):
        evaluation = wait_for(run_experiment(job, player, partial(show, json=json)))
        if evaluation.stopped:
            raise BudgetClosedError(evaluation.stopped)
    if evaluation.errors:
        raise typer.Exit(EXIT_ERRORS)


def on_every_core(job: Job[Any, Any], player: Player) -> Job[Any, Any]:
    """Return the job with a worker process for each core, if that suits a scripted `player`."""
    # Puzzles that are slow to make keep every core busy by themselves.
    if job.concurrency is None and player.kind == "scripted" and not job.task.is_slow_to_make:
        return replace(job, concurrency=cores())
    return job


def print_results(snapshot: Snapshot, json: bool) -> None:
    """Print the statistics and the costliest mistakes in `snapshot`, a player's saved results.

    Warnings about missing results go to stderr. With `json`, the summary is printed as JSON.
    """
    summary = snapshot.summary
    words = FolderWords(snapshot)
    terminal = Terminal()
    if json:
        print_json(summary.as_dict())
    elif snapshot.results:
        terminal.say(f"{summary.policy}, {words.conditions}: {words.basis}", style="bold")
        if headline := words.headline:
            terminal.say(in_flags(headline))
        terminal.table(["", ">Result", ">95% interval", ""], words.lines())
        for note in words.notes:
            terminal.say(in_flags(note), style="yellow")
        print_top_findings(terminal, summary.diagnosis, snapshot.path)
        terminal.say(f"The report is {snapshot.path / REPORT}")
    elif summary.requests:
        rows = [(line.name, line.mean, line.beside) for line in summary.cost_lines()]
        terminal.table(["", ">", ""], rows)
    if snapshot.results or summary.errors or summary.requests:
        for gap in words.gaps:
            if gap != words.remedy:  # the run has just given it in full
                complain(gap)


def print_failures(snapshot: Snapshot) -> None:
    """Print a few of the puzzles in `snapshot` on which the player scored 0, with their boards.

    `snapshot` holds the player's saved results. For variety, the kinds of failure take turns to
    supply a puzzle. Within each kind, the puzzles that can be solved in the fewest pushes come
    first.
    """
    terminal = Terminal()
    value_of = snapshot.task.ranking.value
    failed = snapshot.results.where(lambda result: not value_of(result))
    count_by_kind = Counter[str]()
    ranked = []
    for result in sorted(failed, key=lambda result: result.pushes_to_solve or 0):
        kind = f"{result.id.group} {result.remarks}"
        count_by_kind[kind] += 1
        ranked.append((count_by_kind[kind], result.id))
    ranked.sort(key=lambda rank_and_id: rank_and_id[0])
    for _, sample_id in ranked[:_FAILURES_SHOWN]:
        terminal.say(f"\n{failed.record(sample_id).in_words()}")
    if len(failed) > _FAILURES_SHOWN:
        terminal.say(
            f"\nThat is {_FAILURES_SHOWN} of {len(failed):,} failures. The report has them all."
        )


def _print_counts(snapshot: Snapshot, json: bool) -> None:
    """Print how many episodes or puzzles an MCP client played, and where the report is.

    The scores are left out, since the client might read what this program prints. With `json`, the
    whole summary is printed too.
    """
    summary = snapshot.summary
    played = counted(len(snapshot.results), snapshot.task.unit)
    Terminal(stderr=True).say(
        f"{played} played, {summary.unfinished:,} unfinished, {counted(summary.errors, 'error')}."
        f" The report is {snapshot.path / REPORT}"
    )
    if json:
        print_json(summary.as_dict())


def print_forecast(job: Job[Any, Any], player: Player, json: bool) -> None:
    """Print the requests, tokens and dollars that it would take for `player` to play `job`.

    No request is sent, and no file is written.
    """
    forecast = forecast_of(Experiment(job, player), job.destination)
    if json:
        print_json(forecast.as_dict())
        return
    basis = "as the folder's answers have been" if forecast.measured else "with no thinking"
    print(
        f"{job.task.unit.capitalize()}s to play: {forecast.episodes:,}\n"
        f"Requests: {forecast.requests:,} if every turn is played,"
        f" {forecast.most_requests:,} with every retry\n"
        f"Input tokens: {_about(forecast.input_tokens)} for those requests\n"
        f"Output tokens: {_about(forecast.output_tokens)} {basis};"
        f" worst case {_about(forecast.most_output_tokens)}\n"
        f"Dollars: {dollars_in_words(forecast)}"
    )


def _about(count: int | None) -> str:
    return "unknown" if count is None else f"about {count:,}"


def dollars_in_words(forecast: Forecast) -> str:
    """Return a forecast's likely cost, its worst case, and the price that both assume."""
    words = dollars_text(forecast.dollars)
    if forecast.dollars and not forecast.measured:
        words = f"at least {words}"
    if forecast.dollars_with_thinking:
        thinking = f"each answer thinks for {forecast.thinking_tokens_each:,} tokens"
        words += f"; {dollars_text(forecast.dollars_with_thinking)} if {thinking}"
    if forecast.spent_dollars:
        words += f", beside {dollars_text(forecast.spent_dollars)} spent"
    words += f"; worst case {dollars_text(forecast.most_dollars)}"
    if forecast.price:
        words += f", at {forecast.price}"
    elif forecast.dollars is None:
        words += "; give --price"
    return words
