"""Moves as models spell them, read by one reader for every command and reward."""

import json

import pytest
from hypothesis import given, strategies as st

from sokoban_ladder import ReplyError, check_solution, exam, grade, parse_reply
from sokoban_ladder.game.spelling import spelled_moves
from sokoban_ladder.tasks.puzzles import puzzle_of
from tests.support.data import DATA, json_lines

CASES = json_lines((DATA / "moves.jsonl").read_text(encoding="utf-8"))
WORDS = {"U": "up", "D": "down", "L": "left", "R": "right"}


def read(text):
    try:
        return "".join(action.seq for action in parse_reply(text).actions)
    except ReplyError:
        return None


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_recorded_spellings(case):
    assert read(case["text"]) == case["moves"]


@pytest.mark.parametrize(
    ("text", "moves"),
    [
        ("R → R → U", "RRU"),
        ("R => R; U.", "RRU"),
        (r"\boxed{\text{RRU}}", "RRU"),
        (r"$R \rightarrow R \to U$", "RRU"),
        (r"\rightarrow \rightarrow \uparrow", "RRU"),
        ("➡️➡️⬆️", "RRU"),
        ("- Right\n- Right\n- Up", "RRU"),
        ("Step 1: right\nStep 2: right\nStep 3: up", "RRU"),
        ("1) R 2) R 3) U", "RRU"),
        ("**Moves:** `RRU`", "RRU"),
        ("```\nrrU\n```", "RRU"),
        ("right x2, up", "RRU"),
        ("Right (×2), Up", "RRU"),
        ("right 2 times, up", "RRU"),
        ("2 right, 1 up", "RRU"),
        ("R2U1", "RRU"),
        ("R2, U", "RRU"),
        ("R2 U", "RRU"),
        ("u2R", "URR"),
        ("R\uff0cR\uff0cU", "RRU"),
        ("Right (R), R - right, 1. Up (U)", "RRU"),
        ("```lurd\nRRU\n```", "RRU"),
        ("1 - R\n2 - R\n3 - U", "RRU"),
        ("(1) R (2) R, then U", "RRU"),
        ("R^{2} > U", "RRU"),
        ("R R ... U", None),
        ("right 2 up", None),
        ("2 x RU", None),
        ("RU x2", None),
        ("2(RU)", None),
        ("1 right\n2 right\n3 up", None),
        ("0R", None),
        ("(2,3)", None),
        ("R ↑", None),
        ("not right, up", None),
        ("RRU...?", None),
        ("north", None),
    ],
)
def test_more_spellings_and_those_that_are_not_guessed_at(text, moves):
    assert read(f"So. <answer>{text}</answer>") == moves


def plan(seq, **more):
    return json.dumps({"actions": [{"do": "moves", "seq": seq}], **more})


@pytest.mark.parametrize(
    ("text", "moves"),
    [
        ("<answer>R</answer> They are in <answer></answer> tags.", "R"),
        ("I will use <answer> tags: <answer>R</answer>", "R"),
        ("<answer>R</answer> No: <answer>", None),
        ("<answer>R</answer> No: <answer>U, then I", None),
        (r"<answer>R</answer> That is \boxed{1} move.", "R"),
        (r"\boxed{U} No: \boxed{R}", "R"),
        (r"\boxed{U} No: \boxed{R", None),
        (r"<answer>U</answer> No: \boxed {R}", "R"),
        (r"<answer>not \boxed{R}</answer>", None),
        ("<answer>U</answer> That is wrong. Final answer: RR", None),
        ("<answer>U</answer> No. <final_answer>RR</final_answer>", None),
        ("<answer>RR</answer> Once more: RR.", "RR"),
        (r"\boxed{U} No: " + plan("R"), "R"),
        (plan("R", notes="<answer>U</answer>"), "R"),
        (plan("R") + " <answer>see above</answer>", "R"),
        (plan("U") + " No: <answer>right, until the wall</answer>", None),
        (plan("U") + " No: <answer>R</answer>", "R"),
        ("<answer>U</answer> No: " + plan("R")[:-3], None),
        ("I think that it is\nRRU", None),
    ],
)
def test_the_last_answer_counts_and_a_draft_never(text, moves):
    assert read(text) == moves


@given(
    st.lists(st.tuples(st.sampled_from("UDLR"), st.integers(1, 12)), min_size=1, max_size=9),
    st.sampled_from(["{n}{m}", "{n} x {w}", "{m}{n}", "{w} x{n}", "{w} ({n})", "{n} {w}"]),
    st.sampled_from([", ", " -> ", " || ", "、", "; "]),
)
def test_counts_in_any_one_style(runs, style, separator):
    text = separator.join(style.format(n=n, m=move, w=WORDS[move]) for move, n in runs)
    assert spelled_moves(text) == "".join(move * count for move, count in runs)


@pytest.mark.parametrize(
    "piece",
    ["R", "9999R", "R, ", "right x2 ", "<answer>", "<answer>a ", r"\boxed{", "1. ", " ", "{"],
)
def test_a_reply_of_a_megabyte_is_read(piece):
    found = check_solution("####\n#@ #\n#$ #\n#. #\n####", piece * (1_000_000 // len(piece)))
    assert found.moves == (10_000 if "r" in piece[:5].lower() else 0)


def test_either_form_earns_the_same_whichever_was_asked_for():
    text = "<answer>right, down</answer>"
    points = {f"puzzle-{n}": grade(puzzle_of(0, n).rows, text).points for n in range(20)}
    assert any(points.values())
    for asked in ("plan", "moves"):
        for reply in (text, plan("RD")):
            assert exam(lambda _, said=reply: said, puzzles=20, reply=asked).scores == points
    with pytest.raises(ReplyError):
        parse_reply(text, league=True)
