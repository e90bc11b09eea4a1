"""One try at a request, through the provider's official SDK."""

import asyncio
import json
import logging
import os
from collections.abc import Mapping
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from importlib import import_module
from typing import Any

import httpx2

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.record import Json
from sokoban_ladder.common.text import recordable
from sokoban_ladder.models.adapters.adapter import Completion, Stream
from sokoban_ladder.models.exchange import (
    PNG_START,
    Answer,
    DroppedError,
    NoAnswerError,
    Request,
    ResendError,
    SilenceError,
    estimate_tokens,
)
from sokoban_ladder.models.failures import ErrorResponse, error_for
from sokoban_ladder.models.model_config import STREAM_FIELDS, ModelConfig
from sokoban_ladder.models.prices import listed_dollars
from sokoban_ladder.models.stops import StreamEndings, broke_off, is_empty, miss_of, words_of
from sokoban_ladder.models.stopwatch import Stopwatch
from sokoban_ladder.models.token_limits import under_limit

LONGEST_ANSWER = 2 * 3600  # seconds, from a server that keeps sending
# Seconds for what follows a streamed answer: its token counts, and then the stream's own end.
WAIT_FOR_COUNTS, WAIT_FOR_END = 10, 1
_CONNECT_SECONDS = 10
_PROBE_SECONDS = 3
_NO_KEY = "none"
_SHORTEST_SECRET = 8
_PLAIN_HEADERS = ("accept", "content-type", "user-agent", "anthropic-version")

log = logging.getLogger(__name__)
# Reading the certificates takes longer than a local model's answer, and a tuning has many clients.
_tls_context = cache(httpx2.create_ssl_context)


@dataclass
class _Response:
    """What has come of a request so far."""

    asked_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    text: str | None = None
    stream: Stream | None = None
    seconds: float = 0

    @property
    def is_whole(self) -> bool:
        return self.stream.stopped if self.stream else self.text is not None


class Client:
    """An SDK's client that sends each request once. With no `list_prices`, it looks none up."""

    def __init__(
        self,
        config: ModelConfig,
        headers: Mapping[str, str] | None = None,
        *,
        list_prices: bool = False,
    ) -> None:
        self._config, self._key, self._list_prices = config, config.key(), list_prices
        self._sdk = sdk = import_module(config.adapter.sdk.name)
        self._stopwatch = Stopwatch(config.host, config.seconds_to_wait)
        self._endings = StreamEndings()
        self._refused: set[str] = set()  # the fields for streaming that this server does not take
        # A proxy would take this machine's address for its own.
        self._proxies = "" if config.is_local else _proxy_variables()
        try:
            http = sdk.DefaultAsyncHttpxClient(trust_env=bool(self._proxies), verify=_tls_context())
        except (ImportError, ValueError, httpx2.InvalidURL) as error:
            need = "; SOCKS needs `pip install socksio`" if isinstance(error, ImportError) else ""
            raise InputError(f"cannot use the proxy in {self._proxies}{need}") from None
        self._client = getattr(sdk, config.adapter.sdk.client)(
            api_key=self._key or _NO_KEY,
            base_url=config.address,
            max_retries=0,
            timeout=httpx2.Timeout(config.seconds_to_wait, connect=_CONNECT_SECONDS),
            http_client=http,
        )
        self._headers = (self._own_headers_only() if config.base_url else {}) | dict(headers or {})

    def _own_headers_only(self) -> dict[str, Any]:
        """The SDKs take further keys and headers from the environment, which no other host sees."""
        names = (it for it in self._client.default_headers if it.lower() not in _PLAIN_HEADERS)
        dropped = dict.fromkeys(map(str.lower, names), self._sdk.omit)
        return dropped | {"authorization": f"Bearer {self._key or _NO_KEY}"}

    async def close(self) -> None:
        await self._client.close()

    def body(self, request: Request) -> Json:
        body = self._config.body(request)
        return {name: it for name, it in body.items() if name not in self._refused}

    async def ask(self, request: Request) -> Answer:
        """The model's answer. Raises NoAnswerError or RejectedError if there is none."""
        body, response, trouble = self.body(request), _Response(), None
        try:
            await self._send(body, response)
        except asyncio.CancelledError:
            raise DroppedError(self._read(request, response)[1]) from None
        except Exception as error:  # the SDKs raise whatever a malformed stream leads them to
            if response.status is None and not isinstance(
                error, TimeoutError | httpx2.RequestError | self._sdk.APIConnectionError
            ):
                raise
            trouble = error
        completion, answer = self._read(request, response)
        if not response.is_whole and not completion.error:
            raise self._cut_short(response, trouble, answer)
        if (response.status or 0) >= 300 or completion.error or is_empty(completion):
            return self._failed(body, response, completion, answer)
        if how := (self._endings.broke_off if response.stream else broke_off)(completion, request):
            raise NoAnswerError(how, wasted=answer)
        return self._judged(completion, answer)

    def unanswered(self, request: Request) -> Answer:
        """Return what a request is taken to have cost, if we never learn what came of it."""
        return self._read(request, _Response())[1]

    async def get_json(self, address: str) -> Any:
        """Return the JSON at another address of the server, or None. Raises OSError on silence."""
        options = {"headers": self._headers, "timeout": _PROBE_SECONDS}
        try:
            response = await self._client.get(address, cast_to=httpx2.Response, options=options)
            return response.json()
        except (self._sdk.APIStatusError, ValueError, RecursionError):
            return None
        except self._sdk.APIConnectionError as error:
            raise OSError(str(error)) from None

    async def _send(self, body: Json, response: _Response) -> None:
        """The SDKs' typed calls refuse fields that they do not know, so it is posted whole."""
        config = self._config
        async with asyncio.timeout(max(LONGEST_ANSWER, config.seconds_to_wait)) as deadline:
            with self._stopwatch.timing() as elapsed:
                try:
                    http = await self._client.post(
                        config.adapter.path,
                        cast_to=httpx2.Response,
                        body=body,
                        options={"headers": self._headers},
                        stream=True,  # of the bytes, whatever the body asks for
                    )
                except self._sdk.APIStatusError as error:
                    http = error.response
                response.status, response.headers = http.status_code, http.headers
                async with aclosing(http):
                    if http.is_error or "event-stream" not in http.headers.get("content-type", ""):
                        await http.aread()
                        response.text, response.seconds = http.text, elapsed()
                        return
                    stream = response.stream = config.adapter.stream(http, self._client)
                    seen = False, False
                    async with aclosing(stream.events()) as events:
                        async for _ in events:
                            if not seen[0]:
                                response.seconds = elapsed()
                            if seen != (seen := (stream.stopped, stream.counted)):
                                wait = WAIT_FOR_END if stream.counted else WAIT_FOR_COUNTS
                                deadline.reschedule(asyncio.get_running_loop().time() + wait)

    def _read(self, request: Request, response: _Response) -> tuple[Completion, Answer]:
        """What came, and what it cost. Tokens that the provider did not count are estimated."""
        body: Any = response.stream.body() if response.stream else response.text
        if isinstance(body, str):
            with suppress(ValueError, RecursionError):
                body = self._clean(json.loads(body))
        body, completion = self._clean(body), Completion()
        with suppress(ValueError):
            completion = self._config.adapter.read(body)
        counts = completion.counts
        is_counted = response.is_whole and bool(counts.input and counts.output)
        output = counts.output if response.is_whole else 0
        counts = counts._replace(
            input=counts.input or request.estimated_tokens,
            output=output or max(counts.output, estimate_tokens(completion.words)),
        )
        listed = None
        if counts.dollars is None and self._list_prices:
            listed = listed_dollars(
                self._config.name, self._config.address, counts, response.asked_at
            )
        answer = completion._replace(counts=counts).answer(
            listed_dollars=listed,
            estimated=not is_counted,
            latency_ms=round(1000 * response.seconds),
            raw=body,
        )
        return completion, answer

    def _cut_short(
        self, response: _Response, trouble: Exception | None, answer: Answer
    ) -> NoAnswerError:
        """The server may have gone on with the request, so what came of it counts as spent."""
        host, seconds = self._config.host, self._config.seconds_to_wait
        if isinstance(trouble, TimeoutError):
            detail = f"{host} had not ended its answer after {LONGEST_ANSWER // 3600} hours"
            return SilenceError("timed out", detail, wasted=answer, retryable=False)
        if any(
            isinstance(it, httpx2.ReadTimeout) for it in (trouble, trouble and trouble.__cause__)
        ):
            detail = f"{host} kept us waiting past {seconds:g} s; see `timeout=`"
            return SilenceError("timed out", detail, wasted=answer)
        if response.status and response.status < 300:
            return NoAnswerError("its answer broke off", wasted=answer)
        through = self._proxies and f" with the proxy in {self._proxies}"
        return NoAnswerError("no connection", f"cannot reach {host}{through}, or it hung up")

    def _failed(
        self, body: Json, response: _Response, completion: Completion, answer: Answer
    ) -> Answer:
        """A filter's refusal, which is the only error that is an answer."""
        failure = ErrorResponse(
            response.status or 0, response.headers, answer.raw, completion.error
        )
        is_paid = bool(completion.counts.input or completion.counts.output or completion.words)
        if failure.is_filtered:
            free = Answer(latency_ms=answer.latency_ms, reported_dollars=0, raw=answer.raw)
            words = completion.text or str(failure.fields.get("message", ""))
            return (answer if is_paid else free).model_copy(
                update={"miss": Miss.REFUSAL, "text": words}
            )
        for place, name in enumerate(STREAM_FIELDS, 1):
            if body.get(name) and failure.names(name):
                if name not in self._refused:
                    log.info("%s does not take %r, so it is left out.", self._config.host, name)
                self._refused.update(STREAM_FIELDS[:place])
                raise ResendError(f"it refused {name!r}")
        if response.stream and not 400 <= failure.status < 500:
            is_paid = True  # it may have failed in the middle of hidden thinking
        has_image = PNG_START in json.dumps(body)
        raise error_for(self._config, failure, answer if is_paid else None, has_image)

    def _judged(self, completion: Completion, answer: Answer) -> Answer:
        miss, config = miss_of(completion), self._config
        only_thought = miss is Miss.NO_CONTENT and bool(completion.words.strip())
        answer = answer.model_copy(
            update={
                "miss": miss,
                "text": words_of(completion),
                "server_suspected": only_thought and not config.chosen_limit,
            }
        )
        if config.is_official and not config.token_limit:  # so only the model's maximum applies
            return answer
        return under_limit(answer, config.fair_limit)

    def _clean(self, value: Any) -> Any:
        """A body fit to record: without the key, and with text that UTF-8 can hold."""
        return recordable(value, self._key if len(self._key or "") >= _SHORTEST_SECRET else None)


def _proxy_variables() -> str:
    wanted = ("http_proxy", "https_proxy", "all_proxy")
    return ", ".join(name for name, url in os.environ.items() if url and name.lower() in wanted)
