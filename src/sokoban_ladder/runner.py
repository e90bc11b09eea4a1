"""The one loop: a dialogue gives an observation, and a policy decides on the reply."""

import asyncio
from collections import Counter
from collections.abc import Generator
from typing import Any, TypeAlias, TypeVar

from sokoban_ladder.common.errors import AbortError, InputError, public_words
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.history import Turn
from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.plan import Plan, Source
from sokoban_ladder.game.results import INTERRUPTED, EndRule
from sokoban_ladder.policies.baselines import pusher
from sokoban_ladder.policies.interfaces import Decision, Policy

End = TypeVar("End")
# It yields observations, is sent decisions, and knows no clock, network or folder.
Dialogue: TypeAlias = Generator[Any, Decision[Any], End]


async def converse(dialogue: Dialogue[End], policy: Policy[Any, Any]) -> tuple[End, Counter[Miss]]:
    """What the dialogue ends with, and the policy's misses on the way."""
    misses = Counter[Miss]()
    try:
        observation = next(dialogue)
        while True:
            decision = await policy.decide(observation)
            misses.update(decision.misses)
            observation = dialogue.send(decision)
            await asyncio.sleep(0)  # a scripted policy never yields to the clock or to Ctrl-C
    except StopIteration as end:
        return end.value, misses


class Listener:
    def level_started(self, episode: Episode) -> None:
        pass

    def turn_played(self, episode: Episode, turn: Turn) -> None:
        pass


def turns_of(episode: Episode, listener: Listener | None = None) -> Dialogue[None]:
    listener = listener or Listener()
    while not episode.done:
        if not episode.level_in_play().turns:
            listener.level_started(episode)
        plan, misses = yield episode.observation()
        source = None
        if plan is None and episode.config.fallback:
            plan, source = pusher(episode.observation()), Source.FALLBACK
        listener.turn_played(episode, episode.play(plan, misses=misses, source=source))


async def play_episode(
    episode: Episode,
    policy: Policy[Observation, Plan],
    listener: Listener | None = None,
    seconds: float | None = None,
    *,
    started: float | None = None,
) -> Exception | None:
    """Play to the end, or until `seconds` after the loop's time `started`, by default now.

    Returns the exception if the episode ends as a fault.
    Cancelled, it settles the episode as a fault first.
    An AbortError or an InputError leaves it unsettled.
    """
    started = started or asyncio.get_running_loop().time()
    clock = asyncio.timeout_at(None if seconds is None else started + seconds)
    try:
        async with clock:
            await converse(turns_of(episode, listener), policy)
    except asyncio.CancelledError:
        episode.stop(EndRule.FAULT, f"{INTERRUPTED} after turn {len(episode.turns)}")
        raise
    except (AbortError, InputError):
        raise
    except Exception as error:
        if clock.expired():
            detail = f"wall clock budget of {seconds:g}s reached at turn {len(episode.turns)}"
            episode.stop(EndRule.WALL_CLOCK, detail)
            return None
        episode.stop(EndRule.FAULT, public_words(error))
        return error
    return None
