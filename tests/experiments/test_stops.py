"""A folder says what stopped its run, and how to go on."""

import asyncio
from html import unescape
from itertools import repeat
from pathlib import Path

import pytest

from sokoban_ladder import ModelSpec, exam, exam_async
from sokoban_ladder.common.errors import AbortError
from tests.support.data import read_json
from tests.support.processes import sokoban
from tests.support.provider import Reply, counting, failure, in_order

PRIVATE = "sk-private-words"


def page(folder="e"):
    return unescape(Path(folder, "report.html").read_text())


def model(provider, name="m"):
    return ModelSpec(f"openai/{name}", base_url=provider.url)


def test_the_page_and_the_terminal_name_the_limit(provider):
    flags = "--puzzles", 3, "--max-total-tokens", 1, "--out", "e"
    said = " ".join(sokoban("exam", *provider.flags(), *flags, status=3).err.split())
    words = "The run stopped at its limit of --max-total-tokens 1"
    assert words in page() and words in said


def test_a_run_that_goes_on_to_its_end_forgets_its_stop(provider):
    exam(model(provider), puzzles=2, max_total_tokens=1, out="e")
    assert read_json(Path("e/asked.json"))["stop"]["cause"] == "limit"
    exam(model(provider), puzzles=2, out="e")
    assert "stop" not in read_json(Path("e/asked.json")) and "The run " not in page()


def test_a_refused_key_is_named_without_the_providers_words(provider):
    provider.script = in_order(Reply(), then=lambda _: failure(401, PRIVATE))
    with pytest.raises(AbortError, match=PRIVATE):
        exam(model(provider), puzzles=2, concurrency=1, out="e")
    assert "stopped because the provider refused the key (HTTP 401). To go on" in page()
    assert "--api-key-env" in page()
    assert PRIVATE not in page() + Path("e/asked.json").read_text()


def test_too_many_errors_are_named():
    exam(lambda _: 1 / 0, puzzles=10, concurrency=1, out="e")
    assert "after too many errors in a row" in page() and page().count("needs --resume") == 1


@pytest.mark.parametrize("labels", [[], ["a", "b"]], ids=["one folder", "a study"])
def test_an_interruption_is_named(labels):
    async def interrupted():
        async def agent(_):
            running.cancel()  # as Ctrl-C does
            await asyncio.sleep(0.05)
            return {}

        agents = dict.fromkeys(labels, agent) or agent
        running = asyncio.create_task(exam_async(agents, puzzles=1, out="e"))
        await asyncio.wait([running])

    asyncio.run(interrupted())
    for folder in labels or [""]:
        assert "The run was interrupted" in page(f"e/{folder}")


def test_each_folder_of_a_study_has_its_own_cause(provider):
    answer = Reply(usage=counting(900))
    replies = {"bad": iter([answer, failure(401)]), "good": repeat(answer)}
    provider.script = lambda call: next(replies[call.body["model"]])
    models = [model(provider, "bad"), model(provider, "good")]
    exam(models, puzzles=6, max_total_tokens=6000, concurrency=1, out="s")
    assert "refused the key" in page("s/openai-bad")
    assert "limit of --max-total-tokens 6000" in page("s/openai-good")


def test_a_run_with_no_answer_warns_of_no_figure(provider):
    provider.script = lambda _: failure(401)
    with pytest.raises(AbortError):
        exam(model(provider), puzzles=2, out="e")
    assert "no result yet" in page() and "biased" not in page()
