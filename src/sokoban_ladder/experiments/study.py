"""This module plays a study: a folder for each combination of settings, all on one budget."""

import asyncio
import logging
import shutil
from collections.abc import AsyncIterator, Callable, Hashable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass, field, replace
from functools import cache, partial
from math import inf
from pathlib import Path
from typing import Any, Generic, NamedTuple

from sokoban_ladder.common.blocking import Worker, heed_ctrl_c
from sokoban_ladder.common.errors import AbortError, InputError
from sokoban_ladder.common.locks import sole_writer
from sokoban_ladder.common.progress import Advance, progress
from sokoban_ladder.common.text import counted
from sokoban_ladder.experiments.claiming import concluding
from sokoban_ladder.experiments.experiment import Experiment, Sitting, or_temporary, recording_stops
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.experiments.forecast import Forecast, first_reserve, forecast_of
from sokoban_ladder.experiments.grid import Grid, mark_as_study, subfolders
from sokoban_ladder.experiments.lockstep import Entrant, Lockstep
from sokoban_ladder.experiments.scheduling import GRADERS, Company
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.models.budget import Budget
from sokoban_ladder.runs.opening import Destination
from sokoban_ladder.tasks.summary import Figures
from sokoban_ladder.tasks.task import Sample

_SECONDS_BETWEEN_REPORTS = 0.5

log = logging.getLogger(__name__)


class Combination(NamedTuple, Generic[Figures]):
    """A `Combination` is one player with one choice of settings, and a name for its subfolder."""

    name: str
    experiment: Experiment[Figures]


@dataclass(frozen=True)
class StudyJob(Generic[Figures]):
    """A `StudyJob` holds the checked options of a command that plays several combinations.

    The combinations' jobs all have the same task, destination and limits. `refused` says why each
    other combination that was asked for cannot be played, by its name.
    """

    combinations: Sequence[Combination[Figures]]
    refused: Mapping[str, str]

    @property
    def first(self) -> Experiment[Figures]:
        return self.combinations[0].experiment

    def placed(self, path: Path) -> tuple[dict[Path, Experiment[Figures]], list[Folder]]:
        """Return the experiments by their subfolders of `path`, and the study's other folders."""
        grid = Grid(path, self.first.settings)
        paths = grid.places([(name, experiment.settings) for name, experiment in self.combinations])
        experiments = {
            path: combination.experiment
            for path, combination in zip(paths, self.combinations, strict=True)
        }
        return experiments, [folder for folder in grid.earlier if folder.path not in experiments]


@dataclass
class StudyResults:
    """`StudyResults` holds what a study's folders contained when play ended."""

    path: Path
    refused: dict[str, str] = field(default_factory=dict)  # why each was left out, by its name
    played: list[Snapshot] = field(default_factory=list)  # the folders of this command
    others: list[Snapshot] = field(default_factory=list)  # those that earlier commands made
    stopped: str | None = None  # the limit on spending that left samples unplayed

    @property
    def compared(self) -> list[Snapshot]:
        """Return the folders to compare, in the study's order, but for any that failed in play."""
        sound = [folder for folder in self.played if folder.path.name not in self.refused]
        by_path = {folder.path: folder for folder in (*sound, *self.others)}
        return [by_path[path] for path in subfolders(self.path) if path in by_path]

    def refuse(self, name: str, why: object) -> None:
        """Leave a combination out of the study. Each different reason is logged once."""
        if str(why) not in self.refused.values():
            log.warning("Going on without %s: %s", name, why)
        self.refused[name] = str(why)


class StudyForecast(NamedTuple):
    """A `StudyForecast` estimates what each folder of a study will cost, by the folder's name."""

    folders: dict[str, Forecast]
    refused: dict[str, str]


def forecast_study(job: StudyJob[Any]) -> StudyForecast:
    """Return what it will cost to finish a study. No request is sent, and no file is written."""
    forecast = StudyForecast({}, dict(job.refused))
    with or_temporary(job.first.job.destination) as destination:
        experiments, _ = job.placed(destination.path or Path())
        for path, experiment in experiments.items():
            try:
                forecast.folders[path.name] = forecast_of(
                    experiment, destination._replace(path=path)
                )
            except InputError as error:
                forecast.refused[path.name] = str(error)
    if not forecast.folders:
        raise nothing_to_play(forecast.refused)
    return forecast


def nothing_to_play(refused: Mapping[str, str]) -> InputError:
    """Return the error for a study whose combinations were all refused, with each reason once."""
    names_by_reason = {why: name for name, why in reversed(list(refused.items()))}
    if len(names_by_reason) == 1:
        return InputError(*names_by_reason)
    reasons = [f"{name}: {why}" for why, name in reversed(names_by_reason.items())]
    return InputError("\n".join(["no combination can be played", *reasons]))


async def play_study(
    job: StudyJob[Any],
    on_start: Callable[[StudyResults], None],
    on_end: Callable[[StudyResults], None],
) -> None:
    """Play the samples that a study's folders still lack.

    `on_start` gets the folders that are about to change, with their results marked as out of date.
    `on_end` gets all the folders when play ends, even by an exception. Both are called while the
    folders are locked.
    """
    spending = job.first.job.spending
    budget = Budget(spending.limit, spending.requests_per_minute, is_study=True)
    async with AsyncExitStack() as locks:
        destination = locks.enter_context(or_temporary(job.first.job.destination))
        path = destination.path or Path()
        locks.enter_context(sole_writer(path))
        experiments, others = job.placed(path)
        results = StudyResults(path)
        # This is called after the subfolders are unlocked.
        locks.callback(
            _remove_refused, results, [each for each in experiments if not each.exists()]
        )
        sittings, unopened = await _open(experiments, destination, budget, locks)
        refused = {**job.refused, **unopened}
        if not sittings:
            raise nothing_to_play(refused)
        mark_as_study(path, [sitting.folder.path.name for sitting in sittings])
        for name, why in refused.items():
            results.refuse(name, why)

        opened = {sitting.folder.path for sitting in sittings}
        others += [Folder(each) for each in experiments.keys() - opened if Folder(each).exists]
        for folder in others:  # the limits are for all that the study has cost
            results.others.append(snapshot := Snapshot(folder, passes_over_damage=True))
            account = budget.account(price=folder.asked.price, usage=snapshot.usage)
            if account.dollars is None and budget.limit.dollars < inf:
                log.warning(
                    "`max_dollars=` counts nothing for %s, which has no price.", folder.path
                )

        def conclude() -> None:
            results.played = [Snapshot(sitting.folder) for sitting in sittings]
            playable = (each for each in sittings if each.folder.path.name not in results.refused)
            if budget.closed_because and not all(each.is_finished for each in playable):
                results.stopped = budget.closed_because
            on_end(results)

        with concluding(conclude):
            if unfinished := [sitting for sitting in sittings if sitting.unplayed]:
                with recording_stops(unfinished):
                    on_start(replace(results, played=[sitting.so_far for sitting in unfinished]))
                    await _Play(unfinished, budget, results).run()


def _remove_refused(results: StudyResults, new_paths: list[Path]) -> None:
    """Remove each new subfolder whose combination was refused before it cost anything."""
    for folder in results.played:
        is_empty = not (folder.results or folder.usage.tokens or folder.folder.holds_answers())
        if is_empty and folder.path in new_paths and folder.path.name in results.refused:
            shutil.rmtree(folder.path, ignore_errors=True)


async def _open(
    experiments: Mapping[Path, Experiment[Any]],
    destination: Destination,
    budget: Budget,
    locks: AsyncExitStack,
) -> tuple[list[Sitting], dict[str, str]]:
    """Lock and open each experiment's folder. Return those opened, and why any others were not."""
    sittings = []
    refused = {}
    with progress("Folders opened", len(experiments)) as advance:
        for done, (path, experiment) in enumerate(experiments.items(), 1):
            heed_ctrl_c()
            opening = experiment.sitting(destination._replace(path=path), budget)
            try:
                sittings.append(await locks.enter_async_context(opening))
            except InputError as error:
                refused[path.name] = str(error)
            advance(done)
    return sittings, refused


class _Play:
    """A `_Play` plays the unfinished folders of a study side by side, under one progress bar."""

    def __init__(self, sittings: list[Sitting], budget: Budget, results: StudyResults) -> None:
        self._sittings = sittings
        self._budget = budget
        self._results = results
        self._done: dict[Sitting, int] = {}  # samples
        # A scripted policy asks no server and costs nothing, so it need not take turns.
        self._entrants = {
            sitting: _entrant(sitting)
            for sitting in sittings
            if sitting.experiment.player.concurrency
        }
        self._lockstep = Lockstep(budget, list(self._entrants.values()))
        self._one_script_at_a_time = asyncio.Lock()

    async def run(self) -> None:
        """Play every folder until it is finished, is refused, or the budget is spent."""
        task = self._sittings[0].folder.task
        total = sum(len(sitting.unplayed) for sitting in self._sittings)
        what = f"{task.unit.capitalize()}s in {counted(len(self._sittings), 'folder')}"
        async with AsyncExitStack() as stack:
            show = stack.enter_context(progress(what, total))
            graders = [stack.enter_context(closing(Worker())) for _ in range(GRADERS)]
            samples = await stack.enter_async_context(_made_once(self._sittings))
            plays = [
                asyncio.create_task(self._play(sitting, samples[sitting], graders))
                for sitting in self._sittings
            ]
            reporting = asyncio.create_task(self._keep_watch(show))
            try:
                await asyncio.gather(*plays)
            finally:
                for running in (*plays, reporting):
                    running.cancel()
                await asyncio.gather(*plays, reporting, return_exceptions=True)

    async def _play(
        self, sitting: Sitting, samples: Sequence[Sample[Any]], graders: Sequence[Worker]
    ) -> None:
        """Play one folder. If its provider or its agent fails for good, leave only that one out."""
        name = sitting.folder.path.name

        def count(done: int, note: str = "") -> None:
            self._done[sitting] = done

        entrant = self._entrants.get(sitting)
        try:
            if entrant:
                company = Company(name, partial(self._lockstep.turn, entrant), graders)
                await sitting.scheduler(count, company).run(samples)
            else:
                async with self._one_script_at_a_time:
                    await sitting.scheduler(count).run(samples)
        except (AbortError, InputError) as error:
            sitting.record_end(error)
            self._results.refuse(name, error)
        else:
            sitting.record_end()
            if why := sitting.account.own_stop:
                self._results.refuse(name, why)
        finally:
            if entrant:
                self._lockstep.leave(entrant)

    async def _keep_watch(self, show: Advance) -> None:
        """Show the progress, and let samples begin as costs become known, until cancelled."""
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_REPORTS)
            show(sum(self._done.values()), self._budget.in_words)
            self._lockstep.let_through()


def _entrant(sitting: Sitting) -> Entrant:
    """Return a folder as `Lockstep` sees it, and set aside enough for its first request."""
    experiment = sitting.experiment
    sitting.account.first_reserve = first_reserve(experiment, sitting.so_far, sitting.account)
    total = len(experiment.sample_set.samples)
    return Entrant(
        server=experiment.player.server,
        concurrency=experiment.job.concurrency or experiment.player.concurrency or 1,
        account=sitting.account,
        turns=experiment.sample_set.turns,
        begun=total - len(sitting.unplayed),
        total=total,
    )


@asynccontextmanager
async def _made_once(sittings: list[Sitting]) -> AsyncIterator[dict[Sitting, list[Sample[Any]]]]:
    """Yield each folder's unplayed samples, changed so that the folders share each puzzle.

    A scripted policy that plays in other processes makes its own puzzles there.
    """
    sharing = [sitting for sitting in sittings if sitting.experiment.plays_in_this_process]
    firsts: dict[Hashable, Sample[Any]] = {}
    for sitting in sharing:
        for sample in sitting.unplayed:
            firsts.setdefault(_recipe(sample), sample)
    with sittings[0].folder.task.made_ahead(list(firsts.values())) as ready:
        inputs = {recipe: cache(sample.input) for recipe, sample in zip(firsts, ready, strict=True)}
        samples = {sitting: list(sitting.unplayed) for sitting in sittings}
        for sitting in sharing:
            samples[sitting] = [
                replace(sample, input=inputs[_recipe(sample)]) for sample in sitting.unplayed
            ]
        yield samples


def _recipe(sample: Sample[Any]) -> Hashable:
    """Return a key that is the same for samples whose puzzles are made by the same call."""
    make = sample.input
    return (make.func, make.args) if isinstance(make, partial) else make
