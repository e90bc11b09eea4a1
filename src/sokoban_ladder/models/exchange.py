"""This module defines a request to a model, and the answer or the error that can come of it.

An `Answer` is the model's doing, and has a `miss` if it is unusable. A `NoAnswerError` is the
provider's doing, and the request may be worth a resend. A `RejectedError` says that no request can
succeed.
"""

import asyncio
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple, Protocol, Self

from pydantic import Field

from sokoban_ladder.common.errors import AbortError, FaultError
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.record import Record

_CHARACTERS_PER_TOKEN = 2.5  # as SmolLM2 counts our requests; larger vocabularies need fewer


def estimate_tokens(text: str) -> int:
    """Return a rough count of a text's tokens, from its length alone."""
    return round(len(text) / _CHARACTERS_PER_TOKEN)


PNG_START = "iVBORw0KGgo"  # how every PNG file starts, in base64
_IMAGE_TOKENS = 400  # a picture 528 pixels square, by Anthropic's rule of 750 pixels a token


class Image(NamedTuple):
    """An image is a picture in a message, as the bytes of its file."""

    data: bytes
    media_type: str = "image/png"

    @classmethod
    def from_url(cls, url: str) -> Self:
        """Return the image that a base64 `data:` URL holds."""
        media_type, _, data = url.removeprefix("data:").partition(";base64,")
        return cls(b64decode(data), media_type)

    @property
    def base64(self) -> str:
        return b64encode(self.data).decode()

    @property
    def url(self) -> str:
        """Return the image as a base64 `data:` URL."""
        return f"data:{self.media_type};base64,{self.base64}"


class Message(NamedTuple):
    """A message is what the user or the assistant says, in parts that are text or pictures."""

    role: Literal["user", "assistant"]
    parts: tuple[str | Image, ...]

    @classmethod
    def user(cls, *parts: str | Image) -> Self:
        return cls("user", parts)

    @classmethod
    def assistant(cls, text: str) -> Self:
        return cls("assistant", (text,))

    @property
    def text(self) -> str:
        """Return the message's text parts, joined by blank lines."""
        return "\n\n".join(part for part in self.parts if isinstance(part, str))


class DrawnBoard(Record):
    """A `DrawnBoard` holds a board's `rows`, and the `text` that a user's function drew."""

    rows: tuple[str, ...]
    text: str


class Request(NamedTuple):
    """A `Request` is a conversation for a model to continue.

    `turn` is the number of the game's turn, and `attempt` counts the requests of that turn from 1.
    Asking again after an unusable answer is attempt 2. Sending the same request again after a
    provider's failure does not change the number.
    """

    turn: int = 1
    attempt: int = 1
    system: str = ""
    messages: tuple[Message, ...] = ()
    seconds: float | None = None  # an answer that takes longer is late
    # This says whether a text is a complete reply. It decides when a server gives no stop reason.
    is_whole: Callable[[str], bool] = lambda text: False
    observation: Mapping[str, object] | None = None  # for an agent, which gets no prompt
    drawn: DrawnBoard | None = None  # it is logged beside the request, and not sent

    @property
    def images(self) -> int:
        """Return the number of pictures in the conversation."""
        return sum(isinstance(part, Image) for message in self.messages for part in message.parts)

    @property
    def estimated_tokens(self) -> int:
        """Return a rough count of the input tokens, with the system prompt and the pictures."""
        text = self.system + "".join(message.text for message in self.messages)
        return estimate_tokens(text) + _IMAGE_TOKENS * self.images


class Answer(Record):
    """An `Answer` is a model's response to one request, with the tokens, dollars and time it took.

    `miss` is None, or a reason why the answer is unusable regardless of its text, such as that it
    was cut off.
    """

    text: str = ""
    miss: Miss | None = None
    stop_reason: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    thinking_tokens: int | None = None  # a part of the output
    # The provider's own figure is preferred, then the user's price, then the listed price.
    # The user's price is not stored here, but applied when answers are added up.
    reported_dollars: float | None = None
    listed_dollars: float | None = None
    estimated: bool = False  # the provider did not count all of its tokens
    # An agent did not say how many tokens it used.
    unreported: bool = Field(False, exclude_if=lambda unreported: not unreported)
    # A setting of the server's, and none of the user's, may explain the miss.
    server_suspected: bool = Field(False, alias="cramped")
    # This is the size of the server's context in tokens, if the answer did not fit in it.
    outgrown_context: int | None = Field(None, exclude_if=lambda tokens: tokens is None)
    # The model thought before it replied, whether or not the provider counted those tokens.
    thought: bool = Field(False, exclude_if=lambda thought: not thought)
    # An agent stated this text of its thinking. A provider's is in `raw`; see `response_of`.
    thinking: str = Field("", exclude_if=lambda thinking: not thinking)
    latency_ms: int = 0
    raw: Any = None  # the response's body

    @property
    def tokens(self) -> int:
        """Return the sum of the input and output tokens."""
        return (self.input_tokens or 0) + (self.output_tokens or 0)

    @property
    def is_cut_by_server(self) -> bool:
        """Return whether the answer was cut off by a limit that the user did not choose."""
        return self.miss is Miss.CUT_OFF and self.server_suspected

    @property
    def is_only_thinking(self) -> bool:
        """Return whether the model gave reasoning but no reply, perhaps due to a server setting."""
        return self.server_suspected and not self.is_cut_by_server


class Model(Protocol):
    """A `Model` is anything that answers requests: a client, or a wrapper around another model."""

    async def ask(self, request: Request) -> Answer: ...


class NoAnswerError(FaultError):
    """A `NoAnswerError` says that a request got no answer, through no fault of the model.

    - `what`: the cause in a few words, which may be saved in the results.
    - `detail`: further text, which is only shown to the user.
    - `retryable`: whether sending the request again may succeed.
    - `retry_after`: the pause in seconds that the provider asked for.
    - `wasted`: an unusable answer that still cost tokens, such as one that broke off.
    """

    wording = "the provider gave no answer ({what})"

    def __init__(
        self,
        what: str,
        detail: str = "",
        *,
        miss: Miss = Miss.PROVIDER_ERROR,
        retryable: bool = True,
        retry_after: float | None = None,
        wasted: Answer | None = None,
    ) -> None:
        super().__init__(self.wording.format(what=what), detail)
        self.miss = miss
        self.retryable = retryable
        self.retry_after = retry_after
        self.wasted = wasted


class SilenceError(NoAnswerError):
    """A `SilenceError` says that the provider kept a request waiting past the timeout."""


class ResendError(NoAnswerError):
    """A `ResendError` says that a request failed through this program's fault and can be resent.

    There is no need to wait, since the code that raises the error has already removed the cause.
    For example, it has stopped sending a field that the server refuses.
    """


class DroppedError(asyncio.CancelledError):
    """A `DroppedError` says that we cancelled a request while it was being answered.

    `wasted` is what the request had cost by then.
    """

    def __init__(self, wasted: Answer) -> None:
        super().__init__("interrupted")
        self.wasted = wasted


class RejectedError(AbortError):
    """A `RejectedError` stops a run because no request can succeed, as with a bad API key.

    `public` states the cause without quoting the provider, and `advice` says what the user can do.
    `wasted` holds what the failed request cost, if anything.
    """

    def __init__(self, public: str, advice: str, wasted: Answer | None = None) -> None:
        super().__init__(f"{public}; {advice}", storable=public)
        self.public = public
        self.wasted = wasted


class RecordedError(Exception):
    """A `RecordedError` says that the agent under test failed, as by raising an exception.

    The error is saved in the transcript, the log of requests, in place of an answer.
    """

    wasted = Answer(unreported=True)


# A request that ends in one of these may have been paid for, so each has a `wasted` attribute.
FAILURES = (NoAnswerError, DroppedError, RejectedError, RecordedError)
