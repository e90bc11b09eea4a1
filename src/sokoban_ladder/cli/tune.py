"""This module is the `tune` command, which improves a prompt."""

from collections.abc import Mapping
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

    If you run the same command again, it goes on where it stopped, and pays for nothing twice.
    """
    from sokoban_ladder.cli.choices import choose_model
    from sokoban_ladder.cli.folders import exiting_if_stopped
    from sokoban_ladder.cli.terminal import print_json
    from sokoban_ladder.tuning.tuning import Tuning

    tuning = Tuning(choose_model(model), options, _next_steps(model, options))
    if dry_run:
        forecast = tuning.forecast()
        if json:
            print_json(forecast.as_dict())
        else:
            _print_forecast(forecast)
        return

    def on_end(summary: "TuningSummary") -> None:
        if json:
            print_json(summary.as_dict())
        else:
            _print_summary(summary, tuning.out)

    with exiting_if_stopped():
        tuning.run(on_end)


def _next_steps(model: flags.ModelFlags, options: TuningOptions) -> "NextSteps":
    """Return a `NextSteps`, which builds the commands to suggest after `sokoban tune` ends.

    `sokoban tune` improves a prompt with two models: one plays, and the other rewrites the prompt.
    The suggested commands repeat the flags that the user gave for both models.
    """
    from sokoban_ladder.tuning.next_steps import NextSteps

    player = vars(model) | {
        "prompt": None,  # each follow-up command names a prompt file of its own
        "prompt_file": None,
        "hide": options.hide or None,
        "board": options.board,
        "reply": options.reply,
        "price": options.price,
        "rpm": options.requests_per_minute,
    }
    coach = {name: value for name, value in vars(options).items() if name.startswith("coach")}
    return NextSteps(out=Path(options.out or ""), player=_as_flags(player), coach=_as_flags(coach))


def _as_flags(values: Mapping[str, object]) -> list[str]:
    """Return `values` as command-line arguments, so that {"seed": 7} gives ["--seed", "7"].

    True gives the flag alone. None and False are left out.
    """
    words = []
    for name, value in values.items():
        if value is True:
            words.append(flags.flag_name(name))
        elif value is not None and value is not False:
            words += [flags.flag_name(name), str(value)]
    return words


def _print_forecast(forecast: "TuningForecast") -> None:
    from sokoban_ladder.models.prices import dollars_text

    if forecast.finished:
        print("This tuning is finished, and sends no more requests.")
        return
    sizes = forecast.sizes
    print(
        f"Requests: up to about {forecast.requests:,} more; {forecast.spent_requests:,} are spent\n"
        f"Dollars: {dollars_text(forecast.dollars)} for those at the least, with no thinking\n"
        f"Search: about {counted(forecast.steps, 'step')}, each on {sizes.training} training"
        f" puzzles; a candidate that gains is judged on {sizes.choosing} other puzzles\n"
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
    # The cause of an early stop is left out here, since it is printed on stderr.
    for note in summary.model_copy(update={"stopped": ""}).notes():
        terminal.say(note)
    if summary.before and summary.after:
        exams = {"start": summary.before, f"candidate {summary.finalist}": summary.after}
        rows = []
        for name, exam in exams.items():
            line = Line.of(name, exam.points, POINTS)
            costliest_mistake = exam.diagnosis[0].title if exam.diagnosis else ""
            rows.append((line.name, line.mean, line.interval, costliest_mistake))
        terminal.table(["Final test", ">Points", ">95% interval", "Costliest mistake"], rows)
    terminal.say(summary.sentence, style="bold")
    terminal.say(f"The report is {folder / REPORT}")
    terminal.say("\n".join([summary.advice, *summary.next_commands]))
