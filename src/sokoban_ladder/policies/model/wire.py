"""The two providers' request and response bodies."""

import re
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.plan import Miss
from sokoban_ladder.policies.model.exchange import Answer, Request
from sokoban_ladder.policies.model.spec import ModelSpec

# Claude up to 4.5 thinks within a budget of tokens; later models take an effort.
_BUDGETED = re.compile(r"claude-(?:3|[a-z]+-4(?:[-.][015](?![0-9])|-20))")
_BUDGETS = {"low": 2048, "medium": 8192, "high": 16384, "xhigh": 32768, "max": 49152}
_LEAST_BUDGET = 1024

_STOPS = {
    "max_tokens": Miss.CUT_OFF,
    "model_context_window_exceeded": Miss.CUT_OFF,
    "length": Miss.CUT_OFF,
    "model_length": Miss.CUT_OFF,  # as Inspect calls it
    "refusal": Miss.REFUSAL,
    "content_filter": Miss.REFUSAL,
}


def request_body(spec: ModelSpec, request: Request) -> dict[str, Any]:
    messages = [message._asdict() for message in request.messages]
    if spec.provider == "anthropic":
        return {
            "model": spec.name,
            "max_tokens": spec.token_limit,
            **_thinking(spec),
            "system": request.system,
            "messages": messages,
        }
    # OpenAI's reasoning models refuse `max_tokens`; many other servers know no other name.
    host = urlsplit(spec.base_url or "//api.openai.com").hostname or ""
    official = host.endswith((".openai.com", ".azure.com"))
    options = {
        "max_completion_tokens" if official else "max_tokens": spec.token_limit,
        "reasoning_effort": spec.effort,
    }
    return {
        "model": spec.name,
        **{key: value for key, value in options.items() if value},
        "messages": [{"role": "system", "content": request.system}, *messages],
    }


def _thinking(spec: ModelSpec) -> dict[str, Any]:
    if spec.effort is None:
        return {}
    if spec.effort == "none":
        return {"thinking": {"type": "disabled"}}
    if not _BUDGETED.search(spec.name):
        return {"thinking": {"type": "adaptive"}, "output_config": {"effort": spec.effort}}
    budget = min(_BUDGETS[spec.effort], (spec.token_limit or 0) - _LEAST_BUDGET)
    if budget < _LEAST_BUDGET:
        raise InputError(
            f"--effort needs --max-tokens of {2 * _LEAST_BUDGET} or more for {spec.name}"
        )
    return {"thinking": {"type": "enabled", "budget_tokens": budget}}


class _Block(BaseModel):
    type: str = "text"
    text: str | None = None


class _Usage(BaseModel):
    input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _AnthropicBody(BaseModel):
    content: list[_Block] | None
    stop_reason: str | None = None
    usage: _Usage | None = None


class _ChatMessage(BaseModel):
    content: str | list[_Block] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _ChatMessage | None = None
    finish_reason: str | None = None
    error: Any = None


class _ChatBody(BaseModel):
    choices: list[_Choice] | None
    usage: _Usage | None = None


def read_body(provider: str, body: Any) -> Answer:
    """Raises ValueError for a body that is no answer: gateways send errors with status 200."""
    if isinstance(body, dict) and body.get("error"):
        raise ValueError("an error in place of an answer")
    answer = _read_anthropic(body) if provider == "anthropic" else _read_chat(body)
    miss = answer.miss or miss_of(answer.text, answer.stop_reason)
    return answer.model_copy(update={"miss": miss, "raw": body})


def miss_of(text: str, stop_reason: str | None) -> Miss | None:
    return _STOPS.get(stop_reason or "") or (None if text.strip() else Miss.NO_CONTENT)


def _read_anthropic(body: Any) -> Answer:
    message = _AnthropicBody.model_validate(body)
    usage = message.usage or _Usage()
    cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
    return Answer(
        text=_text(message.content),
        stop_reason=message.stop_reason,
        input_tokens=None if usage.input_tokens is None else usage.input_tokens + cached,
        output_tokens=usage.output_tokens,
    )


def _read_chat(body: Any) -> Answer:
    completion = _ChatBody.model_validate(body)
    usage = completion.usage or _Usage()
    choice = completion.choices[0] if completion.choices else _Choice()
    if choice.error or choice.finish_reason == "error":
        raise ValueError("the answer broke off with an error")
    message = choice.message or _ChatMessage()
    miss = Miss.REFUSAL if message.refusal else None
    return Answer(
        text=_text(message.content),
        miss=miss if completion.choices else Miss.NO_CHOICES,
        stop_reason=choice.finish_reason,
        input_tokens=usage.prompt_tokens,
        output_tokens=usage.completion_tokens,
    )


def _text(content: str | list[_Block] | None) -> str:
    if isinstance(content, str):
        return content
    return "".join(block.text or "" for block in content or () if block.type == "text")
