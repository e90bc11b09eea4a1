"""Puzzles that are answered elsewhere, replies in plain moves, and whole solutions to train on."""

import json
from pathlib import Path

import pytest

from sokoban_ladder import Board, pushes_left, solution_reward, solve
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.outside_answers import grade_answers
from tests.support.data import SHARED, json_lines, read_json
from tests.support.processes import sokoban
from tests.test_horizon import rows_of

BOARD = "#######\n#     #\n#@$  .#\n#     #\n#######"


def write(lines, name="answers.jsonl", **how):
    Path(name).write_text("\n".join(map(json.dumps, lines)) + "\n\n", **how)
    return Path(name)


def plan(*entries):
    return json.dumps(
        {"actions": [{"do": "moves", "seq": it} if isinstance(it, str) else it for it in entries]}
    )


@pytest.mark.parametrize(
    ("reply", "reward"),
    [
        ("<answer>RRR</answer>", 1),
        ("<ANSWER> right,Right\nr </ANSWER>", 1),
        ("<answer>RRR</answer> No: <answer>R</answer>", 0),
        ("<answer>RRR</answer> No: <answer>R", 0),
        ("<think><answer>RRR</answer></think>", 0),
        ("<answer>RRR, I think</answer>", 0),
        ('<answer>**["R", "R", "R"]**</answer>', 1),
        ("<answer>RRRLLLUUU</answer>", 1),
        (f"<answer>{plan('RRR')}</answer>", 1),
        (f"{plan('U')} No: <answer>RRR</answer>", 1),
        (f"<answer>RRR</answer> No: {plan('U')}", 0),
        (plan("UD" * 198, "LRRR"), 1),
        (plan("UD" * 199, "RRR"), 0),
        (plan(*[{"do": "wait"}] * 199, "RRR"), 1),
        (plan(*[{"do": "wait"}] * 200, "RRR"), 0),
    ],
    ids=lambda it: str(it)[:40],
)
def test_a_solution_is_a_plan_or_plain_moves(reply, reward):
    assert solution_reward([reply], [BOARD]) == [reward]


def test_what_went_wrong_first():
    no_crate = {"do": "push", "box": 3, "dir": "R"}
    replies = {
        "": "no_usable_reply",
        plan("L", no_crate): "blocked_move",
        plan(no_crate, "L"): "impossible_entry",
        plan("URDD"): "fatal_push",
        plan("URD", no_crate): "fatal_push",
        plan("RR"): "stopped_short",
        plan("L", no_crate, "RRR"): "",
    }
    grade_answers(write({"board": BOARD, "reply": it} for it in replies), Path("h"), None, 0)
    assert [it["failure"] for it in rows_of("h")] == [*replies.values()]


def test_exported_puzzles_come_back_as_ours_and_repeats_narrow_nothing():
    sokoban("horizon", "--export", "set.jsonl", "--puzzles", 12, "--prompt", "Think.")
    puzzles = json_lines(Path("set.jsonl").read_text())
    assert "Think." in puzzles[0]["prompt"][0]["content"] and "completion" not in puzzles[0]
    lines = [
        {
            "board": it["board"],
            "reply": f"<answer>{solve(it['board']).lurd * (it['pushes'] < 9)}</answer>",
        }
        for it in puzzles
    ]
    grade_answers(write(lines, encoding="utf-16", newline="\r\n"), Path("once"), None, 0)
    grade_answers(write(lines[::-1] * 3), Path("thrice"), None, 0)
    grade_answers(write([*lines, {"board": BOARD, "reply": None}]), Path("other"), None, 0)
    once, thrice = (read_json(Path(it, "summary.json")) for it in ("once", "thrice"))
    assert once["horizon"] == pytest.approx(thrice["horizon"]) and thrice["boards"] == 12

    sokoban("horizon", "--puzzles", 8, "--out", "ours", "--concurrency", 1)
    board = json.loads(sokoban("compare", "once", "ours", "other", "--json").out)
    assert [(it["folder"], "other boards" in it["why"]) for it in board["leftOut"]] == [
        ("other", True)
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{'board': 1}", "line 2: it is not JSON"),
        ('{"board": "#"}', 'line 2: a line is a JSON object with "board" and "reply"'),
        ('{"board": 1, "reply": ""}', 'line 2: "board" is text'),
        ('{"board": "#", "reply": 7}', 'line 2: "reply"'),
        ('{"board": "#", "reply": {"choices": []}}', "line 2: .* not the whole response"),
        ("[" * 100_000, "line 2"),
    ],
    ids=range(6),
)
def test_a_bad_line_is_named_and_nothing_is_written(line, message):
    Path("a").write_text(json.dumps({"board": BOARD, "reply": ""}) + "\n" + line)
    with pytest.raises(InputError, match=message):
        grade_answers(Path("a"), Path("h"), None, 0)
    assert [it.name for it in Path().iterdir()] == ["a"]


def test_a_failed_request_is_no_failed_puzzle():
    replies = {"error": {"code": 500}}, [{"type": "text", "text": "<answer>R, R, R.</answer>"}]
    grade_answers(write({"board": BOARD, "reply": it} for it in replies), Path("h"), None, 0)
    assert [(it["status"], it["solved"]) for it in rows_of("h")] == [
        ("error", ""),
        ("graded", "True"),
    ]


def test_each_model_has_a_safe_folder_of_its_own():
    file = write({"board": BOARD, "reply": "", "model": it} for it in ("../a/b", "A b", "report"))
    assert [it.name for it in grade_answers(file, Path("h"), None, 0)] == [
        "a-b",
        "A-b-2",
        "report-2",
    ]
    with pytest.raises(InputError, match="exists already"):
        grade_answers(file, Path("h"), None, 0)


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared data")
def test_real_models_answers():
    lines = json_lines((SHARED / "real-answers.jsonl").read_text())
    done = sokoban("horizon", "--from", SHARED / "real-answers.jsonl", "--out", "h", "--json")
    ranking = json.loads(done.out)["ranking"]
    for model in {it["model"] for it in lines}:
        expected = [
            (str(it["fewestPushes"]), str(it["solved"]), str(it["firstBlocked"] or ""))
            for it in lines
            if it["model"] == model and it["fewestPushes"]
        ]
        assert [
            (it["pushes"], it["solved"], it["firstBlocked"]) for it in rows_of(f"h/{model}")
        ] == expected
    o3, r1 = (read_json(Path("h", it, "summary.json")) for it in ("o3-mini", "deepseek-r1"))
    assert (o3["horizon"]["pushes"], r1["horizon"]["pushes"]) == pytest.approx((7.2, 2.4), abs=0.4)
    assert [it["policy"] for it in ranking[:2]] == ["o3-mini", "deepseek-r1"]
    assert (o3["collection"]["fit"], o3["collection"]["total"]) == (44, 50)


def test_a_dataset_of_whole_solutions():
    sokoban("dataset", "--solutions", 6, "--pushes", "18..20", "--out", "d", "--concurrency", 1)
    rows = json_lines(Path("d").read_text())
    boards = [it["board"] for it in rows]
    lengths = [pushes_left(Board.from_xsb(it)) for it in boards]
    assert lengths == [it["pushes"] for it in rows] == [18, 19, 20] * 2
    assert solution_reward([it["completion"] for it in rows], boards) == [1] * 6
