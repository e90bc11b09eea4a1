"""The page of one answer: its attempts, its layout, and the command that shows its words."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sokoban_ladder import ModelSpec, evaluate, horizon, run
from sokoban_ladder.experiments.leaderboard import leaderboard
from sokoban_ladder.reports.leaderboard_page import write_leaderboard
from sokoban_ladder.viewer.page import replay_page
from tests.support.boards import hall
from tests.support.pages import PHONE, button, nothing_is_cut_off
from tests.support.processes import sokoban
from tests.support.provider import Provider, Reply, in_order

ROOM = "########\n#      #\n#@ $  .#\n#  $  .#\n#      #\n########"
LONG_ANSWER = "UD" * 300 + "LRDRU"  # move 601 is blocked, and move 605 makes a deadlock


def address_of(folder):
    (place,) = (folder / "puzzles").iterdir()
    return f"{(folder / 'puzzle.html').resolve().as_uri()}?task={place.name}"


@pytest.fixture(scope="module")
def attempts(tmp_path_factory):
    """Return a folder with an awkward path, whose one puzzle was asked three times as a picture."""
    top = tmp_path_factory.mktemp("answers")
    (top / "room").write_text(ROOM)
    folder = top / "Zoë's $study #1" / "effort=low"
    replies = in_order(Reply("LRR"), Reply("RRDRU"), then=lambda _: Reply(LONG_ANSWER))
    with Provider(replies) as provider:
        model = ModelSpec("openai/x", base_url=provider.url)
        horizon(model, levels=top / "room", attempts=3, board="image", out=folder)
    return folder


def words_from_command(page):
    """Run the command that a page gives, and return the page that it makes."""
    _, *arguments = shlex.split(page.inner_text(".own-words code"))
    sokoban(*arguments, "--out", "words.html")
    return Path("words.html").read_text()


def test_the_bar_and_the_address_follow_the_attempt_in_view(attempts, open_page):
    page = open_page(address_of(attempts))
    bar = page.locator("output")
    expect(page.locator(".side:visible > h2")).to_have_text(
        ["Attempt 3: blocked move", "A solution"]
    )
    expect(bar).to_have_text("Attempt 3 · Move 601 of 605: blocked by the wall at (0,2)")
    button(page, "Attempt 2").click()
    expect(bar).to_have_text("Attempt 2 · Move 3 of 3: this push loses the level")
    button(page, "Next").click()
    expect(page).to_have_url(re.compile("#attempt=2&tick=4$"))
    page.reload()
    expect(bar).to_contain_text("Attempt 2 · Move 4 of 11 in the solver's line; the answer ended")
    button(page, "First fault").click()
    expect(bar).to_contain_text("Move 3 of 3")
    page.emulate_media(media="print")
    expect(page.locator(".side:visible")).to_have_count(4)


def test_attempts_open_as_an_earlier_release_stored_them(attempts, open_page):
    (script,) = attempts.glob("puzzles/*/puzzle.js")
    puzzle = json.loads(script.read_text().removeprefix("window.puzzle = ").rstrip(";\n"))
    for side in puzzle["sides"]:
        del side["opensAt"]
    puzzle["sides"][0]["title"] = "Attempt 1"
    Path("old.html").write_text(replay_page(puzzle | {"opensAt": 601}, "open-puzzle"))
    page = open_page(Path("old.html").resolve().as_uri())
    expect(page.locator("output")).to_contain_text("Attempt 3 · Move 601 of 605")
    button(page, "Attempt 1").click()
    expect(page.locator("output")).to_contain_text("Attempt 1 · Move 1 of 3: blocked")


@pytest.mark.parametrize("screen", [{}, PHONE], ids=["wide", "phone"])
def test_a_long_answer_has_its_faults_beside_the_board(attempts, open_page, screen):
    page = open_page(address_of(attempts), **screen)
    side = page.locator(".side:visible").first
    expect(side).to_contain_text("Later, move 605 ends the play in a deadlock: the crate at (3,1)")
    expect(side.locator(".board")).to_be_in_viewport(ratio=1)
    side.locator(".move.blocked").click(trial=True)
    assert page.evaluate("scrollY") == 0


def test_a_puzzle_shows_its_picture_and_the_command_for_its_words(attempts, open_page):
    page = open_page(address_of(attempts))
    page.wait_for_function("document.querySelector('.picture')?.naturalWidth > 0")
    assert '"text":"RRDRU"' in words_from_command(page)


@pytest.mark.parametrize("place", ["a run", "an evaluation/episodes/seed-0"])
def test_a_replay_gives_the_command_for_its_words(provider, open_page, place):
    provider.script = lambda _: Reply('My secret. {"actions": []}')
    model = ModelSpec("openai/x", base_url=provider.url)
    if place == "a run":
        run(model, seed=0, turns=1, variant="easy", out=place)
    else:
        evaluate(model, seeds=[0], turns=1, variant="easy", out="an evaluation")
    original = Path(place, "replay.html").resolve()
    assert "My secret" in words_from_command(open_page(original.as_uri()))
    copy = shutil.copy(original, "copy.html")
    note = open_page(Path(copy).resolve().as_uri()).locator(".own-words")
    expect(note).to_contain_text("in the folder that has their transcript.jsonl: sokoban view .")


def test_a_wide_board_uses_the_room_that_the_screen_has(open_page):
    Path("hall").write_text(hall(9)[0])
    horizon("optimal", levels="hall", out="h")
    for screen, least_square in (({}, 30), (PHONE, 18)):
        page = open_page(address_of(Path("h")), **screen)
        assert page.locator(".floor").first.bounding_box()["width"] > least_square
        assert nothing_is_cut_off(page)
        expect(page.locator(".own-words")).to_have_count(0)  # a script has no words


def test_a_comparisons_copy_leads_back_and_names_its_folder(provider, open_page):
    provider.script = lambda _: Reply("UU")
    horizon(ModelSpec("openai/x", base_url=provider.url), puzzles=1, out="my model")
    horizon("optimal", puzzles=1, out="solver")
    write_leaderboard(Path("both.html"), leaderboard([Path("my model"), Path("solver")]))
    page = open_page(Path("both-files/1/puzzle-0.html").resolve().as_uri())
    expect(page.locator(".own-words code")).to_have_text("sokoban view 'my model/puzzles/puzzle-0'")
    expect(page.locator(".side").last).not_to_contain_text("Played")
    page.click(".back")
    expect(page).to_have_url(Path("both.html").resolve().as_uri())
