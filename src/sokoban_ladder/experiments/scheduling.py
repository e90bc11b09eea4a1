"""Play a folder's tasks: many at once in this process, or on every core if they only compute."""

import asyncio
import logging
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from traceback import format_exception

from sokoban_ladder.common.blocking import Worker
from sokoban_ladder.common.errors import AbortError, FaultError, InputError, public_words
from sokoban_ladder.common.parallel import map_in_order
from sokoban_ladder.common.progress import Advance
from sokoban_ladder.common.text import counted, one_line
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.game.results import MAX_STOP_DETAIL
from sokoban_ladder.models.budget import Account, Budget, BudgetClosedError
from sokoban_ladder.models.connection import SUSPECT_TURNS, server_rejection
from sokoban_ladder.models.exchange import Answer
from sokoban_ladder.models.transcript import Transcript
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.policies.base import Entrant, PolicyMaker
from sokoban_ladder.policies.own_code import AgentError
from sokoban_ladder.policies.relayed import RelayedEntrant
from sokoban_ladder.tasks.kind import Task
from sokoban_ladder.tasks.records import ErrorRecord, Finished

MAX_ERRORS_RUNNING = 25
MAX_FAULTS_UNANSWERED = 8  # with no answer yet, the settings are the likely cause

log = logging.getLogger(__name__)


@dataclass
class Scheduler:
    """One command's work on a folder. `show` is told how many tasks are done, and a note."""

    folder: Folder
    entrant: Entrant
    account: Account
    show: Advance
    concurrency: int | None = None
    ray: str | None = None
    _played: int = 0
    _earned: int = 0
    _errors: list[str] = field(default_factory=list)
    _errors_running: int = 0
    _held: dict[str, list[Task]] = field(default_factory=lambda: defaultdict(list))
    _abort: AbortError | None = None

    async def play(self, tasks: Sequence[Task]) -> None:
        """Raises AbortError if no request can succeed, once the answers in flight are kept."""
        if usual := self.entrant.concurrency:
            await self._together(deque(tasks), min(self.concurrency or usual, len(tasks)))
        else:
            await self._on_cores(tasks)

    async def _on_cores(self, tasks: Sequence[Task]) -> None:
        play = partial(_play_alone, self.entrant)
        results, thread = map_in_order(play, tasks, self.concurrency or 1, self.ray), Worker()
        try:
            while finished := await thread.call(lambda: next(results, None)):
                self._keep(finished)
        finally:
            thread.submit(results.close).result()
            thread.close()

    async def _together(self, tasks: deque[Task], count: int) -> None:
        async with self.entrant.connected(self.account) as policies:
            solver = ThreadPoolExecutor(2)
            loops = [asyncio.create_task(self._loop(tasks, policies, solver)) for _ in range(count)]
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
                solver.shutdown(cancel_futures=True)
        if self._abort:
            raise self._abort
        if self._held and not self.account.budget.closed_because:
            raise self._server_rejection(next(iter(self._held)))

    async def _loop(self, tasks: deque[Task], policies: PolicyMaker, solver: Executor) -> None:
        while tasks:
            task = tasks.popleft()
            transcript = self.folder.transcript(task.key)
            try:
                judge = await task.play(self.entrant.player, partial(policies, transcript))
                finished = await asyncio.wrap_future(solver.submit(judge, transcript.usage))
                if transcript.played and not transcript.kept and self._hold(task):
                    continue
            except BudgetClosedError:
                return
            except AbortError as abort:
                self._abort = self._abort or abort
                self.account.budget.close(str(abort))
                return
            except InputError:
                raise
            except Exception as error:
                self._keep(_as_error(task, error))
                is_early = isinstance(error, FaultError | AgentError) and not self.account.answered
                if self._errors_running >= (
                    MAX_FAULTS_UNANSWERED if is_early else MAX_ERRORS_RUNNING
                ):
                    self.account.budget.close(f"{self._errors_running} in a row were errors")
                continue
            self._keep(finished)
            tasks.extend(self._held.pop(_question_of(task.key), ()))

    def _hold(self, task: Task) -> bool:
        """Whether a task that had no whole answer is put off, to be asked again.

        Until one answer to its sort of question is whole, its misses may be the server's.
        """
        question = _question_of(task.key)
        alike = (key for key in self.folder.task_keys() if _question_of(key) == question)
        if any(map(self.folder.played, alike)):
            return False
        self._held[question].append(task)
        if len(self._held[question]) >= SUSPECT_TURNS:
            raise self._server_rejection(question)
        return True

    def _server_rejection(self, question: str) -> AbortError:
        last = self.folder.transcript(self._held[question][-1].key).exchanges[-1]
        which = f"answer to {question!r}" if self.account.answered else "answer"
        return server_rejection(last.answer or Answer(), which)

    def _keep(self, finished: Finished) -> None:
        self.folder.save(finished)
        if isinstance(record := finished.record, ErrorRecord):
            again = record.error in self._errors
            # A key may be a seed, and an outside agent's host may show it what we print.
            name = self.folder.kind.unit if isinstance(self.entrant, RelayedEntrant) else record.key
            log.warning("%s: %s", name, record.error if again else finished.told)
            self._errors.append(record.error)
            self._errors_running += 1
        else:
            self._played, self._earned = self._played + 1, self._earned + record.value
            self._errors_running = 0
        self._report()

    async def _keep_reporting(self) -> None:
        while True:
            await asyncio.sleep(1)
            self._report()

    def _report(self) -> None:
        kind, errors = self.folder.kind, len(self._errors)
        notes = [
            self._played and kind.progress(self._earned / self._played),
            self.account.budget.in_words,
            errors and counted(errors, "error"),
        ]
        self.show(self._played + errors, ", ".join(map(str, filter(None, notes))))


def _question_of(key: str) -> str:
    return key.rpartition("-")[0]


def _as_error(task: Task, error: Exception) -> Finished:
    if isinstance(error, AgentError):
        summary = one_line(str(error), MAX_STOP_DETAIL)
        record = ErrorRecord(key=task.key, error=summary, traceback=error.trace)
        return Finished(record, told=f"{summary}\n{error.trace}")
    told = str(error) if isinstance(error, FaultError) else "".join(format_exception(error))
    return Finished(ErrorRecord(key=task.key, error=public_words(error)), told=told)


def _play_alone(entrant: Entrant, task: Task) -> Finished:
    """A worker needs no disk: it is sent a task, and sends back the files."""

    async def play() -> Callable[[Usage], Finished]:
        async with entrant.connected(Budget().account()) as policies:
            return await task.play(entrant.player, partial(policies, Transcript()))

    return asyncio.run(play())(Usage())
