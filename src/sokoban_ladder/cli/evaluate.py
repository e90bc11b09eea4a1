from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sokoban_ladder.cli import options as o

if TYPE_CHECKING:
    from sokoban_ladder.evals.figures import Figures
    from sokoban_ladder.evals.settings import Task
    from sokoban_ladder.evals.spending import Forecast

EXIT_ERRORS, EXIT_STOPPED, EXIT_INTERRUPTED = 1, 3, 130


def evaluate(
    *,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The evaluation's folder, new or to resume.")
    ],
    seeds: Annotated[str | None, typer.Option(metavar="LIST", help="7, 0..99 or 1,5,9.")] = None,
    ladder: o.LadderOptions,
    player: o.PlayerOptions,
    concurrency: Annotated[
        int | None,
        typer.Option(
            min=1, max=512, metavar="N", help="Episodes at once: 8 for a model, else one a core."
        ),
    ] = None,
    requests_per_minute: Annotated[
        int | None,
        typer.Option(
            "--requests-per-minute", "--rpm", min=1, metavar="N", help="For all episodes together."
        ),
    ] = None,
    max_total_tokens: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Stop when the folder's requests have used this many."
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Estimate the cost; send and write nothing.")
    ] = False,
    ray: o.Ray = None,
    json: o.Json = False,
) -> None:
    """Play many episodes, and report with error bars.

    The same command again plays what is missing, and reuses every answer already paid for.
    """
    from sokoban_ladder.cli import choices
    from sokoban_ladder.cli.process import complain
    from sokoban_ladder.cli.terminal import print_json, progress
    from sokoban_ladder.common.errors import AbortError, InputError

    entrant = choices.choose_entrant(player)
    if ray is not None and not isinstance(entrant.who, str):
        raise InputError("--ray is for scripted policies; for a model, raise --concurrency")
    tasks = _tasks(seeds, ladder.variant, ladder.levels, ladder.pick, ladder.hide)

    from sokoban_ladder.evals.evaluation import Throttle, play_tasks, write_findings
    from sokoban_ladder.evals.folder import Folder
    from sokoban_ladder.evals.settings import Settings
    from sokoban_ladder.evals.spending import forecast

    folder, settings = Folder(out), Settings.of(entrant, tasks[0].config)
    if dry_run:
        folder.check(settings, tasks)
        cost = forecast(entrant, folder.missing(tasks), folder)
        return print_json(cost.as_dict()) if json else _print_forecast(cost)
    if not isinstance(entrant.who, str) and folder.missing(tasks):
        entrant.who.key()

    throttle = Throttle(concurrency, ray, max_total_tokens, requests_per_minute)
    with folder.claimed(settings, tasks):
        left, status = folder.missing(tasks), EXIT_STOPPED
        try:
            with progress("Episodes", len(left)) as advance:
                stopped = play_tasks(folder, entrant, left, throttle, advance)
        except KeyboardInterrupt:
            stopped, status = "interrupted; the same command goes on from here", EXIT_INTERRUPTED
        except AbortError as error:
            stopped, status = str(error), EXIT_ERRORS
        figures = write_findings(folder, tasks)

    if json:
        print_json(figures.as_dict())
    elif figures.episodes:
        _print_figures(figures, out)
    if stopped:
        complain(f"stopped early: {stopped}")
    if figures.errors:
        complain(f"errors: {figures.errors}; the same command plays them again")
    if stopped or figures.errors:
        raise typer.Exit(status if stopped else EXIT_ERRORS)
    return None


def _tasks(
    seeds: str | None, variant: str | None, file: Path | None, pick: str | None, hide: str
) -> "list[Task]":
    from sokoban_ladder.cli.choices import choose_hints, choose_levels, choose_variant
    from sokoban_ladder.common.errors import InputError
    from sokoban_ladder.common.seeds import parse_numbers
    from sokoban_ladder.evals.settings import MAX_EPISODES, level_tasks, seed_tasks

    if (seeds is None) == (file is None):
        raise InputError("give either --seeds, such as --seeds 0..99, or --levels FILE")
    hints = choose_hints(hide)
    levels = choose_levels(file, pick, variant)
    numbers = [] if seeds is None else parse_numbers(seeds, "--seeds")
    if len(levels) + len(numbers) > MAX_EPISODES:
        raise InputError(f"an evaluation has at most {MAX_EPISODES:,} episodes")
    return [*level_tasks(levels, hints), *seed_tasks(numbers, choose_variant(variant), hints)]


def _print_forecast(cost: "Forecast") -> None:
    most = "unbounded" if cost.most_output_tokens is None else f"{cost.most_output_tokens:,}"
    print(
        f"Episodes to play: {cost.episodes:,}\n"
        f"Requests: {cost.requests:,} if no level ends early, twice that with every retry\n"
        f"Input tokens: about {cost.input_tokens:,} for those requests\n"
        f"Output tokens: about {cost.output_tokens:,} with no thinking; worst case {most}"
    )


def _print_figures(figures: "Figures", folder: Path) -> None:
    from sokoban_ladder.cli.terminal import Terminal
    from sokoban_ladder.evals import wording
    from sokoban_ladder.evals.evaluation import REPORT

    terminal = Terminal()
    terminal.say(
        f"{figures.policy}, {wording.conditions(figures)}: {wording.basis(figures)}", "bold"
    )
    lines = [
        *wording.play_lines(figures),
        *wording.cause_lines(figures),
        *wording.model_lines(figures),
    ]
    if figures.errors:
        terminal.table(
            ["", ">Mean", ">95% interval", "", ">Errors"], [(*it, figures.errors) for it in lines]
        )
    else:
        terminal.table(["", ">Mean", ">95% interval", ""], lines)
    terminal.say(f"The report is {folder / REPORT}")
