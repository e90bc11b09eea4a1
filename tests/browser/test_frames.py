"""The viewer makes frames from changes, reads those of earlier releases, and shows large boards."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sokoban_ladder.game.solution import walk_solution
from sokoban_ladder.levels.board import as_board
from sokoban_ladder.viewer.page import replay_page
from tests.support.boards import corridor, warehouse
from tests.support.pages import PHONE, cells, go_to, nothing_is_cut_off
from tests.support.processes import sokoban


def page_of_answer(open_page, board, moves, **screen):
    Path("answers.jsonl").write_text(json.dumps({"board": board, "reply": moves}))
    sokoban("horizon", "--from", "answers.jsonl", "--out", "h")
    (folder,) = Path("h/puzzles").iterdir()
    return open_page(f"{Path('h/puzzle.html').resolve().as_uri()}?task={folder.name}", **screen)


def seek(page, move):
    page.locator("nav input").fill(str(move))


def drawn_frame(page, scope):
    return cells(page, f"{scope} .cog") + cells(page, f"{scope} .crate")


def stored_frames(level):
    return [frame for turn in level["turns"] for frame in turn["frames"]]


def open_in_todays_viewer(open_page, presentation, entry):
    Path("page.html").write_text(replay_page(presentation, entry))
    return open_page(Path("page.html").resolve().as_uri(), reduced_motion="reduce")


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0", "0.3.0", "0.4.0"])
def test_a_released_replay_shows_the_frames_that_it_stored(released, open_page, release):
    folder = Path("model-run" if release == "0.1.0" else release)
    replays = (json.loads(file.read_text()) for file in sorted(folder.rglob("replay.json")))
    presentation = next(filter(None, (replay.get("presentation") for replay in replays)))
    frames = [frame for level in presentation["levels"] for frame in stored_frames(level)]
    page = open_in_todays_viewer(open_page, presentation, "open-embedded")
    for tick in range(len(frames), 0, -1 - len(frames) // 8):
        go_to(page, tick)
        assert drawn_frame(page, "#board") == frames[tick - 1]


def test_a_released_puzzle_shows_the_frames_that_it_stored(released, open_page):
    script = max(Path("0.4.0").rglob("puzzle.js"), key=lambda file: file.stat().st_size)
    puzzle = json.loads(script.read_text().removeprefix("window.puzzle = ").rstrip(";\n"))
    page = open_in_todays_viewer(open_page, puzzle, "open-puzzle")
    page.keyboard.press("End")
    for number, side in enumerate(puzzle["sides"], 1):
        assert drawn_frame(page, f".side:nth-of-type({number})") == stored_frames(side["level"])[-1]


def test_the_close_up_of_the_largest_board_follows_the_cog_forward_and_back(open_page):
    text, moves = warehouse(128, crates=3000)
    moves = moves[:1000]
    board = as_board(text, as_drawn=True)
    positions = walk_solution(board.room, board.position, moves).positions
    page = page_of_answer(open_page, text, moves)
    for move in (1000, 57, 600, 0):
        seek(page, move)
        cog, *crates = drawn_frame(page, ".side:first-of-type")
        assert cog == positions[move].cog
        assert crates and all(positions[move].crates >> cell & 1 for cell in crates)
        assert cog in cells(page, ".side:first-of-type .floor")
    assert page.locator(".side:first-of-type svg *").count() < 2000


@pytest.mark.parametrize("screen", [{}, PHONE], ids=["wide", "phone"])
def test_the_squares_of_a_corridor_can_be_read(open_page, screen):
    page = page_of_answer(open_page, corridor(100), "R" * 100, **screen)
    seek(page, 100)
    side = page.locator(".side").first
    expect(side.locator(".crate.parked")).to_be_in_viewport()
    assert side.locator(".brick").first.bounding_box()["width"] > 16
    assert nothing_is_cut_off(page)


def test_a_click_on_the_map_shows_that_place(open_page):
    page = page_of_answer(open_page, corridor(100), "R" * 100)
    seek(page, 0)
    side = page.locator(".side").first
    side.locator(".map").click()
    expect(side.locator(".ruler", has_text="52")).to_be_visible()
    expect(side.locator(".crate")).to_have_count(0)
