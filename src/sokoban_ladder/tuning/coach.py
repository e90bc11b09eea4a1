"""This module holds the coach, the model that reads graded replies and rewrites a prompt."""

import logging
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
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

_MOST_ATTEMPTS = 3  # an answer that cannot be used is sent back with the reason
_PROPOSAL = "proposal.json"
_SHORTENED_CHARACTERS = 600  # a shortened example keeps this much of the end of each part
_FENCE = re.compile("`{3,}")
# These fields of a request limit the length or form of the player's answers, but not the coach's.
_LIMITING_FIELD = re.compile(
    r"(?:max|min)_\w*tokens|n_predict|stop|response_format|guided_|structured_"
)
# A provider's error may name an argument of the player's. These are the coach's counterparts.
_COACH_ARGUMENTS = {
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
_MESSAGE = Template(Path(__file__).with_name("coach.txt").read_text(encoding="utf-8"))

Example = Mapping[str, str]  # one puzzle with its replies and their grades, as texts under headings

log = logging.getLogger(__name__)


class CoachError(AbortError):
    """The coach's provider gave no answer."""


class Proposal(Record):
    """A proposal is the coach's new prompt, or the `problem` that made its answer unusable."""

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
    """Return the spec of the coach, which by default is the player's own model.

    The coach uses the player's server if it speaks the same protocol and has no other `base_url`.
    It takes none of the player's limits.
    """
    coach = ModelSpec(model or player.model, base_url=base_url, api_key_env=api_key_env)
    if base_url not in (None, player.base_url) or coach.adapter.sdk != player.adapter.sdk:
        return coach
    extra_body = {
        name: value
        for name, value in (player.extra_body or {}).items()
        if not _LIMITING_FIELD.match(name)
    }
    return replace(
        coach,
        base_url=player.base_url,
        api_key_env=api_key_env or player.api_key_env,
        effort=player.effort if coach.model == player.model else None,
        extra_body=extra_body or None,
        timeout=None if player.league else player.timeout,
    )


@dataclass
class Coach:
    """A coach asks a model to rewrite prompts, and saves each exchange in a folder under `path`."""

    spec: ModelSpec
    rules: str  # the player's system prompt
    path: Path
    account: Account

    def rewrite(self, prompt: str, examples: Sequence[Example], reserved: Cost) -> Proposal:
        """Return the coach's proposal for a prompt, given examples of how the prompt played.

        A saved proposal is reused. `reserved` is the part of the budget that must be left unspent.
        """
        messages = [_message_for(prompt, shown) for shown in _ever_shorter(examples)]
        messages = list(dict.fromkeys(messages))  # shortening may have changed nothing
        folder = self.path / sha256(messages[0].encode()).hexdigest()[:16]
        if (folder / _PROPOSAL).exists():
            return Proposal.model_validate_json((folder / _PROPOSAL).read_bytes())
        with self.account.budget.keeping(reserved):
            try:
                proposal = wait_for(self._propose(messages, Transcript(folder / TRANSCRIPT)))
            except BudgetClosedError:
                raise OutOfBudgetError from None
            except (FaultError, AbortError) as error:
                cause = with_argument_names(error, _COACH_ARGUMENTS)
                raise CoachError(f"the coach, {self.spec.model}: {cause}") from None
        write_whole(folder / _PROPOSAL, proposal.model_dump_json())
        if proposal.problem:
            log.warning("The coach's answer could not be used: %s.", proposal.problem)
        return proposal

    async def _propose(self, messages: Sequence[str], transcript: Transcript) -> Proposal:
        """Return the proposal for the first of these ever shorter messages that gets an answer.

        The next message is sent if the provider rejects one, or if the answer is cut off.
        """
        async with Connection(self.spec, self.account, is_measured=False) as connection:
            model = connection.model(transcript)
            for turn, message in enumerate(messages[:-1], 1):
                with suppress(FaultError):
                    proposal = await self._ask(model, turn, message)
                    if proposal.miss is not Miss.CUT_OFF:
                        return proposal
            return await self._ask(model, turn=len(messages), message=messages[-1])

    async def _ask(self, model: Model, turn: int, message: str) -> Proposal:
        """Return the proposal for one message, asking again while the answer cannot be used.

        `turn` counts the ever shorter messages from 1, and places the request in the transcript.
        """
        opening = Message.user(message)
        conversation: tuple[Message, ...] = (opening,)
        for attempt in range(1, _MOST_ATTEMPTS + 1):
            request = Request(
                turn=turn,
                attempt=attempt,
                system=_BRIEF + self.rules,
                messages=conversation,
                is_whole=_is_fenced,
            )
            answer = await model.ask(request)
            reply = without_thinking(answer.text).strip()
            if answer.miss:
                return Proposal(problem=answer.miss.words, miss=answer.miss)
            if not reply:
                return Proposal(problem="no text", miss=None)
            proposal = _read_proposal(reply)
            if not proposal.problem:
                break
            complaint = f"That cannot be used: {proposal.problem}. Write the strategy again."
            conversation = (opening, Message.assistant(reply), Message.user(complaint))
        return proposal.model_copy(update={"shortened": turn > 1})


def _ever_shorter(examples: Sequence[Example]) -> list[Sequence[Example]]:
    """Return the examples whole, then shortened, then only their first half, then only the last.

    The last two selections have no example in common, in case one example is what gets rejected.
    """
    shortened = [
        {heading: _shorten(text) for heading, text in example.items()} for example in examples
    ]
    half = max(len(shortened) // 2, 1)
    return [examples, shortened, shortened[:half], shortened[-1:]]


def _shorten(text: str) -> str:
    if len(text) > _SHORTENED_CHARACTERS:
        return "… " + text[-_SHORTENED_CHARACTERS:]
    return text


def _message_for(prompt: str, examples: Sequence[Example]) -> str:
    """Return the message that asks the coach to rewrite a prompt in the light of these examples."""
    message = InstructionProposalSignature.prompt_renderer(
        {
            "current_instruction_doc": prompt,
            "dataset_with_feedback": examples,
            "prompt_template": _MESSAGE.substitute(limit=MAX_PROMPT),
        }
    )
    assert isinstance(message, str)
    return message


def _is_fenced(reply: str) -> bool:
    """Return whether a reply has one fenced block, which may hold blocks with shorter fences."""
    fences = _FENCE.findall(without_thinking(reply))
    longest = max(fences, key=len, default="")
    return len(fences) == 2 or fences.count(longest) == 2


def _read_proposal(reply: str) -> Proposal:
    """Return the prompt in a reply's fenced block, or the problem with the reply.

    Words with no fence are never taken as a prompt, since they may be a refusal or a question.
    """
    if not _is_fenced(reply):
        return Proposal(problem="the strategy must stand alone in one block of three backticks")
    plain = _FENCE.sub("```", without_controls(reply))
    prompt = tidy(InstructionProposalSignature.output_extractor(plain)["new_instruction"])
    if not 0 < len(prompt) <= MAX_PROMPT:
        return Proposal(problem=f"it has {len(prompt)} characters, and the limit is {MAX_PROMPT}")
    return Proposal(prompt=prompt)
