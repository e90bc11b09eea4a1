"""A task's samples as requests to be answered elsewhere, under names that lead back to them."""

import json
import re
from dataclasses import fields, replace
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, Self, get_args

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import refuse_existing, writing
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.record import Json
from sokoban_ladder.experiments.folder import number_in
from sokoban_ladder.game.config import HINTS, BoardForm, ReplyForm
from sokoban_ladder.models.adapters.openai_chat import chat_messages
from sokoban_ladder.models.batches import batch_limit, batch_line
from sokoban_ladder.policies.model.prompt import Prompt
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.rules.level import Level
from sokoban_ladder.tasks.horizon import HORIZON
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.task import Sample, SampleSet, Task

_CUSTOM_ID = re.compile(
    r"(?P<key>[a-z_]+-[0-9]{1,5})-(?P<export>(?P<task>[a-z]+)-(?P<seed>[0-9]{1,19})"
    rf"-(?P<board>{'|'.join(get_args(BoardForm))})-(?P<reply>{'|'.join(get_args(ReplyForm))})"
    r"-(?P<hints>[01]{2})-[0-9a-f]{4})(?:-[0-9]{1,4})?"
)


class CustomId(NamedTuple):
    """A request's name: its sample's key, and its export's conditions. It fits in 64 characters."""

    key: str
    export: str

    @classmethod
    def of(cls, key: str, conditions: Conditions) -> Self:
        hints = "".join("0" if hint in conditions.hide else "1" for hint in HINTS)
        stamp = sha256(f"{conditions.puzzle_set} {conditions.variant}".encode()).hexdigest()[:4]
        parts = conditions.kind, conditions.seed, conditions.board, conditions.reply, hints, stamp
        return cls(key, "-".join(map(str, parts)))

    @classmethod
    def read(cls, text: object) -> Self:
        if not (found := _CUSTOM_ID.fullmatch(str(text))):
            raise InputError(f'"custom_id" {text!r:.70} is not one that `export=` wrote')
        return cls(found["key"], found["export"])

    def __str__(self) -> str:
        return f"{self.key}-{self.export}"


def exported_as(names: set[CustomId], task: Task, options: Any) -> SampleSet:
    """The samples of the export that wrote these names."""
    if len({name.export for name in names}) > 1:
        raise InputError("it has the answers to several exports; grade each alone")
    name = max(names, key=lambda name: int(name.key.rpartition("-")[2]))
    found = _CUSTOM_ID.fullmatch(str(name))
    assert found
    if found["task"] != task.name:
        raise InputError(f"it has the answers to an export of {found['task']}")
    told = {"seed": int(found["seed"]), "board": found["board"], "reply": found["reply"]}
    told["hide"] = [hint for hint, shown in zip(HINTS, found["hints"], strict=True) if shown == "0"]
    told["puzzles"] = 1 + int(name.key.rpartition("-")[2])
    samples = task.samples(
        replace(
            options,
            **{field.name: told[field.name] for field in fields(options) if field.name in told},
        )
    )
    if {CustomId.of(key, samples.conditions) for key in samples.keys} >= names:
        return samples
    raise InputError("its export had other puzzles; give the same difficulty, in the same release")


def export(
    task: Task, options: Any, path: Path, strategy: str, model: ModelSpec | None
) -> SampleSet:
    """Write a task's requests, with no solutions. For a model, they are its provider's batch."""
    samples = task.samples(options).repeated(options.samples)
    refuse_existing(path)
    limit = batch_limit(model) if model else None
    with (
        writing(path) as file,
        progress("Requests", len(samples.keys)) as advance,
        task.made_ahead(samples.samples) as ready,
    ):
        for done, sample in enumerate(ready, 1):
            key, _, repeat = sample.key.partition(".")
            name = f"{CustomId.of(key, samples.conditions)}-{repeat}".removesuffix("-")
            prompt = Prompt.of(sample.question, strategy, rules=model.system if model else None)
            request = prompt.request(task.first_observation(sample))
            if model:
                line = batch_line(model, name, request)
            else:
                about = _board_of(sample, samples) if task is HORIZON else {"custom_id": name}
                line = {"prompt": chat_messages(request)} | about
            file.write(json.dumps(line).encode() + b"\n")
            if limit and (passed := limit.passed_by(done, file.tell())):
                advice = _smaller_export(done - 1, len(samples.keys), options)
                raise InputError(f"the batch is over {passed}; {advice}")
            advance(done)
    return samples


def _smaller_export(fitting: int, requests: int, options: Any) -> str:
    """Say how many requests fit in a batch, and which options ask for no more than that."""
    per_sample = requests // options.samples
    fit = f"{fitting:,} of its {requests:,} requests fit"
    if fitting >= per_sample:
        return f"{fit}, so give `samples=` {fitting // per_sample}"
    if puzzles := options.puzzles * fitting // per_sample:
        return f"{fit}, so give `puzzles=` {puzzles} and `samples=` 1"
    return f"{fit}, so give a shorter prompt"


def _board_of(sample: Sample, samples: SampleSet) -> Json:
    level: Level = sample.input()
    return {
        "board": str(level),
        "pushes": level.opt_pushes,
        "seed": samples.conditions.seed,
        "number": number_in(sample.key),
        "set": samples.conditions.puzzle_set,
    }
