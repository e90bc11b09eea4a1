"""This module holds the loop of all play: a dialogue gives observations, and a policy replies."""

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
# A dialogue is a generator that yields observations, is sent decisions, and returns an `End`.
# It knows no clock, network or folder.
Dialogue: TypeAlias = Generator[Any, Decision[Any], End]


async def converse(dialogue: Dialogue[End], policy: Policy[Any, Any]) -> tuple[End, Counter[Miss]]:
    """Run the generator `dialogue` to its end, sending it `policy`'s decision on each observation.

    Return the generator's return value, and a count of the policy's unusable answers by their
    cause.
    """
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
    """A listener is told of an episode's progress. This base class does nothing with it."""

    def level_started(self, episode: Episode) -> None:
        """React to the start of a level, before its first turn is asked for."""

    def turn_played(self, episode: Episode, turn: Turn) -> None:
        """React to a turn that has just been played."""


def turns_of(episode: Episode, listener: Listener | None = None) -> Dialogue[None]:
    """Yield an episode's observations, and play the decision that is sent back for each.

    If a decision holds no usable reply and the episode's config sets `fallback`, the built-in
    policy `pusher` plays that turn instead.
    """
    listener = listener or Listener()
    while not episode.done:
        if not episode.level_in_play().turns:
            listener.level_started(episode)
        plan, misses = yield episode.observation()
        source = None
        if plan is None and episode.config.fallback:
            plan = pusher(episode.observation())
            source = Source.FALLBACK
        turn = episode.play(plan, misses=misses, source=source)
        listener.turn_played(episode, turn)


async def play_episode(
    episode: Episode,
    policy: Policy[Observation, Plan],
    listener: Listener | None = None,
    seconds: float | None = None,
    *,
    started: float | None = None,
) -> Exception | None:
    """Play an episode with a policy, and return the exception that broke it off, or else None.

    `seconds` is a time limit. It counts from `started`, a time on the event loop's clock, or by
    default from now.

    If play is cancelled, the episode is marked as ended by a fault, and the cancellation is raised
    again. AbortError and InputError are raised rather than returned, and they leave the episode
    unfinished.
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
