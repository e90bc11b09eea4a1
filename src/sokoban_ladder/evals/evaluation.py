"""Play what a folder lacks, and write its tables, summary and report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sokoban_ladder.common.files import write_whole
from sokoban_ladder.common.parallel import cores
from sokoban_ladder.evals.figures import Figures, figures_of
from sokoban_ladder.evals.folder import Folder
from sokoban_ladder.evals.records import Finished, Scored
from sokoban_ladder.evals.report import write_report
from sokoban_ladder.evals.scripted_runs import play_scripted
from sokoban_ladder.evals.settings import Task
from sokoban_ladder.evals.spending import tokens_spent
from sokoban_ladder.evals.tables import write_tables
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.history import Turn
from sokoban_ladder.policies.entrant import Entrant
from sokoban_ladder.policies.model.budget import Budget
from sokoban_ladder.runner import Listener

MODEL_CONCURRENCY = 8
SUMMARY, REPORT = "summary.json", "report.html"


class Throttle(NamedTuple):
    """How an evaluation is run. None of it changes a result, so it may differ on a resume."""

    concurrency: int | None = None
    ray: str | None = None
    max_total_tokens: int | None = None
    requests_per_minute: int | None = None


@dataclass
class _Tally(Listener):
    show: Callable[[int, str], None]
    episodes: int
    budget: Budget | None = None
    errors: int = 0
    solved: int = 0
    levels: int = 0

    def count(self, finished: Finished) -> None:
        self.episodes += 1
        if isinstance(finished.record, Scored):
            self.solved += finished.record.results.levels_solved
            self.levels += finished.record.results.level_count
        else:
            self.errors += 1
        self._report()

    def turn_played(self, episode: Episode, turn: Turn) -> None:
        self._report()

    def _report(self) -> None:
        notes = [
            f"{self.solved / self.levels:.0%} solved" if self.levels else "",
            f"{self.budget.spent:,} tokens" if self.budget else "",
            f"{self.errors} errors" if self.errors else "",
        ]
        self.show(self.episodes, ", ".join(filter(None, notes)))


def play_tasks(
    folder: Folder,
    entrant: Entrant,
    tasks: Sequence[Task],
    throttle: Throttle,
    show: Callable[[int, str], None],
) -> str | None:
    """Returns why it stopped early, if it did. `show` is told how many are done, and a note."""
    tally = _Tally(show, 0)

    def keep(finished: Finished) -> None:
        folder.save(finished)
        tally.count(finished)

    if not tasks:
        return None
    if isinstance(entrant.who, str):
        play_scripted(entrant.who, tasks, throttle.concurrency or cores(), throttle.ray, keep)
        return None

    from sokoban_ladder.evals.model_runs import ModelRun

    tally.budget = budget = Budget(
        tokens_spent(folder), throttle.max_total_tokens, throttle.requests_per_minute
    )
    ModelRun(entrant.who, folder, budget, keep, tally).play(
        tasks, throttle.concurrency or MODEL_CONCURRENCY
    )
    return budget.closed_because if folder.missing(tasks) else None


def write_findings(folder: Folder, tasks: Sequence[Task]) -> Figures:
    """They cover every episode in the folder, also those of earlier commands."""
    unfinished = sum(folder.record(task.key) is None for task in tasks)
    figures = figures_of(folder.settings(), folder.records(), unfinished)
    write_tables(folder)
    write_report(folder.path / REPORT, folder, figures)
    write_whole(folder.path / SUMMARY, figures.model_dump_json(indent=2) + "\n", replace=True)
    return figures
