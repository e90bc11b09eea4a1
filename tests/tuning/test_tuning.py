import json
from itertools import count
from pathlib import Path
from random import Random

import pytest

from sokoban_ladder import Board, ModelSpec, evaluate, grade, load_replay, run
from sokoban_ladder.common.errors import AbortError, InputError
from sokoban_ladder.tuning.coach import coach_for
from tests.support.data import read_json
from tests.support.processes import sokoban
from tests.support.provider import Reply, failure, like_pusher
from tests.support.pupil_and_coach import (
    classroom,
    coach,
    fenced,
    is_coachs,
    pupil,
    strategy_of,
    task_of,
)
from tests.support.tuning_runs import START, by_luck, tune


def test_feedback_is_the_board_the_reply_and_its_grade(provider):
    provider.script = classroom()
    tune(provider, 60)
    first = next(it for it in provider.calls if is_coachs(it))
    for call in provider.calls[first.number - 3 : first.number]:
        board, reply = Board.from_xsb(call.observation["board"]), pupil(call).text
        assert f"{board}\n\n## Reply\n{reply}\n\n## Grade\n{grade(board, reply)}" in task_of(first)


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
    assert tune(provider, 60).finalist
    assert "4001 characters" in json.dumps([it.body for it in provider.calls])
    assert not any("é" in strategy_of(it) for it in provider.calls)


def test_chatter_is_sent_back(provider):
    provider.script = classroom(
        teacher=lambda it: coach(it) if len(it.body["messages"]) > 2 else Reply("Shall I?")
    )
    assert [it for it in tune(provider, 60).candidates[1:] if "Shall" in it.prompt] == []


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
    outcome = tune(provider, 300)
    assert (outcome.verdict, outcome.finalist, outcome.steps) == (
        "cannot tell",
        None,
        3,
    ) and "cut off" in outcome.ending
    asked = len(provider.calls)
    assert tune(provider, 300) == outcome and len(provider.calls) == asked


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
    calm = tune(provider, 70, "calm")
    chance = Random(1)
    provider.script = lambda call: failure(500) if chance.random() < 0.2 else classroom()(call)
    rough = tune(provider, 70, "rough")
    assert (rough.candidates, rough.difference) == (calm.candidates, calm.difference)

    for is_down in (is_coachs, lambda call: strategy_of(call) not in (START, "")):
        provider.script = lambda call, down=is_down: (
            failure(500) if down(call) else classroom()(call)
        )
        with pytest.raises(AbortError, match="500"):
            tune(provider, 70)
        assert read_json(Path("t/summary.json"))["verdict"] is None
    provider.script = classroom()
    mended = tune(provider, 70)
    assert (mended.candidates, mended.difference) == (calm.candidates, calm.difference)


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
    assert coach_for(player, "anthropic/b") == ModelSpec("anthropic/b")
    assert coach_for(player, base_url="http://127.0.0.1:8").api_key_env is None
    assert coach_for(player).token_limit is None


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


def test_the_commands_say_how_many_turns_the_fallback_played_or_would_have(provider):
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
