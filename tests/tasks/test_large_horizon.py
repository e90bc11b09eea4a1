"""The horizon on a user's large boards, some of which the solver cannot decide."""

import json
from pathlib import Path

import pytest

from sokoban_ladder import horizon
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.experiments.folder_words import FolderWords
from sokoban_ladder.experiments.leaderboard import leaderboard
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.options import HorizonOptions
from sokoban_ladder.outside_answers import grader
from sokoban_ladder.search import large_rooms
from sokoban_ladder.tasks.horizon import horizon_puzzles
from tests.support.boards import BOARD, hall, write_levels
from tests.support.data import SHARED, json_lines, rows_of
from tests.support.processes import sokoban
from tests.support.saved_answers import grade_horizon
from tests.support.undecided import EASY, HARD, HARD_SOLUTION, work_limit

SMALL = BOARD.splitlines()
CROWDED = hall(12)[0].splitlines()


def notes_of(folder):
    return " ".join(FolderWords(Snapshot(Folder(Path(folder)))).notes)


def graded(answers, out):
    """Grade (board, reply) pairs as a file of answers, and return the rows of `puzzles.csv`."""
    lines = (json.dumps({"board": board, "reply": reply}) for board, reply in answers)
    Path("answers.jsonl").write_text("\n".join(lines))
    grade_horizon("answers.jsonl", HorizonOptions(out=out))
    return rows_of(out)


def as_release_4_stored(folder, **changes):
    """Rewrite the records of large boards as release 0.4.0, which could not search them, did."""
    for file in Path(folder).glob("puzzles/*/record.json"):
        record = json.loads(file.read_text())
        if len(record["rows"][0]) > 20:
            record |= {"pushes": None, **changes}
        record["analysis"]["version"] = 4
        file.write_text(json.dumps(record))


def test_optimal_solves_large_boards_and_each_page_has_the_solution():
    result = horizon("optimal", levels=write_levels(SMALL, EASY, HARD, CROWDED), out="h")
    assert [(row["pushes"], row["solved"]) for row in rows_of("h")] == [
        (pushes, "True") for pushes in ("3", "2", "30", "12")
    ]
    assert result.summary.fitted_boards == 4
    for record in Folder(Path("h")).played_records():
        caption, (_, solution) = record.shown()
        assert caption.endswith("from solved") and solution["level"]["outcome"] == "solved"
        assert [push["verdict"] for push in solution["level"]["pushes"]] == ["best"] * record.pushes


@pytest.mark.parametrize(
    ("policy", "why"), [("optimal", "the solver gave up"), ("pusher", "over 8 crates")]
)
def test_a_script_leaves_out_what_it_cannot_play(policy, why):
    levels = write_levels(SMALL, EASY, HARD if policy == "optimal" else CROWDED)
    with work_limit():
        for _ in range(2):
            result = horizon(policy, levels=levels, out="h")
            assert list(result.scores.values()) == [1, 1]
            assert (result.errors, result.summary.unfinished) == ({}, 0)
    assert "2 of 3 levels fit. Left out: 1 that this policy cannot play" in notes_of("h")
    assert why in Path("h/report.html").read_text()


def test_each_script_of_a_study_leaves_out_its_own_boards():
    levels = write_levels(SMALL, CROWDED)
    scripts = "--policy", "optimal", "--policy", "pusher"
    sokoban("horizon", "--levels", levels, *scripts, "--out", "h")
    assert (len(rows_of("h/optimal")), len(rows_of("h/pusher"))) == (2, 1)


@pytest.mark.parametrize("policy", ["random", "straight", "nudger", "pusher"])
def test_the_other_scripts_play_a_large_floor(policy):
    horizon(policy, levels=write_levels(HARD), out="h")
    assert rows_of("h")[0]["executed"]


def test_an_undecided_failure_gets_no_advice_and_one_search():
    answers = [(HARD, "R" * pushes) for pushes in range(1, 6)] + [(HARD, HARD_SOLUTION)]
    with work_limit():
        rows = graded(answers, "h")
        assert len(large_rooms._search_whole.cache) == 1
    assert [(row["pushes"], row["failure"]) for row in rows] == [("", "undecided")] * 5 + [("", "")]
    assert "leaves out 1 board of unknown length" in notes_of("h")
    assert "commonest failure" not in notes_of("h")


def test_a_board_whose_solution_fits_no_reply_is_asked_of_nobody(monkeypatch):
    monkeypatch.setattr(horizon_puzzles, "SOLUTION_MOVES", 29)
    assert len(graded([(EASY, "R"), (HARD, "R")], "h")) == 1
    assert "1 whose solution is too long for a reply" in notes_of("h")


def test_an_old_folder_gains_its_lengths_and_ranks_as_a_new_one():
    answers = [(SMALL, "RRR"), (EASY, "RR"), (HARD, "R"), (CROWDED, "D")]
    graded(answers, "new")
    graded(answers, "old")
    as_release_4_stored("old")
    old, new = leaderboard([Path("old"), Path("new")]).folders
    assert old.summary.fitted_boards == 4
    assert old.summary.horizon == new.summary.horizon


def test_a_board_that_an_old_script_never_played_stays_out_of_its_horizon():
    horizon("optimal", levels=write_levels(SMALL, EASY), out="old")
    as_release_4_stored("old", plan={"actions": []})
    assert [length.pushes for length in Snapshot(Folder(Path("old"))).summary.by_pushes] == [3]


def test_processes_grade_a_file_as_one_does(monkeypatch):
    answers = [(board, reply) for reply in ("R", "RRR", "UU") * 10 for board in (SMALL, EASY)]
    alone = graded(answers, "alone")
    monkeypatch.setattr(grader, "ANSWERS_FOR_A_PROCESS", 10)
    assert graded(answers, "together") == alone


@pytest.mark.skipif(not SHARED.exists(), reason="reads ../shared")
def test_every_length_of_planbench_is_known():
    file = SHARED / "planbench-answers.jsonl"
    lines = json_lines(file.read_text())
    for folder in grade_horizon(file, HorizonOptions(out="h")):
        for row in rows_of(folder):
            assert int(row["pushes"]) == lines[int(row["puzzle"]) - 1]["fewestPushes"]
            assert row["failure"] != "undecided"
