"""One request to a model, and what can come of it.

An `Answer` is the model's, with a `miss` if it is unusable. A `NoAnswerError` is the provider's
and may be worth a repeat. A `RejectedError` says that no request can succeed.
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
    return round(len(text) / _CHARACTERS_PER_TOKEN)


PNG_START = "iVBORw0KGgo"  # in base64
_IMAGE_TOKENS = 400  # a picture 528 pixels square, by Anthropic's rule of 750 pixels a token


class Image(NamedTuple):
    """A picture in a message."""

    data: bytes
    media_type: str = "image/png"

    @classmethod
    def from_url(cls, url: str) -> Self:
        media_type, _, data = url.removeprefix("data:").partition(";base64,")
        return cls(b64decode(data), media_type)

    @property
    def base64(self) -> str:
        return b64encode(self.data).decode()

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{self.base64}"


class Message(NamedTuple):
    """What one side says, in parts of text and pictures."""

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
        return "\n\n".join(part for part in self.parts if isinstance(part, str))


class Request(NamedTuple):
    """A conversation for a model to go on with. `turn` and `attempt` place it in a transcript."""

    turn: int = 1
    attempt: int = 1
    system: str = ""
    messages: tuple[Message, ...] = ()
    seconds: float | None = None  # an answer that takes longer is late
    # Some servers give no stop reason. Their text must then show by itself that it is whole.
    is_whole: Callable[[str], bool] = lambda text: False
    observation: Mapping[str, object] | None = None  # for an agent, which gets no prompt

    @property
    def images(self) -> int:
        return sum(isinstance(part, Image) for it in self.messages for part in it.parts)

    @property
    def estimated_tokens(self) -> int:
        text = self.system + "".join(message.text for message in self.messages)
        return estimate_tokens(text) + _IMAGE_TOKENS * self.images


class Answer(Record):
    """What a model said. `miss` is set if that is unusable whatever its text."""

    text: str = ""
    miss: Miss | None = None
    stop_reason: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    thinking_tokens: int | None = None  # a part of the output
    # A user's own price comes between these two, and is applied when they are added up.
    reported_dollars: float | None = None
    listed_dollars: float | None = None
    estimated: bool = False  # the provider did not count all of its tokens
    unreported: bool = Field(False, exclude_if=lambda it: not it)  # an agent did not say its use
    # A setting of the server's, and none of the user's, may explain the miss.
    server_suspected: bool = Field(False, alias="cramped")
    outgrown_context: int | None = Field(None, exclude_if=lambda tokens: tokens is None)
    thought: bool = Field(False, exclude_if=lambda thought: not thought)  # counted or not
    latency_ms: int = 0
    raw: Any = None

    @property
    def tokens(self) -> int:
        return (self.input_tokens or 0) + (self.output_tokens or 0)

    @property
    def is_cut_by_server(self) -> bool:
        """This is true if a limit that the user did not choose ended it."""
        return self.miss is Miss.CUT_OFF and self.server_suspected

    @property
    def is_only_thinking(self) -> bool:
        """Return whether it has thinking and no reply, which a server's parser may have caused."""
        return self.server_suspected and not self.is_cut_by_server


class Model(Protocol):
    """Whatever answers requests: a client, or something around one."""

    async def ask(self, request: Request) -> Answer: ...


class NoAnswerError(FaultError):
    """A request that came to nothing, through no fault of the model.

    `wasted` is what was paid for and cannot be used, such as an answer that broke off.
    """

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
        super().__init__(f"the provider gave no answer ({what})", detail)
        self.miss = miss
        self.retryable = retryable
        self.retry_after = retry_after
        self.wasted = wasted


class SilenceError(NoAnswerError):
    """A request that the provider kept waiting past the timeout."""


class ResendError(NoAnswerError):
    """A request that failed by our own doing, which is mended. It is sent again at once."""


class DroppedError(asyncio.CancelledError):
    """A request that we gave up while it was being answered."""

    def __init__(self, wasted: Answer) -> None:
        super().__init__("interrupted")
        self.wasted = wasted


class RejectedError(AbortError):
    """A refusal of the key, the model, a setting or the account. `public` quotes no provider."""

    def __init__(self, public: str, advice: str, wasted: Answer | None = None) -> None:
        super().__init__(f"{public}; {advice}")
        self.public = public
        self.wasted = wasted


class RecordedError(Exception):
    """A failure of the player's own, which a transcript keeps in place of an answer."""

    wasted = Answer(unreported=True)


# Each may have been paid for.
FAILURES = (NoAnswerError, DroppedError, RejectedError, RecordedError)
