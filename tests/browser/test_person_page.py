"""A person's game of `sokoban play`, in real Chromium."""

import os
import pty
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.data import read_json
from tests.support.pages import PHONE, at_tick, button, drawn, hold, in_state, tick_of, touch
from tests.support.processes import BIN, environment, finish, sokoban, start, wait_until

LEVELS = "######\n#@ $.#\n######\n\n#####\n#   #\n#@$ #\n# . #\n#####\n\n######\n#.$ @#\n######\n"


@pytest.fixture
def sit_down(open_page):
    processes = []

    def seated(*flags, env=None, **options):
        processes.append(process := start("play", *flags, "--out", "out", env=env))
        return process, open_seat(open_page, process.stdout, **options)

    Path("levels").write_text(LEVELS)
    yield seated
    for process in processes:
        process.kill()


def open_seat(open_page, output, **options):
    url = wait_until(lambda: output.readline().partition("Play at ")[2]).strip()
    page = open_page(url, expect_errors=True, **options)  # a reload may find the seat taken
    at_tick(page, 0)
    return page


def test_a_person_plays(sit_down):
    process, page = sit_down("--levels", "levels")
    hold(page, "ArrowUp")  # against a wall
    page.keyboard.press("ArrowRight")
    at_tick(page, 1)
    assert drawn(page) == (12, [13])
    page.reload()
    at_tick(page, 1)

    page.locator(".level").first.click()
    in_state(page, "looking-back")
    expect(page.locator(".headline")).to_have_text("Looking back")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Escape")
    in_state(page, "playing")

    hold(page, "d")
    expect(page.locator(".headline")).to_have_text("Solved")
    page.locator(".level").nth(1).click()
    hold(page, "d")  # still down from the level before
    assert drawn(page) == (21, [22])
    page.keyboard.press("g")
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".headline")).to_have_text("DEADLOCK CREATED")
    page.keyboard.press("Enter")
    expect(page.locator(".place")).to_contain_text("Level 3")

    box = page.locator("#board").bounding_box()
    page.mouse.move(box["x"] + 200, box["y"] + 100)
    page.mouse.down()
    page.mouse.move(box["x"] + 100, box["y"] + 110)
    page.mouse.up()
    at_tick(page, 4)
    hold(page, "ArrowLeft")
    in_state(page, "over")
    hold(page, "ArrowLeft")
    expect(page.locator(".headline")).to_have_text("Solved")
    expect(page.locator("#banner")).to_contain_text(
        f"is over, with 2,020,396 points. It is saved in {Path('out').absolute()}"
    )
    expect(page.locator(".marker[data-kind=fatal]")).to_have_attribute("data-tick", "3")
    told = finish(process).out
    assert "fatal push at tick 3" in told and "have it" not in told
    results = read_json(Path("out/results.json"))
    assert (results["levelMoves"], results["stepBudget"]) == ([2, 1, 2], 200)


def test_a_person_gives_up_by_touch_and_by_key_and_then_stops(sit_down):
    process, page = sit_down("--levels", "levels", **PHONE)
    button(page, "Dead squares").tap()
    expect(page.locator("#board.show-dead")).to_be_visible()
    page.keyboard.press("d")
    at_tick(page, 1)
    for name in ("Give up", "Give it up", "Next level"):
        expect(button(page, name)).to_be_in_viewport(ratio=1)
        button(page, name).tap()
    at_tick(page, 200)
    button(page, "Give up").press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator(".headline")).to_have_text("Given up")
    page.keyboard.press("Enter")
    page.keyboard.press("a")
    at_tick(page, 401)

    size_in_play = page.locator("#board").bounding_box()["height"]
    process.send_signal(signal.SIGINT)
    in_state(page, "over")
    expect(page.locator("#banner")).to_contain_text("saved in")
    expect(page.locator(".headline")).to_have_text("Stopped by the user")
    assert page.locator(".level small").all_text_contents() == [
        "given up",
        "given up",
        "stopped by the user",
    ]
    page.locator(".marker[data-kind=given_up]").first.click()
    expect(page.locator(".detail")).to_contain_text("could still have been won, in 1 move")
    button(page, "Play the winning line").click()
    expect(page.locator(".headline")).to_have_text("Solved")
    assert page.locator("#board").bounding_box()["height"] >= size_in_play - 1
    told = finish(process).out
    assert told.count("given up") == 2 and "cut short by the user" in told
    for untruth in ("fault", "out of steps", "stalled"):
        assert untruth not in told + page.inner_text("#viewer").lower()
    assert read_json(Path("out/results.json"))["levelMoves"] == [200, 200, 1]
    assert "frames and verdicts" in sokoban("verify", "out").out


def test_a_person_stops_before_the_first_move(sit_down):
    process, page = sit_down("--levels", "levels")
    process.send_signal(signal.SIGINT)
    expect(page.locator("#banner")).to_contain_text("before the first move")
    assert "nothing to save" in finish(process).out


def test_a_game_whose_folder_has_gone_bad_is_saved_elsewhere(sit_down, tmp_path):
    process, page = sit_down("--levels", "levels", "--pick", 0, env={"TMPDIR": tmp_path})
    shutil.rmtree("out")
    Path("out").touch()
    page.keyboard.type("dd")
    finish(process)
    (rescued,) = tmp_path.glob("sokoban-*")
    expect(page.locator("#banner")).to_contain_text(str(rescued))
    assert read_json(rescued / "results.json")["levelsSolved"] == 1


def test_closing_the_terminal_saves_the_game(open_page):
    Path("levels").write_text(LEVELS)
    terminal, its_side = pty.openpty()
    process = subprocess.Popen(
        [BIN / "sokoban", "play", "--levels", "levels", "--out", "out"],
        env=environment(NO_COLOR=1),
        preexec_fn=lambda: os.login_tty(its_side),
    )
    os.close(its_side)
    try:
        with os.fdopen(terminal) as screen:
            page = open_seat(open_page, screen)
            page.keyboard.press("d")
            at_tick(page, 1)
        assert process.wait(60) == 0
    finally:
        process.kill()
    assert read_json(Path("out/results.json"))["finalTick"] == 1


def test_crates_keep_their_numbers_for_the_level(sit_down):
    Path("two").write_text("#######\n#     #\n#  $ .#\n# $  .#\n# @   #\n#######")
    _, page = sit_down("--levels", "two")
    page.keyboard.type("ws")  # the crate that was second is now first in reading order
    at_tick(page, 2)
    assert drawn(page)[1] == [23, 22]


def test_a_tap_counts_straight_after_a_flick(sit_down):
    _, page = sit_down("--levels", "levels", **PHONE)
    box = page.locator("#board").bounding_box()
    for _ in range(2):
        touch(page, box["x"] + 50, box["y"] + 60, 250, 0)
    button(page, "Next level").tap()
    expect(page.locator(".place")).to_contain_text("Level 2")


def test_a_server_that_hangs_is_noticed_and_no_keys_are_stored_up(sit_down):
    process, page = sit_down("--seed", 42)
    process.send_signal(signal.SIGSTOP)
    page.keyboard.type("wasdwasdw")
    expect(page.locator(".perfect")).to_have_text("not answering", timeout=8000)
    process.send_signal(signal.SIGCONT)
    in_state(page, "playing")
    page.wait_for_timeout(500)
    assert tick_of(page) <= 1
    expect(page.locator(".detail")).to_contain_text("were dropped")


def slow_down(page):
    """Delay all that the page sends, and keep its socket in `window.socket`."""
    page.evaluate(
        """() => {
          const send = WebSocket.prototype.send;
          WebSocket.prototype.send = function (message) {
            window.socket = this;
            setTimeout(() => send.call(this, message), 30);
          };
        }"""
    )


def test_a_slow_link_keeps_every_key_and_a_broken_one_drops_the_rest_of_the_run(sit_down):
    _, page = sit_down("--levels", "levels")
    slow_down(page)
    page.keyboard.type("d" + "ad" * 12)
    at_tick(page, 25)

    page.keyboard.type("ad" * 12)
    page.evaluate("socket.close()")
    in_state(page, "disconnected")
    while page.get_attribute("body", "data-state") != "playing":
        page.keyboard.type("ad", delay=20)
    reached = tick_of(page)
    page.keyboard.type("adad", delay=20)
    expect(page.locator(".detail")).to_contain_text("were dropped")
    page.wait_for_timeout(1100)
    assert tick_of(page) == reached
    page.keyboard.press("a" if reached % 2 else "d")
    at_tick(page, reached + 1)
    expect(page.locator(".detail")).not_to_contain_text("were dropped")


def test_the_tab_that_was_loaded_last_has_the_game(sit_down, open_page):
    process, first = sit_down("--levels", "levels", "--host", "localhost")
    assert first.url.startswith("http://localhost:")
    assert first.request.get(first.url.partition("player")[0] + "global").status == 403
    tokenless = open_page(first.url.partition("?")[0], expect_errors=True)
    expect(tokenless.locator("#notice")).to_contain_text("lacks the game's token")
    second = open_page(first.url, expect_errors=True)
    expect(first.locator("#notice")).to_contain_text("another tab")
    for _ in range(3):
        second.reload()
        in_state(second, "playing")
    button(first, "Play here").click()
    expect(button(second, "Play here")).to_be_visible()
    in_state(first, "playing")
    first.keyboard.press("d")
    at_tick(first, 1)
    process.send_signal(signal.SIGINT)
    in_state(second, "over")


def test_a_large_level_says_that_it_is_being_analysed(sit_down):
    Path("large").write_text(
        "10#|#@7-#|#-$-$-$2-#|#2-$-$-#-#|#-$6-#|#5-2.-#|#5-2.-#|#-#3-2.-#|#8-#|10#"
    )
    _, page = sit_down("--levels", "large")
    for key in ("g", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".perfect")).to_have_text("analysing")


def test_a_phone_keeps_its_analysis_and_each_board_its_own_size(sit_down):
    Path("two").write_text(
        f"#####\n#@$.#\n#   #\n#   #\n#####\n\n{'#' * 28}\n#@$.{' ' * 23}#\n{'#' * 28}"
    )
    process, page = sit_down("--levels", "two", "--host", "127.0.0.2", **PHONE)
    assert page.locator("#board .floor").first.bounding_box()["width"] > 25
    page.keyboard.press("d")
    button(page, "Next level").click()
    page.keyboard.press("d")
    in_state(page, "over")
    page.reload()
    in_state(page, "over")
    expect(page.locator(".headline")).to_have_text("Solved")
    process.send_signal(signal.SIGINT)
    assert "stays up until Ctrl-C" in finish(process).out
