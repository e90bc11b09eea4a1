"""The one protocol for whoever plays: a script, a model, or a user's code."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import Any, Generic, Literal, NamedTuple, Protocol, TypeAlias

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.progress import Advance
from sokoban_ladder.common.text import one_line
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.models.budget import Account
from sokoban_ladder.models.prices import Price
from sokoban_ladder.models.transcript import Transcript
from sokoban_ladder.policies.questions import Question, Read, Seen

PlayerKind: TypeAlias = Literal["scripted", "model", "agent", "mcp", "outside"]
# Only the user knows whether a player of these kinds has changed since it last played.
NEEDS_EXPLICIT_RESUME = ("agent", "mcp")


class Decision(NamedTuple, Generic[Read]):
    """What a reply said, if a usable one came, and why each attempt before it gave none."""

    reply: Read | None
    misses: tuple[Miss, ...] = ()


class Policy(Protocol[Seen, Read]):  # type: ignore[misc]
    """The player of one task, turn after turn."""

    async def decide(self, observation: Seen) -> Decision[Read]: ...


class PolicyMaker(Protocol):
    """A player that is ready to play. A policy goes on from its transcript."""

    def __call__(
        self, transcript: Transcript, question: Question[Seen, Read], /
    ) -> AbstractContextManager[Policy[Seen, Read]]: ...


def given_label(label: str | None) -> str | None:
    """Return a label as it was given, or None if it is blank, since a blank names nobody."""
    return label if label and label.strip() else None


def whole_label(label: str) -> str:
    """For a folder and its reports. A replay has the league's 64 characters of it."""
    return one_line(label, 200)


class Identity(NamedTuple):
    """What, beside its player, must stay the same throughout a folder."""

    policy: str  # whole, where a player's label is cut
    player_kind: PlayerKind
    script: str | None = None
    base_url: str | None = None
    prompt: str | None = None
    system: str | None = None
    system_prompt_sha256: str | None = None


class RequestSize(NamedTuple):
    """The tokens of a turn's request, and the most that its answer may have."""

    input_tokens: int
    most_output_tokens: int | None


class Player(Protocol):
    """Who is to play, before any connection is made."""

    @property
    def kind(self) -> PlayerKind: ...

    @property
    def info(self) -> PlayerInfo: ...

    @property
    def is_untrusted(self) -> bool:
        """Return whether it may read what we print, or may leave in order to draw another seed."""
        return False

    async def arrival(self) -> None:
        """Wait until the player is there to play. No folder is touched before that."""
        return

    def watching(self, show: Advance, samples: int) -> Advance:
        """Return the function to which progress is reported, with so many samples to play."""
        return show

    @property
    def concurrency(self) -> int | None:
        """How many tasks it plays at once by default. None: it only computes, in any process."""

    def identity(self, question: Question[Any, Any]) -> Identity: ...

    def connected(self, account: Account) -> AbstractAsyncContextManager[PolicyMaker]:
        """Get ready to play any number of tasks, or raise InputError."""

    def request_size(self, question: Question[Seen, Any], observation: Seen) -> RequestSize | None:
        """What a turn costs, if that can be told beforehand."""
        return None

    def price(self) -> Price | None:
        """The listed price of its tokens, if there is one."""
        return None


class Scripted(NamedTuple, Generic[Seen, Read]):
    """A policy that is a plain function."""

    reply_to: Callable[[Seen], Read]

    async def decide(self, observation: Seen) -> Decision[Read]:
        return Decision(self.reply_to(observation))
