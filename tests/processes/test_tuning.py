import json

from tests.support.processes import sokoban, start, wait_until
from tests.support.provider import Reply
from tests.support.pupil_and_coach import (
    classroom,
)
from tests.support.tuning_runs import START, repeated, tune


def test_it_resumes_after_a_kill_and_pays_for_no_saved_answer_twice(provider):
    provider.script = classroom()
    whole = tune(provider, 150, "whole")
    provider.calls.clear()
    flags = "tune", *provider.flags(), "--prompt", START, "--out", "t", "--max-requests", 150
    for stop in (30, whole.requests - 25):
        provider.script = lambda call, stop=stop: (
            Reply(delay=60) if call.number == stop else classroom()(call)
        )
        process = start(*flags, "--concurrency", 1)
        wait_until(lambda stop=stop: len(provider.calls) > stop)
        process.kill()
        process.communicate()
    provider.script = classroom()
    resumed = json.loads(sokoban(*flags, "--json").out)
    assert (
        resumed["candidates"] == whole.as_dict()["candidates"]
        and resumed["verdict"] == whole.verdict
    )
    assert repeated(provider.calls) == 2
    assert resumed["requests"] == len(provider.calls) <= 150  # those that were killed count too
