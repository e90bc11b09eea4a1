"""What the runner asks of a policy."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.plan import Miss, Plan


class Decision(NamedTuple):
    plan: Plan | None
    misses: tuple[Miss, ...] = ()


class Policy(Protocol):
    async def decide(self, observation: Observation) -> Decision: ...


class Scripted(NamedTuple):
    plan_for: Callable[[Observation], Plan]

    async def decide(self, observation: Observation) -> Decision:
        return Decision(self.plan_for(observation))
