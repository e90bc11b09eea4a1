import json
import shlex
from collections import Counter
from itertools import count
from pathlib import Path
from random import Random

import pytest
from playwright.sync_api import expect

from sokoban_ladder import Board, ModelSpec, evaluate, grade, load_replay, run
from sokoban_ladder.common.errors import AbortError, InputError
from sokoban_ladder.options import TuningOptions
from sokoban_ladder.tuning.coach import coach_for
from sokoban_ladder.tuning.tuning import Tuning
from tests.support.data import read_json
from tests.support.pages import nothing_is_cut_off
from tests.support.planners import good
from tests.support.processes import sokoban, start, wait_until
from tests.support.provider import Reply, failure, like_pusher
from tests.support.pupil import (
    FLAWS,
    classroom,
    coach,
    fenced,
    is_coachs,
    pupil,
    strategy_of,
    task_of,
)

START = "Solve it."


def tune(provider, requests=300, out="t", dollars=None, prompt=START, **options):
    player, ended = ModelSpec("openai/fake", prompt, base_url=provider.url), []
    options = TuningOptions(out=out, max_requests=requests, max_dollars=dollars, **options)
    Tuning(player, options).run(ended.append)
    return ended[0]


def boards(calls):
    return {tuple(it.observation["board"]) for it in calls if not is_coachs(it)}


def repeated(calls):
    return sum(times - 1 for times in Counter(json.dumps(it.body) for it in calls).values())


def test_tuning_removes_the_flaws_and_the_gain_holds_in_episodes(provider, open_page):
    provider.script = classroom()
    Path("start.txt").write_text("Solve <b>it</b>.\r\n", encoding="utf-8-sig")
    flags = (
        "tune",
        *provider.flags("anthropic"),
        "--league",
        "--prompt-file",
        "start.txt",
        "--out",
        "t",
    )
    assert "Final test: 66 puzzles" in sokoban(*flags, "--max-requests", 400, "--dry-run").out
    assert not provider.calls and not Path("t").exists()

    done = sokoban(*flags, "--max-requests", 400)
    summary, best = read_json(Path("t/summary.json")), Path("t/best.txt").read_text()
    assert summary["verdict"] == "better" and summary["difference"]["low"] > 0
    assert all(cure in best for _, cure in FLAWS.values())
    assert summary["requests"] == len(provider.calls) <= 400 and summary["pairs"] >= 66
    assert [
        Path("t/candidates", f"{it['number']}.txt").read_text().strip()
        for it in summary["candidates"]
    ] == [it["prompt"] for it in summary["candidates"]]
    assert {(is_coachs(it), it.body["max_tokens"] == 900) for it in provider.calls} == {
        (True, False),
        (False, True),
    }

    rooms = {
        kind: {tuple(read_json(it)["rows"]) for it in Path("t").rglob(f"{kind}-*/record.json")}
        for kind in ("training", "choosing", "final_test")
    }
    assert (
        len(set.union(*rooms.values()))
        == sum(map(len, rooms.values()))
        == len(boards(provider.calls))
    )
    tasks = "".join(task_of(it) for it in provider.calls if is_coachs(it))
    assert {kind for kind in rooms for rows in rooms[kind] if "\n".join(rows) in tasks} == {
        "training"
    }
    compared = json.loads(sokoban("compare", "t/final/start", "t/final/best", "--json").out)
    assert compared["comparisons"][0]["difference"] == summary["difference"]

    page = open_page(Path("t/report.html").resolve().as_uri())
    expect(page.locator(".diff:not(.commands)")).to_contain_text("Solve <b>it</b>.")
    expect(page.locator(".chart .mark")).to_have_count(
        sum(bool(it["points"]) for it in summary["candidates"])
    )
    page.set_viewport_size({"width": 390, "height": 800})
    assert nothing_is_cut_off(page)

    asked = len(provider.calls)
    assert sokoban(*flags, "--max-requests", 4000).out == done.out and len(provider.calls) == asked
    for command in done.out.splitlines()[-3:]:
        last = sokoban(*shlex.split(command.replace("0..19", "0..5"))[1:])
    assert "t-best is better than t-start in mean score" in last.out


def test_feedback_is_the_board_the_reply_and_its_grade(provider):
    provider.script = classroom()
    tune(provider, 60)
    first = next(it for it in provider.calls if is_coachs(it))
    for call in provider.calls[first.number - 3 : first.number]:
        board, reply = Board.from_xsb(call.observation["board"]), pupil(call).text
        assert f"{board}\n\n## Reply\n{reply}\n\n## Grade\n{grade(board, reply)}" in task_of(first)


def by_luck(salt):
    def play(call):
        is_lucky = Random(f"{salt} {call.body}").random() < 0.5
        return Reply(json.dumps(good(call.observation))) if is_lucky else Reply()

    return play


def test_luck_is_not_called_better(provider):
    numbers = count()
    provider.script = classroom(by_luck(0), lambda _: fenced(f"Try {next(numbers)}."))
    outcome = tune(provider, 200)
    assert outcome.finalist and outcome.pairs > 30
    assert outcome.verdict == "cannot tell" and "holds the starting prompt" in outcome.sentence
    assert Path("t/best.txt").read_text() == START + "\n" and not outcome.confirm


def test_a_long_candidate_is_sent_back_and_never_cut(provider):
    def teacher(call):
        return coach(call) if len(call.body["messages"]) > 2 else fenced("é" * 4001)

    provider.script = classroom(teacher=teacher)
    assert tune(provider, 100).finalist
    assert "4001 characters" in json.dumps([it.body for it in provider.calls])
    assert not any("é" in strategy_of(it) for it in provider.calls)


def test_chatter_is_sent_back(provider):
    provider.script = classroom(
        teacher=lambda it: coach(it) if len(it.body["messages"]) > 2 else Reply("Shall I?")
    )
    assert [it for it in tune(provider, 100).candidates[1:] if "Shall" in it.prompt] == []


def test_a_lowered_budget_does_not_waste_the_final_test(provider):
    provider.script = lambda call: failure(401) if call.number > 70 else classroom()(call)
    with pytest.raises(AbortError):
        tune(provider, 250)
    provider.script = classroom()
    with pytest.raises(AbortError, match="the final test needs a budget of about 1"):
        tune(provider, 84)
    assert tune(provider, 250).pairs >= 41


def test_a_coach_with_nothing_to_say_ends_the_search(provider):
    provider.script = classroom(teacher=lambda _: Reply("```\nhalf a", stop="length"))
    outcome = tune(provider, 5000)
    assert (outcome.verdict, outcome.finalist, outcome.steps) == (
        "cannot tell",
        None,
        3,
    ) and "cut off" in outcome.ending
    asked = len(provider.calls)
    assert tune(provider, 5000) == outcome and len(provider.calls) == asked


def test_dollars_cover_the_coach_and_keep_enough_for_a_dear_finalist(provider):
    def dear(call):
        reply = classroom()(call)
        tokens = 10 if strategy_of(call) == START else 400
        reply.usage = {"prompt_tokens": 1000, "completion_tokens": tokens}
        return reply

    provider.script = dear
    with pytest.raises(InputError, match="coach_price"):
        tune(provider, None, dollars=0.5, price="1,5", coach="openai/wise")
    assert sum(map(is_coachs, provider.calls)) == 1
    outcome = tune(
        provider, None, dollars=0.5, price="1,5", coach="openai/wise", coach_price="2,10"
    )
    paid = sum(
        (1000 + 5 * dear(it).usage["completion_tokens"]) * (1 + is_coachs(it))
        for it in provider.calls
    )
    assert outcome.dollars == pytest.approx(paid / 1e6) and outcome.dollars <= 0.5 + 0.003
    assert outcome.pairs >= read_json(Path("t/tune.json"))["sizes"]["final"]


def test_a_providers_failures_change_no_result(provider):
    provider.script = classroom()
    calm = tune(provider, 120, "calm")
    chance = Random(1)
    provider.script = lambda call: failure(500) if chance.random() < 0.2 else classroom()(call)
    rough = tune(provider, 120, "rough")
    assert (rough.candidates, rough.difference) == (calm.candidates, calm.difference)

    for is_down in (is_coachs, lambda call: strategy_of(call) not in (START, "")):
        provider.script = lambda call, down=is_down: (
            failure(500) if down(call) else classroom()(call)
        )
        with pytest.raises(AbortError, match="500"):
            tune(provider, 120)
        assert read_json(Path("t/summary.json"))["verdict"] is None
    provider.script = classroom()
    mended = tune(provider, 120)
    assert (mended.candidates, mended.difference) == (calm.candidates, calm.difference)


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
    assert repeated(provider.calls) == 2 and resumed["requests"] == len(provider.calls) - 2 <= 150


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"requests": None}, "needs a budget"),
        ({"requests": 39}, "too small"),
        ({"requests": None, "dollars": 1, "price": "0,0"}, "never reached"),
        ({"prompt": ""}, "starts from a prompt"),
        ({"out": "."}, "holds other files"),
    ],
)
def test_what_cannot_work_is_refused_before_any_request(provider, options, message):
    Path("mine").touch()
    with pytest.raises(InputError, match=message):
        tune(provider, **options)
    assert not provider.calls and [it.name for it in Path().iterdir()] == ["mine"]


def test_a_folder_keeps_its_settings_and_the_users_edit(provider):
    provider.script = classroom()
    tune(provider, 60)
    for change, message in (
        ({"prompt": "Other."}, "prompt differs"),
        ({"coach": "openai/b"}, "coach"),
    ):
        with pytest.raises(InputError, match=message):
            tune(provider, 60, **change)
    Path("t/best.txt").write_text("Mine.")
    tune(provider, 60)
    assert Path("t/best.txt").read_text() == "Mine."


def test_a_coach_of_another_provider_gets_neither_the_server_nor_the_key():
    player = ModelSpec("openai/a", base_url="http://127.0.0.1:9", api_key_env="KEY", max_tokens=50)
    assert coach_for(player, TuningOptions(coach="anthropic/b")) == ModelSpec("anthropic/b")
    assert coach_for(player, TuningOptions(coach_base_url="http://127.0.0.1:8")).api_key_env is None
    assert coach_for(player, TuningOptions()).token_limit is None


def test_the_fallback_scores_as_the_league_and_is_never_the_models(provider):
    provider.script = lambda _: Reply("No.")
    spec = ModelSpec("openai/fake", base_url=provider.url, league=True)
    alone = evaluate(spec, seeds=range(3)).summary
    helped = evaluate(spec, seeds=range(3), fallback="pusher", out="e").summary
    assert (round(alone.score.mean), round(helped.score.mean)) == (16_667, 3_173_574)
    assert helped.best_share.of == 0 and helped.fallback_turns.mean == 1
    assert [it.kind for it in helped.diagnosis] == ["unusable_reply"]
    assert load_replay("e/episodes/seed-0").episode.config.fallback == "pusher"
    assert "JSON object alone" in provider.calls[0].body["messages"][0]["content"]
    with pytest.raises(InputError, match="fallback is 'pusher' there"):
        evaluate(spec, seeds=range(3), out="e")

    provider.script = lambda call: (
        like_pusher(call) if call.observation["turn"] > 1 else Reply("No.")
    )
    flags = *provider.flags(), "--league"
    assert "would have let pusher play 1 turn" in sokoban("run", *flags, "--seed", 1).out
    assert "would have let pusher" in sokoban("eval", *flags, "--seeds", 1, "--out", "f").out
    assert (
        "pusher played 1 turn" in sokoban("run", *flags, "--fallback", "pusher", "--out", "r").out
    )
    sokoban("verify", "r")


def test_the_league_plays_a_whole_plan_in_a_cut_off_answer(provider):
    provider.script = lambda call: Reply(like_pusher(call).text + " Now let me", stop="length")
    assert (
        run(ModelSpec("openai/fake", base_url=provider.url, league=True), seed=42).score == 2170275
    )
