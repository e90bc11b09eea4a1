"""This module defines what every player and every policy must offer.

A player is whoever is measured. A policy decides one sample's replies for it.
"""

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
    """A decision is a policy's reply for one turn, or None if it had no usable one.

    `misses` says why each of the turn's unusable answers could not be used.
    """

    reply: Read | None
    misses: tuple[Miss, ...] = ()


class Policy(Protocol[Seen, Read]):  # type: ignore[misc]
    """A policy decides the replies of one sample, such as an episode, turn after turn."""

    async def decide(self, observation: Seen) -> Decision[Read]:
        """Return the decision for the turn that this observation shows."""


class PolicyMaker(Protocol):
    """A policy maker makes a connected player's policy for each sample.

    The policy reuses the answers that the sample's transcript holds before it asks for new ones.
    """

    def __call__(
        self, transcript: Transcript, question: Question[Seen, Read], /
    ) -> AbstractContextManager[Policy[Seen, Read]]: ...


def given_label(label: str | None) -> str | None:
    """Return a label as it was given, or None if it is blank, since a blank names nobody."""
    return label if label and label.strip() else None


def whole_label(label: str) -> str:
    """Return a label as folders and reports show it, on one line of at most 200 characters.

    A replay keeps only 64 characters, as the league does.
    """
    return one_line(label, 200)


class Identity(NamedTuple):
    """An identity holds the facts about a player that must not change within a results folder."""

    policy: str  # the player's whole label, which `PlayerInfo` may cut short
    player_kind: PlayerKind
    script: str | None = None  # a scripted policy's name, if it plays under a label
    base_url: str | None = None
    prompt: str | None = None
    system: str | None = None
    system_prompt_sha256: str | None = None


class RequestSize(NamedTuple):
    """A request size counts the tokens of a request, and the most that its answer may have."""

    input_tokens: int
    most_output_tokens: int | None


class Player(Protocol):
    """A player is whoever is measured: a script, a model, a user's code or an MCP client.

    It only describes who will play. No connection is made until `connected` is entered.
    """

    @property
    def kind(self) -> PlayerKind: ...

    @property
    def info(self) -> PlayerInfo:
        """Return what a replay records about the player."""

    @property
    def is_untrusted(self) -> bool:
        """Return whether the player might read our output, or restart to draw another seed."""
        return False

    async def arrival(self) -> None:
        """Wait until the player is there to play. No folder is touched before that."""
        return

    def wrap_progress(self, show: Advance, samples: int) -> Advance:
        """Return the function to report progress to while this player plays `samples` samples.

        `show` draws the progress. A player may wrap it, to follow the count or to hide the score.
        """
        return show

    @property
    def concurrency(self) -> int | None:
        """Return how many samples the player plays at once by default.

        None means that it only computes, so that its samples can be spread over processes.
        """

    def identity(self, question: Question[Any, Any]) -> Identity:
        """Return the facts about the player that must not change within a results folder."""

    def connected(self, account: Account) -> AbstractAsyncContextManager[PolicyMaker]:
        """Return a context in which the player can play any number of samples.

        Its requests are charged to `account`. Raises InputError if it cannot get ready.
        """

    def request_size(self, question: Question[Seen, Any], observation: Seen) -> RequestSize | None:
        """Return the tokens of the request for an observation, or None if they are not known."""
        return None

    def price(self) -> Price | None:
        """Return the listed price of the player's tokens, or None if there is none."""
        return None


class Scripted(NamedTuple, Generic[Seen, Read]):
    """A scripted policy decides each reply by calling a plain function with the observation."""

    reply_to: Callable[[Seen], Read]

    async def decide(self, observation: Seen) -> Decision[Read]:
        return Decision(self.reply_to(observation))
