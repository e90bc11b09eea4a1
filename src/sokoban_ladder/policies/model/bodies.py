"""The two protocols' response bodies, read into one shape."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from pydantic import BaseModel

_BROKE_OFF = ("abort", "error", "insufficient_system_resource", "network_error")


class Completion(NamedTuple):
    """What a body says. A count that it lacks is 0."""

    text: str = ""
    thinking: str = ""
    stop_reason: str | None = None
    refused: bool = False
    input_tokens: int = 0
    output_tokens: int = 0
    error: Any = None  # gateways send errors with status 200, even inside a choice


class _Block(BaseModel):
    type: str = "text"
    text: str | None = None
    thinking: Any = None


class _Details(BaseModel):
    reasoning_tokens: int | None = None


class _Usage(BaseModel):
    input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    completion_tokens_details: _Details | None = None
    total_tokens: int | None = None

    def counts(self) -> tuple[int, int]:
        """Input and output. Some servers count thinking only in the total, or apart."""
        cached = (self.cache_creation_input_tokens or 0) + (self.cache_read_input_tokens or 0)
        taken = self.prompt_tokens or (self.input_tokens or 0) + cached
        given = self.completion_tokens or self.output_tokens or 0
        thought = (self.completion_tokens_details or _Details()).reasoning_tokens or 0
        if thought > given:
            given += thought
        return taken, max(given, (self.total_tokens or 0) - taken)


class _Message(BaseModel):
    content: str | list[_Block] | None = None
    reasoning: Any = None
    reasoning_content: Any = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    native_finish_reason: Any = None
    error: Any = None


class _Body(_Message):
    """Anthropic's message, or a chat completion whose first choice holds one."""

    stop_reason: str | None = None
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


def read_completion(body: Any) -> Completion:
    """Raises ValueError for a body of neither protocol."""
    whole = _Body.model_validate(body)
    choice = (whole.choices or [_Choice(message=whole, finish_reason=whole.stop_reason)])[0]
    message = choice.message or _Message()
    content = message.content or ""
    blocks = [_Block(text=content)] if isinstance(content, str) else content
    thoughts = [message.reasoning_content or message.reasoning, *(it.thinking for it in blocks)]
    native = choice.native_finish_reason  # a gateway may pass these on as a plain stop
    return Completion(
        "".join(block.text or "" for block in blocks if block.type == "text"),
        "".join(map(str, filter(None, thoughts))),
        native if native in _BROKE_OFF else choice.finish_reason,
        bool(message.refusal),
        *(whole.usage or _Usage()).counts(),
        whole.error or choice.error,
    )


def joined_stream(events: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """The message that Anthropic's events add up to. One that broke off holds an `error`."""
    message: dict[str, Any] = {}
    blocks: dict[int, dict[str, Any]] = {}
    pieces: dict[tuple[int, str], list[str]] = {}
    for event in events:
        match event:
            case {"type": "message_start", "message": dict(start)}:
                message |= start
            case {"type": "content_block_start", "index": int(index), "content_block": dict(block)}:
                blocks[index] = block
            case {"type": "content_block_delta", "index": int(index), "delta": dict(delta)}:
                for name in delta.keys() & {"text", "thinking", "signature"}:
                    pieces.setdefault((index, name), []).append(str(delta[name]))
            case {"type": "message_delta", "delta": dict(delta)}:
                # These counts are totals so far, and a null one has not changed.
                counts = {name: n for name, n in (event.get("usage") or {}).items() if n}
                message |= delta | {"usage": (message.get("usage") or {}) | counts}
            case {"error": error}:
                message["error"] = error
    for (index, name), parts in pieces.items():
        block = blocks.setdefault(index, {})
        block[name] = (block.get(name) or "") + "".join(parts)
    if not message.get("stop_reason"):
        message.setdefault("error", "the stream ended before the answer did")
    return message | {"content": list(blocks.values())}
