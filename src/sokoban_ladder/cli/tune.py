from dataclasses import fields, replace
from pathlib import Path
from shlex import join
from typing import Annotated

import typer

from sokoban_ladder.cli import options as o

_CONFIRMING_SEEDS = "0..19"


def tune(
    *,
    out: o.SessionFolder,
    max_dollars: o.MaxDollars = None,
    max_requests: Annotated[
        int | None, typer.Option(metavar="N", help="The budget in requests, the coach's too.")
    ] = None,
    model: o.ModelOptions,
    coach: Annotated[
        str | None,
        typer.Option(metavar="PROVIDER/NAME", help="Rewrites the prompt; by default the player."),
    ] = None,
    coach_base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The coach's server, if not the player's.")
    ] = None,
    coach_api_key_env: Annotated[
        str | None, typer.Option(metavar="NAME", help="The variable that holds the coach's key.")
    ] = None,
    coach_price: o.Price = None,
    price: o.Price = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Chooses the puzzles.")] = 0,
    hide: o.Hide = "",
    concurrency: o.Concurrency = None,
    requests_per_minute: o.RequestsPerMinute = None,
    dry_run: o.DryRun = False,
    json: o.Json = False,
) -> None:
    """Improve a prompt against the solver, and test the gain on new puzzles.

    The same command again goes on where it stopped, and reuses every answer already paid for.
    """
    from sokoban_ladder.cli.choices import choose_model
    from sokoban_ladder.cli.process import complain
    from sokoban_ladder.cli.sessions import EXIT_ERRORS, EXIT_INTERRUPTED, EXIT_STOPPED, INTERRUPTED
    from sokoban_ladder.cli.terminal import print_json
    from sokoban_ladder.cli.tuned import print_forecast, print_outcome
    from sokoban_ladder.common.errors import AbortError
    from sokoban_ladder.evals.playing import Throttle
    from sokoban_ladder.models.budget import BudgetClosedError
    from sokoban_ladder.tuning.coach import coach_for
    from sokoban_ladder.tuning.outcome import Outcome
    from sokoban_ladder.tuning.session import Tuning

    player = choose_model(model)
    tuning = Tuning(
        player,
        coach_for(player, coach, coach_base_url, coach_api_key_env),
        out,
        Throttle(concurrency, max_dollars=max_dollars, requests_per_minute=requests_per_minute),
        max_requests,
        price,
        coach_price,
        seed,
        hide,
        _confirming(model, out, {"hide": hide or None, "price": price, "rpm": requests_per_minute}),
    )
    if dry_run:
        forecast = tuning.forecast()
        return print_json(forecast.as_dict()) if json else print_forecast(forecast)

    ended, stopped, status = list[Outcome](), "", 0
    try:
        tuning.run(ended.append)
    except KeyboardInterrupt:
        stopped, status = INTERRUPTED, EXIT_INTERRUPTED
    except AbortError as error:
        stopped, status = (
            str(error),
            EXIT_STOPPED if isinstance(error, BudgetClosedError) else EXIT_ERRORS,
        )
    for outcome in ended:
        print_json(outcome.as_dict()) if json else print_outcome(outcome, out)
    if status:
        complain(f"stopped early: {stopped}")
        raise typer.Exit(status)
    return None


def _confirming(model: o.ModelOptions, out: Path, others: dict[str, object]) -> tuple[str, ...]:
    """The commands that play both prompts in whole episodes, and compare them."""
    model, flags = replace(model, prompt=None, prompt_file=None), []
    for name, value in (
        {it.name: getattr(model, it.name) for it in fields(model)} | others
    ).items():
        if value is not None and value is not False:
            flags += [f"--{name.replace('_', '-')}", *[str(value)] * (value is not True)]
    files = {f"{out}-start": out / "candidates" / "0.txt", f"{out}-best": out / "best.txt"}
    evals = (
        ["eval", "--seeds", _CONFIRMING_SEEDS, *flags, "--prompt-file", str(file), "--out", folder]
        for folder, file in files.items()
    )
    return tuple(join(["sokoban", *words]) for words in (*evals, ["compare", *files]))
