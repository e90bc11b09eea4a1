"""The lines of a provider's batch files: a request going out, and its result coming back."""

from typing import Any, NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.records import Json
from sokoban_ladder.models.config import STREAM_FIELDS, ModelConfig
from sokoban_ladder.models.exchange import Request


class BatchResult(NamedTuple):
    """A response's body, as a live request would have got it, and its status."""

    body: Any
    status: int = 200


def batch_line(config: ModelConfig, custom_id: str, request: Request) -> Json:
    body = {name: part for name, part in config.body(request).items() if name not in STREAM_FIELDS}
    if config.provider == "anthropic":
        return {"custom_id": custom_id, "params": body}
    url = f"/v1{config.adapter.path}"
    return {"custom_id": custom_id, "method": "POST", "url": url, "body": body}


def batch_result(line: Json) -> BatchResult:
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
        case {"body": _} | {"params": _}:
            raise InputError("it is a batch's request; give the file of its results")
    raise InputError("it is no result of OpenAI's or Anthropic's batches")
