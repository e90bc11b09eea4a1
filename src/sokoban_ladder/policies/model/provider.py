"""Ask a model through its provider's official SDK."""

import json
import os
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

import httpx2

from sokoban_ladder.common.text import encodable, one_line
from sokoban_ladder.game.plan import Miss
from sokoban_ladder.policies.model.exchange import Answer, NoAnswerError, RejectedError, Request
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.policies.model.wire import read_body, request_body

REPEATS = 6
# Time for 64,000 tokens. Without a timeout, Anthropic's SDK refuses to wait for so many.
_TIMEOUT = httpx2.Timeout(1800, connect=10)
_NO_KEY = "none"
_SHORTEST_SECRET = 8
_BAD_GATEWAY = 502


class Provider:
    """`admit` is awaited before every HTTP request, the SDK's repeats included."""

    def __init__(
        self,
        spec: ModelSpec,
        *,
        repeats: int = REPEATS,
        headers: Mapping[str, str] | None = None,
        admit: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        self._spec, self._admit = spec, admit
        self._key = spec.key()
        self._has_answered = False
        self._sdk = sdk = import_module(spec.provider)
        hooks = {"request": [self._before_request], "response": [self._after_response]}
        anthropic = spec.provider == "anthropic"
        with _hidden_variables(f"{spec.provider.upper()}_" if spec.base_url else None):
            self._client = (sdk.AsyncAnthropic if anthropic else sdk.AsyncOpenAI)(
                api_key=self._key or _NO_KEY,
                base_url=spec.base_url,
                max_retries=repeats,
                timeout=_TIMEOUT,
                default_headers=headers,
                http_client=sdk.DefaultAsyncHttpxClient(event_hooks=hooks),
            )
        endpoint = self._client.messages if anthropic else self._client.chat.completions
        self._create = endpoint.with_streaming_response.create

    async def close(self) -> None:
        await self._client.close()

    async def ask(self, request: Request) -> Answer:
        try:
            async with self._create(**request_body(self._spec, request)) as reply:
                response: httpx2.Response = reply.http_response
                answer = self._read(response)
        except self._sdk.APIStatusError as error:
            raise self._failure(error.response) from None
        except self._sdk.APITimeoutError:
            raise NoAnswerError("timed out") from None
        except self._sdk.APIConnectionError:
            raise NoAnswerError(
                "no connection", f"cannot reach {self._client.base_url.host}"
            ) from None
        self._has_answered = True
        # Only the last try is the model's time; backoff and rate limits are ours.
        return answer.model_copy(
            update={"latency_ms": round(response.elapsed.total_seconds() * 1000)}
        )

    async def _before_request(self, _: httpx2.Request) -> None:
        if self._admit:
            await self._admit()

    async def _after_response(self, response: httpx2.Response) -> None:
        """Have the SDK repeat an error that came with status 200, as it does any other."""
        await response.aread()
        if response.is_success:
            try:
                self._read(response)
            except ValueError:
                response.status_code = _BAD_GATEWAY

    def _read(self, response: httpx2.Response) -> Answer:
        body = json.loads(self._without_key(response.text))
        whole = json.loads(encodable(json.dumps(body, ensure_ascii=False)))
        return read_body(self._spec.provider, whole)

    def _without_key(self, text: str) -> str:
        secret = self._key and len(self._key) >= _SHORTEST_SECRET
        return text.replace(self._key, "[key]") if self._key and secret else text

    def _failure(self, response: httpx2.Response) -> Exception:
        status, headers = response.status_code, response.headers
        detail = one_line(self._without_key(response.text), 300)
        if advice := self._advice(status):
            return RejectedError(status, f"{advice}\nHTTP {status}: {detail}")
        miss = Miss.RATE_LIMIT if status == 429 else Miss.PROVIDER_ERROR
        if _platform_category(response) == "spend_limit":
            miss = Miss.SPEND_LIMIT
        by_status = status in (408, 409, 429) or status >= 500
        return NoAnswerError(
            f"HTTP {status}",
            detail,
            miss=miss,
            retryable=by_status and headers.get("x-should-retry") != "false",
            retry_after=_retry_after(headers),
        )

    def _advice(self, status: int) -> str | None:
        spec = self._spec
        if status in (401, 403) and spec.key_variable:
            return (
                f"the provider rejected the key; set {spec.key_variable} to a key for {spec.model}"
            )
        if status in (401, 403):
            return "the server wants a key; name the variable that holds it with --api-key-env"
        if status == 404:
            return f"the provider does not know {spec.name!r}; check --model and --base-url"
        if status in (400, 405, 422) and not self._has_answered:
            return "the provider refused the request; check --model, --max-tokens and --effort"
        return None


@contextmanager
def _hidden_variables(prefix: str | None) -> Iterator[None]:
    """The SDKs take further keys and headers from the environment, which no other host may see."""
    names = [name for name in os.environ if prefix and name.startswith(prefix)]
    hidden = {name: os.environ.pop(name) for name in names}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _platform_category(response: httpx2.Response) -> Any:
    """Coworld's endpoint answers 429 to both its limits, and tells them apart here."""
    with suppress(ValueError, LookupError, TypeError):
        return response.json()["softmax_error"]["category"]
    return response.headers.get("x-softmax-llm-error-category")


def _retry_after(headers: httpx2.Headers) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return min(60, max(0, float(headers[name]) * unit))
    return None
