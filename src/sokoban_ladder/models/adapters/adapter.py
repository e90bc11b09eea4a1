"""What every adapter does: write a request's body, join a stream, and read a response's body."""

from collections.abc import AsyncGenerator, Callable
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from pydantic import BaseModel

from sokoban_ladder.common.record import Json
from sokoban_ladder.models.exchange import Answer, Image, Request

if TYPE_CHECKING:
    from httpx2 import Response


class Sdk(NamedTuple):
    """A provider's official package. Its name also starts the names of its variables."""

    name: str
    client: str
    home: str
    wants_v1: bool  # at the end of a base URL


class Sampling(NamedTuple):
    """The settings that a body carries. None leaves one to the server."""

    name: str
    max_tokens: int | None
    effort: str | None
    temperature: float | None
    host: str


class Counts(NamedTuple):
    """The tokens that a body reports, and what else its price depends on. One it lacks is 0."""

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
    """What a gateway adds to `usage`. With the user's own key, `cost` is only its fee."""

    cost: Any = None
    is_byok: Any = None
    cost_details: Any = None

    @property
    def dollars(self) -> float | None:
        parts = [self.cost.get("total_cost") if isinstance(self.cost, dict) else self.cost]
        if self.is_byok:
            details = self.cost_details if isinstance(self.cost_details, dict) else {}
            parts.append(details.get("upstream_inference_cost"))
        amounts = [it for it in parts if isinstance(it, int | float) and 0 <= it < inf]
        return sum(amounts) if amounts == parts else None


class Completion(NamedTuple):
    """What a response's body says, in any protocol."""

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
        return self.thinking + self.text + self.refusal + self.tool_calls

    @property
    def has_thinking(self) -> bool:
        """This is true if the model thought, by its count, in a field of its own or in its text."""
        in_text = self.text.partition("</think>")[0] if "</think>" in self.text else ""
        words = self.thinking + in_text.replace("<think>", "")
        return bool(self.counts.thinking or words.strip())

    def answer(self, **more: Any) -> Answer:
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
    """Return a model's name or an id from a body. A server's odd one must not spoil its answer."""
    return value if isinstance(value, str) and value else None


class Stream(Protocol):
    """A streamed response. `body` is what has come so far, as it would have come in one piece."""

    stopped: bool  # the model has ended its answer
    counted: bool  # and its last token counts have come

    def events(self) -> AsyncGenerator[None, None]:
        """Read on, with a pause after each event."""

    def body(self) -> Json: ...


class Adapter(Protocol):
    """One protocol."""

    sdk: Sdk
    path: str
    efforts: tuple[str, ...]
    max_temperature: float
    timeout: float  # seconds of silence that are to be expected at most

    def body(self, sampling: Sampling, request: Request) -> Json:
        """Raises InputError for settings that the model would refuse."""

    def stream(self, response: "Response", client: Any) -> Stream: ...

    def read(self, body: Any) -> Completion:
        """Raises ValueError for a body that is not of this protocol."""


def messages_of(request: Request, text_type: str, image: Callable[[Image], Json]) -> list[Json]:
    """A request's messages. One with no picture is plain text, which every server takes."""
    return [
        {
            "role": message.role,
            "content": [
                image(part) if isinstance(part, Image) else {"type": text_type, "text": part}
                for part in message.parts
            ]
            if any(isinstance(part, Image) for part in message.parts)
            else message.text,
        }
        for message in request.messages
    ]
