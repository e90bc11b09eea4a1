"""The pages of search/test_shapes.py."""

from pathlib import Path

from playwright.sync_api import expect

from sokoban_ladder import (
    load_replay,
    new_episode,
    run,
)
from tests.support.boards import SNAKE, write_levels
from tests.support.games import CORRIDOR, HALL
from tests.support.processes import sokoban


def test_an_episode_is_observed_played_stored_and_shown(open_page):
    levels = write_levels(HALL, CORRIDOR, SNAKE)
    world = new_episode(levels=levels).observation()["world"]
    assert (world["width"], world["height"]) == (18, 5)
    assert "10 rows" not in sokoban("prompt", "--levels", levels).out

    played = run("optimal", levels=levels, out="r")
    assert played.results["levelsSolved"] == 3 and load_replay("r").score == played.score
    sokoban("verify", "r")
    for size in ({"width": 390, "height": 720}, {"width": 1280, "height": 720}):
        page = open_page(Path("r/replay.html").resolve().as_uri() + "#tick=0", viewport=size)
        expect(page.locator("#board")).to_have_attribute("viewBox", "0 0 1800 500")
        expect(page.locator(".crate")).to_have_count(6)
        for part in ("#board", "#controls"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
