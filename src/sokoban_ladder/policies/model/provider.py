"""One try at a request, through the provider's official SDK."""

import asyncio
import json
import os
from collections.abc import Mapping
from contextlib import aclosing, suppress
from importlib import import_module
from ipaddress import ip_address
from typing import Any

import httpx2

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.text import encodable
from sokoban_ladder.policies.model.bodies import joined_stream
from sokoban_ladder.policies.model.exchange import Answer, NoAnswerError, Request, SilenceError
from sokoban_ladder.policies.model.outcomes import Response, classify
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.policies.model.waiting import Stopwatch

# A server that keeps sending gets this many timeouts for one answer.
TIMEOUTS_FOR_AN_ANSWER = 6
_CONNECT_SECONDS = 10
_NO_KEY = "none"
_SHORTEST_SECRET = 8
_PLAIN_HEADERS = ("accept", "content-type", "user-agent", "anthropic-version")


class Provider:
    """An SDK client that sends each request once. Repeats are `Repeating`'s."""

    def __init__(self, spec: ModelSpec, headers: Mapping[str, str] | None = None) -> None:
        self._spec, self._key = spec, spec.key()
        self._sdk = sdk = import_module(spec.provider)
        self._stopwatch = Stopwatch(spec.host, spec.seconds_to_wait)
        self._proxies = "" if _is_local(spec.host) else _proxy_variables()
        try:
            http = sdk.DefaultAsyncHttpxClient(
                trust_env=bool(self._proxies), verify=httpx2.create_ssl_context()
            )
        except (ImportError, ValueError, httpx2.InvalidURL) as error:
            need = "; SOCKS needs `pip install socksio`" if isinstance(error, ImportError) else ""
            raise InputError(f"cannot use the proxy in {self._proxies}{need}") from None
        self._client = (sdk.AsyncAnthropic if spec.provider == "anthropic" else sdk.AsyncOpenAI)(
            api_key=self._key or _NO_KEY,
            base_url=spec.address,
            max_retries=0,
            timeout=httpx2.Timeout(spec.seconds_to_wait, connect=_CONNECT_SECONDS),
            http_client=http,
        )
        self._headers = (self._own_headers_only() if spec.base_url else {}) | dict(headers or {})

    def _own_headers_only(self) -> dict[str, Any]:
        """The SDKs take further keys and headers from the environment, which no other host sees."""
        names = (it for it in self._client.default_headers if it.lower() not in _PLAIN_HEADERS)
        dropped = dict.fromkeys(map(str.lower, names), self._sdk.omit)
        return dropped | {"authorization": f"Bearer {self._key or _NO_KEY}"}

    async def close(self) -> None:
        await self._client.close()

    async def ask(self, request: Request) -> Answer:
        seconds = self._spec.seconds_to_wait
        try:
            async with asyncio.timeout(TIMEOUTS_FOR_AN_ANSWER * seconds):
                response = await self._send(self._spec.body(request))
        except (TimeoutError, httpx2.RequestError, self._sdk.APIConnectionError) as error:
            cause = error if isinstance(error, httpx2.RequestError) else error.__cause__
            if isinstance(error, TimeoutError) or isinstance(cause, httpx2.ReadTimeout):
                detail = f"{self._spec.host} kept us waiting past {seconds:g} s; see `timeout=`"
                # The server may have gone on with it, so at least its input counts as spent.
                sent = Answer(input_tokens=request.estimated_tokens, estimated=True)
                raise SilenceError("timed out", detail, wasted=sent) from None
            through = self._proxies and f" with the proxy in {self._proxies}"
            detail = f"cannot reach {self._spec.host}{through}, or it hung up"
            raise NoAnswerError("no connection", detail) from None
        return classify(self._spec, request, response)

    async def _send(self, body: dict[str, Any]) -> Response:
        """The SDKs' typed calls refuse fields that they do not know, so it is posted whole."""
        path = "/v1/messages" if self._spec.provider == "anthropic" else "/chat/completions"
        with self._stopwatch.timing() as elapsed:
            try:
                http = await self._client.post(
                    path,
                    cast_to=httpx2.Response,
                    body=body,
                    options={"headers": self._headers},
                    stream=bool(body.get("stream")),
                )
            except self._sdk.APIStatusError as error:
                http = error.response
            async with aclosing(http):
                content = await self._content(http)
            return Response(http.status_code, http.headers, content, round(1000 * elapsed()))

    async def _content(self, http: httpx2.Response) -> Any:
        is_stream = "text/event-stream" in http.headers.get("content-type", "")
        if http.is_closed or not is_stream:
            await http.aread()
            return self._parsed(http.text)
        events = []
        with suppress(httpx2.RemoteProtocolError, httpx2.ReadError):  # what came was paid for
            async for event in self._sdk.AsyncStream.raw_events(http):
                events.append(self._parsed(event.data))
        return self._clean(joined_stream(events))

    def _parsed(self, text: str) -> Any:
        try:
            return self._clean(json.loads(text))
        except (ValueError, RecursionError):
            return self._clean(text)

    def _clean(self, value: Any) -> Any:
        """A body fit to record: without the key, and with text that UTF-8 can hold."""
        if isinstance(value, str):
            secret = self._key if len(self._key or "") >= _SHORTEST_SECRET else None
            return encodable(value.replace(secret, "[key]") if secret else value)
        if isinstance(value, dict):
            return {self._clean(name): self._clean(it) for name, it in value.items()}
        return [*map(self._clean, value)] if isinstance(value, list) else value


def _is_local(host: str) -> bool:
    """Whether a host is this machine, which a proxy would take for its own."""
    with suppress(ValueError):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return host == "localhost" or host.endswith(".localhost")


def _proxy_variables() -> str:
    wanted = ("http_proxy", "https_proxy", "all_proxy")
    return ", ".join(name for name, url in os.environ.items() if url and name.lower() in wanted)
