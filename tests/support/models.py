"""One small level, played in this process by a model on the scripted provider."""

import asyncio
from pathlib import Path

import pytest

from sokoban_ladder.policies.model.budget import TokenBudget
from sokoban_ladder.policies.model.connection import Connection
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.policies.model.transcript import Transcript
from sokoban_ladder.runner import play_episode
from tests.support.games import episode_of, open_room
from tests.support.provider import Reply, in_order

both = pytest.mark.parametrize("protocol", ["anthropic", "openai"])
KEY = "sk-the-real-key"
WIN = Reply('{"actions": [{"do": "moves", "seq": "RRRR"}]}')


def play(provider, protocol, *replies, then=WIN, **options):
    """The episode, with its `fault` and the tokens `spent` on it."""
    provider.script = in_order(*replies, then=lambda _: then)
    episode, budget = episode_of(open_room(), kind="llm"), TokenBudget()
    spec = ModelSpec(f"{protocol}/fake", **{"base_url": provider.url} | options)

    async def run():
        async with Connection(spec, budget) as connection:
            policy = connection.policy(episode.config, Transcript(Path("transcript")))
            return await play_episode(episode, policy)

    episode.fault, episode.spent = asyncio.run(run()), budget.spent.tokens
    return episode
