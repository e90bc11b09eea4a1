"""One request to a model, and what comes back."""

from typing import Any, Literal, NamedTuple, Protocol

from sokoban_ladder.common.errors import AbortError, FaultError
from sokoban_ladder.common.records import Record
from sokoban_ladder.game.plan import Miss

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
    """`miss` is set if the answer is unusable whatever its text says."""

    text: str = ""
    miss: Miss | None = None
    stop_reason: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    latency_ms: int = 0
    raw: Any = None


class Model(Protocol):
    async def ask(self, request: Request) -> Answer: ...


class NoAnswerError(FaultError):
    """The provider gave no answer. That is never the model's fault."""

    def __init__(
        self,
        what: str,
        detail: str = "",
        *,
        miss: Miss = Miss.PROVIDER_ERROR,
        retryable: bool = True,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(f"the provider gave no answer ({what})", detail)
        self.miss = miss
        self.retryable = retryable
        self.retry_after = retry_after


class OutageError(FaultError):
    """Under the league's clock, nothing has been heard from the provider for several turns."""


class RejectedError(AbortError):
    """The provider refuses the key, the model or the request's settings. No repeat will help."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
