"""Moves as models spell them, read by one reader for every command and reward."""

import json
from random import Random

import pytest
from hypothesis import given, strategies as st

from sokoban_ladder import ReplyError, check_solution, exam, grade, parse_reply
from sokoban_ladder.game.spelling import spelled_moves
from sokoban_ladder.tasks.puzzle_series import puzzle_of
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
        ("2(RU)", "RURU"),
        ("d2(dr)R", "DDRDRR"),
        ("d2[dr]R", None),
        ("2(u3(lr))D", "ULRLRLRULRLRLRD"),
        ("(R, U) x2, L", "RURUL"),
        ("2 x (right, up)", "RURU"),
        ("[R2][U3]", "RRUUU"),
        ("dd3\nRu", "DDRRRU"),
        ("ul1\n0r", "UL" + "R" * 10),
        ("ul2\r\n(dr)", "ULDRDR"),
        ("R2\nD\nU", "RRDU"),
        ("right (2), up (3)", "RRUUU"),
        ("1 x right\n2 x up", "RUU"),
        (r"\left( R, U \right)", "RU"),
        (r"\uparrow \to \uparrow", "UU"),
        ("2(dr", None),
        ("(RU)2 L", None),
        ("→→ U", None),
        ("U, →, U", None),
        ("U →", None),
        ("> > U", None),
        ("R, R, U (3)", None),
        ("R, D, U (2)", None),
        ("R R U 3", None),
        ("R (1), U (2)", None),
        ("1 right\n2 up", None),
        ("1R\n2UL", None),
        ("```rrd\nU\n```", None),
        ("U-R-right-up", None),
        (r"R \right U", None),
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
        ("<answer>UU</answer> Wait, that is wrong. It is right, right, up.", None),
        ("<answer>UU</answer> The solution is RRU, I think.", None),
        ("<answer>RRU</answer> Actually, RR is enough.", None),
        ("<answer>U</answer> No, go left.", None),
        ("<answer>U</answer> On reflection, 2(dr) does it", None),
        ("<answer>U</answer> Make that ←←", None),
        (r"\boxed{U} Sorry: rru it is", None),
        ("<answer>RRDU</answer> RR pushes it along, and then D, U parks it.", "RRDU"),
        ("<answer>RRDU</answer> It goes right and up. No moves are left.", "RRDU"),
        ("<answer>RR</answer> Wait, let me check. Yes, that's right. I'd keep RR.", "RR"),
        ("<answer>RR</answer> That is in LURD notation.", "RR"),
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
    counts = [count for _, count in runs]
    may_be_a_list = "(" in style and len(runs) > 1 and counts == [*range(1, len(runs) + 1)]
    meant = "".join(move * count for move, count in runs)
    assert spelled_moves(text) == (None if may_be_a_list else meant)


def in_file_notation(chance, depth=0):
    """Return a random solution with counts and groups, and the moves that it means."""
    text, moves = "", ""
    for _ in range(chance.randint(2, 4)):
        if depth < 2 and chance.random() < 0.3:
            inner, meant = in_file_notation(chance, depth + 1)
            written, count = f"({inner})", chance.randint(2, 3)
        else:
            written = meant = chance.choice("udlrUDLR")
            count = chance.choice([1, 1, 2, 3, 12])
        text += f"{count}{written}" if count > 1 else written
        moves += meant.upper() * count
    return text, moves


def test_a_files_solution_is_read_wherever_its_lines_break():
    chance = Random(0)
    for _ in range(1000):
        text, moves = in_file_notation(chance)
        width = chance.randint(4, 20)
        lines = [text[at : at + width] for at in range(0, len(text), width)]
        assert spelled_moves("\n".join(lines)) == moves, lines


SPELLINGS = (
    {move: move for move in WORDS},
    {move: move.lower() for move in WORDS},
    WORDS,
    dict(zip("UDLR", "↑↓←→", strict=True)),
    dict(zip("UDLR", "⬆⬇⬅➡", strict=True)),
    dict(zip("UDLR", "⇑⇓⇐⇒", strict=True)),
    dict(zip("UDLR", "^v<>", strict=True)),
    {move: rf"\{word}arrow " for move, word in WORDS.items()},
)


def test_no_character_that_could_be_a_move_is_skipped():
    chance, usable = Random(0), 0
    for _ in range(6000):
        moves = "".join(chance.choices("UDLRRR", k=chance.randint(1, 6)))
        styles = chance.sample(SPELLINGS, chance.randint(1, 2))
        signs = [chance.choice(styles)[move] for move in moves]
        gap = chance.choice(["", " ", ", ", "\n", "; ", "-", " | "])
        if not gap.strip() and joins_two_moves(signs):
            continue
        around = chance.choice(["{}", "[{}]", "```{}\n```", "**{}**", "Moves: {}.", "${}$"])
        text = around.format(gap.join(signs))
        found = spelled_moves(text)
        assert found in (moves, None) or names_one_move_twice(signs, gap), text
        usable += found is not None
    assert usable > 2000


def joins_two_moves(signs):
    """Return whether a lone arrow stands between two moves, as in `R → U`, where it is no move."""
    arrows = ("→", "⇒", ">", r"\rightarrow ")
    return any(
        signs[place] in arrows and signs[place] not in (signs[place - 1], signs[place + 1])
        for place in range(1, len(signs) - 1)
    )


def names_one_move_twice(signs, gap):
    """Return whether the signs are a gloss, as in `R-right`."""
    return gap == "-" and any(sign in WORDS.values() for sign in signs) and len(signs) == 2


@pytest.mark.parametrize(
    "piece",
    ["R", "9999R", "R, ", "right x2 ", "<answer>", "<answer>a ", r"\boxed{", "1. ", " ", "{"],
)
def test_a_reply_of_a_megabyte_is_read(piece):
    found = check_solution("####\n#@ #\n#$ #\n#. #\n####", piece * (1_000_000 // len(piece)))
    assert found.moves == (10_000 if "r" in piece[:5].lower() else 0)


@pytest.mark.parametrize(
    "piece", ["\n", "R", "R ", "1", "2(", "9999(R)", ":", "R -> ", "R)", "</a>", "x"]
)
@pytest.mark.parametrize("start", ["<answer>2R", "<answer>RR</answer>"])
def test_a_long_tail_takes_linear_time(start, piece):
    assert read(start + piece * (100_000 // len(piece)) + "x?") in (None, "RR")


def test_either_form_earns_the_same_whichever_was_asked_for():
    text = "<answer>right, down</answer>"
    points = {f"puzzle-{n}": grade(puzzle_of(0, n).rows, text).points for n in range(20)}
    assert any(points.values())
    for asked in ("plan", "moves"):
        for reply in (text, plan("RD")):
            assert exam(lambda _, said=reply: said, puzzles=20, reply=asked).scores == points
    with pytest.raises(ReplyError):
        parse_reply(text, league=True)
