"""The one protocol for whoever plays: a script, a model, or a user's code."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import Any, NamedTuple, Protocol, TypeAlias

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.game.config import Config, Player
from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.models.budget import Account
from sokoban_ladder.models.prices import Price
from sokoban_ladder.models.transcript import Transcript


class Decision(NamedTuple):
    """A turn's plan, if any came, and why each attempt before it gave none."""

    plan: Plan | None
    misses: tuple[Miss, ...] = ()


class Policy(Protocol):
    """The player of one episode."""

    async def decide(self, observation: Observation) -> Decision: ...


PolicyMaker: TypeAlias = Callable[[Config, Transcript], Policy]


class RequestSize(NamedTuple):
    """The tokens of a turn's request, and the most that its answer may have, if that is known."""

    input_tokens: int
    most_output_tokens: int | None


class Entrant(Protocol):
    """Who is to play, before any connection is made."""

    @property
    def player(self) -> Player: ...

    @property
    def lanes(self) -> int | None:
        """How many episodes it plays at once by default. None: it only computes, in any process."""

    def identity(self, config: Config) -> dict[str, Any]:
        """What, beside its player, must stay the same throughout an evaluation."""

    def request_size(self, config: Config, observation: Observation) -> RequestSize | None:
        """What a turn costs; None if it costs no tokens that we can see."""

    def price(self) -> Price | None:
        """The listed price of its tokens, if there is one."""

    def connected(self, account: Account) -> AbstractAsyncContextManager[PolicyMaker]:
        """Get ready to play any number of episodes, or raise InputError."""


class Scripted(NamedTuple):
    """A policy that is a plain function."""

    plan_for: Callable[[Observation], Plan]

    async def decide(self, observation: Observation) -> Decision:
        return Decision(self.plan_for(observation))
