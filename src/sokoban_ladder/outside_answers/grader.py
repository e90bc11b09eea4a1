"""This module grades the answers from a file on every core, and saves each one's record.

Grading in a large room is mostly search, which threads can share: a hard board is then searched
only once. In a small room it is mostly Python, which needs processes to use more than one core.
"""

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from sokoban_ladder.common.blocking import map_on_threads
from sokoban_ladder.common.files import write_whole
from sokoban_ladder.common.parallel import cores, map_in_order
from sokoban_ladder.common.progress import progress
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.models.origin import sources_of
from sokoban_ladder.models.transcript import TRANSCRIPT, Exchange
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.policies.interfaces import Decision
from sokoban_ladder.policies.model.policy import Unusable, read_answer
from sokoban_ladder.tasks.sample_records import ErrorRecord, TaskRecord
from sokoban_ladder.tasks.task import AnyTask, Sample

ANSWERS_FOR_A_PROCESS = 500  # starting one takes about as long as grading so many
_BATCH = 25  # the answers that are sent to a process at once


class SpooledAnswer(NamedTuple):
    """A `SpooledAnswer` is a response to a sample, which waits in a spool file to be graded."""

    folder: Folder  # the model's
    sample: Sample[Any]
    offset: int  # where its line of the spool begins


class _Graded(NamedTuple):
    """A `_Graded` is an answer with the files that are to be saved for it."""

    answer: SpooledAnswer
    transcript: str
    record: TaskRecord | ErrorRecord


def grade_all(answers: Sequence[SpooledAnswer], spool: Path) -> None:
    """Grade the answers, whose responses are in the file `spool`, and save their records."""
    large = [answer for answer in answers if answer.sample.is_in_large_room]
    small = [answer for answer in answers if not answer.sample.is_in_large_room]
    batches = [small[first : first + _BATCH] for first in range(0, len(small), _BATCH)]
    processes = min(cores(), len(small) // ANSWERS_FOR_A_PROCESS)
    done = 0
    with progress("Answers", len(answers)) as advance:
        # A thread may outlive Ctrl-C and the removal of the folders, so it must write nothing.
        with closing(map_on_threads(partial(_grade, spool), large)) as results:
            for graded in results:
                _save(graded)
                done += 1
                advance(done)
        with closing(map_in_order(partial(_grade_and_save, spool), batches, processes)) as counts:
            for count in counts:
                done += count
                advance(done)


def _grade_and_save(spool: Path, answers: Sequence[SpooledAnswer]) -> int:
    """Grade some answers, save their files, and return how many there were."""
    for answer in answers:
        _save(_grade(spool, answer))
    return len(answers)


def _grade(spool: Path, answer: SpooledAnswer) -> _Graded:
    """Read an answer's response from the file `spool`, and return it with its record."""
    with spool.open("rb") as file:
        file.seek(answer.offset)
        transcript = file.readline().decode()
    folder = answer.folder
    exchange = Exchange.model_validate_json(transcript)
    record = _record(folder.task, answer.sample, folder.settings.policy, exchange)
    return _Graded(answer, transcript, record)


def _save(graded: _Graded) -> None:
    """Write a graded answer's transcript and record to its model's folder."""
    folder = graded.answer.folder
    sample = graded.answer.sample
    write_whole(folder.place(sample.id) / TRANSCRIPT, graded.transcript)
    if isinstance(graded.record, ErrorRecord):
        folder.begin(sample)
    folder.save(graded.record)


def _record(
    task: AnyTask, sample: Sample[Any], model: str, exchange: Exchange
) -> TaskRecord | ErrorRecord:
    """Return the graded result of a model's answer to `sample`, which `exchange` holds.

    If the request failed, an `ErrorRecord` is returned instead.
    """
    if not (answer := exchange.answer):
        return ErrorRecord(key=str(sample.id), error=exchange.error or "")
    reply = read_answer(sample.question, answer, league=False)
    decision = Decision(None, (reply.miss,)) if isinstance(reply, Unusable) else Decision(reply)
    facts = task.facts_of_reply(sample, PlayerInfo(label=model), decision)
    usage = Usage.of(answer) if answer.tokens else Usage()
    return task.scorer.from_facts(facts | {"usage": usage, "sources": sources_of([exchange])})
