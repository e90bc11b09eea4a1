from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sokoban_ladder.cli import options as o

if TYPE_CHECKING:
    from sokoban_ladder.evals.figures import Figures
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
            min=1,
            max=512,
            metavar="N",
            help="Episodes at once: 8 for a model, 1 for an agent, else one a core.",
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
    from sokoban_ladder.cli.choices import choose_agent
    from sokoban_ladder.cli.process import complain
    from sokoban_ladder.cli.terminal import keep_stdout_for_json, print_json
    from sokoban_ladder.common.errors import AbortError
    from sokoban_ladder.common.parallel import cores
    from sokoban_ladder.evals import evaluation

    if json:
        keep_stdout_for_json()
    agent, ended = choose_agent(player), list[evaluation.Evaluation]()
    chosen = {**vars(ladder), "seeds": seeds, "out": out, "label": player.label}
    if dry_run:
        cost = evaluation.forecast_of(agent, **chosen)
        return print_json(cost.as_dict()) if json else _print_forecast(cost)

    status = EXIT_STOPPED
    try:
        stopped = evaluation.evaluate(
            agent,
            **chosen,
            concurrency=concurrency or (cores() if isinstance(agent, str) else None),
            ray=ray,
            max_total_tokens=max_total_tokens,
            requests_per_minute=requests_per_minute,
            on_end=ended.append,
        ).stopped
    except KeyboardInterrupt:
        stopped, status = "interrupted; the same command goes on from here", EXIT_INTERRUPTED
    except AbortError as error:
        stopped, status = str(error), EXIT_ERRORS

    errors = 0
    for found in ended:
        errors = found.summary.errors
        if json:
            print_json(found.summary.as_dict())
        elif found.scores:
            _print_figures(found.summary, out)
    if stopped:
        complain(f"stopped early: {stopped}")
    if errors:
        complain(f"errors: {errors}; the same command plays them again")
    if stopped or errors:
        raise typer.Exit(status if stopped else EXIT_ERRORS)
    return None


def _print_forecast(cost: "Forecast") -> None:
    most = "unbounded" if cost.most_output_tokens is None else f"{cost.most_output_tokens:,}"
    print(
        f"Episodes to play: {cost.episodes:,}\n"
        f"Requests: {cost.requests:,} if no level ends early, twice that with every retry\n"
        f"Input tokens: about {cost.input_tokens:,} for those requests\n"
        f"Output tokens: about {cost.output_tokens:,} with no thinking; worst case {most}"
    )


def _print_figures(figures: "Figures", folder: Path) -> None:
    from shlex import quote

    from sokoban_ladder.cli.findings import print_top_findings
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
    print_top_findings(terminal, figures.diagnosis, quote(str(folder)))
    terminal.say(f"The report is {folder / REPORT}")
