"""This module plays a folder or a study, writes its reports, and returns its results."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic

from sokoban_ladder.experiments.effects import every_effect
from sokoban_ladder.experiments.experiment import Experiment
from sokoban_ladder.experiments.job import Job
from sokoban_ladder.experiments.leaderboard import Leaderboard, rank
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.experiments.study import StudyJob, StudyResults, play_study
from sokoban_ladder.policies.interfaces import Player
from sokoban_ladder.reports.leaderboard_page import remove_leaderboard, write_leaderboard
from sokoban_ladder.reports.pages import REPORT, write_every_report, write_reports
from sokoban_ladder.tasks.summary import Figures


@dataclass(frozen=True)
class Evaluation(Generic[Figures]):
    """An `Evaluation` holds the results of `evaluate`, `exam`, `horizon` or `skills`.

    It includes any results that earlier calls saved in the same `folder`. `scores` and `errors` are
    keyed by the id of an episode or puzzle, such as "seed-7". If a limit on spending left some
    unplayed, `stopped` says which limit.
    """

    summary: Figures = field(repr=False)
    scores: dict[str, int]
    errors: dict[str, str]
    stopped: str | None
    folder: Path | None


@dataclass(frozen=True)
class Study(Generic[Figures]):
    """A `Study` holds the results of several combinations of agents and settings.

    `evaluations` has each folder's results, and `refused` says why any combination was left out.
    Both are keyed by the name of its subfolder. `comparison` is what `sokoban compare --json`
    prints, or None if nothing has a score.
    """

    evaluations: dict[str, Evaluation[Figures]] = field(repr=False)
    comparison: dict[str, Any] | None = field(repr=False)
    refused: dict[str, str]
    stopped: str | None
    folder: Path | None


async def run_experiment(
    job: Job[Any, Figures], player: Player, on_end: Callable[[Snapshot], object] = lambda _: None
) -> Evaluation[Figures]:
    """Measure `player` on the episodes or puzzles of `job`, and return the results.

    If the job has a results folder, only the samples not yet saved there are played, and reports
    are written there. `on_end` is called with the results when play ends. If an exception ended
    play, it is raised after that call.
    """
    published: list[Snapshot] = []

    def publish(results: Snapshot) -> None:
        published.append(results)
        if job.destination.path:
            write_reports(results)
        if not results.stale:
            on_end(results)

    stopped = await Experiment(job, player).run(publish)
    return _evaluation(published[-1], stopped, folder=job.destination.path)


def _evaluation(snapshot: Snapshot, stopped: str | None, folder: Path | None) -> Evaluation[Any]:
    """Return a folder's results in the form that the Python functions give."""
    value_of = snapshot.task.ranking.value
    return Evaluation(
        summary=snapshot.summary,
        scores={str(result.id): int(value_of(result.row)) for result in snapshot.results},
        errors={str(sample_id): error for sample_id, error in snapshot.errors.items()},
        stopped=stopped,
        folder=folder,
    )


async def run_study(
    job: StudyJob[Figures],
    on_end: Callable[[StudyResults, Leaderboard | None], object] = lambda *_: None,
    workers: int = 1,
) -> Study[Figures]:
    """Play every combination of a study, and return the results with their comparison.

    If the job has a folder, the reports are written there. `on_end` is called when play ends, even
    by an exception. Its leaderboard is None if nothing has a score yet. Up to `workers` processes
    draw the reports.
    """
    is_kept = job.first.job.destination.path is not None
    studies: list[Study[Figures]] = []

    def start(results: StudyResults) -> None:
        if is_kept:
            remove_leaderboard(results.path / REPORT)
            write_every_report(results.played)

    def end(results: StudyResults) -> None:
        board = None
        compared = results.compared
        if any(folder.results for folder in compared):
            board = rank(compared, unread=[], least=1, effects_in=every_effect)
        if is_kept:
            write_every_report(results.played, workers)
            remove_leaderboard(results.path / REPORT)
            if board:
                write_leaderboard(results.path / REPORT, board)
        on_end(results, board)
        studies.append(_study(results, board, is_kept))

    await play_study(job, start, end)
    return studies[0]


def _study(results: StudyResults, board: Leaderboard | None, is_kept: bool) -> Study[Any]:
    """Return a study's results in the form that the Python functions give."""
    evaluations = {
        folder.path.name: _evaluation(
            folder,
            stopped=results.stopped if folder.summary.unfinished else None,
            folder=folder.path if is_kept else None,
        )
        for folder in results.compared
    }
    return Study(
        evaluations=evaluations,
        comparison=board.as_dict() if board else None,
        refused=results.refused,
        stopped=results.stopped,
        folder=results.path if is_kept else None,
    )
