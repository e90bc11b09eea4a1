"""The server's two pages in real Chromium: a spectator, and a person in the seat."""

import json
import signal
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import expect

from tests.support.data import read_json
from tests.support.hosting import next_frame
from tests.support.pages import at_tick, drawn
from tests.support.processes import finish, sokoban, start, wait_until

LEVELS = "######\n#@ $.#\n######\n\n#####\n#   #\n#@$ #\n# . #\n#####\n\n#####\n#.$@#\n#####\n"


def test_a_late_spectator_behind_a_proxy(serve, open_page):
    game, proxy = serve(maxTurns=3, turnBudgetMs=60_000, gameOverTicks=48), serve()
    seat = game.seat(policy="bot", kind="scripted")

    def play_turn():
        question = next_frame(seat, "observation")
        action = {"actions": [{"do": "moves", "seq": "U"}], "say": f"turn {question['id']}"}
        seat.send(json.dumps({"type": "action", "id": question["id"], "action": action}))

    play_turn()
    page = open_page(f"{proxy.http}/client/global?address={quote(game.http + '/global')}")
    at_tick(page, 20)
    play_turn()
    at_tick(page, 40)
    assert page.locator(".say").all_text_contents() == ["turn 1", "turn 2"]
    expect(page.locator(".about")).not_to_contain_text("seed")
    play_turn()
    expect(page.locator(".about")).to_contain_text("seed 42")


def test_the_hosted_seat_page_sends_a_turns_plan(serve, open_page):
    game, proxy = serve(maxTurns=1, turnBudgetMs=60_000), serve()
    page = open_page(f"{proxy.http}/client/player?address={quote(game.seat_url)}")
    at_tick(page, 0)
    expect(page.get_by_role("button", name="Send")).to_be_visible()
    for key in ("w", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".about")).to_contain_text("seed 42")
    page.get_by_role("button", name="Link").click()  # the page's address has the seat's token
    expect(page.locator("#share")).to_contain_text("send its replay")
    game.results()
    assert read_json(game.folder / "replay")["turns"][0]["plan"]["actions"] == [
        {"do": "moves", "seq": "UL"}
    ]


def sit_down(open_page, *flags):
    process = start("play", *flags, "--out", "out")
    url = wait_until(lambda: process.stdout.readline().partition("Play at ")[2]).strip()
    page = open_page(url, expect_errors=True)  # a reload may find the seat taken for a moment
    at_tick(page, 0)
    return process, page


def test_a_person_plays(open_page):
    Path("levels").write_text(LEVELS)
    process, page = sit_down(open_page, "--levels", "levels")
    page.keyboard.press("ArrowRight")
    at_tick(page, 1)
    assert drawn(page) == (12, [13])
    page.reload()
    at_tick(page, 1)

    for _ in range(4):  # a held key must not run on into the next level
        page.keyboard.press("d")
    expect(page.locator(".headline")).to_have_text("Solved")
    page.keyboard.press("Enter")
    assert drawn(page) == (21, [22])
    page.keyboard.press("ArrowRight")
    expect(page.locator(".headline")).to_have_text("DEADLOCK CREATED")
    page.get_by_role("button", name="Next level").click()

    box = page.locator("#board").bounding_box()
    page.mouse.move(box["x"] + 200, box["y"] + 100)
    page.mouse.down()
    page.mouse.move(box["x"] + 100, box["y"] + 110)
    page.mouse.up()
    expect(page.locator(".marker[data-kind=fatal]")).to_have_attribute("data-tick", "3")
    assert "fatal push at tick 3" in finish(process).out
    results = read_json(Path("out/results.json"))
    assert (results["levelMoves"], results["stepBudget"], results["scores"]) == (
        [2, 1, 1],
        200,
        [2_020_397],
    )
    sokoban("verify", "out/replay.json")


def test_a_person_stops_early(open_page):
    process, page = sit_down(open_page, "--seed", 42)
    page.keyboard.press("w")
    at_tick(page, 1)
    process.send_signal(signal.SIGINT)
    finish(process)
    assert read_json(Path("out/results.json"))["finalTick"] == 1
