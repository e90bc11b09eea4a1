"""This module plays a folder's samples, many at once.

A model or an agent plays in concurrent coroutines, called lanes, which share one queue of samples.
A scripted policy only computes, so it can play in worker processes instead.
"""

import asyncio
import logging
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from itertools import cycle, islice
from traceback import format_exception
from typing import Any, NamedTuple

from sokoban_ladder import __version__
from sokoban_ladder.common.blocking import Worker, map_on_threads
from sokoban_ladder.common.errors import AbortError, FaultError, InputError, public_words
from sokoban_ladder.common.parallel import cores, map_in_order
from sokoban_ladder.common.progress import Advance
from sokoban_ladder.common.record import Json
from sokoban_ladder.common.text import counted, one_line
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.game.results import MAX_STOP_DETAIL
from sokoban_ladder.models.budget import Account, Budget, BudgetClosedError
from sokoban_ladder.models.origin import AnswerSource, sources_of
from sokoban_ladder.models.server_watch import SUSPECT_TURNS, server_rejection
from sokoban_ladder.models.transcript import Transcript
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.policies.interfaces import Player, PolicyMaker
from sokoban_ladder.policies.own_code import AgentError
from sokoban_ladder.tasks.registry import TASKS
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.sample_records import ErrorRecord, TaskRecord
from sokoban_ladder.tasks.task import Sample

MAX_ERRORS_IN_A_ROW = 25  # play stops after so many errors in a row
MAX_FAULTS_UNANSWERED = 8  # or after so many with no answer yet, when the settings are likely wrong
GRADERS = max(2, cores())  # threads
_LAST_SAMPLE_SECONDS = 0.2  # how long a stop waits for a scripted policy's sample

log = logging.getLogger(__name__)


class Company(NamedTuple):
    """A `Company` is what a folder shares with the other folders of a study."""

    name: str  # the folder's, for messages
    turn: Callable[[], AbstractAsyncContextManager[None]]  # entered for each sample, in its turn
    graders: Sequence[Worker]


@dataclass
class Scheduler:
    """A `Scheduler` gives episodes or puzzles to a player, and saves each result as it comes.

    The results go in `folder`. `show` is a progress callback, which gets the number of episodes or
    puzzles done and a short status note.
    """

    folder: Folder
    player: Player
    account: Account
    show: Advance
    concurrency: int | None = None
    ray: str | None = None
    company: Company | None = None
    _played: int = 0
    _earned: float = 0  # the sum of the played samples' scores
    _errors: list[str] = field(default_factory=list)
    _errors_in_a_row: int = 0
    # The samples that are postponed, by their group. See `_postpone`.
    _postponed: dict[str, list[Sample[Any]]] = field(default_factory=lambda: defaultdict(list))
    _abort: AbortError | None = None

    async def run(self, samples: Sequence[Sample[Any]]) -> None:
        """Run the player on each of `samples` (episodes or puzzles), and save each result.

        Raise AbortError if no request can succeed. Requests that were already sent are first
        allowed to finish, so that their answers are saved.
        """
        if default_concurrency := self.player.concurrency:
            with self.folder.task.made_ahead(samples) as ready:
                lane_count = min(self.concurrency or default_concurrency, len(ready))
                await self._in_lanes(deque(ready), count=lane_count)
            return
        is_in_this_process = (self.concurrency or 1) == 1 and not self.ray
        making = self.folder.task.made_ahead if is_in_this_process else nullcontext
        has_large_rooms = any(sample.is_in_large_room for sample in samples)
        on_threads = has_large_rooms and self.concurrency is None and not self.ray
        with making(samples) as ready:
            await self._on_cores(ready, on_threads)

    async def _on_cores(self, samples: Sequence[Sample[Any]], on_threads: bool) -> None:
        """Play the samples with a scripted player, and save each result.

        Worker processes are used if `concurrency` is above 1, or if `ray` names a Ray cluster. With
        `on_threads`, threads are used instead, so that they share the solver's searches.
        """
        record_of = partial(_scripted_record, self.folder.task.name, self.player)
        thread = Worker()
        stop = Future[None]()
        if on_threads:
            records = map_on_threads(record_of, samples)
        else:
            workers = self.concurrency or 1
            records = map_in_order(record_of, samples, workers, ray=self.ray, stop=stop)
        try:
            while record := await thread.call(lambda: next(records, None)):
                self._save_result(record)
        finally:
            stop.set_result(None)
            # A long search in this process is left behind, but a cluster must be told to stop.
            timeout = None if self.ray else _LAST_SAMPLE_SECONDS
            wait([thread.submit(records.close)], timeout=timeout)
            thread.close()

    async def _in_lanes(self, queue: deque[Sample[Any]], count: int) -> None:
        """Run the episodes or puzzles in `queue` with the player, up to `count` at once."""
        async with self.player.connected(self.account) as make_policy:
            own_graders = [] if self.company else [Worker() for _ in range(GRADERS)]
            graders = self.company.graders if self.company else own_graders
            lanes = [
                asyncio.create_task(self._lane(queue, make_policy, grader))
                for grader in islice(cycle(graders), count)
            ]
            reporting = asyncio.create_task(self._keep_reporting())
            try:
                for ended in asyncio.as_completed(lanes):
                    await ended
            except BaseException:
                self.account.close("interrupted")
                raise
            finally:
                for running in (*lanes, reporting):
                    running.cancel()
                await asyncio.gather(*lanes, reporting, return_exceptions=True)
                for grader in own_graders:
                    grader.close()
        if self._abort:
            raise self._abort
        if self._postponed and not self.account.closed_because:
            raise self._server_rejection(next(iter(self._postponed)))

    async def _lane(
        self, queue: deque[Sample[Any]], make_policy: PolicyMaker, grader: Worker
    ) -> None:
        """Play samples from the queue one by one, until it is empty or play must stop.

        Several copies of this coroutine share one queue. `make_policy` makes the object that
        answers each sample. `grader` is a thread that grades each sample, so that grading does not
        block the other copies.
        """
        task = self.folder.task
        turn = self.company.turn if self.company else nullcontext
        while queue:
            sample = queue.popleft()
            transcript = self.folder.transcript(sample.id)
            try:
                await task.until_made(sample)
                async with turn():
                    self.folder.begin(sample)
                    with make_policy(transcript, sample.question) as policy:
                        facts = await task.facts_of(sample, self.player.info, policy)
                facts |= {
                    "usage": transcript.usage,
                    "sources": sources_of(transcript.played_exchanges),
                }
                record = await grader.call(partial(task.scorer.from_facts, facts))
                if _had_only_thinking(transcript) and self._postpone(sample):
                    continue
            except BudgetClosedError:
                self.folder.take_back(sample.id)
                return
            except AbortError as abort:
                self._abort = self._abort or abort
                self.account.close(str(abort))
                return
            except InputError:
                raise
            except Exception as error:
                self._save_error(sample.id, error)
                continue
            self._save_result(record)
            queue.extend(self._postponed.pop(sample.id.group, ()))

    def _postpone(self, sample: Sample[Any]) -> bool:
        """Postpone a sample whose empty replies may be the server's fault, and return True if so.

        This is called when a model returned reasoning but no reply. A misconfigured server can
        cause that, and the model must not lose points for it. The server is trusted once any sample
        of the same kind has a score, and False is then returned.

        Raises AbortError once too many samples are postponed.
        """
        group = sample.id.group
        group_ids = (
            sample_id for sample_id in self.folder.sample_ids() if sample_id.group == group
        )
        if any(map(self.folder.played, group_ids)):
            return False
        self._postponed[group].append(sample)
        if len(self._postponed[group]) >= SUSPECT_TURNS:
            raise self._server_rejection(group)
        return True

    def _server_rejection(self, group: str) -> AbortError:
        """Return an error that blames the server for a model that thinks but gives no reply.

        `group` names the kind of sample on which that happened.
        """
        return server_rejection(f"answer to {group!r}" if self.account.answered else "answer")

    def _save_result(self, record: TaskRecord) -> None:
        """Save a played sample's record, and count it in the progress."""
        self.folder.save(record)
        self._played += 1
        self._errors_in_a_row = 0
        self._earned += self.folder.task.ranking.value(record.row())
        self._report()

    def _save_error(self, sample_id: SampleId, error: Exception) -> None:
        """Save a sample's error, and stop play if too many errors have come in a row."""
        record, full_text = _as_error(sample_id, error)
        self.folder.save(record)
        # An id may hold a seed, which an untrusted player must not learn.
        name = self.folder.task.unit if self.player.is_untrusted else sample_id
        if self.company:
            name = f"{self.company.name}, {name}"
        is_repeat = record.error in self._errors
        log.warning("%s: %s", name, record.error if is_repeat else full_text)
        self._errors.append(record.error)
        self._errors_in_a_row += 1
        self._report()
        is_early = isinstance(error, FaultError | AgentError) and not self.account.answered
        limit = MAX_FAULTS_UNANSWERED if is_early else MAX_ERRORS_IN_A_ROW
        if self._errors_in_a_row >= limit:
            self.account.close(f"{self._errors_in_a_row} in a row were errors")

    async def _keep_reporting(self) -> None:
        """Update the progress every second, until this coroutine is cancelled."""
        while True:
            await asyncio.sleep(1)
            self._report()

    def _report(self) -> None:
        """Show how many samples are done, with the mean score, the spending and the errors."""
        if self.company:  # the study shows its own totals
            self.show(self._played + len(self._errors))
            return
        notes = []
        if self._played:
            notes.append(self.folder.task.ranking.progress(self._earned / self._played))
        if spent := self.account.budget.in_words:
            notes.append(spent)
        if self._errors:
            notes.append(counted(len(self._errors), "error"))
        self.show(self._played + len(self._errors), ", ".join(notes))


def _had_only_thinking(transcript: Transcript) -> bool:
    """Return whether `transcript` has answers, all of which hold reasoning but no reply text."""
    played = transcript.played
    return bool(played) and all(answer.is_only_thinking for answer in played)


def _as_error(sample_id: SampleId, error: Exception) -> tuple[ErrorRecord, str]:
    """Return the `ErrorRecord` to save for a sample that failed, and the error's full text.

    The full text is only for the log, since it may quote a private prompt.
    """
    key = str(sample_id)
    if isinstance(error, AgentError):
        summary = one_line(str(error), MAX_STOP_DETAIL)
        record = ErrorRecord(key=key, error=summary, traceback=error.trace)
        return record, f"{summary}\n{error.trace}"
    whole = str(error) if isinstance(error, FaultError) else "".join(format_exception(error))
    return ErrorRecord(key=key, error=public_words(error)), whole


def _scripted_record(task_name: str, player: Player, sample: Sample[Any]) -> TaskRecord:
    """Play one sample with a scripted player, and return the graded result.

    No results folder is read or written, so this can run on another machine.
    """
    task = TASKS[task_name]

    async def facts() -> Json:
        async with player.connected(Budget().account()) as make_policy:
            with make_policy(Transcript(), sample.question) as policy:
                return await task.facts_of(sample, player.info, policy)

    source = AnswerSource(release=__version__, day=datetime.now(UTC).date())
    return task.scorer.from_facts(asyncio.run(facts()) | {"usage": Usage(), "sources": (source,)})
