"""This module defines what every player and every policy must offer.

A player is whoever is measured. A policy decides one sample's replies for it.
"""

from collections.abc import Callable, Hashable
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
    """A `Decision` holds a player's `reply` for one turn, which is None if it gave no usable one.

    A player may be asked more than once in a turn. `misses` gives the reason why each unusable
    answer was rejected.
    """

    reply: Read | None
    misses: tuple[Miss, ...] = ()


class Policy(Protocol[Seen, Read]):  # type: ignore[misc]
    """A `Policy` chooses a player's reply to each observation in one episode or puzzle."""

    async def decide(self, observation: Seen) -> Decision[Read]:
        """Return the player's reply to this turn's observation, wrapped in a `Decision`."""


class PolicyMaker(Protocol):
    """A `PolicyMaker` is called once per episode or puzzle, to make the `Policy` that plays it.

    A `Policy` gets a player's reply to each observation. The maker's argument is a transcript, the
    log of that episode's requests and answers. The policy reuses the answers logged there before it
    asks the player for new ones.
    """

    def __call__(
        self, transcript: Transcript, question: Question[Seen, Read], /
    ) -> AbstractContextManager[Policy[Seen, Read]]: ...


def given_label(label: str | None) -> str | None:
    """Return `label`, a user's name for a player, unchanged, or None if it is missing or blank."""
    return label if label and label.strip() else None


def whole_label(label: str) -> str:
    """Return a player's display name, `label`, on one line of at most 200 characters.

    Saved results and reports use this form of the name. Replay files use a shorter one, of at most
    64 characters, to match the Sokoban competition that Softmax hosts.
    """
    return one_line(label, 200)


class Identity(NamedTuple):
    """An `Identity` holds the facts that tell players apart, such as their names and prompts.

    They must stay the same for all the results in one folder, so that two players' results are
    never mixed.
    """

    policy: str  # the player's whole label, which `PlayerInfo` may cut short
    player_kind: PlayerKind
    script: str | None = None  # a scripted policy's name, if it plays under a label
    base_url: str | None = None
    prompt: str | None = None
    system: str | None = None
    system_prompt_sha256: str | None = None


class RequestSize(NamedTuple):
    """A `RequestSize` holds a model request's input tokens, and its limit on output tokens."""

    input_tokens: int
    most_output_tokens: int | None


class Player(Protocol):
    """A `Player` describes who is benchmarked: a script, a model, user code or an MCP client.

    Creating one opens no connection. To start playing, use its `connected` method in an `async
    with` block.
    """

    @property
    def kind(self) -> PlayerKind: ...

    @property
    def info(self) -> PlayerInfo:
        """Return the player's name, kind and any model settings, as a replay file records them."""

    @property
    def is_untrusted(self) -> bool:
        """Return whether the player is code that could cheat, such as an outside agent.

        Such a player might read what this benchmark prints, or restart an episode to get other
        random levels.
        """
        return False

    async def arrival(self) -> None:
        """Wait until the player is ready to play.

        An MCP client is ready once it makes its first call. The results folder must not be touched
        until this method returns.
        """
        return

    def wrap_progress(self, show: Advance, samples: int) -> Advance:
        """Return the callback that reports this player's progress through its episodes or puzzles.

        `samples` is their total number. By default the result is `show`, the callback that draws
        the progress bar. A subclass may wrap `show`, to track how many are done or to hide the
        score.
        """
        return show

    @property
    def concurrency(self) -> int | None:
        """Return how many episodes or puzzles the player plays at once by default.

        None means that the player only computes and waits for no answers, so its play can be spread
        over several processes.
        """

    @property
    def server(self) -> Hashable:
        """Return a value that is equal for all the players whose requests go to the same place."""
        return id(self)

    def identity(self, question: Question[Any, Any]) -> Identity:
        """Return the facts that identify this player, such as its name and its prompt.

        They must stay the same for all the results in one folder. `question` supplies the rules,
        which are part of a model's prompt.
        """

    def connected(self, account: Account) -> AbstractAsyncContextManager[PolicyMaker]:
        """Return an async context manager that connects to the player and yields a `PolicyMaker`.

        A `PolicyMaker` is a function that is called once per episode or puzzle. It returns a
        `Policy`, which gets the player's reply to each observation.

        The cost of requests is charged to `account`. Raises InputError if the player cannot get
        ready.
        """

    def request_size(self, question: Question[Seen, Any], observation: Seen) -> RequestSize | None:
        """Return the token counts of the request that would show `observation` to the player.

        They are the input tokens and the limit on output tokens. None means that they are not
        known.
        """
        return None

    def price(self) -> Price | None:
        """Return the listed price of the player's tokens, or None if there is none."""
        return None


class Scripted(NamedTuple, Generic[Seen, Read]):
    """A scripted policy decides each reply by calling a plain function with the observation."""

    reply_to: Callable[[Seen], Read]

    async def decide(self, observation: Seen) -> Decision[Read]:
        return Decision(self.reply_to(observation))
