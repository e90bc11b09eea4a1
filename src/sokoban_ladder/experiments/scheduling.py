"""Play a folder's samples: many at once in this process, or on every core if they only compute."""

import asyncio
import logging
from collections import defaultdict, deque
from collections.abc import Sequence
from concurrent.futures import Future, wait
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, islice
from traceback import format_exception

from sokoban_ladder.common.blocking import Worker
from sokoban_ladder.common.errors import AbortError, FaultError, InputError, public_words
from sokoban_ladder.common.parallel import map_in_order
from sokoban_ladder.common.progress import Advance
from sokoban_ladder.common.record import Json
from sokoban_ladder.common.text import counted, one_line
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.game.results import MAX_STOP_DETAIL
from sokoban_ladder.models.budget import Account, Budget, BudgetClosedError
from sokoban_ladder.models.server_watch import SUSPECT_TURNS, server_rejection
from sokoban_ladder.models.transcript import Transcript
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.policies.interfaces import Player, PolicyMaker
from sokoban_ladder.policies.mcp_player import McpPlayer
from sokoban_ladder.policies.own_code import AgentError
from sokoban_ladder.tasks.registry import TASKS
from sokoban_ladder.tasks.sample_records import ErrorRecord, TaskRecord
from sokoban_ladder.tasks.task import Sample

MAX_ERRORS_RUNNING = 25
MAX_FAULTS_UNANSWERED = 8  # with no answer yet, the settings are the likely cause
_LAST_TASK_SECONDS = 0.2

log = logging.getLogger(__name__)


@dataclass
class Scheduler:
    """One command's work on a folder. `show` is told how many tasks are done, and a note."""

    folder: Folder
    player: Player
    account: Account
    show: Advance
    concurrency: int | None = None
    ray: str | None = None
    _played: int = 0
    _earned: float = 0
    _errors: list[str] = field(default_factory=list)
    _errors_running: int = 0
    _held: dict[str, list[Sample]] = field(default_factory=lambda: defaultdict(list))
    _abort: AbortError | None = None

    async def play(self, samples: Sequence[Sample]) -> None:
        """Raises AbortError if no request can succeed, once the answers in flight are kept."""
        usual, is_here = self.player.concurrency, (self.concurrency or 1) == 1 and not self.ray
        making = self.folder.task.made_ahead if usual or is_here else nullcontext
        with making(samples) as ready:
            if usual:
                await self._together(deque(ready), min(self.concurrency or usual, len(ready)))
            else:
                await self._on_cores(ready)

    async def _on_cores(self, samples: Sequence[Sample]) -> None:
        play = partial(_play_alone, self.folder.task.name, self.player)
        thread, stop = Worker(), Future[None]()
        results = map_in_order(play, samples, self.concurrency or 1, self.ray, stop)
        try:
            while record := await thread.call(lambda: next(results, None)):
                self._keep(record)
        finally:
            stop.set_result(None)
            # A long search in this process is left behind, but a cluster is always told.
            wait([thread.submit(results.close)], None if self.ray else _LAST_TASK_SECONDS)
            thread.close()

    async def _together(self, samples: deque[Sample], count: int) -> None:
        async with self.player.connected(self.account) as policies:
            solvers = Worker(), Worker()
            loops = [
                asyncio.create_task(self._loop(samples, policies, solver))
                for solver in islice(cycle(solvers), count)
            ]
            reporting = asyncio.create_task(self._keep_reporting())
            try:
                for ended in asyncio.as_completed(loops):
                    await ended
            except BaseException:
                self.account.budget.close("interrupted")
                raise
            finally:
                for each in (*loops, reporting):
                    each.cancel()
                await asyncio.gather(*loops, reporting, return_exceptions=True)
                for solver in solvers:
                    solver.close()
        if self._abort:
            raise self._abort
        if self._held and not self.account.budget.closed_because:
            raise self._server_rejection(next(iter(self._held)))

    async def _loop(self, samples: deque[Sample], policies: PolicyMaker, solver: Worker) -> None:
        while samples:
            sample = samples.popleft()
            transcript = self.folder.transcript(sample.key)
            try:
                task = self.folder.task
                await task.until_made(sample)
                self.folder.begin(sample)
                with policies(transcript, sample.question) as policy:
                    facts = await task.play(sample, self.player.info, policy)
                facts |= {"usage": transcript.usage}
                record = await solver.call(partial(task.scorer.judged, facts))
                if _had_only_thinking(transcript) and self._hold(sample):
                    continue
            except BudgetClosedError:
                self.folder.take_back(sample.key)
                return
            except AbortError as abort:
                self._abort = self._abort or abort
                self.account.budget.close(str(abort))
                return
            except InputError:
                raise
            except Exception as error:
                self._keep_error(sample.key, error)
                is_early = isinstance(error, FaultError | AgentError) and not self.account.answered
                if self._errors_running >= (
                    MAX_FAULTS_UNANSWERED if is_early else MAX_ERRORS_RUNNING
                ):
                    self.account.budget.close(f"{self._errors_running} in a row were errors")
                continue
            self._keep(record)
            samples.extend(self._held.pop(_question_of(sample.key), ()))

    def _hold(self, sample: Sample) -> bool:
        """Return whether a sample that got only thinking is put off, to be asked again.

        Until one answer to its sort of question is whole, its misses may be the server's.
        """
        question = _question_of(sample.key)
        alike = (key for key in self.folder.task_keys() if _question_of(key) == question)
        if any(map(self.folder.played, alike)):
            return False
        self._held[question].append(sample)
        if len(self._held[question]) >= SUSPECT_TURNS:
            raise self._server_rejection(question)
        return True

    def _server_rejection(self, question: str) -> AbortError:
        which = f"answer to {question!r}" if self.account.answered else "answer"
        return server_rejection(which)

    def _keep(self, record: TaskRecord) -> None:
        self.folder.save(record)
        self._played, self._errors_running = self._played + 1, 0
        self._earned += self.folder.task.ranking.value(record.row())
        self._report()

    def _keep_error(self, key: str, error: Exception) -> None:
        record, told = _as_error(key, error)
        self.folder.save(record)
        # A key may be a seed, and an outside agent's host may show it what we print.
        name = self.folder.task.unit if isinstance(self.player, McpPlayer) else key
        log.warning("%s: %s", name, record.error if record.error in self._errors else told)
        self._errors.append(record.error)
        self._errors_running += 1
        self._report()

    async def _keep_reporting(self) -> None:
        while True:
            await asyncio.sleep(1)
            self._report()

    def _report(self) -> None:
        ranking, errors = self.folder.task.ranking, len(self._errors)
        notes = [
            self._played and ranking.progress(self._earned / self._played),
            self.account.budget.in_words,
            errors and counted(errors, "error"),
        ]
        self.show(self._played + errors, ", ".join(map(str, filter(None, notes))))


def _had_only_thinking(transcript: Transcript) -> bool:
    played = transcript.played
    return bool(played) and all(answer.is_only_thinking for answer in played)


def _question_of(key: str) -> str:
    return key.rpartition("-")[0]


def _as_error(key: str, error: Exception) -> tuple[ErrorRecord, str]:
    """What may be recorded of it, and the whole of it, for the user's eyes alone."""
    if isinstance(error, AgentError):
        summary = one_line(str(error), MAX_STOP_DETAIL)
        return ErrorRecord(
            key=key, error=summary, traceback=error.trace
        ), f"{summary}\n{error.trace}"
    told = str(error) if isinstance(error, FaultError) else "".join(format_exception(error))
    return ErrorRecord(key=key, error=public_words(error)), told


def _play_alone(task_name: str, player: Player, sample: Sample) -> TaskRecord:
    """A worker needs no disk: it is sent a sample, and sends back the files."""
    task = TASKS[task_name]

    async def play() -> Json:
        async with player.connected(Budget().account()) as policies:
            with policies(Transcript(), sample.question) as policy:
                return await task.play(sample, player.info, policy)

    return task.scorer.judged(asyncio.run(play()) | {"usage": Usage()})
