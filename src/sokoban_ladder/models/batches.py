"""The lines of a provider's batch files: a request going out, and its result coming back."""

from typing import Any, NamedTuple
from urllib.parse import urlsplit

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.record import Json
from sokoban_ladder.models.exchange import Request
from sokoban_ladder.models.model_config import STREAM_FIELDS, ModelConfig


class BatchResult(NamedTuple):
    """A response's body, as a live request would have got it, and its status."""

    body: Any
    status: int = 200


class BatchLimit(NamedTuple):
    """The most that a provider takes in one batch."""

    provider: str
    requests: int
    megabytes: int

    def passed_by(self, requests: int, size: int) -> str | None:
        """Return the limit that so many requests or bytes are over, in words, if there is one."""
        if requests > self.requests:
            return f"{self.provider}'s limit of {self.requests:,} requests"
        if size > self.megabytes * 1_000_000:  # the smaller of the two meanings of MB
            return f"{self.provider}'s limit of {self.megabytes} MB"
        return None


LIMITS = {
    "openai": BatchLimit("OpenAI", requests=50_000, megabytes=200),
    "anthropic": BatchLimit("Anthropic", requests=100_000, megabytes=256),
}


def batch_limit(config: ModelConfig) -> BatchLimit | None:
    """Return the limit of a model's provider. Another server's limit is unknown."""
    sdk = config.adapter.sdk
    return LIMITS[sdk.name] if config.host == urlsplit(sdk.home).hostname else None


def request_name(line: Json) -> Any:
    """Return the name of the request that a line answers, or None. Gemini calls it `key`."""
    return line.get("custom_id", line.get("key"))


def is_batch_result(line: Json) -> bool:
    """Return whether a line is in a batch's form, rather than in ours, which has a `reply`."""
    is_named = "custom_id" in line or ("key" in line and "board" not in line)
    return "reply" not in line and (is_named or "result" in line or "response" in line)


def batch_line(config: ModelConfig, custom_id: str, request: Request) -> Json:
    body = {name: part for name, part in config.body(request).items() if name not in STREAM_FIELDS}
    if config.provider == "anthropic":
        return {"custom_id": custom_id, "params": body}
    url = f"/v1{config.adapter.path}"
    return {"custom_id": custom_id, "method": "POST", "url": url, "body": body}


def batch_result(line: Json) -> BatchResult:
    """Return the response in one line of Anthropic's, OpenAI's or Gemini's results."""
    match line:
        case {"result": {"type": "succeeded", "message": dict(message)}}:
            return BatchResult(message)
        case {"result": {"type": "errored" | "canceled" | "expired" as ending} as result}:
            return BatchResult({"error": result.get("error") or ending})
        case {"response": {"status_code": int(status)} as response}:
            body = response.get("body")
            if status < 300 and body and not line.get("error"):
                return BatchResult(body)
            return BatchResult({"error": line.get("error") or body or "no body"}, status)
        case {"error": error} if error:
            return BatchResult({"error": error})
        case {"key": _, "status": status} if status and not line.get("response"):
            return BatchResult({"error": status})
        case {"key": _, "response": dict(body)}:
            return BatchResult(body or {"error": "no body"})
        case {"body": _} | {"params": _} | {"request": _}:
            raise InputError("it is a batch's request; give the file of its results")
    raise InputError("it is no result of OpenAI's, Anthropic's or Gemini's batches")
