"""Tuning a model that ignores its prompt, and one that learns (loopback)"""

import json
from itertools import count
from random import Random

from bench.measure import show, size
from sokoban_ladder import ModelSpec, evaluate
from sokoban_ladder.options import TuningOptions
from sokoban_ladder.tuning.tuning import Tuning
from tests.support.flawed_players import good
from tests.support.provider import Provider, Reply
from tests.support.pupil_and_coach import classroom, fenced

RUNS = size(100, 1)
REQUESTS = 150


def tuned(provider, out, requests, seed=0):
    spec, ended = ModelSpec("openai/fake", "Solve it.", base_url=provider.url), []
    Tuning(spec, TuningOptions(out=out, max_requests=requests, seed=seed)).run(ended.append)
    return ended[0]


def measure(_):
    with Provider(classroom()) as provider:
        outcome = tuned(provider, "learner", size(400, REQUESTS))
        prompts = (outcome.candidates[it].prompt for it in (0, outcome.best))
        specs = (ModelSpec("openai/fake", it, base_url=provider.url) for it in prompts)
        seeds = range(size(10, 1))
        before, after = (evaluate(it, seeds=seeds).summary.score.mean for it in specs)
    show(
        "three flaws, 400 requests: points gained",
        f"{outcome.difference.mean:+.2f}",
        outcome.verdict,
    )
    show("its mean score, seeds 0..9", f"{after:,.0f}", f"from {before:,.0f}")

    chance, numbers = Random(0), count()

    def lucky(call):
        return Reply(json.dumps(good(call.observation))) if chance.random() < 0.5 else Reply()

    with Provider(classroom(lucky, lambda _: fenced(f"Try {next(numbers)}."))) as provider:
        outcomes = [tuned(provider, f"null-{seed}", REQUESTS, seed) for seed in range(RUNS)]
    tested = sum(it.pairs > 0 for it in outcomes)
    better = sum(it.verdict == "better" for it in outcomes)
    show(
        f"`better` in {RUNS} runs of a deaf model",
        f"{better}",
        f"{tested} tested",
    )
    show(f"most requests, of a budget of {REQUESTS}", f"{max(it.requests for it in outcomes)}")
