"""This module writes the lines of a provider's batch file, and reads the lines of its results."""

from typing import Any, NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.record import Json
from sokoban_ladder.models.exchange import Request
from sokoban_ladder.models.model_config import STREAM_FIELDS, ModelConfig


class BatchResult(NamedTuple):
    """A `BatchResult` is the response to one request that was sent through a provider's batch API.

    It has the body and the HTTP status that the request would have got if it had been sent alone.
    """

    body: Any
    status: int = 200


class BatchLimit(NamedTuple):
    """A `BatchLimit` is the most requests and megabytes that a provider takes in one batch."""

    provider: str
    requests: int
    megabytes: int

    def exceeded_by(self, requests: int, size: int) -> str | None:
        """Return a phrase that names the limit which a batch exceeds, or None if the batch fits.

        The batch has `requests` requests and `size` bytes. An example is "OpenAI's limit of 200
        MB".
        """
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
    """Return the most requests and bytes that a model's provider accepts in one batch.

    Return None if the server is not the provider's own, since its limit is then unknown.
    """
    return LIMITS[config.adapter.sdk.name] if config.is_official else None


def request_name(line: Json) -> Any:
    """Return the id of the request that one line of a batch's results file belongs to, or None.

    The id is the line's `custom_id` field, or its `key` field in a file from Gemini.
    """
    return line.get("custom_id", line.get("key"))


def is_batch_result(line: Json) -> bool:
    """Return whether a line of a JSONL file is a result from a provider's batch API.

    A line in this benchmark's own format for answers, which has a `reply` field, is not one.
    """
    is_named = "custom_id" in line or ("key" in line and "board" not in line)
    return "reply" not in line and (is_named or "result" in line or "response" in line)


def batch_line(config: ModelConfig, custom_id: str, request: Request) -> Json:
    """Return `request` as one line of the JSONL file that a provider's batch API takes.

    `config` names the model and its settings. `custom_id` is an id for the request, which the
    provider repeats in the result.
    """
    body = {name: part for name, part in config.body(request).items() if name not in STREAM_FIELDS}
    if config.provider == "anthropic":
        return {"custom_id": custom_id, "params": body}
    url = f"/v1{config.adapter.path}"
    return {"custom_id": custom_id, "method": "POST", "url": url, "body": body}


def batch_result(line: Json) -> BatchResult:
    """Return the response in one line of a batch results file from Anthropic, OpenAI or Gemini."""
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
    raise InputError("it must be a result of OpenAI's, Anthropic's or Gemini's batches")
