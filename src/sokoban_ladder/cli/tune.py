from pathlib import Path
from shlex import join
from typing import TYPE_CHECKING

from sokoban_ladder.cli import flags
from sokoban_ladder.common.text import counted
from sokoban_ladder.options import TuningOptions

if TYPE_CHECKING:
    from sokoban_ladder.tuning.summary import TuningSummary
    from sokoban_ladder.tuning.tuning import TuningForecast

_CONFIRMING_SEEDS = "0..19"


def tune(
    options: TuningOptions,
    model: flags.ModelFlags,
    dry_run: flags.DryRun = False,
    json: flags.Json = False,
) -> None:
    """Improve a prompt against the solver, and test the gain on new puzzles.

    The same command again goes on where it stopped, and reuses every answer already paid for.
    """
    from sokoban_ladder.cli.choices import choose_model
    from sokoban_ladder.cli.results import exiting_if_stopped
    from sokoban_ladder.cli.terminal import print_json
    from sokoban_ladder.tuning.tuning import Tuning

    tuning = Tuning(choose_model(model), options, _confirming(model, options))
    if dry_run:
        forecast = tuning.forecast()
        return print_json(forecast.as_dict()) if json else _print_forecast(forecast)
    with exiting_if_stopped():
        tuning.run(lambda it: print_json(it.as_dict()) if json else _print_summary(it, tuning.out))
    return None


def _confirming(model: flags.ModelFlags, options: TuningOptions) -> tuple[str, ...]:
    """The commands that play both prompts in whole episodes, and compare them."""
    others = {
        "hide": options.hide or None,
        "price": options.price,
        "rpm": options.requests_per_minute,
    }
    given, out = [], Path(options.out or "")
    for name, value in (vars(model) | others | {"prompt": None, "prompt_file": None}).items():
        if value is not None and value is not False:
            given += [flags.flag_name(name), *[str(value)] * (value is not True)]
    files = {f"{out}-start": out / "candidates" / "0.txt", f"{out}-best": out / "best.txt"}
    evals = (
        ["eval", "--seeds", _CONFIRMING_SEEDS, *given, "--prompt-file", str(file), "--out", folder]
        for folder, file in files.items()
    )
    return tuple(join(["sokoban", *words]) for words in (*evals, ["compare", *files]))


def _print_forecast(forecast: "TuningForecast") -> None:
    from sokoban_ladder.models.prices import dollars_text

    if forecast.finished:
        return print("This tuning is finished, and sends no more requests.")
    sizes = forecast.sizes
    return print(
        f"Requests: up to about {forecast.requests:,} more; {forecast.spent_requests:,} are spent\n"
        f"Dollars: {dollars_text(forecast.dollars)} for those, if answers are short\n"
        f"Search: about {counted(forecast.steps, 'step')}, each on {sizes.training} training"
        f" puzzles; a candidate that gains is judged on {sizes.choosing} choosing puzzles\n"
        f"Final test: {sizes.final} puzzles for each of two prompts, budget allowing"
    )


def _print_summary(summary: "TuningSummary", folder: Path) -> None:
    from sokoban_ladder.cli.terminal import Terminal
    from sokoban_ladder.models.prices import dollars_text
    from sokoban_ladder.reports.pages import REPORT

    terminal = Terminal()
    dollars = "" if summary.dollars is None else f", {dollars_text(summary.dollars)}"
    ending = f" The search ended because {summary.ending}." if summary.ending else ""
    terminal.say(
        f"{summary.model}: {counted(summary.steps, 'step')},"
        f" {counted(len(summary.candidates) - 1, 'candidate')},"
        f" {counted(summary.requests, 'request')}{dollars}.{ending}"
    )
    if summary.before and summary.after:
        tested = {"start": summary.before, f"candidate {summary.finalist}": summary.after}
        terminal.table(
            ["Final test", ">Points", ">95% interval", "Costliest mistake"],
            [
                (
                    *it.line(name)[:3],
                    it.diagnosis[0].title if it.diagnosis else "",
                )
                for name, it in tested.items()
            ],
        )
    terminal.say(summary.sentence, "bold")
    terminal.say(f"The report is {folder / REPORT}")
    if summary.confirm:
        terminal.say(
            "To confirm the gain in whole episodes (--dry-run shows what an eval costs):\n"
            + "\n".join(summary.confirm)
        )
