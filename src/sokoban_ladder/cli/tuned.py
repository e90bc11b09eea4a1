"""A tuning in the terminal."""

from pathlib import Path

from sokoban_ladder.cli.terminal import Terminal
from sokoban_ladder.common.text import counted
from sokoban_ladder.evals import wording
from sokoban_ladder.evals.session import REPORT
from sokoban_ladder.models.prices import dollars_text
from sokoban_ladder.tuning.outcome import Outcome
from sokoban_ladder.tuning.session import TuningForecast


def print_forecast(forecast: TuningForecast) -> None:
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


def print_outcome(outcome: Outcome, folder: Path) -> None:
    terminal = Terminal()
    dollars = "" if outcome.dollars is None else f", {dollars_text(outcome.dollars)}"
    ending = f" The search ended because {outcome.ending}." if outcome.ending else ""
    terminal.say(
        f"{outcome.model}: {counted(outcome.steps, 'step')},"
        f" {counted(len(outcome.candidates) - 1, 'candidate')},"
        f" {counted(outcome.requests, 'request')}{dollars}.{ending}"
    )
    if outcome.before and outcome.after:
        tested = {"start": outcome.before, f"candidate {outcome.finalist}": outcome.after}
        terminal.table(
            ["Final test", ">Points", ">95% interval", "Costliest mistake"],
            [
                (
                    *wording.line(name, it.points, wording.POINTS)[:3],
                    it.diagnosis[0].title if it.diagnosis else "",
                )
                for name, it in tested.items()
            ],
        )
    terminal.say(outcome.sentence, "bold")
    terminal.say(f"The report is {folder / REPORT}")
    if outcome.confirm:
        terminal.say(
            "To confirm the gain in whole episodes (--dry-run shows what an eval costs):\n"
            + "\n".join(outcome.confirm)
        )
