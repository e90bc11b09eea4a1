"""This module sends a request once, through the provider's official SDK, and reads the response."""

import asyncio
import json
import logging
import os
from collections.abc import Callable, Mapping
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
from sokoban_ladder.models.stops import StreamEndings, how_it_broke_off, is_empty, miss_of, words_of
from sokoban_ladder.models.stopwatch import Stopwatch
from sokoban_ladder.models.token_limits import marked_if_cut_off

LONGEST_ANSWER = 2 * 3600  # seconds, from a server that keeps sending
WAIT_FOR_COUNTS = 10  # seconds from the end of a streamed answer to its token counts
WAIT_FOR_END = 1  # seconds from those counts to the end of the stream
_CONNECT_SECONDS = 10
_PROBE_SECONDS = 3
_NO_KEY = "none"  # the SDKs insist on a key, even for a server that needs none
_SHORTEST_SECRET = 8  # a shorter key is not removed from a response, where it may be a plain word
_PLAIN_HEADERS = ("accept", "content-type", "user-agent", "anthropic-version")

log = logging.getLogger(__name__)
# Reading the certificates takes longer than a local model's answer, and a tuning has many clients.
_tls_context = cache(httpx2.create_ssl_context)


@dataclass
class _Response:
    """A `_Response` holds as much of a server's response as has arrived: a text or a stream."""

    asked_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    text: str | None = None
    stream: Stream | None = None
    seconds: float = 0

    @property
    def is_whole(self) -> bool:
        """Return whether the model's answer has arrived in full."""
        return self.stream.stopped if self.stream else self.text is not None


class Client:
    """A client sends each request to a provider exactly once, and leaves resending to its caller.

    `headers` are added to every request. `list_prices` says to look up the listed price of each
    answer whose cost the provider does not report.
    """

    def __init__(
        self,
        config: ModelConfig,
        headers: Mapping[str, str] | None = None,
        *,
        list_prices: bool = False,
    ) -> None:
        self._config = config
        self._key = config.key()
        self._list_prices = list_prices
        self._sdk = import_module(config.adapter.sdk.name)
        self._stopwatch = Stopwatch(config.host, timeout=config.seconds_to_wait)
        self._endings = StreamEndings()
        self._refused: set[str] = set()  # the streaming fields that this server does not take
        # A proxy would take this machine's address for its own.
        self._proxies = "" if config.is_local else _proxy_variables()
        try:
            http_client = self._sdk.DefaultAsyncHttpxClient(
                trust_env=bool(self._proxies), verify=_tls_context()
            )
        except (ImportError, ValueError, httpx2.InvalidURL) as error:
            advice = "; SOCKS needs `pip install socksio`" if isinstance(error, ImportError) else ""
            raise InputError(f"cannot use the proxy in {self._proxies}{advice}") from None
        client_class = getattr(self._sdk, config.adapter.sdk.client)
        self._client = client_class(
            api_key=self._key or _NO_KEY,
            base_url=config.address,
            max_retries=0,
            timeout=httpx2.Timeout(config.seconds_to_wait, connect=_CONNECT_SECONDS),
            http_client=http_client,
        )
        self._headers = self._headers_for_another_host() if config.base_url else {}
        self._headers.update(headers or {})

    def _headers_for_another_host(self) -> dict[str, Any]:
        """Return the HTTP headers to send to an unofficial server, at the user's `base_url`.

        The headers include the API key that is configured for that server. They also switch off the
        SDK's default headers, except for a few harmless ones. The SDK fills its defaults with keys
        and other values from the environment, which only the official provider may see.
        """
        names = [name.lower() for name in self._client.default_headers]
        omitted = {name: self._sdk.omit for name in names if name not in _PLAIN_HEADERS}
        return omitted | {"authorization": f"Bearer {self._key or _NO_KEY}"}

    async def close(self) -> None:
        await self._client.close()

    def body(self, request: Request) -> Json:
        """Return the JSON body for `request`, without fields that the server rejected earlier."""
        body = self._config.body(request)
        return {name: value for name, value in body.items() if name not in self._refused}

    async def ask(self, request: Request) -> Answer:
        """Return the model's answer, or raise NoAnswerError or RejectedError if there is none."""
        body = self.body(request)
        response = _Response()
        send_error = None
        try:
            await self._send(body, response)
        except asyncio.CancelledError:
            _, partial_answer = self._read(request, response)
            raise DroppedError(partial_answer) from None
        except Exception as error:  # the SDKs raise whatever a malformed stream leads them to
            network_errors = (TimeoutError, httpx2.RequestError, self._sdk.APIConnectionError)
            if response.status is None and not isinstance(error, network_errors):
                raise
            send_error = error

        completion, answer = self._read(request, response)
        if not response.is_whole and not completion.error:
            raise self._error_for_incomplete(response, send_error, answer)
        if (response.status or 0) >= 300 or completion.error or is_empty(completion):
            return self._refusal_or_raise(body, response, completion, answer)
        if response.stream:
            bad_ending = self._endings.how_it_broke_off(completion, request)
        else:
            bad_ending = how_it_broke_off(completion, request)
        if bad_ending:
            raise NoAnswerError(bad_ending, wasted=answer)
        return self._with_miss(completion, answer)

    def unanswered(self, request: Request) -> Answer:
        """Return an empty answer with the estimated cost of a request whose outcome is unknown."""
        _, answer = self._read(request, _Response())
        return answer

    async def get_json(self, address: str) -> Any:
        """GET the URL `address` from the model's server, and return the parsed JSON.

        Return None for an HTTP error, or a body that is not JSON. Raise OSError if the server does
        not respond.
        """
        options = {"headers": self._headers, "timeout": _PROBE_SECONDS}
        try:
            response = await self._client.get(address, cast_to=httpx2.Response, options=options)
            return response.json()
        except (self._sdk.APIStatusError, ValueError, RecursionError):
            return None
        except self._sdk.APIConnectionError as error:
            raise OSError(str(error)) from None

    async def _send(self, body: Json, response: _Response) -> None:
        """Send a request, and fill in `response` as it arrives, so that a failure loses no part."""
        longest = max(LONGEST_ANSWER, self._config.seconds_to_wait)
        async with asyncio.timeout(longest) as deadline:
            with self._stopwatch.timing() as elapsed:
                http = await self._post(body)
                response.status = http.status_code
                response.headers = http.headers
                async with aclosing(http):
                    if http.is_error or "event-stream" not in http.headers.get("content-type", ""):
                        await http.aread()
                        response.text = http.text
                        response.seconds = elapsed()
                    else:
                        await self._follow_stream(http, response, elapsed, deadline)

    async def _post(self, body: Json) -> httpx2.Response:
        """POST `body` unchanged, and return the HTTP response even if its status is an error.

        The SDKs' typed methods are not used, because they refuse fields that they do not recognise.
        """
        try:
            http: httpx2.Response = await self._client.post(
                self._config.adapter.path,
                cast_to=httpx2.Response,
                body=body,
                options={"headers": self._headers},
                stream=True,  # of the bytes, whatever the body asks for
            )
        except self._sdk.APIStatusError as error:
            http = error.response
        return http

    async def _follow_stream(
        self,
        http: httpx2.Response,
        response: _Response,
        elapsed: Callable[[], float],
        deadline: asyncio.Timeout,
    ) -> None:
        """Read the streamed response `http` into `response`, and record how long the answer took.

        `elapsed` gives the seconds since the request was sent. Once the model's answer has ended,
        `deadline` is moved to a few seconds away, since a server may leave its stream open.
        """
        stream = self._config.adapter.stream(http, self._client)
        response.stream = stream
        was_stopped = False
        was_counted = False
        async with aclosing(stream.events()) as events:
            async for _ in events:
                if not was_stopped:
                    response.seconds = elapsed()
                if stream.stopped != was_stopped or stream.counted != was_counted:
                    was_stopped = stream.stopped
                    was_counted = stream.counted
                    wait = WAIT_FOR_END if stream.counted else WAIT_FOR_COUNTS
                    deadline.reschedule(asyncio.get_running_loop().time() + wait)

    def _read(self, request: Request, response: _Response) -> tuple[Completion, Answer]:
        """Parse as much of `response` as has arrived, and return it in two forms.

        The `Completion` has only what the provider sent. The `Answer` adds the cost and the time
        taken, and estimates any token counts that the provider left out.
        """
        body: Any = response.stream.body() if response.stream else response.text
        if isinstance(body, str):
            with suppress(ValueError, RecursionError):
                body = self._recordable(json.loads(body))
        body = self._recordable(body)
        try:
            completion = self._config.adapter.read(body)
        except ValueError:
            completion = Completion()

        reported = completion.counts
        is_counted = response.is_whole and bool(reported.input and reported.output)
        if response.is_whole and reported.output:
            output_tokens = reported.output
        else:
            output_tokens = max(reported.output, estimate_tokens(completion.words))
        input_tokens = reported.input or request.estimated_tokens
        counts = reported._replace(input=input_tokens, output=output_tokens)

        listed = None
        if counts.dollars is None and self._list_prices:
            listed = listed_dollars(
                self._config.name, self._config.address, counts, at=response.asked_at
            )
        answer = completion._replace(counts=counts).answer(
            listed_dollars=listed,
            estimated=not is_counted,
            latency_ms=round(1000 * response.seconds),
            raw=body,
        )
        return completion, answer

    def _error_for_incomplete(
        self, response: _Response, send_error: Exception | None, answer: Answer
    ) -> NoAnswerError:
        """Return the error for a response that timed out, broke off or never began.

        `send_error` is the exception that sending raised, if any, and `answer` is what had arrived.
        If the server may have started on the request, the error carries that answer so that its
        cost is counted.
        """
        host = self._config.host
        if isinstance(send_error, TimeoutError):
            detail = f"{host} had not ended its answer after {LONGEST_ANSWER // 3600} hours"
            return SilenceError("timed out", detail, wasted=answer, retryable=False)
        cause = send_error.__cause__ if send_error else None
        if isinstance(send_error, httpx2.ReadTimeout) or isinstance(cause, httpx2.ReadTimeout):
            detail = (
                f"{host} kept us waiting past {self._config.seconds_to_wait:g} s; see `timeout=`"
            )
            return SilenceError("timed out", detail, wasted=answer)
        if response.status and response.status < 300:
            return NoAnswerError("its answer broke off", wasted=answer)
        by_proxy = f" with the proxy in {self._proxies}" if self._proxies else ""
        return NoAnswerError("no connection", f"cannot reach {host}{by_proxy}, or it hung up")

    def _refusal_or_raise(
        self, body: Json, response: _Response, completion: Completion, answer: Answer
    ) -> Answer:
        """Return an `Answer` marked as a refusal, if a content filter made this request fail.

        Any other failure raises NoAnswerError or RejectedError. `body` is the request that was
        sent. `completion` and `answer` were both parsed from `response`.
        """
        failure = ErrorResponse(
            http_status=response.status or 0,
            headers=response.headers,
            body=answer.raw,
            error=completion.error,
        )
        is_paid = bool(completion.counts.input or completion.counts.output or completion.words)
        if failure.is_filtered:
            if not is_paid:
                answer = Answer(latency_ms=answer.latency_ms, reported_dollars=0, raw=answer.raw)
            text = completion.text or str(failure.fields.get("message", ""))
            return answer.model_copy(update={"miss": Miss.REFUSAL, "text": text})
        self._resend_if_streaming_was_refused(body, failure)
        if response.stream and not 400 <= failure.status < 500:
            is_paid = True  # it may have failed in the middle of hidden thinking
        raise error_for(
            self._config,
            failure,
            wasted=answer if is_paid else None,
            has_image=PNG_START in json.dumps(body),
        )

    def _resend_if_streaming_was_refused(self, body: Json, failure: ErrorResponse) -> None:
        """Raise ResendError if the server rejected a streaming option in the request `body`.

        That option, such as `stream_options`, is then left out of all later requests.
        """
        for index, name in enumerate(STREAM_FIELDS):
            if body.get(name) and failure.blames_field(name):
                if name not in self._refused:
                    log.info("%s does not take %r, so it is left out.", self._config.host, name)
                self._refused.update(STREAM_FIELDS[: index + 1])  # the earlier ones need this one
                raise ResendError(f"it refused {name!r}")

    def _with_miss(self, completion: Completion, answer: Answer) -> Answer:
        """Return `answer` with its `miss` field set to the reason why it is unusable, if any.

        The reason, such as a refusal or a cut-off, is read from `completion`, the provider's parsed
        response. The field `server_suspected` is also set if the cause may be a server setting that
        the user did not choose.
        """
        config = self._config
        miss = miss_of(completion)
        is_only_thinking = miss is Miss.NO_CONTENT and bool(completion.words.strip())
        answer = answer.model_copy(
            update={
                "miss": miss,
                "text": words_of(completion),
                "server_suspected": is_only_thinking and not config.chosen_limit,
            }
        )
        if config.is_official and not config.token_limit:  # so only the model's maximum applies
            return answer
        return marked_if_cut_off(answer, config.fair_limit)

    def _recordable(self, body: Any) -> Any:
        """Return a response body that is safe to save: with no API key, and only valid UTF-8."""
        secret = self._key if len(self._key or "") >= _SHORTEST_SECRET else None
        return recordable(body, secret)


def _proxy_variables() -> str:
    """Return the names of the environment's proxy variables that are set, joined by commas."""
    wanted = ("http_proxy", "https_proxy", "all_proxy")
    return ", ".join(name for name, url in os.environ.items() if url and name.lower() in wanted)
