"""This module has one player play the samples that a job's folder still lacks."""

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.progress import Advance, progress
from sokoban_ladder.experiments.claiming import claim, concluding, folder_for, forget_failed_starts
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.experiments.job import Job
from sokoban_ladder.experiments.scheduling import Company, Scheduler
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.experiments.stop import Stop, StopCause
from sokoban_ladder.models.budget import Account, Budget
from sokoban_ladder.policies.interfaces import Player
from sokoban_ladder.policies.scripted import ScriptedPlayer
from sokoban_ladder.runs.opening import Destination, EarlierWork, locked_folder, open_account
from sokoban_ladder.tasks.settings import Settings
from sokoban_ladder.tasks.summary import Figures
from sokoban_ladder.tasks.task import Sample, SampleSet

_NOT_ENDED = Stop(cause=StopCause.NOT_ENDED)


class Experiment(Generic[Figures]):
    """An `Experiment` measures one player on some episodes or puzzles, and saves the results.

    `job` says what to measure and on which episodes or puzzles, and gives the output folder and the
    budget. Creating an experiment raises InputError if the job cannot be run with `player`.
    Experiments on the same samples may share one `sample_set`, so that it is made only once.
    """

    def __init__(
        self, job: Job[Any, Figures], player: Player, sample_set: SampleSet[Any] | None = None
    ) -> None:
        if job.ray is not None and player.concurrency:
            raise InputError("`ray=` is for scripted policies; for others, raise `concurrency=`")
        self.job = job
        self.player = player
        script = player.name if isinstance(player, ScriptedPlayer) else None
        self.sample_set = sample_set or job.sample_set(script)
        if script and self.sample_set.conditions.drawing:
            raise InputError(f"a drawing is for a model or an agent, and not for {script}")
        question = self.sample_set.typical.question
        self.settings = Settings.of(self.sample_set.conditions, player, question)

    @property
    def plays_in_this_process(self) -> bool:
        """Return whether the samples are played here, and not by worker processes or a cluster."""
        is_spread = (self.job.concurrency or 1) > 1 or self.job.ray is not None
        return bool(self.player.concurrency) or not is_spread

    def open(
        self, destination: Destination, may_write: bool = False, budget: Budget | None = None
    ) -> tuple[Snapshot, Account]:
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
        return so_far, open_account(destination, self.player, earlier, spending, budget)

    @asynccontextmanager
    async def sitting(
        self, destination: Destination, budget: Budget | None = None
    ) -> AsyncIterator["Sitting"]:
        """Lock the folder at `destination` and prepare it for play, for an `async with` block.

        Its requests are charged to `budget`, or else to a new one with the job's limits.
        """
        async with locked_folder(destination, self.player):
            so_far, account = self.open(destination, may_write=True, budget=budget)
            claim(so_far.folder, self.settings)
            scored = {result.id for result in so_far.results}
            unscored = [sample for sample in self.sample_set.samples if sample.id not in scored]
            yield Sitting(self, so_far, account, unplayed=so_far.folder.unscored(unscored))

    async def run(self, publish: Callable[[Snapshot], None]) -> str | None:
        """Play the samples that have no score yet, and return why play stopped early, or None.

        Play stops early at a limit, such as the budget. `publish` is called with the results when
        play ends, even by an exception. It is also called before play, with results marked as out
        of date, so that a report exists even if this process is killed.
        """
        with or_temporary(self.job.destination) as destination:
            async with self.sitting(destination) as sitting:
                with concluding(lambda: publish(Snapshot(sitting.folder))):
                    if sitting.unplayed:
                        with recording_stops([sitting]):
                            publish(sitting.so_far)
                            await self._play(sitting)
                stop_reason = sitting.account.closed_because
                return None if not stop_reason or sitting.is_finished else stop_reason

    async def _play(self, sitting: "Sitting") -> None:
        """Play a sitting's unplayed samples, under a progress bar."""
        samples = sitting.unplayed
        with progress(f"{self.job.task.unit.capitalize()}s", len(samples)) as show:
            show = self.player.wrap_progress(show, len(samples))
            await sitting.scheduler(show).run(samples)


@dataclass(frozen=True, eq=False)
class Sitting:
    """A `Sitting` is an experiment whose folder is locked and ready for play."""

    experiment: Experiment[Any]
    so_far: Snapshot  # the results from before this sitting, marked as out of date
    account: Account
    unplayed: Sequence[Sample[Any]]  # in the order in which they are to be played

    @property
    def folder(self) -> Folder:
        return self.so_far.folder

    @property
    def is_finished(self) -> bool:
        """Return whether every sample of the experiment has a score by now."""
        return all(self.folder.played(sample.id) for sample in self.unplayed)

    def record_end(self, error: BaseException | None = None) -> None:
        """Store in the folder what stopped play, if anything did. Only the first call counts.

        `error` is what play raised.
        """
        if self.folder.asked.stop == _NOT_ENDED:
            stop = Stop.of(self.account, error)
            self.folder.save_stop(None if not stop or self.is_finished else stop)

    def scheduler(self, show: Advance, company: Company | None = None) -> Scheduler:
        """Return a scheduler that plays samples into the folder, and tells `show` its progress."""
        return Scheduler(
            folder=self.folder,
            player=self.experiment.player,
            account=self.account,
            show=show,
            concurrency=self.experiment.job.concurrency,
            ray=self.experiment.job.ray,
            company=company,
        )


@contextmanager
def recording_stops(sittings: Sequence[Sitting]) -> Iterator[None]:
    """Store in each folder how the `with` block that plays it ended.

    Until then the folder says that play has not ended, since a killed process can store nothing.
    """
    try:
        for sitting in sittings:
            sitting.folder.save_stop(_NOT_ENDED)
        yield
    except BaseException as error:
        with suppress(InputError):  # a full disk must not hide what went wrong first
            for sitting in sittings:
                sitting.record_end(error)
        raise
    for sitting in sittings:
        sitting.record_end()


@contextmanager
def or_temporary(destination: Destination) -> Iterator[Destination]:
    """Yield the destination, or a temporary folder if the results are not to be kept."""
    if destination.path:
        yield destination
        return
    with TemporaryDirectory() as path:
        yield destination._replace(path=Path(path))
