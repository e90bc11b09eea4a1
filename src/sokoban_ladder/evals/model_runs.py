"""A model's episodes, many at once on one connection."""

import asyncio
import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from sokoban_ladder.common.errors import AbortError
from sokoban_ladder.evals.folder import Folder
from sokoban_ladder.evals.records import Broken, Finished, finish
from sokoban_ladder.evals.scripted_runs import pusher_beside
from sokoban_ladder.evals.settings import Task
from sokoban_ladder.ladder import start_episode
from sokoban_ladder.policies.entrant import Entrant
from sokoban_ladder.policies.model.budget import Budget, BudgetClosedError
from sokoban_ladder.policies.model.connection import Connection
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.runner import Listener, play_episode

MAX_ERRORS_RUNNING = 25
MAX_ERRORS_UNPROVEN = 8  # with no answer yet, the settings are the likely cause

log = logging.getLogger(__name__)


@dataclass
class ModelRun:
    spec: ModelSpec
    folder: Folder
    budget: Budget
    keep: Callable[[Finished], None]
    listener: Listener
    _errors_running: int = 0
    _abort: AbortError | None = None

    def play(self, tasks: Sequence[Task], concurrency: int) -> None:
        """However it stops, the answers in flight may arrive first, since they are paid for."""
        solver = ThreadPoolExecutor(2)
        try:
            asyncio.run(self._play_all(iter(tasks), min(concurrency, len(tasks)), solver))
        finally:
            solver.shutdown(cancel_futures=True)
        if self._abort:
            raise self._abort

    async def _play_all(
        self, tasks: Iterator[Task], lanes: int, solver: ThreadPoolExecutor
    ) -> None:
        async with Connection(self.spec, self.budget, self.folder.holds_work()) as connection:
            playing = [
                asyncio.create_task(self._lane(tasks, connection, solver)) for _ in range(lanes)
            ]
            try:
                for ended in asyncio.as_completed(playing):
                    await ended
            except asyncio.CancelledError:
                self.budget.close("interrupted")
                raise
            finally:
                for lane in playing:
                    lane.cancel()
                await asyncio.gather(*playing, return_exceptions=True)

    async def _lane(
        self, tasks: Iterator[Task], connection: Connection, solver: ThreadPoolExecutor
    ) -> None:
        for task in tasks:
            try:
                finished = await self._play_one(task, connection, solver)
            except BudgetClosedError:
                return
            except AbortError as error:
                self._abort = self._abort or error
                self.budget.close(str(error))
                return
            self.keep(finished)
            self._errors_running = (
                self._errors_running + 1 if isinstance(finished.record, Broken) else 0
            )
            most = MAX_ERRORS_RUNNING if connection.proven else MAX_ERRORS_UNPROVEN
            if self._errors_running >= most:
                self.budget.close(f"{most} episodes in a row were errors")

    async def _play_one(
        self, task: Task, connection: Connection, solver: ThreadPoolExecutor
    ) -> Finished:
        episode = start_episode(task.config, Entrant(self.spec).player, task.levels)
        pusher = solver.submit(pusher_beside, episode)  # while the provider thinks
        transcript = self.folder.transcript(task.key)
        policy = connection.policy(task.config, transcript)
        if error := await play_episode(episode, policy, self.listener):
            log.warning("%s: %s", task.key, error)
            return Finished(Broken(key=task.key, error=episode.settled().stop_detail), {})
        baseline = await asyncio.wrap_future(pusher)
        return await asyncio.wrap_future(
            solver.submit(finish, task.key, episode, baseline, transcript)
        )
