from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from sokoban_ladder.cli import flags
from sokoban_ladder.common.text import counted
from sokoban_ladder.options import TuningOptions

if TYPE_CHECKING:
    from sokoban_ladder.tuning.next_steps import NextSteps
    from sokoban_ladder.tuning.tuning import TuningForecast
    from sokoban_ladder.tuning.tuning_summary import TuningSummary


def tune(
    options: TuningOptions,
    model: flags.ModelFlags,
    dry_run: flags.DryRun = False,
    json: flags.AsJson = False,
) -> None:
    """Improve a prompt against the solver, and test the gain on new puzzles.

    The same command again goes on where it stopped, and reuses every answer already paid for.
    """
    from sokoban_ladder.cli.choices import choose_model
    from sokoban_ladder.cli.folders import exiting_if_stopped
    from sokoban_ladder.cli.terminal import print_json
    from sokoban_ladder.tuning.tuning import Tuning

    tuning = Tuning(choose_model(model), options, _next_steps(model, options))
    if dry_run:
        forecast = tuning.forecast()
        return print_json(forecast.as_dict()) if json else _print_forecast(forecast)
    with exiting_if_stopped():
        tuning.run(lambda it: print_json(it.as_dict()) if json else _print_summary(it, tuning.out))
    return None


def _next_steps(model: flags.ModelFlags, options: TuningOptions) -> "NextSteps":
    from sokoban_ladder.tuning.next_steps import NextSteps

    player = vars(model) | {"prompt": None, "prompt_file": None}
    player |= {"hide": options.hide or None, "board": options.board, "reply": options.reply}
    player |= {"price": options.price, "rpm": options.requests_per_minute}
    coach = {name: it for name, it in vars(options).items() if name.startswith("coach")}
    return NextSteps(Path(options.out or ""), [*_words(player)], [*_words(coach)])


def _words(given: Mapping[str, object]) -> Iterator[str]:
    for name, value in given.items():
        if value is not None and value is not False:
            yield from (flags.flag_name(name), *[str(value)] * (value is not True))


def _print_forecast(forecast: "TuningForecast") -> None:
    from sokoban_ladder.models.prices import dollars_text

    if forecast.finished:
        return print("This tuning is finished, and sends no more requests.")
    sizes = forecast.sizes
    return print(
        f"Requests: up to about {forecast.requests:,} more; {forecast.spent_requests:,} are spent\n"
        f"Dollars: {dollars_text(forecast.dollars)} for those at the least, with no thinking\n"
        f"Search: about {counted(forecast.steps, 'step')}, each on {sizes.training} training"
        f" puzzles; a candidate that gains is judged on {sizes.choosing} choosing puzzles\n"
        f"Final test: {sizes.final} puzzles for each of two prompts, budget allowing"
    )


def _print_summary(summary: "TuningSummary", folder: Path) -> None:
    from sokoban_ladder.cli.terminal import Terminal
    from sokoban_ladder.models.prices import dollars_text
    from sokoban_ladder.reports.pages import REPORT
    from sokoban_ladder.tasks.display import POINTS, Line

    terminal = Terminal()
    dollars = "" if summary.dollars is None else f", {dollars_text(summary.dollars)}"
    terminal.say(
        f"{summary.model}: {counted(summary.steps, 'step')},"
        f" {counted(len(summary.candidates) - 1, 'candidate')},"
        f" {counted(summary.requests, 'request')}{dollars}."
    )
    for note in summary.model_copy(update={"stopped": ""}).notes():  # stderr has that
        terminal.say(note)
    if summary.before and summary.after:
        tested = {"start": summary.before, f"candidate {summary.finalist}": summary.after}
        terminal.table(
            ["Final test", ">Points", ">95% interval", "Costliest mistake"],
            [
                (
                    *Line.of(name, it.points, POINTS)[:3],
                    it.diagnosis[0].title if it.diagnosis else "",
                )
                for name, it in tested.items()
            ],
        )
    terminal.say(summary.sentence, "bold")
    terminal.say(f"The report is {folder / REPORT}")
    terminal.say("\n".join([summary.advice, *summary.next_commands]))
