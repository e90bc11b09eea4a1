"""Play a folder's tasks: many at once in this process, or on every core if they only compute."""

import asyncio
import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from sokoban_ladder.common.blocking import Worker
from sokoban_ladder.common.errors import AbortError, FaultError, InputError
from sokoban_ladder.common.parallel import map_in_order
from sokoban_ladder.common.progress import Advance
from sokoban_ladder.common.text import counted
from sokoban_ladder.evals.episodes import Scored
from sokoban_ladder.evals.folder import Folder
from sokoban_ladder.evals.puzzles import Graded
from sokoban_ladder.evals.records import Broken, Finished, Task, finish
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.history import Turn
from sokoban_ladder.models.budget import Account, Budget, BudgetClosedError, Cost
from sokoban_ladder.models.transcript import Transcript
from sokoban_ladder.policies.base import Entrant, PolicyMaker
from sokoban_ladder.runner import Listener, play_episode

MAX_CONCURRENCY = 512
MAX_ERRORS_RUNNING = 25
MAX_FAULTS_UNPROVEN = 8  # with no answer yet, the settings are the likely cause

log = logging.getLogger(__name__)


class Throttle(NamedTuple):
    """How tasks are run. None of it changes a result, so it may differ on a resume."""

    concurrency: int | None = None
    ray: str | None = None
    max_total_tokens: int | None = None
    max_dollars: float | None = None
    requests_per_minute: int | None = None

    def check(self, entrant: Entrant) -> None:
        if self.ray is not None and entrant.lanes:
            raise InputError("`ray=` is for scripted policies; for others, raise `concurrency=`")
        if self.concurrency not in (None, *range(1, MAX_CONCURRENCY + 1)):
            raise InputError(f"`concurrency=` is from 1 to {MAX_CONCURRENCY}")

    def budget(self, max_requests: int | None = None) -> Budget:
        limit = Cost.limit(max_requests, self.max_total_tokens, self.max_dollars)
        return Budget(limit, self.requests_per_minute)


@dataclass
class Sitting(Listener):
    """One command's work on a folder. `show` is told how many tasks are done, and a note."""

    folder: Folder
    entrant: Entrant
    account: Account
    show: Advance
    _done: int = 0
    _errors: list[str] = field(default_factory=list)
    _errors_running: int = 0
    _solved: int = 0
    _levels: int = 0
    _points: int = 0
    _puzzles: int = 0
    _abort: AbortError | None = None

    async def play(self, tasks: Sequence[Task], throttle: Throttle) -> None:
        """Raises AbortError if no request can succeed, once the answers in flight are kept."""
        if lanes := self.entrant.lanes:
            await self._in_lanes(iter(tasks), min(throttle.concurrency or lanes, len(tasks)))
        else:
            await self._on_cores(tasks, throttle.concurrency or 1, throttle.ray)

    async def _on_cores(self, tasks: Sequence[Task], workers: int, ray: str | None) -> None:
        results, thread = (
            map_in_order(partial(_play_alone, self.entrant), tasks, workers, ray),
            Worker(),
        )
        try:
            while finished := await thread.call(lambda: next(results, None)):
                self._keep(finished)
        finally:
            thread.submit(results.close).result()
            thread.close()

    async def _in_lanes(self, tasks: Iterator[Task], count: int) -> None:
        async with self.entrant.connected(self.account) as policy_for:
            solver = ThreadPoolExecutor(2)
            lanes = [
                asyncio.create_task(self._lane(tasks, policy_for, solver)) for _ in range(count)
            ]
            try:
                for ended in asyncio.as_completed(lanes):
                    await ended
            except BaseException:
                self.account.budget.close("interrupted")
                raise
            finally:
                for lane in lanes:
                    lane.cancel()
                await asyncio.gather(*lanes, return_exceptions=True)
                solver.shutdown(cancel_futures=True)
        if self._abort:
            raise self._abort

    async def _lane(self, tasks: Iterator[Task], policy_for: PolicyMaker, solver: Executor) -> None:
        for task in tasks:
            episode, transcript = task.start(self.entrant.player), self.folder.transcript(task.key)
            try:
                error = await play_episode(episode, policy_for(episode.config, transcript), self)
            except BudgetClosedError:
                return
            except AbortError as abort:
                self._abort = self._abort or abort
                self.account.budget.close(str(abort))
                return
            finishing = solver.submit(finish, task, episode, transcript, error)
            self._keep(await asyncio.wrap_future(finishing))
            unproven = isinstance(error, FaultError) and not self.account.answered
            if self._errors_running >= (MAX_FAULTS_UNPROVEN if unproven else MAX_ERRORS_RUNNING):
                self.account.budget.close(f"{self._errors_running} in a row were errors")

    def _keep(self, finished: Finished) -> None:
        self.folder.save(finished)
        record = finished.record
        self._done += 1
        self._errors_running = self._errors_running + 1 if isinstance(record, Broken) else 0
        if isinstance(record, Scored):
            self._solved += record.results.levels_solved
            self._levels += record.results.level_count
        elif isinstance(record, Graded):
            self._points, self._puzzles = self._points + record.analysis.points, self._puzzles + 1
        elif isinstance(record, Broken):
            again = record.error in self._errors
            log.warning("%s: %s", record.key, record.error if again else finished.told)
            self._errors.append(record.error)
        self._report()

    def turn_played(self, episode: Episode, turn: Turn) -> None:
        self._report()

    def _report(self) -> None:
        notes = [
            f"{self._solved / self._levels:.0%} solved" if self._levels else "",
            f"{self._points / self._puzzles:.2f} points" if self._puzzles else "",
            self.account.budget.in_words,
            counted(len(self._errors), "error") if self._errors else "",
        ]
        self.show(self._done, ", ".join(filter(None, notes)))


def _play_alone(entrant: Entrant, task: Task) -> Finished:
    """A worker needs no disk: it is sent a task, and sends back the files."""
    episode, transcript = task.start(entrant.player), Transcript()

    async def play() -> Exception | None:
        async with entrant.connected(Budget().account()) as policy_for:
            return await play_episode(episode, policy_for(episode.config, transcript))

    return finish(task, episode, transcript, asyncio.run(play()))
