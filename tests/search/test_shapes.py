"""Rooms of any shape, with up to eight crates, through every layer."""

import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings

from sokoban_ladder import (
    Board,
    evaluate,
    grade,
    parse_reply,
    solve,
)
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.levels.level_files import parse_collection, read_collection
from sokoban_ladder.rules.room import draw, read_board
from sokoban_ladder.rules.solver_limits import can_search
from sokoban_ladder.search import by_moves
from sokoban_ladder.search.solver import fewest_moves, fewest_pushes, pushes_in
from sokoban_ladder.search.workspace import workspace
from tests.support import reference
from tests.support.boards import SNAKE, write_levels
from tests.support.data import DATA, SHARED, read_json
from tests.support.games import CORRIDOR, HALL, small_boards
from tests.support.processes import sokoban

MICROBAN = SHARED / "microban" / "microban.txt"
needs_microban = pytest.mark.skipif(not MICROBAN.exists(), reason="reads ../shared")


@needs_microban
def test_microbans_optima():
    optima = MICROBAN.with_suffix(".optima").read_text().split()
    for entry, pushes in zip(read_collection(MICROBAN), optima, strict=True):
        assert can_search(entry.room) == (pushes != "-")
        if pushes != "-":
            solution = fewest_pushes(entry.room, entry.start)
            assert pushes_in(solution) == int(pushes)
            assert reference.solves(entry.room, entry.start, solution)


@needs_microban
def test_optimal_solves_every_fifth_level_of_microban():
    summary = evaluate("optimal", levels=MICROBAN, pick=range(0, 145, 5), turns=20).summary
    assert (summary.episodes, summary.solve_rate.mean) == (29, 1)


@settings(max_examples=150)
@given(small_boards())
def test_a_search_that_forgets_its_past_finds_as_short_a_way(puzzle):
    whole = fewest_moves(*puzzle)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(by_moves, "HISTORY", 3)
        halved = fewest_moves(*puzzle)
    assert (halved is None) == (whole is None)
    assert whole is None or (len(halved) == len(whole) and reference.solves(*puzzle, halved))
    assert read_board(draw(*puzzle)) == puzzle


def test_the_memory_for_many_placements_is_given_back():
    rows = [
        "#" * 12,
        "#@         #",
        "#          #",
        "#  $$$$$$  #",
        "#  ......  #",
        "#*         #",
        "#" * 12,
    ]
    board, usual = Board.from_xsb(rows), workspace.seen.shape
    assert board.room.placements > usual[1]
    assert solve(board).pushes == solve(board, "moves").pushes == 6
    assert workspace.seen.shape == usual


def test_a_turn_is_not_graded_in_a_room_of_too_many_placements():
    rows = ["#" * 10, "#*      *#", "#@$$ ..  #", *["#        #"] * 5, "#*      *#", "#" * 10]
    with pytest.raises(InputError, match=r"74,974,368 placements .* limit 20,000,000"):
        grade(Board.from_xsb(rows), "<answer>R</answer>").points  # noqa: B018


def test_a_reply_reaches_far_squares_and_high_crates():
    hall = Board.from_xsb(HALL)
    assert hall.rows == HALL
    far = {"actions": [{"do": "goto", "x": 12, "y": 2}, {"do": "push", "box": 5, "dir": "R"}]}
    found = grade(hall, parse_reply(json.dumps(far)))
    assert [it.fate for it in found.entries] == ["played", "played"]
    assert (found.points, found.board.cog) == (1, (13, 3))

    beyond = [{"do": "goto", "x": 40, "y": 2}, {"do": "goto", "x": 2, "y": 7}]
    entries = grade(hall, {"actions": [*beyond, {"do": "push", "box": 6, "dir": "R"}]}).entries
    assert [it.fate for it in entries] == ["skipped", "skipped", "dropped"]
    assert "x 40 became 17" in entries[0].note


def test_a_walk_of_over_32_moves_is_whole_for_the_entries_after_it():
    push = {"do": "push", "box": 0, "dir": "L"}
    turn = grade(Board.from_xsb(SNAKE), {"actions": [push, push]}).turn
    assert [len(it.moves) for it in turn.expansions] == [42, 1]


def test_a_collection_plays_what_fits_and_says_what_does_not():
    nine = (DATA / "level-files" / "faulty" / "nine-crates.xsb").read_text().splitlines()
    levels = write_levels(CORRIDOR, [it for it in nine if "#" in it], SNAKE, CORRIDOR)
    flags = "eval", "--levels", levels, "--policy", "optimal"
    done = sokoban(*flags, "--turns", 2, "--out", "short")
    told = "1 of 4 levels fit. Left out: 1 with over 8 crates; 1 too long for the turns"
    assert told in " ".join(done.out.split()) and told in Path("short/report.html").read_text()
    assert "9 crates, limit 8 [--pick 1]" in done.err
    coverage = read_json(Path("short/summary.json"))["collection"]
    assert [it["number"] for it in coverage["leftOut"]] == [1, 2, 3] and "same board" in done.err

    assert "turns is 2 there" in sokoban(*flags, "--out", "short", status=2).err
    assert json.loads(sokoban(*flags, "--out", "long", "--json").out)["solveRate"]["count"] == 2
    assert "limit 8" in sokoban(*flags, "--pick", "0,1", "--out", "picked", status=2).err


def test_the_single_environment_takes_the_levels_that_fit(caplog):
    levels = write_levels(HALL, ["#####", "#@$.#", "#####"], ["###", "#@#", "###"])
    single = gymnasium.make("sokoban_ladder.gym:Sokoban-v0", levels=levels, render_mode="rgb_array")
    assert "2 of 3 levels fit" in caplog.text and single.observation_space.shape == (4, 10, 18)
    check_env(single.unwrapped, skip_render_check=True)
    planes, _ = single.reset(options={"level": HALL})
    assert planes[0, 5:].all() and np.argwhere(planes[2])[-1].tolist() == [3, 13]
    assert single.render().shape == (160, 288, 3)
    assert [single.step(it)[1] for it in (3, 3)] == [-0.1, 0.9]
    with pytest.raises(InputError, match="18 columns"):
        single.reset(options={"level": CORRIDOR})


def test_the_vector_environment_takes_fewer_levels_and_says_so(caplog):
    levels = write_levels(HALL, ["#####", "#@$.#", "#####"], ["###", "#@#", "###"])
    assert len(gymnasium.make_vec("sokoban_ladder.gym:Sokoban-v0", levels=levels).pool) == 1
    assert "1 of those 2 levels" in caplog.text


def test_the_ladder_environment_takes_six_of_the_levels_that_fit():
    text = gymnasium.make(
        "sokoban_ladder.gym:Ladder-v0", levels=write_levels(*[HALL] * 13, ["#@#"])
    )
    assert json.loads(text.reset(seed=0)[0])["level"]["of"] == 6


@pytest.mark.parametrize("below", [False, True])
def test_a_title_on_two_lines_keeps_its_number(below):
    notes, board = ["; 1", "; 2\n'Long Way'\nby Ann"], "#####\n#@$.#\n#####"
    text = "".join(f"{board}\n{it}\n\n" if below else f"{it}\n\n{board}\n\n" for it in notes)
    assert [it.title for it in parse_collection(text)] == ["1", "2 'Long Way'"]


def test_a_diagnosis_names_levels_and_keeps_unequal_boards_apart():
    tall = ["###", "#@#", "#$#", "# #", "# #", "#.#", *["# #"] * 6, "###"]
    evaluate(lambda _: "{}", levels=write_levels(CORRIDOR, tall, HALL), out="e")
    lines = sokoban("analyze", "e").out.splitlines()
    assert {it.split(",")[0][6:] for it in lines if ", level 1, tick" in it} == {"0", "1", "2"}
    places = {line.find(" # # ") for line in (f"{it} " for it in lines) if " # # " in line}
    assert len(places) == 1
