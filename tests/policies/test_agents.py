"""A user's own code as the player, from Python and from the commands."""

import asyncio
import gc
import json
import pickle
import sqlite3
import threading
import weakref
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
from anthropic.types import Message
from openai.types.chat import ChatCompletion

import sokoban_ladder
from sokoban_ladder import (
    AgentError,
    AgentReply,
    ModelSpec,
    ReplyError,
    evaluate,
    evaluate_async,
    exam,
    horizon,
    load_replay,
    new_episode,
    parse_reply,
    run,
    run_async,
    save_episode,
    solve,
)
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.experiments.folder_words import FolderWords
from sokoban_ladder.experiments.snapshot import Snapshot
from tests.support.agent_module import MINE, calls, mine as mine
from tests.support.data import read_json
from tests.support.processes import sokoban, wait_until
from tests.support.protocols import anthropic_body, chat_body, responses_body
from tests.support.provider import Reply


def test_one_score_through_the_library_the_command_and_a_loop(mine):
    episode = new_episode(42)
    while not episode.done:
        plan, reply = None, mine["play"](episode.observation())
        with suppress(ReplyError):
            plan = parse_reply(reply if isinstance(reply, str) else json.dumps(reply))
        episode.play(plan)
        episode = pickle.loads(pickle.dumps(episode))
    score = save_episode(episode, "loop").score
    assert score > 0 and episode.results()["fallbackTurns"] > 0

    assert run(mine["play"], seed=42, out="library").score == score
    assert run(mine["later"], seed=42).score == load_replay("loop").score == score
    assert evaluate(lambda it: mine["play"](it), seeds=[42]).scores == {"seed-42": score}
    sokoban("run", "--agent", "mine:play", "--seed", 42, "--out", "command")
    for name in ("replay.json", "replay.html", "results.json"):
        assert Path("command", name).read_text() == Path("library", name).read_text()


def test_the_command_extends_an_agents_folder_that_the_library_began(mine):
    evaluate(mine["play"], seeds=[42], out="e")
    flags = "--agent", "mine:play", "--seeds", "41..42", "--out", "e", "--json", "--resume"
    assert json.loads(sokoban("eval", *flags).out)["episodes"] == 2


def test_a_class_has_one_instance_and_one_thread_for_each_episode():
    made = []

    class Counting:
        def __init__(self):
            self.turns, self.store = [], sqlite3.connect(":memory:")
            made.append(self.turns)

        def __call__(self, observation):
            self.store.execute("select 1")
            self.turns.append(observation.pop("turn"))
            return asyncio.run(asyncio.sleep(0, "{}"))

    assert evaluate(Counting, seeds=range(3), concurrency=2).errors == {}
    assert made == [list(range(1, 61))] * 3


def test_an_exception_is_an_error_and_resuming_repeats_no_reply(mine):
    flags = "eval", "--agent", "mine:play", "--seeds", 42, "--out", "e", "--json"
    env = {"FAIL_AT": 5, "MY_KEY": "sk-0123456789"}
    failed = sokoban(*flags, env=env, status=1, traceback=True)
    assert (json.loads(failed.out)["episodes"], json.loads(failed.out)["errors"]) == (0, 1)
    record = read_json(Path("e/episodes/seed-42/record.json"))
    assert 'mine.py", line 8, in play' in record["traceback"] and record["traceback"] in failed.err
    assert record["error"] == "the agent raised RuntimeError: boom [key]"

    Path("mine.py").write_text(MINE.replace("boom", "mended"))
    assert "needs --resume" in failed.err and "give --resume" in sokoban(*flags, status=2).err
    sokoban(*flags, "--resume")
    assert calls() == load_replay("e/episodes/seed-42").results["turnsPlayed"] + 1


def test_a_run_whose_agent_raises_has_no_score(mine):
    flags = "run", "--agent", "mine:later", "--out", "out"
    assert "boom" in sokoban(*flags, "--seed", 1, env={"FAIL_AT": 3}, status=1, traceback=True).err
    assert [it.name for it in Path("out").iterdir()] == ["transcript.jsonl"]
    assert "give --resume" in sokoban(*flags, status=2).err
    sokoban(*flags, "--resume")
    assert calls() == load_replay("out").results["turnsPlayed"] + 1


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        (lambda _: 1 / 0, ZeroDivisionError),
        (lambda _: None, TypeError),
        (lambda _: exit(), SystemExit),
    ],
)
def test_the_library_raises_with_the_cause(agent, cause):
    with pytest.raises(AgentError) as raised:
        run(agent, seed=1)
    assert isinstance(raised.value.__cause__, cause)


@pytest.mark.parametrize("play", [partial(evaluate, seeds=[1]), partial(exam, puzzles=1)])
def test_an_agents_folder_is_added_to_only_on_its_users_word(play):
    def agent(_):
        return "{}"

    first = play(agent, out="e", resume=True)
    with pytest.raises(InputError, match="give `resume=`"):
        play(agent, out="e")
    assert play(agent, out="e", resume=True) == first
    with pytest.raises(InputError, match="policy is"):
        play(lambda _: "{}", out="e", resume=True)


@pytest.mark.parametrize("address", ["planners.py:p5", r".\planners.py:p5"])
def test_an_agent_is_named_as_it_was_given(address):
    Path("planners.py").write_text(
        "from functools import partial\ndef reply(depth, _): return '{}'\np5 = partial(reply, 5)"
    )
    printed = sokoban("exam", "--agent", address, "--puzzles", 1, "--out", "x", "--json")
    assert json.loads(printed.out)["policy"] == "planners:p5"


def test_an_exam_leaves_no_thread_and_no_instance_behind():
    alive, most = weakref.WeakSet(), [0]

    class Large:
        def __init__(self):
            self.itself = self
            alive.add(self)

        def __call__(self, _):
            most[0] = max(most[0], len(alive), threading.active_count() - threads)
            return "{}"

    threads = threading.active_count()
    gc.disable()
    try:
        exam(Large, puzzles=25)
        wait_until(lambda: not alive and threading.active_count() <= threads, seconds=10)
    finally:
        gc.enable()
    assert most[0] < 10


def test_limits_hold_for_an_agent_that_says_what_it_uses():
    def agent(_):
        return AgentReply("{}", input_tokens=900, output_tokens=100, thinking_tokens=40)

    found = exam(agent, puzzles=20, max_dollars=0.5, price="100,100")
    assert (found.summary.requests, found.summary.thinking_tokens) == (5, 200) and found.stopped
    assert exam(agent, puzzles=20, max_total_tokens=3000).summary.total_tokens == 3000
    priced = exam(lambda _: AgentReply({}, dollars=0.25), puzzles=20, max_dollars=1)
    assert (priced.summary.dollars, priced.summary.puzzles) == (1, 4)


@pytest.mark.parametrize("limit", [{"max_dollars": 0.0001}, {"max_total_tokens": 10}])
def test_a_limit_is_refused_for_an_agent_that_does_not_say(limit):
    asked = []
    with pytest.raises(InputError, match="cannot hold: this agent does not say"):
        exam(lambda it: asked.append(it) or "{}", puzzles=20, price="1,5", **limit)
    assert len(asked) == 1


def test_an_agents_own_cancellation_is_its_error():
    async def cancelling(_):
        raise asyncio.CancelledError

    assert len(evaluate(cancelling, seeds=[1, 2]).errors) == 2


def test_inside_a_running_loop(provider):
    model = ModelSpec("openai/fake", base_url=provider.url)

    async def notebook():
        return [
            run("pusher", seed=42).score,
            (await run_async(model, seed=42)).score,
            evaluate(model, seeds=[42]).summary.score.mean,
            (await evaluate_async("pusher", seeds="42")).summary.score.mean,
        ]

    assert asyncio.run(notebook()) == [2_170_275] * 4
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("mine", "write module:name"),
        ("yours:play", "no module 'yours'"),
        ("mine:plan", "has no 'plan'"),
        ("mine:os", "not a function or a class"),
        ("broken:play", "broken.py, line 1: ModuleNotFoundError"),
    ],
)
def test_an_agent_that_cannot_be_found(mine, address, message):
    Path("broken.py").write_text("import nothing_like_it")
    assert message in sokoban("run", "--agent", address, status=2).err


def test_arguments_are_checked():
    with pytest.raises(TypeError, match="'seeds'"):
        run("pusher", seeds=[1])
    with pytest.raises(ValueError, match="`seeds=`: each must be a whole number"):
        evaluate("pusher", seeds=[1.5])


def test_the_package_lists_its_names():
    assert sokoban("--version").out.strip() == sokoban_ladder.__version__
    assert {*sokoban_ladder.__all__, "__version__"} == set(dir(sokoban_ladder))
    assert all(getattr(sokoban_ladder, name).__doc__ for name in sokoban_ladder.__all__)


@pytest.mark.parametrize(
    "entries",
    [
        [{"do": "push", "box": 4, "dir": "R"}],
        [{"do": "jump"}, {"do": "push", "box": 0, "dir": "R", "times": 99}],
        [{"do": "moves", "seq": "UD" * 20}] * 11,
    ],
)
def test_a_parsed_reply_plays_as_its_text_does(entries):
    Path("five").write_text("######\n#@$ .#\n" + "# $ .#\n" * 4 + "######")
    text = json.dumps({"actions": entries, "say": "hi"})
    as_text, parsed = (
        run(lambda _, it=it: it, seed=0, levels="five", turns=2, label="a")
        for it in (text, parse_reply(text))
    )
    assert parsed.files == as_text.files


def test_a_limit_is_refused_once_an_agent_stops_saying_what_it_uses():
    replies = iter([AgentReply("{}", dollars=0.01, input_tokens=5), *["{}"] * 9])
    with pytest.raises(InputError, match="every turn"):
        exam(lambda _: next(replies), puzzles=9, max_dollars=1, out="e")
    summary = exam(lambda _: next(replies), puzzles=3, out="e", resume=True).summary
    assert summary.unreported_requests == 2
    assert ("Dollars, at least", "$0.01") in [it[:2] for it in summary.reply_lines()]


@pytest.mark.parametrize("used", [{"dollars": 0.1}, {"input_tokens": 900, "output_tokens": 100}])
@pytest.mark.parametrize("raising", [(2, 4, 6), (1, 2, 3)])
def test_a_call_that_raises_counts_against_a_limit(used, raising):
    calls = []

    def agent(_):
        calls.append(None)
        if len(calls) in raising:
            raise KeyError("choices")
        return AgentReply("{}", **used)

    limits = {"puzzles": 30, "max_dollars": 0.6, "price": "100,100", "out": "e", "resume": True}
    for _ in range(2):
        summary = exam(agent, **limits).summary
        assert (len(calls), summary.puzzles, summary.errors) == (6, 3, 3)
        assert (summary.requests, summary.wasted_requests, summary.unreported_requests) == (6, 3, 3)
        assert ("Dollars, at least", "$0.30") in [it[:2] for it in summary.reply_lines()]


def test_an_agent_that_only_raises_is_soon_stopped():
    summary = exam(lambda _: 1 / 0, puzzles=30, max_dollars=1).summary
    assert (summary.errors, summary.requests, summary.dollars) == (8, 8, None)


def test_the_way_on_plays_the_errors_too():
    def agent(seen):
        if seen["board"] == broken:
            raise KeyError("choices")
        return AgentReply("{}", dollars=0.01)

    broken = new_episode(0).observation()["board"]
    evaluate(agent, seeds=range(5), turns=1, max_dollars=0.1, out="e")
    gaps = " ".join(FolderWords(Snapshot(Folder(Path("e")))).gaps)
    assert "--seeds 0,2..4." in gaps and "1 error left out" in gaps  # seed 0 is the error


def responding(as_response, stop=None):
    """Return an agent that solves each puzzle, and gives that in a provider's response."""

    def agent(observation):
        text = f"<answer>{solve(observation['board']).lurd}</answer>"
        return as_response(Reply(text, stop=stop))

    return agent


def figures_of(agent):
    return horizon(agent, puzzles=2).summary.as_dict()


@pytest.mark.parametrize(
    "as_response",
    [
        chat_body,
        responses_body,
        lambda reply: ChatCompletion.model_construct(**chat_body(reply)),
        lambda reply: Message.model_construct(**anthropic_body(reply)),
        lambda reply: AgentReply(chat_body(reply)),
        lambda reply: {
            "output": {
                "message": {
                    "content": [
                        {"reasoningContent": {"redactedContent": b"\xff"}},
                        {"text": reply.text},
                    ]
                }
            },
            "stopReason": "end_turn",
            "usage": {"inputTokens": 100, "outputTokens": 10},
        },
    ],
)
def test_a_providers_response_is_played_and_counted(as_response):
    figures = horizon(responding(as_response), puzzles=2, out="h").summary.as_dict()
    assert (figures["solveRate"]["mean"], figures["totalTokens"]) == (1, 220)


def test_a_response_has_its_models_listed_price():
    figures = figures_of(responding(lambda reply: chat_body(reply) | {"model": "gpt-5"}))
    assert figures["dollars"] == pytest.approx(2 * (100 * 1.25 + 10 * 10) / 1e6)


def test_an_agents_own_counts_win_over_its_responses():
    agent = responding(lambda reply: AgentReply(chat_body(reply), input_tokens=7, dollars=1))
    figures = figures_of(agent)
    assert (figures["totalTokens"], figures["dollars"]) == (14, 2)


def test_a_response_that_was_cut_off_is_not_played():
    assert figures_of(responding(chat_body, stop="length"))["failures"].keys() == {"cut_off"}


def test_a_response_that_failed_is_an_error_that_was_paid_for():
    figures = figures_of(responding(chat_body, stop="abort"))
    assert (figures["puzzles"], figures["errors"], figures["totalTokens"]) == (0, 2, 220)


@pytest.mark.parametrize(
    ("response", "message"),
    [
        ({"error": {"message": "No such key: sk-0123456789"}}, r"failed \(No such key: \[key\]\)"),
        ({"choices": [{"delta": {"content": "R"}}]}, "a provider's response"),
        ([{"role": "assistant", "content": "R"}] * 2, "a conversation of 2 turns"),
    ],
)
def test_a_response_with_no_answer_to_read_is_never_a_score(monkeypatch, response, message):
    monkeypatch.setenv("MY_KEY", "sk-0123456789")
    with pytest.raises(AgentError, match=message):
        run(lambda _: response, seed=1)


@pytest.mark.parametrize(
    "body",
    [
        {"object": "error", "message": "It is too long.", "type": "BadRequestError", "code": 400},
        {"message": "Too many requests"},
        {"detail": "Not Found"},
    ],
)
def test_a_providers_flat_error_is_an_error_and_no_failure(body):
    evaluation = horizon(lambda _: body, puzzles=1)
    assert (evaluation.scores, list(evaluation.errors)) == ({}, ["puzzle-0"])
