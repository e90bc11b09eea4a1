"""A line's own keys come back in its row, and a board has one id for every model."""

import json
from pathlib import Path

import pytest

from sokoban_ladder import load_results
from sokoban_ladder.experiments.leaderboard import leaderboard
from sokoban_ladder.options import HorizonOptions
from sokoban_ladder.outside_answers.other_keys import MOST_KEYS, OtherKeys
from tests.support.saved_answers import grade_horizon

NEAR = "######\n#@$. #\n######"
PADDED = "########\n#@$. ###\n########\n########"
FAR = "######\n#@$ .#\n######"
LINE = {"board": NEAR, "reply": "<answer>R</answer>"}
MADE_UP_KEY = "sk-" + "a1" * 12


def graded(*lines, out="h"):
    Path("answers.jsonl").write_text("".join(json.dumps(LINE | line) + "\n" for line in lines))
    grade_horizon("answers.jsonl", HorizonOptions(out=out))
    return load_results(out).rows


def kept_of(**fields):
    return OtherKeys().of(LINE | fields, is_batched=False)


def test_a_lines_own_keys_are_in_its_row_and_overwrite_none_of_ours():
    own = {"id": 7, "solved": "no", "line.solved": 0.5, "folder": "x", "meta": {"tags": ["a"]}}
    answered, failed = graded(own, {"board": FAR, "error": "timed out", "id": 8})
    assert (answered["id"], answered["meta.tags"]) == (7, '["a"]')
    assert (answered["solved"], answered["folder"]) == (True, "h")
    assert (answered["line.solved"], answered["line.line.solved"]) == ("no", 0.5)
    assert (failed["status"], failed["id"]) == ("error", 8)


def test_no_file_holds_a_secret_from_a_line(caplog):
    (row,) = graded({"id": 1, "client": {"api_key": "hunter2"}, "note": MADE_UP_KEY})
    stored = b"".join(path.read_bytes() for path in Path("h").rglob("*") if path.is_file())
    assert b"hunter2" not in stored and MADE_UP_KEY.encode() not in stored
    assert row["id"] == 1
    assert (
        '"client.api_key" (perhaps a secret, by its name) and "note" (perhaps a secret)'
        in caplog.text
    )


@pytest.mark.parametrize(
    "fields",
    [
        {"accessToken": "x"},
        {"APIKEY": "x"},
        {"headers": {"X-Custom": "x"}},
        {"calls": [{"password": "x"}]},
        {"url": "http://me:word@localhost/v1"},
        {"url": "http://localhost/v1?key=x"},
        {"command": "ask from-the-environment"},
        {MADE_UP_KEY: 1},
        {"text": "x" * 1001},
        {"finish_reason": "stop"},
        {"x" * 65: 1},
        {"pushes": 1, "seed": 0, "number": 3, "set": "as an export has them"},
    ],
)
def test_what_is_secret_or_large_or_ours_is_not_kept(fields, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "from-the-environment")
    assert kept_of(**fields) == {}


def test_ordinary_values_are_kept_as_cells():
    kept = kept_of(max_tokens=9, author="A", seed=2**70, score=float("nan"), name="\ud800")
    assert kept == {
        "max_tokens": 9,
        "author": "A",
        "seed": str(2**70),
        "score": None,
        "name": "\ufffd",
    }


def test_a_file_has_only_so_many_keys():
    keys = OtherKeys()
    kept = [keys.of({"id": 1, f"k{number}": 1}, is_batched=False) for number in range(100)]
    assert len(set().union(*kept)) == MOST_KEYS and kept[-1] == {"id": 1}


def test_one_board_has_one_number_for_every_model():
    rows = graded(
        {"model": "a"},
        {"model": "a", "board": FAR},
        {"model": "b", "board": FAR},
        {"model": "b", "board": PADDED},
        {"model": "b", "board": FAR},
    )
    found = [(row["model"], row["puzzle"], row["sample"]) for row in rows]
    assert found == [("a", 1, 1), ("a", 2, 1), ("b", 1, 1), ("b", 2, 1), ("b", 2, 2)]


def test_one_board_has_one_id_in_separate_files():
    (near,) = graded({}, out="one")
    far, padded = graded({"board": FAR}, {"board": PADDED}, out="two")
    assert near["boardId"] == padded["boardId"] != far["boardId"]


def test_compare_takes_the_folder_of_several_models():
    graded({"model": "a"}, {"model": "b"})
    assert sorted(leaderboard([Path("h")]).names.values()) == ["a", "b"]
