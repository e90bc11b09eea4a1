"""A model's episodes, many at once on one connection."""

import asyncio
import logging
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from sokoban_ladder.common.text import printable
from sokoban_ladder.evals.folder import Folder
from sokoban_ladder.evals.records import Broken, Finished, finish
from sokoban_ladder.evals.scripted_runs import pusher_beside
from sokoban_ladder.evals.settings import Task
from sokoban_ladder.evals.spending import Gate, GateClosedError, Gated
from sokoban_ladder.ladder import start_episode
from sokoban_ladder.policies.entrant import Entrant
from sokoban_ladder.policies.model.connection import Connection
from sokoban_ladder.policies.model.pace import Pace
from sokoban_ladder.policies.model.policy import ModelPolicy
from sokoban_ladder.policies.model.prompt import system_prompt
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.policies.model.transcript import TRANSCRIPT
from sokoban_ladder.runner import Listener, play_episode

DRAIN_SECONDS = 5
MAX_ERRORS_RUNNING = 25

log = logging.getLogger(__name__)


@dataclass
class ModelRun:
    spec: ModelSpec
    folder: Folder
    gate: Gate
    keep: Callable[[Finished], None]
    listener: Listener
    _errors_running: int = 0
    _interrupted: bool = False

    def play(self, tasks: Sequence[Task], concurrency: int, per_minute: int | None) -> None:
        """Ctrl-C lets the answers in flight arrive, briefly, since they are paid for."""
        handler = signal.getsignal(signal.SIGINT)
        solver = ThreadPoolExecutor(2)
        try:
            asyncio.run(
                self._play_all(iter(tasks), min(concurrency, len(tasks)), per_minute, solver)
            )
        except asyncio.CancelledError:
            self._interrupted = True
        finally:
            signal.signal(signal.SIGINT, handler)
            solver.shutdown(cancel_futures=True)
        if self._interrupted:
            raise KeyboardInterrupt

    async def _play_all(
        self, tasks: Iterator[Task], lanes: int, per_minute: int | None, solver: ThreadPoolExecutor
    ) -> None:
        async with Connection(
            self.spec, Pace(per_minute).admit if per_minute else None
        ) as connection:
            playing = [
                asyncio.create_task(self._lane(tasks, connection, solver)) for _ in range(lanes)
            ]
            together, loop = asyncio.gather(*playing), asyncio.get_running_loop()
            signal.signal(
                signal.SIGINT, lambda *_: loop.call_soon_threadsafe(self._drain, together.cancel)
            )
            try:
                await together
            finally:
                for lane in playing:
                    lane.cancel()
                await asyncio.gather(*playing, return_exceptions=True)

    def _drain(self, cancel: Callable[[], object]) -> None:
        if not self._interrupted:
            log.info(
                "Stopping. Answers on their way get %d s; Ctrl-C again drops them.", DRAIN_SECONDS
            )
        asyncio.get_running_loop().call_later(0 if self._interrupted else DRAIN_SECONDS, cancel)
        self._interrupted = True
        self.gate.close("interrupted")

    async def _lane(
        self, tasks: Iterator[Task], connection: Connection, solver: ThreadPoolExecutor
    ) -> None:
        for task in tasks:
            try:
                finished = await self._play_one(task, connection, solver)
            except GateClosedError:
                return
            self.keep(finished)
            self._errors_running = (
                self._errors_running + 1 if isinstance(finished.record, Broken) else 0
            )
            if self._errors_running >= MAX_ERRORS_RUNNING:
                self.gate.close(f"{MAX_ERRORS_RUNNING} episodes in a row were errors")

    async def _play_one(
        self, task: Task, connection: Connection, solver: ThreadPoolExecutor
    ) -> Finished:
        episode = start_episode(task.config, Entrant(self.spec).player, task.levels)
        pusher = solver.submit(pusher_beside, episode)  # while the provider thinks
        transcript = self.folder.episode(task.key) / TRANSCRIPT
        model = connection.for_episode(transcript, partial(Gated, self.gate))
        policy = ModelPolicy(model, system_prompt(task.config, self.spec.strategy))
        if error := await play_episode(episode, policy, self.listener):
            log.warning("%s: %s", task.key, printable(str(error)))
            return Finished(Broken(key=task.key, error=episode.settled().stop_detail), {})
        baseline = await asyncio.wrap_future(pusher)
        return await asyncio.wrap_future(
            solver.submit(finish, task.key, episode, baseline, model.answers)
        )
