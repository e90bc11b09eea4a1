"""This module writes a task's requests to a file, so that they can be answered elsewhere.

Each request has a name, its `custom_id`, from which its puzzle can be made again for grading.
"""

import json
import re
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, Self, get_args

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import refuse_existing, writing
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.record import Json
from sokoban_ladder.common.seeds import checked_seed
from sokoban_ladder.experiments.job import Job
from sokoban_ladder.game.config import HINTS, BoardForm, Forms, ReplyForm
from sokoban_ladder.ladder import checked_forms
from sokoban_ladder.models.adapters.openai_chat import chat_messages
from sokoban_ladder.models.batches import batch_limit, batch_line
from sokoban_ladder.policies.model.prompt import Prompt
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.rules.level import Level
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.task import PuzzleChoice, Sample, SampleSet

_CUSTOM_ID = re.compile(
    r"(?P<group>[a-z_]+)-(?P<number>0|[1-9][0-9]{0,4})"
    r"-(?P<task>[a-z]+)-(?P<seed>[0-9]{1,19})"
    rf"-(?P<board>{'|'.join(get_args(BoardForm))})-(?P<reply>{'|'.join(get_args(ReplyForm))})"
    r"-(?P<hints>[01]{2})-(?P<stamp>[0-9a-f]{4})(?:-[0-9]{1,4})?"
)


class Export(NamedTuple):
    """An `Export` identifies a set of puzzles that was written out to be answered elsewhere.

    It is part of each exported request's id, so that the puzzles can be made again for grading.
    """

    task: str
    seed: int
    forms: Forms
    stamp: str  # a short hash of the set of puzzles and its difficulty

    @classmethod
    def of(cls, conditions: Conditions) -> Self:
        """Return an `Export`, which identifies a set of puzzles by their task and settings."""
        stamp = sha256(f"{conditions.puzzle_set} {conditions.variant}".encode()).hexdigest()[:4]
        return cls(
            task=conditions.kind, seed=conditions.seed or 0, forms=conditions.forms, stamp=stamp
        )

    def __str__(self) -> str:
        hints = "".join("0" if hint in self.forms.hide else "1" for hint in HINTS)
        return f"{self.task}-{self.seed}-{self.forms.board}-{self.forms.reply}-{hints}-{self.stamp}"


class CustomId(NamedTuple):
    """A `CustomId` is the `custom_id` of an exported request, and says which puzzle it asks.

    As text, it fits the limit of 64 characters that providers' batch APIs set.
    """

    sample: SampleId
    export: Export

    @classmethod
    def read(cls, text: object) -> Self:
        """Parse the `custom_id` of an exported request, or raise InputError.

        A puzzle that is asked several times has a repeat number at the end of its later ids. That
        number is dropped, so all the repeats parse to the same value.
        """
        if not (parts := _CUSTOM_ID.fullmatch(str(text))):
            raise InputError(f'"custom_id" {text!r:.70} is not one that `export=` wrote')
        hidden = [hint for hint, shown in zip(HINTS, parts["hints"], strict=True) if shown == "0"]
        forms = checked_forms(hidden, parts["board"], parts["reply"])
        return cls(
            sample=SampleId(parts["group"], int(parts["number"])),
            export=Export(
                task=parts["task"], seed=int(parts["seed"]), forms=forms, stamp=parts["stamp"]
            ),
        )

    def __str__(self) -> str:
        name = f"{self.sample.first}-{self.export}"
        return name if self.sample.epoch == 1 else f"{name}-{self.sample.epoch}"


def exported_as(names: set[CustomId], job: Job[PuzzleChoice, Any]) -> SampleSet[Any]:
    """Regenerate the puzzles that were exported for a model to answer outside this program.

    `names` holds the ids of the exported requests. The result has every puzzle up to the highest
    puzzle number in those ids. Raises InputError unless all the ids come from a single export, and
    that export is of the task in `job`.
    """
    if len({name.export for name in names}) > 1:
        raise InputError("it has the answers to several exports; grade each alone")
    export = next(iter(names)).export
    if export.task != job.task.name:
        raise InputError(f"it has the answers to an export of {export.task}")
    puzzles = 1 + max(name.sample.index or 0 for name in names)
    choice = replace(
        job.choice, seed=checked_seed(export.seed), puzzles=puzzles, forms=export.forms
    )
    exported = job.task.samples(choice)
    is_same_set = Export.of(exported.conditions) == export
    if is_same_set and {name.sample for name in names} <= set(exported.ids):
        return exported
    raise InputError("its export had other puzzles; give the same difficulty, in the same release")


def export(
    job: Job[PuzzleChoice, Any], path: Path, strategy: str, model: ModelSpec | None
) -> SampleSet[Any]:
    """Write the prompts for a job's samples to a JSON Lines file, and return those samples.

    The user can then get the answers elsewhere. `strategy` is the user's own part of the prompt.
    With a `model`, the file is in the format of that provider's batch API. The file holds no
    solutions.
    """
    task = job.task
    exported = job.sample_set()
    refuse_existing(path)
    limit = batch_limit(model) if model else None
    with (
        writing(path) as file,
        progress("Requests", len(exported.samples)) as advance,
        task.made_ahead(exported.samples) as ready,
    ):
        for done, sample in enumerate(ready, 1):
            name = str(CustomId(sample.id, Export.of(exported.conditions)))
            prompt = Prompt.of(sample.question, strategy, rules=model.system if model else None)
            request = prompt.request(task.first_observation(sample))
            if model:
                line = batch_line(model, name, request)
            elif task.takes_boards:
                line = {"prompt": chat_messages(request)} | _board_of(sample, exported.conditions)
            else:
                line = {"prompt": chat_messages(request), "custom_id": name}
            file.write(json.dumps(line).encode() + b"\n")
            if limit and (exceeded := limit.exceeded_by(requests=done, size=file.tell())):
                advice = _smaller_export(fitting=done - 1, requests=len(exported.samples), job=job)
                raise InputError(f"the batch is over {exceeded}; {advice}")
            advance(done)
    return exported


def _smaller_export(fitting: int, requests: int, job: Job[PuzzleChoice, Any]) -> str:
    """Return advice on which options would make an exported batch fit a provider's limit.

    The batch has `requests` requests, of which only the first `fitting` fit.
    """
    per_epoch = requests // job.epochs
    fit = f"{fitting:,} of its {requests:,} requests fit"
    if fitting >= per_epoch:
        return f"{fit}, so give `samples=` {fitting // per_epoch}"
    if puzzles := job.choice.puzzles * fitting // per_epoch:
        return f"{fit}, so give `puzzles=` {puzzles} and `samples=` 1"
    return f"{fit}, so give a shorter prompt"


def _board_of(sample: Sample[Level], conditions: Conditions) -> Json:
    """Return the JSON fields that describe an exported puzzle, such as its board and seed."""
    level = sample.input()
    return {
        "board": str(level),
        "pushes": level.opt_pushes,
        "seed": conditions.seed,
        "number": sample.id.index,
        "set": conditions.puzzle_set,
    }
