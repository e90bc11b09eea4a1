"""This module plays a study, and prints its comparison or its likely cost."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import typer

from sokoban_ladder.cli.compare import print_ranking
from sokoban_ladder.cli.folders import (
    command_to_resume,
    dollars_in_words,
    exiting_if_stopped,
    on_every_core,
)
from sokoban_ladder.cli.process import EXIT_ERRORS, complain
from sokoban_ladder.cli.terminal import Terminal, print_json
from sokoban_ladder.common.blocking import wait_for
from sokoban_ladder.common.parallel import cores
from sokoban_ladder.common.text import counted, in_flags
from sokoban_ladder.experiments.experiment import Experiment
from sokoban_ladder.experiments.forecast import Forecast, total_of
from sokoban_ladder.experiments.leaderboard import Leaderboard
from sokoban_ladder.experiments.study import Combination, StudyJob, StudyResults, forecast_study
from sokoban_ladder.measuring import run_study
from sokoban_ladder.models.budget import Budget, BudgetClosedError
from sokoban_ladder.models.prices import dollars_text
from sokoban_ladder.reports.pages import REPORT

_MOST_WORKERS = 8  # that draw reports; each takes about 200 MB


def run_and_print_study(job: StudyJob[Any], json: bool) -> None:
    """Play a study, and print its comparison.

    The program exits with a failing status if play stopped early, if a combination was left out, or
    if any episode or puzzle ended in an error.
    """
    job = replace(job, combinations=[_on_every_core(each) for each in job.combinations])
    players = [each.experiment.player for each in job.combinations]

    def show(results: StudyResults, board: Leaderboard | None) -> None:
        if json:
            _print_as_json(results, board)
        else:
            _print_in_words(results, board)

    with exiting_if_stopped(command_to_resume(players)):
        study = wait_for(run_study(job, show, workers=min(cores(), _MOST_WORKERS)))
        if study.stopped:
            raise BudgetClosedError(study.stopped)
    if study.refused or any(evaluation.errors for evaluation in study.evaluations.values()):
        raise typer.Exit(EXIT_ERRORS)


def _on_every_core(combination: Combination[Any]) -> Combination[Any]:
    """Return a combination in which a scripted policy plays on every core, as it does alone."""
    experiment = combination.experiment
    job = on_every_core(experiment.job, experiment.player)
    return Combination(combination.name, Experiment(job, experiment.player, experiment.sample_set))


def _print_as_json(results: StudyResults, board: Leaderboard | None) -> None:
    folders = [*results.played, *results.others]
    print_json(
        {
            **(board.as_dict() if board else {}),
            "report": str(results.path / REPORT) if board else None,
            "folders": {folder.path.name: folder.summary.as_dict() for folder in folders},
            "refused": results.refused,
            "stopped": results.stopped,
        }
    )


def _print_in_words(results: StudyResults, board: Leaderboard | None) -> None:
    if board:
        print_ranking(board, results.path / REPORT)
    else:
        Terminal().say("Nothing has a score yet, so there is no comparison.")
    total = Budget()
    for folder in (*results.played, *results.others):
        total.account(price=folder.folder.asked.price, usage=folder.usage)
    if total.in_words:
        Terminal().say(f"The study has cost {total.in_words}.")
    _complain_of(results.refused)


def _complain_of(refused: Mapping[str, str]) -> None:
    """Name the combinations that were left out, under each reason."""
    for why in dict.fromkeys(refused.values()):
        names = [name for name in refused if refused[name] == why]
        complain(f"could not play {', '.join(names)}: {why}")


def print_study_forecast(job: StudyJob[Any], json: bool) -> None:
    """Print what each folder of a study will cost, and the total. Nothing is sent or written."""
    folders, refused = forecast_study(job)
    total = total_of(folders.values())
    if json:
        by_name = {name: forecast.as_dict() for name, forecast in folders.items()}
        print_json({"folders": by_name, "total": total.as_dict(), "refused": refused})
        return
    terminal = Terminal()
    units = f"{job.first.job.task.unit.capitalize()}s"
    headings = ["Folder", f">{units}", ">Requests", ">Dollars", ">With thinking", ">Worst case"]
    rows = [_forecast_row(name, forecast) for name, forecast in folders.items()]
    rows.append(_forecast_row(f"All {counted(len(folders), 'folder')}", total))
    terminal.table(headings, rows, wraps=False)
    terminal.say(in_flags(f"Dollars: {dollars_in_words(total)}"))
    limit = job.first.job.spending.limit
    likely = (total.dollars_with_thinking or total.dollars or 0) + (total.spent_dollars or 0)
    if limit and likely > limit.dollars:
        terminal.say(f"--max-dollars {limit.dollars:g} is likely to stop the study before its end.")
    _complain_of(refused)


def _forecast_row(name: str, forecast: Forecast) -> list[str]:
    return [
        name,
        f"{forecast.episodes:,}",
        f"{forecast.requests:,}",
        dollars_text(forecast.dollars),
        dollars_text(forecast.dollars_with_thinking or forecast.dollars),
        dollars_text(forecast.most_dollars),
    ]
