"""This module defines what an adapter does: it writes requests and reads responses for one API."""

from collections.abc import AsyncGenerator, Callable
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from pydantic import BaseModel

from sokoban_ladder.common.record import Json
from sokoban_ladder.models.exchange import Answer, Image, Request

if TYPE_CHECKING:
    from httpx2 import Response


class Sdk(NamedTuple):
    """An `Sdk` describes a provider's official Python package."""

    name: str  # of the package; in capitals, it also starts the names of its environment variables
    client: str  # the name of its asynchronous client's class
    home: str  # the provider's official base URL
    wants_v1: bool  # its base URLs end in /v1


class Sampling(NamedTuple):
    """A `Sampling` holds the settings, such as temperature, that go into a request to a model.

    `name` is the model's name, and `host` is the server's host name. A setting that is None is left
    to the server.
    """

    name: str
    max_tokens: int | None
    effort: str | None
    temperature: float | None
    host: str


class Counts(NamedTuple):
    """A `Counts` holds the token counts that a provider reports for one response.

    It also has the other facts that the price depends on, such as the service tier. A count that
    the response lacks is 0, except `thinking`, which is None.
    """

    input: int = 0  # with the cache's reads and writes
    output: int = 0  # with thinking
    thinking: int | None = None
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    service_tier: str | None = None
    speed: str | None = None
    dollars: float | None = None
    is_batched: bool = False


class ReportedCost(BaseModel):
    """A `ReportedCost` holds the cost fields that a gateway adds to a response's `usage`.

    A gateway is a service, such as OpenRouter, that forwards requests to a model's provider. If the
    user brought their own key for that provider (`is_byok`), `cost` is only the gateway's fee.
    """

    cost: Any = None
    is_byok: Any = None
    cost_details: Any = None

    @property
    def dollars(self) -> float | None:
        """Return the request's whole cost, or None if any part of it is missing or invalid."""
        parts = [self.cost.get("total_cost") if isinstance(self.cost, dict) else self.cost]
        if self.is_byok:
            details = self.cost_details if isinstance(self.cost_details, dict) else {}
            parts.append(details.get("upstream_inference_cost"))
        amounts = [part for part in parts if isinstance(part, int | float) and 0 <= part < inf]
        return sum(amounts) if amounts == parts else None


class Completion(NamedTuple):
    """A `Completion` holds the text, stop reason and token counts read from a model's response.

    It has the same form for every provider.
    """

    text: str = ""
    thinking: str = ""
    refusal: str = ""
    tool_calls: str = ""
    stop_reason: str | None = None
    counts: Counts = Counts()
    error: Any = None  # gateways send errors with status 200, even inside a choice
    model: str | None = None  # as the response names it
    response_id: str | None = None  # read only from a saved response, to find its copies

    @property
    def words(self) -> str:
        """Return all that the model wrote: its thinking, text, refusal and tool calls."""
        return self.thinking + self.text + self.refusal + self.tool_calls

    @property
    def has_thinking(self) -> bool:
        """Return whether the response shows that the model reasoned before it replied.

        The signs are a count of thinking tokens, a thinking text, or words before a </think> tag.
        """
        in_text = self.text.partition("</think>")[0] if "</think>" in self.text else ""
        words = self.thinking + in_text.replace("<think>", "")
        return bool(self.counts.thinking or words.strip())

    def answer(self, **more: Any) -> Answer:
        """Return this completion as an `Answer`. `more` gives further fields of that answer."""
        counts = self.counts
        return Answer(
            text=self.text,
            stop_reason=self.stop_reason,
            input_tokens=counts.input,
            output_tokens=counts.output,
            thinking_tokens=counts.thinking,
            thought=self.has_thinking,
            reported_dollars=counts.dollars,
            **more,
        )


def name_or_none(value: object) -> str | None:
    """Return `value` if it is a non-empty string, or else None.

    It is used for the model name and the id in a server's response. A server may send a value of
    any type there, and a bad one must not make the whole response unreadable.
    """
    return value if isinstance(value, str) and value else None


class Stream(Protocol):
    """A `Stream` joins the events of a model's streamed response into one JSON response body."""

    stopped: bool  # the model has ended its answer
    counted: bool  # and its last token counts have come

    def events(self) -> AsyncGenerator[None, None]:
        """Read the stream, and yield after each event."""

    def body(self) -> Json:
        """Return the events received so far, joined into the JSON of a non-streamed response."""


class Adapter(Protocol):
    """An adapter writes the requests and reads the responses of one provider's API."""

    sdk: Sdk
    path: str  # where requests are posted, below the base URL
    efforts: tuple[str, ...]
    max_temperature: float
    timeout: float  # the longest silence to expect from the server, in seconds

    def body(self, sampling: Sampling, request: Request) -> Json:
        """Return a request's JSON body. Raise InputError for settings that the model refuses."""

    def stream(self, response: "Response", client: Any) -> Stream:
        """Return a reader for a streamed response. `client` is the SDK's client that got it."""

    def read(self, body: Any) -> Completion:
        """Return the text, stop reason and token counts in `body`, the JSON of a model's response.

        Raise ValueError if `body` is not in the format of this adapter's API.
        """


def messages_of(request: Request, text_type: str, image: Callable[[Image], Json]) -> list[Json]:
    """Return a request's messages as JSON, in the form that a provider's API takes.

    A message with no picture has plain text as its content, which every server accepts. A message
    with a picture has a list of parts. `text_type` is the API's `type` for a text part, and `image`
    converts a picture to a part.
    """
    messages = []
    for message in request.messages:
        content: str | list[Json]
        if any(isinstance(part, Image) for part in message.parts):
            content = [
                image(part) if isinstance(part, Image) else {"type": text_type, "text": part}
                for part in message.parts
            ]
        else:
            content = message.text
        messages.append({"role": message.role, "content": content})
    return messages
