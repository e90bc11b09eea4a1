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

GradedPuzzle = Mapping[
    str, str
]  # one puzzle with its replies and their grades, as texts under headings

log = logging.getLogger(__name__)


class CoachError(AbortError):
    """A request to the coach, the model that rewrites prompts during tuning, got no answer."""


class Proposal(Record):
    """A `Proposal` is the outcome of asking a model to rewrite a prompt.

    It holds the new `prompt`, or else the `problem` that made the model's answer unusable.
    """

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
    """Return the settings of the coach, the model that rewrites the prompt of `player`.

    `model` names the coach, and defaults to the player's own model. The coach shares the player's
    server, except when its model needs a different API or `base_url` names a different server. The
    player's limits on the length and format of an answer do not apply to the coach.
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
    """A `Coach` asks a language model to improve the prompt that a Sokoban player is given.

    The requests and responses of each rewrite are saved in a subfolder of `path`.
    """

    spec: ModelSpec
    rules: str  # the player's system prompt
    path: Path
    account: Account

    def rewrite(self, prompt: str, examples: Sequence[GradedPuzzle], reserved: Cost) -> Proposal:
        """Ask the coaching model to improve `prompt`, and return what it proposes.

        The result holds either the new prompt or the reason why the model's reply was unusable.
        `examples` are puzzles that were played with `prompt`, with the replies and their grades.
        If the same request was answered before, the saved result is reused. `reserved` is the
        part of the budget that must be left unspent.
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
        """Send requests to rewrite a prompt until one is answered, and return the outcome.

        `messages` are versions of the same request, from longest to shortest. The next is sent if
        the provider rejects one, or if the answer is cut off.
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
        """Ask `model` to rewrite a prompt, and return the new prompt or why there is none.

        A badly formatted answer is sent back with the reason, a few times at most.

        `message` is the request. If it is too long for the model, the caller tries a shorter one.
        The transcript tells these tries apart by `turn`, which counts them from 1.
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


def _ever_shorter(examples: Sequence[GradedPuzzle]) -> list[Sequence[GradedPuzzle]]:
    """Return four ever smaller versions of `examples`, to try in turn if a request is too long.

    The examples are graded answers, shown to the model that rewrites a prompt. The versions are:

    1. All the examples, in full.
    2. All the examples, with their texts shortened.
    3. The first half of the shortened examples.
    4. The last shortened example alone.

    Versions 3 and 4 avoid overlapping, in case the provider rejects one particular example.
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


def _message_for(prompt: str, examples: Sequence[GradedPuzzle]) -> str:
    """Return the message that asks a model to rewrite `prompt`, given graded example replies."""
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
    """Return whether a reply has exactly one Markdown code block, fenced with backticks.

    The block may contain other blocks with shorter fences.
    """
    fences = _FENCE.findall(without_thinking(reply))
    longest = max(fences, key=len, default="")
    return len(fences) == 2 or fences.count(longest) == 2


def _read_proposal(reply: str) -> Proposal:
    """Return the new prompt from the code block in a model's reply, or why there is none.

    Text outside a code block is never taken as a prompt, since it may be a refusal or a question.
    """
    if not _is_fenced(reply):
        return Proposal(problem="the strategy must stand alone in one block of three backticks")
    plain = _FENCE.sub("```", without_controls(reply))
    prompt = tidy(InstructionProposalSignature.output_extractor(plain)["new_instruction"])
    if not 0 < len(prompt) <= MAX_PROMPT:
        return Proposal(problem=f"it has {len(prompt)} characters, and the limit is {MAX_PROMPT}")
    return Proposal(prompt=prompt)
