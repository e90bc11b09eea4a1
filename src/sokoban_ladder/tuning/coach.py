"""The model that reads the solver's feedback, and rewrites a prompt."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from pathlib import Path
from string import Template

from gepa.strategies.instruction_proposal import InstructionProposalSignature
from pydantic import Field

from sokoban_ladder.common.blocking import wait_for
from sokoban_ladder.common.errors import AbortError, FaultError
from sokoban_ladder.common.files import write_whole
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.prose import without_thinking
from sokoban_ladder.common.protocol import MAX_PROMPT
from sokoban_ladder.common.record import Record
from sokoban_ladder.common.text import with_argument_names, without_controls
from sokoban_ladder.models.budget import Account, BudgetClosedError, Cost
from sokoban_ladder.models.connection import Connection
from sokoban_ladder.models.exchange import Message, Model, Request
from sokoban_ladder.models.transcript import TRANSCRIPT, Transcript
from sokoban_ladder.policies.model.prompt import tidy
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.tuning.prompt_exam import OutOfBudgetError

TRIES = 3
PROPOSAL = "proposal.json"
_SHORT = 600  # characters from the end of each part of a shortened example
_FENCE = re.compile("`{3,}")
# The fields of a body that bound an answer's length or form, which is the player's business.
_LIMIT = re.compile(r"(?:max|min)_\w*tokens|n_predict|stop|response_format|guided_|structured_")
# What a provider's advice comes to for the coach.
_ARGUMENTS = {
    "model": "`coach=`",
    "max_tokens": "the length of its context",
    "api_key_env": "`coach_api_key_env=`",
    "base_url": "`coach_base_url=`",
}
_BRIEF = (
    "You coach a language model that plays Sokoban, by rewriting the strategy that it is given."
    " A turn earns a point for each push by which it ends nearer to solved, and -1 if it makes"
    " the level impossible. The player is told these rules before its strategy:\n\n"
)
_TASK = Template(Path(__file__).with_name("coach.txt").read_text(encoding="utf-8"))

log = logging.getLogger(__name__)


class CoachError(AbortError):
    """The coach's provider gave no answer."""


class Proposal(Record):
    """The coach's new prompt, or why its answer held none."""

    prompt: str = ""
    problem: str = ""
    miss: Miss | None = Field(None, exclude=True)
    shortened: bool = False  # the request with whole examples could not be answered


def coach_for(
    player: ModelSpec,
    model: str | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
) -> ModelSpec:
    """The coach: on the player's server if it speaks that protocol, and with none of its limits."""
    coach = ModelSpec(model or player.model, base_url=base_url, api_key_env=api_key_env)
    if base_url not in (None, player.base_url) or coach.adapter.sdk != player.adapter.sdk:
        return coach
    extra = {name: it for name, it in (player.extra_body or {}).items() if not _LIMIT.match(name)}
    return replace(
        coach,
        base_url=player.base_url,
        api_key_env=api_key_env or player.api_key_env,
        effort=player.effort if coach.model == player.model else None,
        extra_body=extra or None,
        timeout=None if player.league else player.timeout,
    )


@dataclass
class Coach:
    """`rules` is the player's system prompt. Each exchange is kept in a folder under `path`."""

    spec: ModelSpec
    rules: str
    path: Path
    account: Account

    def rewrite(self, prompt: str, feedback: Sequence[Mapping[str, str]], kept: Cost) -> Proposal:
        tasks = list(dict.fromkeys(_task(prompt, it) for it in _ever_shorter(feedback)))
        place = self.path / sha256(tasks[0].encode()).hexdigest()[:16]
        if (place / PROPOSAL).exists():
            return Proposal.model_validate_json((place / PROPOSAL).read_bytes())
        with self.account.budget.keeping(kept):
            try:
                proposal = wait_for(self._propose(tasks, Transcript(place / TRANSCRIPT)))
            except BudgetClosedError:
                raise OutOfBudgetError from None
            except (FaultError, AbortError) as error:
                told = with_argument_names(error, _ARGUMENTS)
                raise CoachError(f"the coach, {self.spec.model}: {told}") from None
        write_whole(place / PROPOSAL, proposal.model_dump_json())
        if proposal.problem:
            log.warning("The coach's answer could not be used: %s.", proposal.problem)
        return proposal

    async def _propose(self, tasks: Sequence[str], transcript: Transcript) -> Proposal:
        """The next task is put if one is rejected, or leaves no room in the context to answer."""
        async with Connection(self.spec, self.account, is_measured=False) as connection:
            ask = partial(self._ask, connection.model(transcript))
            for turn, task in enumerate(tasks[:-1], 1):
                with suppress(FaultError):
                    if (proposal := await ask(turn, task)).miss is not Miss.CUT_OFF:
                        return proposal
            return await ask(len(tasks), tasks[-1])

    async def _ask(self, model: Model, turn: int, task: str) -> Proposal:
        messages: tuple[Message, ...] = (Message.user(task),)
        for attempt in range(1, TRIES + 1):
            request = Request(turn, attempt, _BRIEF + self.rules, messages, is_whole=_is_fenced)
            answer = await model.ask(request)
            said = without_thinking(answer.text).strip()
            if answer.miss or not said:
                return Proposal(
                    problem=answer.miss.words if answer.miss else "no text", miss=answer.miss
                )
            if not (proposal := _read(said)).problem:
                break
            complaint = f"That cannot be used: {proposal.problem}. Write the strategy again."
            messages = (messages[0], Message.assistant(said), Message.user(complaint))
        return proposal.model_copy(update={"shortened": turn > 1})


def _ever_shorter(feedback: Sequence[Mapping[str, str]]) -> Iterator[Sequence[Mapping[str, str]]]:
    """The examples whole, and then with less of each reply, and fewer. The last two share none."""
    yield feedback
    short = [
        {name: "… " + it[-_SHORT:] if len(it) > _SHORT else it for name, it in example.items()}
        for example in feedback
    ]
    yield from (short, short[: len(short) // 2 or 1], short[-1:])


def _task(prompt: str, examples: Sequence[Mapping[str, str]]) -> str:
    task = InstructionProposalSignature.prompt_renderer(
        {
            "current_instruction_doc": prompt,
            "dataset_with_feedback": examples,
            "prompt_template": _TASK.substitute(limit=MAX_PROMPT),
        }
    )
    assert isinstance(task, str)
    return task


def _is_fenced(said: str) -> bool:
    """Whether it has one block, which may hold blocks in shorter fences."""
    fences = _FENCE.findall(without_thinking(said))
    return 2 in (len(fences), fences.count(max(fences, default="")))


def _read(said: str) -> Proposal:
    """Return the fenced strategy. Words with no fence may be a refusal, a question or an excuse."""
    if not _is_fenced(said):
        return Proposal(problem="the strategy must stand alone in one block of three backticks")
    plain = _FENCE.sub("```", without_controls(said))
    prompt = tidy(InstructionProposalSignature.output_extractor(plain)["new_instruction"])
    if not 0 < len(prompt) <= MAX_PROMPT:
        return Proposal(problem=f"it has {len(prompt)} characters, and the limit is {MAX_PROMPT}")
    return Proposal(prompt=prompt)
