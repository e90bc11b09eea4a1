import json
import signal
import time
from pathlib import Path
from random import Random

from tests.support.data import json_lines, read_json
from tests.support.eval_command import SCORES, of_model, scores, summary
from tests.support.processes import finish, sokoban, start, wait_until
from tests.support.provider import Reply, like_pusher


def answered():
    lines = (
        line
        for it in Path("e").rglob("transcript.jsonl")
        for line in it.read_text().split("\n")[:-1]
    )
    return sum('"answer":{' in line for line in lines)


def test_killed_at_random_moments_and_resumed(provider):
    chance, in_flight = Random(0), 0
    for _ in range(3):
        process, goal = (
            start("eval", *of_model(provider)),
            len(provider.calls) + chance.randint(3, 14),
        )
        wait_until(lambda goal=goal: len(provider.calls) >= goal)
        time.sleep(chance.random() / 100)
        process.kill()
        process.communicate()
        time.sleep(0.1)
        in_flight = len(provider.calls) - answered()
    kept = {
        json.dumps(json.loads(line)["request"], sort_keys=True)
        for it in Path("e").rglob("transcript.jsonl")
        for line in it.read_text().split("\n")[:-1]
        if '"answer":{' in line
    }
    with next(Path("e").rglob("transcript.jsonl")).open("a") as torn:
        torn.write('{"version":1,"tu')
    before = len(provider.calls)
    figures = summary(*of_model(provider))
    assert scores("e") == SCORES and figures["outputTokens"] == 10 * figures["requests"]
    # A request that was noted and not yet sent is charged too, and none that was served is missed.
    lost = figures["requests"] - 53
    assert in_flight <= lost == figures["uncountedRequests"] == figures["wastedRequests"] <= 3 * 2
    assert sum(len(json_lines(it.read_text())) for it in Path("e").rglob("*.jsonl")) == 53 + lost
    assert not kept & {json.dumps(call.body, sort_keys=True) for call in provider.calls[before:]}
    assert len(provider.calls) == 53 + in_flight and not [*Path("e").rglob("in-flight.json")]


def test_every_request_that_a_kill_left_unanswered_is_charged(provider):
    provider.script = lambda _: Reply(delay=600)
    for kills in (1, 2):
        process = start("eval", *of_model(provider))
        wait_until(lambda kills=kills: len(provider.calls) == 2 * kills)
        process.kill()
        process.communicate()
    provider.script = like_pusher
    figures = summary(*of_model(provider))
    assert (figures["requests"], figures["uncountedRequests"]) == (len(provider.calls), 4)
    assert figures["inputTokens"] > 53 * 100 + 4 * 1000


def test_ctrl_c_keeps_the_answers_in_flight_and_a_second_process_is_refused(provider):
    provider.script = lambda call: Reply(delay=600)
    process = start("eval", *of_model(provider))
    wait_until(lambda: provider.calls)
    assert "another process" in sokoban("eval", *of_model(provider), status=2).err
    process.kill()
    process.communicate()

    provider.script = lambda call: Reply(like_pusher(call).text, delay=1)
    provider.calls.clear()
    process = start("eval", *of_model(provider))
    wait_until(lambda: len(provider.calls) == 2)
    process.send_signal(signal.SIGINT)
    finish(process, 130)
    assert (answered(), read_json(Path("e/summary.json"))["unfinished"]) == (2, 2)
    assert (
        "the prompt differs"
        in sokoban("eval", *of_model(provider, "--prompt", "new"), status=2).err
    )
