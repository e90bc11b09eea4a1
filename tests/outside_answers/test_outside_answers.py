"""Puzzles that are answered elsewhere, replies in plain moves, and whole solutions to train on."""

import json
import tracemalloc
from dataclasses import replace
from pathlib import Path

import pytest

from sokoban_ladder import Board, check_solution, pushes_left, solution_reward, solve
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.options import HorizonOptions
from sokoban_ladder.outside_answers.answer_lines import read_answers
from sokoban_ladder.tasks.horizon.horizon_puzzles import HORIZON_SET, horizon_puzzle, length_of
from tests.support.data import SHARED, json_lines, read_json, rows_of
from tests.support.processes import sokoban
from tests.support.protocols import anthropic_body, chat_body, responses_body
from tests.support.provider import Reply
from tests.support.saved_answers import grade_horizon

BOARD = "#######\n#     #\n#@$  .#\n#     #\n#######"


def write(lines, name="answers.jsonl", **how):
    Path(name).write_text("\n".join(map(json.dumps, lines)) + "\n\n", **how)
    return Path(name)


def graded(file, out="h", **options):
    return grade_horizon(file, HorizonOptions(out=out, **options))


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
        (plan("UD" * 4998, "RRR"), 1),
        (plan("UD" * 4999, "RRR"), 0),
        (plan(*[{"do": "wait"}] * 500, "RRR"), 1),
        (plan("LRRR"), 0),
        (plan({"do": "push", "box": 0, "dir": "L", "times": "x"}, "RRR"), 0),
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
    graded(write({"board": BOARD, "reply": it} for it in replies), "h")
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
    graded(write(lines, encoding="utf-16", newline="\r\n"), "once")
    graded(write(lines[::-1] * 3), "thrice")
    graded(write([*lines, {"board": BOARD, "reply": None}]), "other")
    once, thrice = (read_json(Path(it, "summary.json")) for it in ("once", "thrice"))
    assert once["horizon"] == pytest.approx(thrice["horizon"]) and thrice["boards"] == 12

    sokoban("horizon", "--puzzles", 12, "--out", "ours", "--concurrency", 1)
    board = json.loads(sokoban("compare", "once", "ours", "other", "--json").out)
    assert [(it["folder"], "other boards" in it["why"]) for it in board["leftOut"]] == [
        ("other", True)
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{'board': 1}", "line 2: it is not JSON"),
        ('{"board": "#"}', 'line 2: a line must be a JSON object with "board" and "reply"'),
        ('{"board": 1, "reply": ""}', 'line 2: "board" must be text'),
        ('{"board": "#", "reply": 7}', 'line 2: "reply"'),
        ('{"board": "#", "reply": {"results": []}}', 'line 2: "reply": it must be text or'),
        ('{"board": "#", "reply": [{"words": "RRR"}]}', 'line 2: "reply": it must be text or'),
        (
            '{"board": "#", "reply": [{"type": "new", "text": "R"}]}',
            'line 2: "reply": it must be text',
        ),
        (
            '{"board": "#", "reply": {"role": "assistant", "parts": []}}',
            'line 2: "reply": it must be',
        ),
        ('{"board": "#", "reply": {"content": [{"value": "R"}]}}', 'line 2: "reply": it must be'),
        ('{"board": "#", "reply": {"content": 7}}', 'line 2: "reply": it must be text or'),
        ('{"board": "#", "reply": []}', 'line 2: "reply": it must be text or'),
        ('{"board": "#", "reply": [{"message": {}}, {"message": {}}]}', "several choices"),
        ('[{"board": "#", "reply": ""}]', "line 2: it is a JSON array.*lines=True"),
        ('{"board": {"0": "#"}, "reply": {"0": ""}}', "line 2: it is a table by columns"),
        ('{"custom_id": "request-1", "result": {}}', "line 2: .*not one that `export=` wrote"),
        (
            '{"custom_id": "puzzle-1-horizon-0-game-plan-11-abcd", "params": {}}',
            "a batch's request",
        ),
        ('{"board": ' + "[" * 100_000, "line 2"),
    ],
    ids=lambda it: it[:60],
)
def test_a_bad_line_is_named_and_nothing_is_written(line, message):
    Path("a").write_text(json.dumps({"board": BOARD, "reply": ""}) + "\n" + line)
    with pytest.raises(InputError, match=message):
        graded(Path("a"), "h")
    assert [it.name for it in Path().iterdir()] == ["a"]


def test_a_failed_request_is_no_failed_puzzle():
    replies = {"error": {"code": 500}}, [{"type": "text", "text": "<answer>R, R, R.</answer>"}]
    graded(write({"board": BOARD, "reply": it} for it in replies), "h")
    assert [(it["status"], it["solved"]) for it in rows_of("h")] == [
        ("error", ""),
        ("graded", "True"),
    ]


RIGHT = "<answer>RRR</answer>"


def shapes(text, reason):
    """The ways in which people save an answer that says why it ended."""
    reply = Reply(text)
    message = {"role": "assistant", "content": text}
    chat = chat_body(replace(reply, stop=reason and "length"))
    responses = responses_body(replace(reply, stop=reason and "max_output_tokens"))
    status = {"status": "incomplete" if reason else "completed", "role": "assistant"}
    bedrock = {"role": "assistant", "content": [{"reasoningContent": {}}, {"text": text}]}
    saved = [
        chat,
        chat["choices"],
        chat["choices"][0],
        {"choices": [{"text": text, "finish_reason": reason or "stop"}]},
        anthropic_body(replace(reply, stop=reason)),
        [{"role": "user", "content": "Go."}, anthropic_body(replace(reply, stop=reason))],
        responses,
        [responses["output"][0], responses["output"][1] | status],
        {"output": {"message": bedrock}, "stopReason": reason or "end_turn"},
        {"response": text, "done": True, "done_reason": reason and "length"},
        {"content": text, "stop_type": "limit" if reason else "word"},
        {"type": "ai", "content": text, "response_metadata": {"stop_reason": reason}},
        {"message": message, "done_reason": reason and "length"},
        [{"generated_text": text, "details": {"finish_reason": reason and "length"}}],
    ]
    beside = [
        json.dumps(chat | {"id": "2"}),
        text,
        message,
        bedrock,
        [{"generated_text": [message]}],
        [{"type": "output_text", "text": text}],
    ]
    return [{"reply": it} for it in saved] + [{"reply": it, "stop_reason": reason} for it in beside]


@pytest.mark.parametrize(("reason", "failure"), [(None, ""), ("max_tokens", "cut_off")])
def test_an_answer_means_the_same_in_every_shape(reason, failure):
    lines = shapes(RIGHT, reason)
    graded(write({"board": BOARD, "model": "m"} | line for line in lines))
    assert [(it["status"], it["failure"]) for it in rows_of("h")] == [("graded", failure)] * 20
    replies = [line["reply"] for line in lines if "stop_reason" not in line]
    assert solution_reward(replies, [BOARD] * 14) == [0 if reason else 1] * 14


@pytest.mark.parametrize(
    "failed",
    [
        {"reply": None, "error": "timeout"},
        {"error": {"code": 500}},
        {"reply": "So we", "error": "the stream broke"},
        {"reply": {"choices": []}},
        {"reply": chat_body(Reply(RIGHT, stop="abort")) | {"model": None}},
        {"reply": [{"message": {"content": "So we"}, "finish_reason": None}]},
        {"reply": {"status": "failed", "output": [], "error": {"code": "server_error"}}},
    ],
)
def test_a_failed_request_belongs_to_the_one_model_and_is_left_out(failed):
    lines = [
        {"board": BOARD, "reply": RIGHT, "model": "m", "error": None},
        {"board": BOARD} | failed,
    ]
    assert graded(write(lines)) == [Path("h")]
    summary = read_json(Path("h/summary.json"))
    assert (summary["policy"], summary["errors"], summary["solveRate"]["mean"]) == ("m", 1, 1)


@pytest.mark.parametrize("answering", ["a", "ab"])
def test_a_model_with_only_errors_keeps_no_other_from_its_rank(answering):
    lines = [{"board": BOARD, "reply": RIGHT, "model": name} for name in answering]
    write([*lines, {"board": BOARD, "reply": None, "error": "down", "model": "c"}])
    done = sokoban("horizon", "--from", "answers.jsonl", "--out", "h", "--json", status=1)
    board = json.loads(done.out)
    assert [it["policy"] for it in board["ranking"]] == [*answering]
    assert [it["folder"] for it in board["leftOut"]] == ["h/c"]


def test_a_failed_line_shows_its_providers_message_and_the_command_fails():
    failed = {"board": BOARD, "error": {"code": 429, "message": "Slow\ndown.\x1b[2J"}}
    file = write([{"board": BOARD, "reply": RIGHT}, failed, failed])
    done = sokoban("horizon", "--from", file, "--out", "h", status=1)
    assert "Line 2 and 1 more: its request failed (status 429: Slow down." in done.err
    assert "\x1b[2J" not in done.err and "Slow down." in Path("h/summary.json").read_text()


def test_a_response_that_is_in_the_file_twice_counts_once():
    response = chat_body(Reply(RIGHT))
    replies = [response, response, response | {"id": "2"}, chat_body(Reply("Same id.")), "R", "R"]
    graded(write({"board": BOARD, "reply": reply, "model": "m"} for reply in replies))
    summary = read_json(Path("h/summary.json"))
    assert (summary["puzzles"], summary["totalTokens"]) == (5, 3 * 110)


ASKED = {"role": "user", "content": "Go."}
ANSWERED = {"role": "assistant", "content": RIGHT}
TWO_TURNS = [ASKED, ANSWERED, ASKED, ANSWERED]


@pytest.mark.parametrize(
    "line",
    [
        {"reply": TWO_TURNS},
        {"reply": {"messages": TWO_TURNS}},
        {"reply": [{"generated_text": TWO_TURNS}]},
        {"reply": [{"type": kind, "content": RIGHT} for kind in ("human", "ai", "human", "ai")]},
        {"messages": TWO_TURNS},
    ],
)
def test_a_conversation_of_several_turns_is_refused(line):
    with pytest.raises(InputError, match=r"line 1: .*a conversation of 2 turns"):
        graded(write([{"board": BOARD} | line]))


def test_the_examples_in_a_prompt_are_not_turns():
    graded(write([{"board": BOARD, "prompt": TWO_TURNS[:3], "reply": TWO_TURNS}]))
    assert [row["solved"] for row in rows_of("h")] == ["True"]


def test_an_empty_folder_is_filled_and_never_replaced():
    """Windows cannot rename onto a folder."""
    Path("h").mkdir()
    before = Path("h").stat().st_ino
    graded(write([{"board": BOARD, "reply": RIGHT}]))
    assert Path("h").stat().st_ino == before and len(rows_of("h")) == 1
    assert not [path for path in Path("h").iterdir() if path.name.startswith(".")]


def test_an_empty_folder_stays_empty_after_a_bad_file():
    Path("h").mkdir()
    with pytest.raises(InputError):
        graded(write([{"board": BOARD}]))
    assert not any(Path("h").iterdir())


def test_an_echo_of_the_prompt_is_not_the_answer():
    asked = f"You are playing Sokoban: push every box. End like this: {RIGHT}"
    echo, prompt = (
        [{"generated_text": f"<s>{asked} I give up."}],
        [{"role": "user", "content": asked}],
    )
    graded(write([{"board": BOARD, "reply": echo, "prompt": prompt, "error": float("nan")}]))
    assert [it["failure"] for it in rows_of("h")] == ["no_usable_reply"]
    assert solution_reward([echo], [BOARD], prompts=[prompt]) == [0]
    with pytest.raises(InputError, match=r"line 1: .* begins with its prompt"):
        graded(write([{"board": BOARD, "reply": echo}]), "other")


def test_a_file_of_errors_alone_writes_nothing():
    with pytest.raises(InputError, match=r"every request in it failed.*down"):
        graded(write([{"board": BOARD, "reply": None, "error": "down"}]))
    assert not Path("h").exists()


@pytest.mark.parametrize("noted", [{}, {"seed": 5}, {"seed": 1234, "number": 3}])
def test_any_part_of_an_export_is_our_set(noted):
    boards = [str(horizon_puzzle(5, number)) for number in (1500, 1503)]
    lines = [{"board": board, "reply": ""} | noted for board in boards]
    graded(write(lines), seed=0 if noted == {"seed": 5} else 5)
    summary = read_json(Path("h/summary.json"))
    assert (summary["puzzleSet"], summary["seed"]) == (HORIZON_SET, 5)


@pytest.mark.parametrize("model", [(), ("--model", "openai/x")], ids=["boards", "custom ids"])
def test_exported_puzzles_that_did_not_come_back_are_missing(model):
    sokoban("horizon", "--export", "set.jsonl", "--puzzles", 12, *model)
    lines = json_lines(Path("set.jsonl").read_text())
    short = [
        {key: line[key] for key in line.keys() & {"board", "custom_id"}}
        | {"reply": solve(horizon_puzzle(0, number).rows).lurd}
        for number, line in enumerate(lines)
        if length_of(number) < 10
    ]
    said = sokoban("horizon", "--from", write(short), "--out", "short").err
    summary = read_json(Path("short/summary.json"))
    assert (summary["unfinishedNumbers"], summary["horizon"]["high"]) == ("1,3,6,8..9", 51)
    assert "no line for 5 exported puzzles" in said


def test_answers_have_no_board_or_reply_setting_unless_it_was_given():
    file = write([{"board": BOARD, "reply": RIGHT}])
    sokoban("horizon", "--from", file, "--out", "unsaid")
    sokoban("horizon", "--from", file, "--out", "said", "--board", "game", "--reply", "moves")
    summaries = [read_json(Path(name, "summary.json")) for name in ("unsaid", "said")]
    assert [(summary["board"], summary["reply"]) for summary in summaries] == [
        (None, None),
        ("game", "moves"),
    ]


def corridor(length):
    return f"{'#' * (length + 4)}\n#@${' ' * (length - 1)}.#\n{'#' * (length + 4)}"


def answers_of(model, boards, solved):
    """A model's answers to corridors of 1 to `boards` pushes, of which it solves the shortest."""
    return [
        {"board": corridor(length), "reply": "R" * length * (length <= solved), "model": model}
        for length in range(1, boards + 1)
    ]


def test_models_in_one_file_are_ranked_as_their_folders_are():
    some, none = answers_of("some", 50, solved=13), answers_of("none", 55, solved=0)
    together = sokoban("horizon", "--from", write(some + none), "--out", "both", "--json")
    graded(write(some), "some")
    graded(write(none), "none")
    apart = sokoban("compare", "some", "none", "--json")

    def figures(board):
        ranking = [(row["name"], row["result"], row["solved"]) for row in board["ranking"]]
        return ranking, board["comparisons"][0]["sentence"], board["comparisons"][0]["difference"]

    assert figures(json.loads(together.out)) == figures(json.loads(apart.out))
    said = sokoban("compare", "none", "some").out
    assert "some is better than none" in said and "+13 (+6 to +20) of 50 puzzles" in said
    assert said.index("Solved") < said.index("Horizon") and "13 of 50" in said
    assert "blocked moves are forgiven" in Path("both/report.html").read_text()
    assert "blocked moves are forgiven" in Path("some/report.html").read_text()


def test_one_models_other_boards_do_not_change_how_anothers_answers_to_ours_are_graded():
    ours = {"board": str(horizon_puzzle(0, 0)), "reply": "", "model": "ours"}
    graded(write([ours, {"board": BOARD, "reply": "", "model": "other"}]))
    assert read_json(Path("h/ours/summary.json"))["puzzleSet"] == HORIZON_SET


def test_a_file_is_read_one_line_at_a_time():
    write({"board": BOARD, "reply": RIGHT, "notes": "so " * 100_000} for _ in range(50))
    tracemalloc.start()
    count = sum(1 for _ in read_answers(Path("answers.jsonl")))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 50 and peak < 5_000_000


def test_each_model_has_a_safe_folder_of_its_own():
    file = write({"board": BOARD, "reply": "", "model": it} for it in ("../a/b", "A b", "report"))
    assert [it.name for it in graded(file, "h")] == [
        "a-b",
        "A-b-2",
        "report-2",
    ]
    with pytest.raises(InputError, match="exists already"):
        graded(file, "h")


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared data")
def test_every_real_answer_is_checked_as_the_reference_checked_it():
    for line in json_lines((SHARED / "real-answers.jsonl").read_text()):
        found = check_solution(line["board"], line["reply"])
        assert (found.solved, found.first_blocked) == (line["solved"], line["firstBlocked"])


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared data")
def test_real_models_answers():
    lines = json_lines((SHARED / "real-answers.jsonl").read_text())
    lines = [line for line in lines if line["model"] in ("o3-mini", "deepseek-r1", "llama-4-scout")]
    done = sokoban("horizon", "--from", write(lines), "--out", "h", "--json")
    ranking = json.loads(done.out)["ranking"]
    for model in {it["model"] for it in lines}:
        answers = [line for line in lines if line["model"] == model]
        for line, row in zip(answers, rows_of(f"h/{model}"), strict=True):
            assert row["solved"] == str(line["solved"])
            assert row["firstBlocked"] == str(line["firstBlocked"] or "")
            assert line["fewestPushes"] in (int(row["pushes"]), None)
    o3, r1 = (read_json(Path("h", it, "summary.json")) for it in ("o3-mini", "deepseek-r1"))
    assert (o3["horizon"]["pushes"], r1["horizon"]["pushes"]) == pytest.approx((7.9, 3.7), abs=0.5)
    assert [it["policy"] for it in ranking[:2]] == ["o3-mini", "deepseek-r1"]
    assert (o3["fittedBoards"], o3["boards"]) == (50, 50)


def test_a_dataset_of_whole_solutions():
    sokoban("dataset", "--solutions", 6, "--pushes", "18..20", "--out", "d", "--concurrency", 1)
    rows = json_lines(Path("d").read_text())
    boards = [it["board"] for it in rows]
    lengths = [pushes_left(Board.from_xsb(it)) for it in boards]
    assert lengths == [it["pushes"] for it in rows] == [18, 19, 20] * 2
    assert all("checked strictly" in it["prompt"][0]["content"] for it in rows)
    assert solution_reward([it["completion"] for it in rows], boards) == [1] * 6
