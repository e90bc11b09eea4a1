"""This module has one player play the samples that a job's folder still lacks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.progress import progress
from sokoban_ladder.experiments.claiming import claim, concluding, folder_for, forget_failed_starts
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.experiments.job import Job
from sokoban_ladder.experiments.scheduling import Scheduler
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.models.budget import Account
from sokoban_ladder.policies.interfaces import Player
from sokoban_ladder.runs.opening import Destination, EarlierWork, locked_folder, open_account
from sokoban_ladder.tasks.settings import Settings
from sokoban_ladder.tasks.summary import Figures
from sokoban_ladder.tasks.task import Sample


class Experiment(Generic[Figures]):
    """An `Experiment` measures one player on some episodes or puzzles, and saves the results.

    `job` says what to measure and on which episodes or puzzles, and gives the output folder and the
    budget. Creating an experiment raises InputError if the job cannot be run with `player`.
    """

    def __init__(self, job: Job[Any, Figures], player: Player) -> None:
        if job.ray is not None and player.concurrency:
            raise InputError("`ray=` is for scripted policies; for others, raise `concurrency=`")
        self.job = job
        self.player = player
        self.sample_set = job.sample_set()
        question = self.sample_set.typical.question
        self.settings = Settings.of(self.sample_set.conditions, player, question)

    def open(self, destination: Destination, may_write: bool = False) -> tuple[Snapshot, Account]:
        """Return the results already at `destination`, and an account to charge requests to.

        This experiment's samples are added to the folder's list of requested samples, in memory
        only. Files are changed only if `may_write` is true. Raises InputError if the folder holds
        other files, or results from other settings.
        """
        ids = self.sample_set.ids
        folder = folder_for(destination.path or Path(), self.settings, ids, may_write)
        has_answers = folder.holds_answers()
        if may_write and not has_answers:
            forget_failed_starts(folder.path)
        folder.expect(
            ids,
            price=self.job.spending.price or folder.asked.price,
            listed_price=self.player.price(),
            collection=self.sample_set.collection or folder.asked.collection,
        )
        so_far = Snapshot(folder, stale=True)
        earlier = EarlierWork(so_far.usage, has_answers)
        spending = self.job.spending._replace(price=folder.asked.price)
        return so_far, open_account(destination, self.player, earlier, spending)

    async def run(self, publish: Callable[[Snapshot], None]) -> str | None:
        """Play the samples that have no score yet, and return why play stopped early, or None.

        Play stops early at a limit, such as the budget. `publish` is called with the results when
        play ends, even by an exception. It is also called before play, with results marked as out
        of date, so that a report exists even if this process is killed.
        """
        with _or_temporary(self.job.destination) as destination:
            async with locked_folder(destination, self.player):
                so_far, account = self.open(destination, may_write=True)
                folder = so_far.folder
                claim(folder, self.settings)
                scored = {result.id for result in so_far.results}
                unplayed = [sample for sample in self.sample_set.samples if sample.id not in scored]
                with concluding(lambda: publish(Snapshot(folder))):
                    if unplayed:
                        publish(so_far)
                        await self._schedule(folder, account, folder.unscored(unplayed))
                stop_reason = account.budget.closed_because
                is_finished = not stop_reason or all(map(folder.played, self.sample_set.ids))
        return None if is_finished else stop_reason

    async def _schedule(
        self, folder: Folder, account: Account, samples: Sequence[Sample[Any]]
    ) -> None:
        """Play the samples, and show a progress bar meanwhile."""
        with progress(f"{self.job.task.unit.capitalize()}s", len(samples)) as show:
            scheduler = Scheduler(
                folder=folder,
                player=self.player,
                account=account,
                show=self.player.wrap_progress(show, len(samples)),
                concurrency=self.job.concurrency,
                ray=self.job.ray,
            )
            await scheduler.run(samples)


@contextmanager
def _or_temporary(destination: Destination) -> Iterator[Destination]:
    """Yield the destination, or a temporary folder if the results are not to be kept."""
    if destination.path:
        yield destination
        return
    with TemporaryDirectory() as path:
        yield destination._replace(path=Path(path))
