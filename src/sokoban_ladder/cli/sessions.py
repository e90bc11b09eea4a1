"""What `eval` and `exam` share: run a session, print its findings, and say how it ended."""

from collections.abc import Callable
from pathlib import Path
from shlex import quote
from typing import Any

import typer

from sokoban_ladder.cli.choices import choose_agent
from sokoban_ladder.cli.findings import print_top_findings
from sokoban_ladder.cli.options import PlayerOptions, SessionOptions
from sokoban_ladder.cli.process import complain, in_flags
from sokoban_ladder.cli.terminal import Terminal, keep_stdout_for_json, print_json
from sokoban_ladder.common.blocking import wait_for
from sokoban_ladder.common.errors import AbortError
from sokoban_ladder.common.parallel import cores
from sokoban_ladder.evals import wording
from sokoban_ladder.evals.figures import Figures, FolderFigures
from sokoban_ladder.evals.session import REPORT, Findings, Session
from sokoban_ladder.evals.spending import Forecast
from sokoban_ladder.models.prices import dollars_text

EXIT_ERRORS, EXIT_STOPPED, EXIT_INTERRUPTED = 1, 3, 130
INTERRUPTED = "interrupted; the same command goes on from here"


def run_session(
    session_of: Callable[..., Session[Any]],
    player: PlayerOptions,
    options: SessionOptions,
    **chosen: Any,
) -> None:
    given, ended = dict(vars(options)), list[Findings[Any]]()
    dry_run, json = given.pop("dry_run"), given.pop("json")
    if json:
        keep_stdout_for_json()
    agent = choose_agent(player)
    given["concurrency"] = options.concurrency or (cores() if isinstance(agent, str) else None)
    session = session_of(agent, **chosen, **given, label=player.label, on_end=ended.append)
    unit = session.settings.unit
    if dry_run:
        cost = session.forecast()
        return print_json(cost.as_dict()) if json else _print_forecast(cost, unit)

    status = EXIT_STOPPED
    try:
        stopped = wait_for(session.run()).stopped
    except KeyboardInterrupt:
        stopped, status = INTERRUPTED, EXIT_INTERRUPTED
    except AbortError as error:
        stopped, status = str(error), EXIT_ERRORS

    for found in ended:
        if json:
            print_json(found.summary.as_dict())
        elif found.scores:
            _print_figures(found.summary, chosen["out"])
        elif found.summary.requests:
            Terminal().table(
                ["", ">", ""], [it[:2] + it[3:] for it in wording.cost_lines(found.summary)]
            )
        for gap in (
            wording.gaps(found.summary, unit)
            if found.scores or found.errors or found.summary.requests
            else ()
        ):
            complain(gap)
    if stopped:
        complain(f"stopped early: {stopped}")
    if stopped or any(found.errors for found in ended):
        raise typer.Exit(status if stopped else EXIT_ERRORS)
    return None


def _print_forecast(cost: Forecast, unit: str) -> None:
    def about(count: int | None) -> str:
        return "unknown" if count is None else f"about {count:,}"

    basis = "as the folder's answers have been" if cost.measured else "with no thinking"
    spent = f", beside {dollars_text(cost.spent_dollars)} spent" if cost.spent_dollars else ""
    price = f", at {cost.price}" if cost.price else "; give --price" * (cost.dollars is None)
    print(
        f"{unit.capitalize()}s to play: {cost.episodes:,}\n"
        f"Requests: {cost.requests:,} if every turn is played,"
        f" {cost.most_requests:,} with every retry\n"
        f"Input tokens: {about(cost.input_tokens)} for those requests\n"
        f"Output tokens: {about(cost.output_tokens)} {basis};"
        f" worst case {about(cost.most_output_tokens)}\n"
        f"Dollars: {dollars_text(cost.dollars)}{spent};"
        f" worst case {dollars_text(cost.most_dollars)}{price}"
    )


def _print_figures(figures: FolderFigures, folder: Path) -> None:
    terminal = Terminal()
    terminal.say(
        f"{figures.policy}, {wording.conditions(figures)}: {wording.basis(figures)}", "bold"
    )
    parts = wording.result_lines, wording.cause_lines, wording.reply_lines
    terminal.table(
        ["", ">Mean", ">95% interval", ""], [line for part in parts for line in part(figures)]
    )
    if isinstance(figures, Figures) and figures.collection and figures.collection.left_out:
        terminal.say(in_flags(figures.collection.sentence), "yellow")
    if note := wording.fallback_note(figures):
        terminal.say(note, "yellow")
    print_top_findings(terminal, figures.diagnosis, quote(str(folder)))
    terminal.say(f"The report is {folder / REPORT}")
