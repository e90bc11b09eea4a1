"""A tuning gets to its verdict, or says how."""

import json
import shlex
from pathlib import Path
from zlib import crc32

import pytest

from sokoban_ladder.common.errors import AbortError
from tests.support.processes import sokoban
from tests.support.provider import Reply, failure
from tests.support.pupil_and_coach import classroom, coach, is_coachs, pupil, strategy_of, task_of
from tests.support.tuning_runs import START, page_text, repeated, tune


@pytest.mark.parametrize("rejects_the_start", [True, False])
def test_a_puzzle_that_is_always_rejected_is_replaced_for_every_prompt(provider, rejects_the_start):
    refused = set()

    def play(call):
        board = str(call.observation["board"])
        if crc32(board.encode()) % 12 or (strategy_of(call) == START and not rejects_the_start):
            return pupil(call)
        refused.add(board)
        return failure(400)

    provider.script = classroom(play)
    outcome = tune(provider, 130)
    assert outcome.verdict == "better" and outcome.requests <= 130
    assert 2 < outcome.replaced_puzzles <= len(refused)
    assert f"{outcome.replaced_puzzles} puzzles that the provider kept rejecting" in page_text()
    paid = [it for it in provider.calls if is_coachs(it) or play(it).status == 200]
    assert repeated(paid) == 0
    compared = json.loads(sokoban("compare", "t/final/start", "t/final/best", "--json").out)
    assert compared["comparisons"][0]["pairs"] == outcome.pairs >= 21
    assert compared["comparisons"][0]["errors"] == 0


def test_a_coach_with_a_small_context_is_shown_less(provider):
    def wordy(call):
        return Reply("Let me see. " * 300 + pupil(call).text)

    def teacher(call):
        is_over = len(task_of(call)) > 6000
        return failure(400, "maximum context length is 8192 tokens") if is_over else coach(call)

    provider.script = classroom(wordy, teacher)
    outcome = tune(provider, 150)
    assert outcome.verdict == "better" and outcome.shortened_requests == outcome.steps


def test_a_rejected_request_to_the_coach_is_replaced(provider):
    first = []

    def teacher(call):
        first.append(task_of(call))
        return failure(400) if task_of(call) == first[0] else coach(call)

    provider.script = classroom(teacher=teacher)
    outcome = tune(provider, 60)
    assert outcome.pairs and outcome.shortened_requests == 1


def test_a_coachs_failure_names_the_coachs_flags(provider):
    provider.script = classroom(teacher=lambda _: failure(401))
    with pytest.raises(AbortError, match="`coach_api_key_env=`"):
        tune(provider, 60)
    provider.script = classroom(teacher=lambda _: failure(400))
    with pytest.raises(AbortError, match="check `coach=` and the length of its context"):
        tune(provider, 60)


def test_the_coach_sends_the_fields_that_its_server_needs(provider):
    provider.script = lambda it: classroom()(it) if "tenant" in it.body else failure(400)
    extra = json.dumps({"tenant": "a", "max_completion_tokens": 99})
    flags = *provider.flags(), "--prompt", START, "--extra-body", extra
    sokoban("tune", *flags, "--out", "t", "--max-requests", 60)
    limits = {(is_coachs(it), it.body.get("max_completion_tokens")) for it in provider.calls}
    assert limits == {(True, None), (False, 99)}


@pytest.mark.parametrize(
    ("said", "candidate"),
    [
        ("````\nPlan.\n````", "Plan."),
        ("````text\nSend\n```\n{}\n```\nalone.\n````", "Send\n```\n{}\n```\nalone."),
        ("```\nPl\0an \x1b[1mwell\x1b[0m.\r\nGo.\n```", "Plan well.\nGo."),
    ],
)
def test_a_candidate_is_clean(provider, said, candidate):
    provider.script = classroom(teacher=lambda _: Reply(said))
    assert [it.prompt for it in tune(provider, 60).candidates] == [START, candidate]


def test_too_little_budget_for_the_final_test_names_enough(provider):
    provider.script = lambda call: failure(401) if call.number > 70 else classroom()(call)
    with pytest.raises(AbortError):
        tune(provider, 250)
    provider.script = classroom()
    flags = *provider.flags(), "--prompt", START, "--out", "t", "--max-requests", 84
    command = sokoban("tune", *flags, status=3).out.splitlines()[-1]
    assert "the final test needs a budget" in page_text()
    assert json.loads(sokoban(*shlex.split(command)[1:], "--json").out)["pairs"]


def test_an_edited_best_is_not_called_the_winner(provider):
    provider.script = classroom()
    assert "best.txt holds it" in tune(provider, 100).sentence
    Path("t/best.txt").write_text("Mine.")
    again = tune(provider, 100)
    assert f"candidates/{again.best}.txt holds it; best.txt has been edited" in again.sentence
    assert not any("best.txt" in it for it in again.confirm)
