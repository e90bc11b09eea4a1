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
from typing import Any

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
from sokoban_ladder.policies.own_code import AgentError
from sokoban_ladder.tasks.registry import TASKS
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.sample_records import ErrorRecord, TaskRecord
from sokoban_ladder.tasks.task import Sample

MAX_ERRORS_RUNNING = 25
MAX_FAULTS_UNANSWERED = 8  # with no answer yet, the settings are the likely cause
_LAST_SAMPLE_SECONDS = 0.2  # that a stop waits for a scripted policy's sample

log = logging.getLogger(__name__)


@dataclass
class Scheduler:
    """A scheduler plays samples for one command, and saves each record as it comes.

    `show` is told how many samples are done, with a note on how play is going.
    """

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
    # The samples that are put off, by their group. See `_put_off`.
    _held: dict[str, list[Sample[Any]]] = field(default_factory=lambda: defaultdict(list))
    _abort: AbortError | None = None

    async def run(self, samples: Sequence[Sample[Any]]) -> None:
        """Play the samples.

        Raises AbortError if no request can succeed, once the answers in flight are kept.
        """
        if usual := self.player.concurrency:
            with self.folder.task.made_ahead(samples) as ready:
                await self._in_lanes(deque(ready), min(self.concurrency or usual, len(ready)))
            return
        is_in_this_process = (self.concurrency or 1) == 1 and not self.ray
        making = self.folder.task.made_ahead if is_in_this_process else nullcontext
        with making(samples) as ready:
            await self._on_cores(ready)

    async def _on_cores(self, samples: Sequence[Sample[Any]]) -> None:
        """Have a scripted policy play the samples, in worker processes if there are to be any."""
        record_of = partial(_scripted_record, self.folder.task.name, self.player)
        thread = Worker()
        stop = Future[None]()
        records = map_in_order(record_of, samples, self.concurrency or 1, self.ray, stop)
        try:
            while record := await thread.call(lambda: next(records, None)):
                self._keep(record)
        finally:
            stop.set_result(None)
            # A long search in this process is left behind, but a cluster is always told.
            wait([thread.submit(records.close)], None if self.ray else _LAST_SAMPLE_SECONDS)
            thread.close()

    async def _in_lanes(self, queue: deque[Sample[Any]], count: int) -> None:
        """Have a model or an agent play the queue, with `count` samples under way at once."""
        async with self.player.connected(self.account) as policies:
            solvers = Worker(), Worker()
            lanes = [
                asyncio.create_task(self._lane(queue, policies, solver))
                for solver in islice(cycle(solvers), count)
            ]
            reporting = asyncio.create_task(self._keep_reporting())
            try:
                for ended in asyncio.as_completed(lanes):
                    await ended
            except BaseException:
                self.account.budget.close("interrupted")
                raise
            finally:
                for running in (*lanes, reporting):
                    running.cancel()
                await asyncio.gather(*lanes, reporting, return_exceptions=True)
                for solver in solvers:
                    solver.close()
        if self._abort:
            raise self._abort
        if self._held and not self.account.budget.closed_because:
            raise self._server_rejection(next(iter(self._held)))

    async def _lane(self, queue: deque[Sample[Any]], policies: PolicyMaker, solver: Worker) -> None:
        """Take samples from the queue one by one, until it is empty or play must stop."""
        task = self.folder.task
        while queue:
            sample = queue.popleft()
            transcript = self.folder.transcript(sample.id)
            try:
                await task.until_made(sample)
                self.folder.begin(sample)
                with policies(transcript, sample.question) as policy:
                    facts = await task.facts_of(sample, self.player.info, policy)
                facts |= {"usage": transcript.usage}
                record = await solver.call(partial(task.scorer.judged, facts))
                if _had_only_thinking(transcript) and self._put_off(sample):
                    continue
            except BudgetClosedError:
                self.folder.take_back(sample.id)
                return
            except AbortError as abort:
                self._abort = self._abort or abort
                self.account.budget.close(str(abort))
                return
            except InputError:
                raise
            except Exception as error:
                self._keep_error(sample.id, error)
                continue
            self._keep(record)
            queue.extend(self._held.pop(sample.id.group, ()))

    def _put_off(self, sample: Sample[Any]) -> bool:
        """Put off a sample that got only thinking, to be asked again, and return whether it was.

        Until one answer in its group is whole, the server's settings may be the cause.
        """
        group = sample.id.group
        alike = (sample_id for sample_id in self.folder.sample_ids() if sample_id.group == group)
        if any(map(self.folder.played, alike)):
            return False
        self._held[group].append(sample)
        if len(self._held[group]) >= SUSPECT_TURNS:
            raise self._server_rejection(group)
        return True

    def _server_rejection(self, group: str) -> AbortError:
        return server_rejection(f"answer to {group!r}" if self.account.answered else "answer")

    def _keep(self, record: TaskRecord) -> None:
        self.folder.save(record)
        self._played += 1
        self._errors_running = 0
        self._earned += self.folder.task.ranking.value(record.row())
        self._report()

    def _keep_error(self, sample_id: SampleId, error: Exception) -> None:
        """Record a sample's error, and close the budget if too many have come in a row."""
        record, whole_story = _as_error(sample_id, error)
        self.folder.save(record)
        # An id may hold a seed, which an untrusted player must not learn.
        name = self.folder.task.unit if self.player.is_untrusted else sample_id
        log.warning("%s: %s", name, record.error if record.error in self._errors else whole_story)
        self._errors.append(record.error)
        self._errors_running += 1
        self._report()
        is_early = isinstance(error, FaultError | AgentError) and not self.account.answered
        if self._errors_running >= (MAX_FAULTS_UNANSWERED if is_early else MAX_ERRORS_RUNNING):
            self.account.budget.close(f"{self._errors_running} in a row were errors")

    async def _keep_reporting(self) -> None:
        while True:
            await asyncio.sleep(1)
            self._report()

    def _report(self) -> None:
        notes = []
        if self._played:
            notes.append(self.folder.task.ranking.progress(self._earned / self._played))
        if spent := self.account.budget.in_words:
            notes.append(spent)
        if self._errors:
            notes.append(counted(len(self._errors), "error"))
        self.show(self._played + len(self._errors), ", ".join(notes))


def _had_only_thinking(transcript: Transcript) -> bool:
    played = transcript.played
    return bool(played) and all(answer.is_only_thinking for answer in played)


def _as_error(sample_id: SampleId, error: Exception) -> tuple[ErrorRecord, str]:
    """Return an error's record, and its whole text, which may quote a prompt and is not stored."""
    key = str(sample_id)
    if isinstance(error, AgentError):
        summary = one_line(str(error), MAX_STOP_DETAIL)
        record = ErrorRecord(key=key, error=summary, traceback=error.trace)
        return record, f"{summary}\n{error.trace}"
    whole = str(error) if isinstance(error, FaultError) else "".join(format_exception(error))
    return ErrorRecord(key=key, error=public_words(error)), whole


def _scripted_record(task_name: str, player: Player, sample: Sample[Any]) -> TaskRecord:
    """Return a scripted policy's record of one sample. A worker that calls this needs no disk."""
    task = TASKS[task_name]

    async def facts() -> Json:
        async with player.connected(Budget().account()) as policies:
            with policies(Transcript(), sample.question) as policy:
                return await task.facts_of(sample, player.info, policy)

    return task.scorer.judged(asyncio.run(facts()) | {"usage": Usage()})
