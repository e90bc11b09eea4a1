"""The request ceilings, on an event loop whose sleeps take no time."""

import asyncio
from itertools import pairwise

import pytest

from sokoban_ladder.models.exchange import Answer, Request
from sokoban_ladder.policies.model.league_limits import Limits
from sokoban_ladder.server import model_clock, pace


@pytest.fixture
def now(monkeypatch):
    clock, real_sleep = [1000.0], asyncio.sleep

    async def sleep(seconds):
        clock[0] += max(0, seconds)
        await real_sleep(0)

    monkeypatch.setattr(asyncio, "sleep", sleep)
    for module in (pace, model_clock):
        monkeypatch.setattr(module, "monotonic", lambda: clock[0])
    return clock


def test_a_hosted_model_that_always_retries_stays_within_thirty_a_minute(now):
    sent = []

    class Instant:
        async def ask(self, request):
            sent.append(now[0])
            return Answer()

    async def play():
        model = model_clock.ClockedModel(Instant(), Limits())
        for turn in range(1, 61):
            for attempt in (1, 2):
                await model.ask(Request(turn, attempt, "", ()))

    asyncio.run(play())
    assert len(sent) == 120 and sent[-1] - sent[0] < 250
    assert all(later - first > 60 for first, later in zip(sent, sent[30:], strict=False))
    assert all(b - a > 2.59 for a, b in pairwise(sent[::2]))
