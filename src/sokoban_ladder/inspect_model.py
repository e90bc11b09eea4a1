"""This module asks the model that Inspect is evaluating, under our rules for faults."""

from dataclasses import dataclass
from typing import Any

import httpx2
from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageUser,
    Content,
    ContentImage,
    ContentText,
    GenerateConfig,
    Model,
    ModelName,
    ModelOutput,
    get_model,
)
from inspect_ai.solver import TaskState

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.text import in_flags
from sokoban_ladder.models.adapters.adapter import Completion, Counts
from sokoban_ladder.models.adapters.claude import claude_named, is_claude
from sokoban_ladder.models.exchange import Answer, Image, Model as OurModel, NoAnswerError, Request
from sokoban_ladder.models.ollama import ContextChecked
from sokoban_ladder.models.resending import Resending
from sokoban_ladder.models.stops import how_it_broke_off, miss_of
from sokoban_ladder.models.token_limits import cure_for, marked_if_cut_off, what_happened
from sokoban_ladder.models.usage import Usage

_MAY_BE_OLLAMA = ("ollama", "openai", "openai-api", "anthropic")  # of Inspect's providers
_PROBE_SECONDS = 3


class InspectModel:
    """An `InspectModel` sends this benchmark's requests to the model that Inspect is evaluating.

    `usage` adds up the tokens and dollars of the answers.
    """

    def __init__(self, state: TaskState) -> None:
        self._state = state
        self.usage = Usage()

    async def ask(self, request: Request) -> Answer:
        messages = _messages_of(request)
        output = await get_model().generate(messages)
        self._state.output = output
        if output.empty:
            raise NoAnswerError("no choices")
        self._state.messages = [*messages, output.message]
        call = next(
            event for event in reversed(transcript().events) if isinstance(event, ModelEvent)
        )
        completion = Completion(
            text=output.completion,
            stop_reason=_stop_reason(output, call.config),
            counts=_counts_of(output),
        )
        answer = completion.answer(
            miss=miss_of(completion),
            unreported=output.usage is None,
            estimated=output.usage is None,
            latency_ms=round(1000 * (output.time or 0)),
        )
        answer = marked_if_cut_off(answer, _fair_limit(call.config))
        failure = how_it_broke_off(completion, request)
        self.usage = Usage.total([self.usage, Usage.of(answer, wasted=bool(failure))])
        if failure:
            raise NoAnswerError(failure)
        return answer


@dataclass(frozen=True)
class _FairlyLimited:
    """This model wrapper raises InputError if an answer hit a token limit that the user never set.

    The evaluation framework, Inspect AI, then records an error for that episode or puzzle. This
    saves the model from a low score for an answer that was cut off.
    """

    model: OurModel

    async def ask(self, request: Request) -> Answer:
        answer = await self.model.ask(request)
        if answer.is_cut_by_server:
            raise InputError(in_flags(f"Not scored: {what_happened(answer)}. {cure_for(answer)}"))
        return answer


def with_wrappers(model: InspectModel) -> OurModel:
    """Return `model` wrapped so that its server's faults do not count as bad answers.

    If a request fails at the provider, the wrapper sends it again. If the server cuts an answer off
    at a limit of its own, such as Ollama's context size, the wrapper raises InputError.
    """
    active = get_model()
    name = ModelName(active)
    checked: OurModel = model
    if name.api in _MAY_BE_OLLAMA and active.api.base_url:
        # An `openai-api` model's name starts with that of its service.
        served_name = name.name.partition("/")[2] if name.api == "openai-api" else name.name
        checked = ContextChecked(
            model, name=served_name, base_url=active.api.base_url, get=_get_json
        )
    return Resending(_FairlyLimited(checked))


async def _get_json(address: str) -> Any:
    """Return the JSON at an address, or None. Raises OSError if there is no response."""
    try:
        async with httpx2.AsyncClient(timeout=_PROBE_SECONDS, trust_env=False) as client:
            return (await client.get(address)).json()
    except httpx2.HTTPError as error:
        raise OSError(str(error)) from None
    except ValueError:
        return None


def _messages_of(request: Request) -> list[ChatMessage]:
    """Return a request's system prompt and messages as Inspect's chat messages."""
    messages: list[ChatMessage] = [ChatMessageSystem(content=request.system)]
    for message in request.messages:
        message_type = ChatMessageUser if message.role == "user" else ChatMessageAssistant
        images: list[Content] = [
            ContentImage(image=part.url) for part in message.parts if isinstance(part, Image)
        ]
        content = [*images, ContentText(text=message.text)]
        messages.append(message_type(content=content if images else message.text))
    return messages


def _counts_of(output: ModelOutput) -> Counts:
    """Return the tokens and dollars that Inspect reports for an output."""
    if not (usage := output.usage):
        return Counts()
    cache_read = usage.input_tokens_cache_read or 0
    cache_write = usage.input_tokens_cache_write or 0
    input_tokens = usage.input_tokens + cache_read + cache_write
    return Counts(
        input=input_tokens,
        output=max(usage.output_tokens, usage.total_tokens - input_tokens),
        thinking=usage.reasoning_tokens,
        cache_read=cache_read,
        cache_write=cache_write,
        dollars=usage.total_cost,
    )


def _stop_reason(output: ModelOutput, config: GenerateConfig) -> str:
    """Return why the model stopped writing `output`, such as "stop" or "max_tokens".

    A local model may give no reason. The reason is then "max_tokens" if the output has as many
    tokens as `config` allows, and otherwise "stop".
    """
    # An `unknown` that a provider has set stands for a server's own word, which may be "error".
    if "stop_reason" in output.choices[0].model_fields_set or not output.usage:
        return output.stop_reason
    limit = config.max_tokens
    return "max_tokens" if limit and output.usage.output_tokens >= limit else "stop"


def _claudes_maximum(model: Model) -> int | None:
    """Return the most tokens that a Claude model can write, or None for any other model."""
    return claude_named(model.name).max_tokens if is_claude(model.name) else None


def default_config() -> GenerateConfig:
    """Return the generation settings for an Inspect task, which set only the output token limit.

    A limit that the user set is kept. Otherwise a Claude model gets the most tokens that it can
    write, instead of Inspect's default.
    """
    try:
        model = get_model()
    except ValueError:  # the task is being made before its model is chosen
        return GenerateConfig()
    return GenerateConfig(max_tokens=model.config.max_tokens or _claudes_maximum(model))


def _fair_limit(config: GenerateConfig) -> int | None:
    """Return the output token limit in `config` if it is fair to the model, or else None.

    An answer that is cut off at a fair limit counts against the model. A limit is fair if the user
    chose it, or if it is the most that the model can write. A lower default, set by the Inspect AI
    framework, is not fair.
    """
    model = get_model()
    without_limit = config.model_copy(update={"max_tokens": None})
    default = model.api.max_tokens_for_config(without_limit) or model.api.max_tokens()
    is_fair = (
        model.config.max_tokens
        or default != config.max_tokens
        or default == _claudes_maximum(model)
    )
    return config.max_tokens if is_fair else None
