"""These helpers name a model on the scripted provider, and let it play one small level."""

import asyncio
from pathlib import Path

import pytest

from sokoban_ladder.models.budget import Budget
from sokoban_ladder.models.transcript import Transcript
from sokoban_ladder.policies.model.model_player import ModelPlayer
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.policies.questions import PlanQuestion
from sokoban_ladder.runner import play_episode
from tests.support.games import episode_of, open_room
from tests.support.provider import Reply, in_order

each_protocol = pytest.mark.parametrize("protocol", ["anthropic", "openai", "openai-responses"])
KEY = "sk-the-real-key"
WIN = Reply('{"actions": [{"do": "moves", "seq": "RRRR"}]}')


def play(provider, protocol, *replies, then=WIN, name="fake", **options):
    """The episode, with its `fault`, its `usage` and the tokens `spent` on it."""
    provider.script = in_order(*replies, then=lambda _: then)
    episode, account = episode_of(open_room(), kind="llm"), Budget().account()
    spec = ModelSpec(f"{protocol}/{name}", **{"base_url": provider.url} | options)

    async def run():
        async with ModelPlayer(spec).connected(account) as policy_for:
            with policy_for(Transcript(Path("transcript")), PlanQuestion(episode.config)) as policy:
                return await play_episode(episode, policy)

    episode.fault = asyncio.run(run())
    episode.usage, episode.spent = account.usage, account.usage.tokens
    return episode


def model(provider, prompt="", name="openai/fake"):
    return ModelSpec(name, prompt, base_url=provider.url)
