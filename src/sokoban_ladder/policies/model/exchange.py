"""One request to a model, and the four things that can come of it.

An `Answer` is the model's, with a `miss` if it is unusable. A `NoAnswerError` is the provider's
and may be worth a repeat. A `RejectedError` says that no request can succeed.
"""

from typing import Any, Literal, NamedTuple, Protocol

from sokoban_ladder.common.errors import AbortError, FaultError
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.records import Record

_CHARACTERS_PER_TOKEN = 2.5  # as SmolLM2 counts our requests; larger vocabularies need fewer


def estimate_tokens(text: str) -> int:
    return round(len(text) / _CHARACTERS_PER_TOKEN)


class Message(NamedTuple):
    role: Literal["user", "assistant"]
    content: str


class Request(NamedTuple):
    turn: int
    attempt: int  # 1, or 2 for the retry
    system: str
    messages: tuple[Message, ...]

    @property
    def estimated_tokens(self) -> int:
        return estimate_tokens(self.system + "".join(message.content for message in self.messages))


class Answer(Record):
    """What a model said. `miss` is set if that is unusable whatever its text."""

    text: str = ""
    miss: Miss | None = None
    stop_reason: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    estimated: bool = False  # the provider gave no counts, or zeros
    cramped: bool = False  # a setting of the server's, and none of the user's, may explain the miss
    latency_ms: int = 0
    raw: Any = None

    @property
    def tokens(self) -> int:
        return (self.input_tokens or 0) + (self.output_tokens or 0)


class Model(Protocol):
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


class CrowdedError(NoAnswerError):
    """A request that was late while others of ours were in flight, and may have queued."""


class RejectedError(AbortError):
    """A refusal of the key, the model or the account. `public` quotes no provider."""

    def __init__(self, public: str, advice: str) -> None:
        super().__init__(f"{public}; {advice}")
        self.public = public
