"""What every task gets from the one loop, and a task from outside the package too."""

import asyncio
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from sokoban_ladder import AgentReply, ModelSpec
from sokoban_ladder.checked_options import task_job
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.experiments.leaderboard import leaderboard
from sokoban_ladder.measuring import run_experiment
from sokoban_ladder.options import OPTIONS_BY_TASK, ExamOptions
from sokoban_ladder.outside_answers import Provenance, grade_answers
from sokoban_ladder.outside_answers.export import export
from sokoban_ladder.policies.agents import player_of
from sokoban_ladder.policies.relay import Over, Relay
from sokoban_ladder.reports.leaderboard_page import write_leaderboard
from sokoban_ladder.reports.tables import tables_of
from sokoban_ladder.tasks.registry import TASKS
from tests.support.counting import COUNTING
from tests.support.data import csv_rows, json_lines
from tests.support.provider import Reply, failure

# Six samples of each.
SIZES = {
    "episodes": {"seeds": "0..5", "turns": 1, "variant": "easy"},
    "exam": {"puzzles": 6},
    "horizon": {"puzzles": 6},
    "skills": {"puzzles": 2},
    "counting": {"puzzles": 6},
}
ANY = json.dumps(
    {
        "actions": [{"do": "moves", "seq": "RDLU"}],
        "player": [1, 1],
        "boxes": [],
        "targets": [],
        "winnable": True,
    }
)
of_one_reply = pytest.mark.parametrize(
    "task", ["exam", "horizon", "skills", "counting"], indirect=True
)


@pytest.fixture(params=SIZES)
def task(request, monkeypatch):
    monkeypatch.setitem(TASKS, "counting", COUNTING)
    return TASKS[request.param]


def reply_for(task):
    return "0" if task is COUNTING else ANY


def job_for(task, **more):
    given = SIZES[task.name] | {"out": "a", "concurrency": 1} | more
    if task is COUNTING:  # it has no options of its own, so it borrows the exam's
        return replace(task_job(ExamOptions(**given)), task=COUNTING)
    return task_job(OPTIONS_BY_TASK[task.name](**given))


def play(task, agent, **more):
    return asyncio.run(run_experiment(job_for(task, **more), player_of(agent)))


def model_for(task, provider):
    provider.script = lambda _: Reply(reply_for(task))
    return ModelSpec("openai/x", base_url=provider.url)


def own_rows(task, out="a"):
    return csv_rows(f"{out}/{task.unit}s.csv")


def test_a_limit_stops_it_halfway_and_it_goes_on_without_paying_twice(task, provider):
    model = model_for(task, provider)
    whole = play(task, model, out="whole")
    requests = len(provider.calls)
    stopped = play(task, model, max_total_tokens=110 * (requests // 2))
    assert "allows no more requests" in stopped.stopped
    assert (len(stopped.scores), stopped.summary.unfinished) == (3, 3)
    assert [row["status"] for row in own_rows(task)].count("unfinished") == 3
    assert play(task, model).scores == whole.scores and len(provider.calls) == 2 * requests
    assert [*own_rows(task)[0]] == next(iter(tables_of(task).values()))
    assert Path("a/report.html").read_text().count("<tr id=") == 6
    with pytest.raises(InputError, match="other settings"):
        play(task, ModelSpec("openai/y", base_url=provider.url))


def test_a_providers_failure_is_an_error_and_is_asked_again(task, provider):
    model, answer = model_for(task, provider), provider.script
    provider.script = lambda call: failure(400) if call.number == 1 else answer(call)
    broken = play(task, model)
    assert (len(broken.scores), len(broken.errors), broken.stopped) == (5, 1, None)
    assert "HTTP 400" in Path("a/report.html").read_text()
    assert len(play(task, model).scores) == 6


def test_an_outside_agent_earns_what_the_same_code_does(task):
    async def through_the_relay():
        relay = Relay()
        playing = asyncio.create_task(run_experiment(job_for(task, out="mcp"), player_of(relay)))
        playing.add_done_callback(lambda _: relay.end(is_complete=True))
        lefts = []
        while not isinstance(question := await relay.look(), Over):
            lefts.append(question.left)
            assert relay.answer(question.id, reply_for(task))
        return await playing, lefts

    found, lefts = asyncio.run(through_the_relay())
    assert found.scores == play(task, lambda _: reply_for(task)).scores
    assert [*dict.fromkeys(lefts)] == [6, 5, 4, 3, 2, 1]


def test_it_is_compared_and_a_damaged_record_is_left_out(task):
    play(task, lambda _: AgentReply(reply_for(task), output_tokens=5, dollars=0.5))
    play(task, lambda _: "No.", out="b")
    shutil.copytree("a", "c")
    max(Path("c").glob("*/*/record.json")).write_text("{")
    board = leaderboard([Path("a"), Path("b"), Path("c")])
    write_leaderboard(Path("all.html"), board)
    rows = {row["folder"]: row for row in csv_rows("all-files/ranking.csv")}
    assert [(rows[name]["tasks"], rows[name]["unusable"]) for name in "abc"] == [
        ("6", "0.0"),
        ("6", "1.0"),
        ("5", "0.0"),
    ]
    assert float(rows["a"]["dollars"]) == float(rows["a"]["outputTokens"]) / 10 > 0
    assert [it.folder for it in board.left_out if "1 damaged record" in it.why] == ["c"]


@of_one_reply
def test_more_samples_extend_a_folder_and_narrow_nothing_when_they_agree(task, provider):
    model = model_for(task, provider)
    once, thrice = play(task, model).summary, play(task, model, samples=3)
    assert len(provider.calls) == len(thrice.scores) == len(own_rows(task)) == 18
    assert [row["sample"] for row in own_rows(task)].count("3") == 6
    for name, figure in once.as_dict().items():
        if isinstance(figure, dict) and figure.get("of"):
            again = thrice.summary.as_dict()[name]
            assert (again["low"], again["high"]) == pytest.approx((figure["low"], figure["high"]))
    key = task.ranking.key
    assert thrice.summary.as_dict()[key] == pytest.approx(once.as_dict()[key])
    if task.name != "exam":
        passes = thrice.summary.pass_at_k
        assert [*passes] == ["1", "2", "3"] and passes["3"] == once.pass_at_k["1"]


@pytest.mark.parametrize("task", ["exam", "horizon", "skills"], indirect=True)
def test_answers_from_a_file_earn_what_they_would_have_live(task):
    live = play(task, lambda _: ANY, samples=2, seed=3)
    export(job_for(task, samples=2, seed=3), Path("asked"), "", ModelSpec("openai/x"))
    names = [line["custom_id"] for line in json_lines(Path("asked").read_text())]
    assert len({*names}) == 12 and all(re.fullmatch("[a-z0-9-]{1,64}", name) for name in names)
    Path("said").write_text(
        "".join(json.dumps({"custom_id": name, "reply": ANY}) + "\n" for name in names)
    )
    grade_answers(job_for(task, out="late"), Path("said"), Provenance(effort="low"))
    late = next(
        row for row in leaderboard([Path("a"), Path("late")]).ranking if row.folder == "late"
    )
    assert (late.rank, late.effort) == (1, "low")
    assert len(own_rows(task, "late")) == len(live.scores)
    other = TASKS["exam" if task.name == "skills" else "skills"]
    with pytest.raises(InputError, match=f"an export of {task.name}"):
        grade_answers(job_for(other, out="other"), Path("said"), Provenance())
