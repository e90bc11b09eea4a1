"""Play a folder of tasks from the terminal, print its results, and say how it ended."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from shlex import quote
from typing import Any

import typer

from sokoban_ladder.api import run_experiment
from sokoban_ladder.cli.findings import print_top_findings
from sokoban_ladder.cli.process import complain
from sokoban_ladder.cli.terminal import Terminal, print_json
from sokoban_ladder.common.blocking import wait_for
from sokoban_ladder.common.errors import AbortError
from sokoban_ladder.common.parallel import cores
from sokoban_ladder.common.text import counted, in_flags
from sokoban_ladder.experiments.experiment import Experiment
from sokoban_ladder.experiments.folder_words import FolderWords
from sokoban_ladder.experiments.forecast import forecast_of
from sokoban_ladder.experiments.job import Job
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.models.budget import BudgetClosedError
from sokoban_ladder.models.prices import dollars_text
from sokoban_ladder.policies.interfaces import NEEDS_EXPLICIT_RESUME, Player
from sokoban_ladder.reports.pages import REPORT

_FAILURES_SHOWN = 6
EXIT_ERRORS, EXIT_STOPPED, EXIT_INTERRUPTED = 1, 3, 130


@contextmanager
def exiting_if_stopped(way_on: str = "the same command") -> Iterator[None]:
    """End the command with the cause and the status of whatever stops the block."""
    try:
        yield
    except KeyboardInterrupt:
        why, status = f"interrupted; {way_on} goes on from here", EXIT_INTERRUPTED
    except AbortError as error:
        why, status = (
            str(error),
            EXIT_STOPPED if isinstance(error, BudgetClosedError) else EXIT_ERRORS,
        )
    else:
        return
    complain(f"stopped early: {why}")
    raise typer.Exit(status)


def run_and_print(job: Job[Any, Any], player: Player, json: bool) -> None:
    """Play a job, print its results, and exit with a status that says how it ended."""
    # Puzzles that are slow to make keep every core busy by themselves.
    if job.concurrency is None and player.kind == "scripted" and not job.task.is_slow_to_make:
        job = replace(job, concurrency=cores())
    show = _print_counts if player.is_untrusted else print_results
    way_on = "the same command"
    if player.kind in NEEDS_EXPLICIT_RESUME:
        way_on += " with `resume=`"
    with exiting_if_stopped(way_on):
        evaluation = wait_for(run_experiment(job, player, partial(show, json=json)))
        if evaluation.stopped:
            raise BudgetClosedError(evaluation.stopped)
    if evaluation.errors:
        raise typer.Exit(EXIT_ERRORS)


def print_results(snapshot: Snapshot, json: bool) -> None:
    summary = snapshot.summary
    words = FolderWords(snapshot)
    terminal = Terminal()
    if json:
        print_json(summary.as_dict())
    elif snapshot.results:
        terminal.say(f"{summary.policy}, {words.conditions}: {words.basis}", "bold")
        if headline := words.headline:
            terminal.say(in_flags(headline))
        terminal.table(["", ">Result", ">95% interval", ""], words.lines())
        for note in words.notes:
            terminal.say(in_flags(note), "yellow")
        print_top_findings(terminal, summary.diagnosis, quote(str(snapshot.path)))
        terminal.say(f"The report is {snapshot.path / REPORT}")
    elif summary.requests:
        terminal.table(
            ["", ">", ""], [(it.name, it.mean, it.beside) for it in summary.cost_lines()]
        )
    if snapshot.results or summary.errors or summary.requests:
        for gap in words.gaps:
            complain(gap)


def print_failures(snapshot: Snapshot) -> None:
    """A few of the puzzles that earned nothing, with their boards: one of each sort first."""
    terminal, value = Terminal(), snapshot.task.ranking.value
    failed, sorts = snapshot.results.where(lambda row: not value(row)), Counter[str]()
    ranked = []
    for result in sorted(failed, key=lambda result: result.pushes_to_solve or 0):
        sorts[str(result.remarks)] += 1
        ranked.append((sorts[str(result.remarks)], result.id))
    for _, sample_id in sorted(ranked, key=lambda pair: pair[0])[:_FAILURES_SHOWN]:
        terminal.say(f"\n{failed.record(sample_id).in_words()}")
    if len(failed) > _FAILURES_SHOWN:
        terminal.say(
            f"\nThat is {_FAILURES_SHOWN} of {len(failed):,} failures. The report has them all."
        )


def _print_counts(snapshot: Snapshot, json: bool) -> None:
    """The end of an outside agent's play, with no verdict: its host may show it what we print."""
    summary, played = snapshot.summary, counted(len(snapshot.results), snapshot.task.unit)
    Terminal(stderr=True).say(
        f"{played} played, {summary.unfinished:,} unfinished, {counted(summary.errors, 'error')}."
        f" The report is {snapshot.path / REPORT}"
    )
    if json:
        print_json(summary.as_dict())


def print_forecast(job: Job[Any, Any], player: Player, json: bool) -> None:
    """Print what a job would cost. Nothing is sent or written."""
    cost = forecast_of(Experiment(job, player))
    if json:
        print_json(cost.as_dict())
        return

    def about(count: int | None) -> str:
        return "unknown" if count is None else f"about {count:,}"

    basis = "as the folder's answers have been" if cost.measured else "with no thinking"
    dollars = dollars_text(cost.dollars)
    if cost.dollars and not cost.measured:
        dollars = f"at least {dollars}"
    if cost.dollars_with_thinking:
        thinking = f"each answer thinks for {cost.thinking_tokens_each:,} tokens"
        dollars += f"; {dollars_text(cost.dollars_with_thinking)} if {thinking}"
    if cost.spent_dollars:
        dollars += f", beside {dollars_text(cost.spent_dollars)} spent"
    dollars += f"; worst case {dollars_text(cost.most_dollars)}"
    if cost.price:
        dollars += f", at {cost.price}"
    elif cost.dollars is None:
        dollars += "; give --price"
    print(
        f"{job.task.unit.capitalize()}s to play: {cost.episodes:,}\n"
        f"Requests: {cost.requests:,} if every turn is played,"
        f" {cost.most_requests:,} with every retry\n"
        f"Input tokens: {about(cost.input_tokens)} for those requests\n"
        f"Output tokens: {about(cost.output_tokens)} {basis};"
        f" worst case {about(cost.most_output_tokens)}\n"
        f"Dollars: {dollars}"
    )
