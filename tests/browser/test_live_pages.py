"""A hosted game's two pages in real Chromium: the spectator's and the seat's."""

import json
import re
import signal
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.support.data import read_json
from tests.support.hosting import next_frame
from tests.support.pages import PHONE, at_tick, button, drawn, hold, in_state, tick_of
from tests.support.provider import Reply, failure

UNHURRIED = {"turnBudgetMs": 600_000}


def play_turn(seat, say=None):
    number = next_frame(seat, "observation")["id"]
    action = {"actions": [{"do": "moves", "seq": "U"}], "say": say or f"turn {number}"}
    seat.send(json.dumps({"type": "action", "id": number, "action": action}))


def watch(open_page, game, **options):
    return open_page(f"{game.http}/client/global", expect_errors=True, **options)


def seat_page(open_page, game):
    return open_page(
        game.seat_url.replace("ws", "http", 1).replace("/player", "/client/player"),
        expect_errors=True,
    )


def test_a_late_spectator_behind_a_proxy(serve, open_page):
    game, proxy = serve(maxTurns=3, gameOverTicks=48, **UNHURRIED), serve()
    seat = game.seat(policy="bot", kind="scripted")
    play_turn(seat)
    page = open_page(f"{proxy.http}/client/global?address={quote(game.http + '/global')}")
    at_tick(page, 20)
    play_turn(seat)
    at_tick(page, 40)
    assert page.locator(".say").all_text_contents() == ["turn 1", "turn 2"]
    expect(page.locator(".about")).not_to_contain_text("seed")
    play_turn(seat)
    in_state(page, "over")
    expect(page.locator(".about")).to_contain_text("seed 42")


def test_a_spectator_on_a_phone_reads_the_say_and_looks_back_in_peace(serve, open_page):
    game = serve(**UNHURRIED)
    seat = game.seat(policy="bot", kind="scripted")
    for _ in range(6):
        play_turn(seat, "<b>a long thought</b> " * 7)
    next_frame(seat, "turn")
    page = watch(open_page, game, **PHONE)
    at_tick(page, 120)
    expect(page.locator("#speech")).to_contain_text("<b>a long thought</b>")
    for part in (page.locator("#board"), page.locator("#speech"), button(page, "Pause")):
        expect(part).to_be_in_viewport(ratio=1)

    button(page, "Pause").tap()
    in_state(page, "looking-back")
    page.evaluate("feed.scrollTop = 30")
    play_turn(seat)
    expect(page.locator(".turn")).to_have_count(7)
    assert (page.evaluate("feed.scrollTop"), tick_of(page)) == (30, 120)
    button(page, "Back to live").tap()
    in_state(page, "playing")
    assert tick_of(page) == 140


@pytest.mark.parametrize("why", ["HTTP 401", "told to stop"])
def test_the_game_stays_with_the_reason_that_it_has_no_score(serve, open_page, provider, why):
    trouble = failure(401, "private words") if why == "HTTP 401" else Reply(delay=600)
    provider.script = lambda call: trouble if call.number else Reply()
    game = serve(env={"COWORLD_LLM_ENDPOINT": provider.url}, attempt1Ms=600_000, **UNHURRIED)
    page = watch(open_page, game)
    in_state(page, "waiting")
    with game.seat(prompt="private words"):
        at_tick(page, 20)
        if why == "told to stop":
            game.process.send_signal(signal.SIGTERM)
        assert why in game.failure()["message"]
    in_state(page, "over")
    expect(page.locator("#banner")).to_contain_text(why)
    expect(page.locator("#board")).to_be_visible()
    expect(page.locator(".headline")).to_have_text("Unfinished")
    assert "private words" not in page.content()


def test_a_spectator_is_told_that_nobody_registered(serve, open_page):
    game = serve(player_connect_timeout_seconds=0, lobbyJoinTimeoutTicks=0, gameOverTicks=2400)
    expect(watch(open_page, game).locator("#notice")).to_contain_text("no player registered")


def test_both_pages_outlive_their_server_and_meet_the_next(serve, open_page):
    game = serve(**UNHURRIED)
    spectator, person = watch(open_page, game), seat_page(open_page, game)
    button(person, "Take the seat").click()
    button(person, "Send").click()
    at_tick(spectator, 20)
    game.process.kill()
    for page in (spectator, person):
        in_state(page, "disconnected")
        expect(page.locator("#banner")).to_contain_text("server has stopped")
        expect(page.locator(".headline")).to_have_text("Unfinished")
        assert "in play" not in page.inner_text("#viewer").lower()

    another = serve(env={"COGAME_PORT": game.port}, seed=7, **UNHURRIED)
    in_state(spectator, "waiting")
    expect(person.locator("#banner")).to_contain_text("now hosts another", timeout=30_000)
    seen = next_frame(another.seat(policy="bot", kind="scripted"), "observation")["observation"]
    in_state(spectator, "playing")
    cog, *crates = (10 * it["y"] + it["x"] for it in (seen["player"], *seen["boxes"]))
    assert (tick_of(spectator), drawn(spectator)) == (0, (cog, crates))
    expect(spectator.locator(".turn")).to_have_count(0)


def test_the_seat_page_leaves_the_seat_to_the_real_player(serve, open_page):
    game = serve(**UNHURRIED)
    page = seat_page(open_page, game)
    in_state(page, "waiting")
    expect(button(page, "Take the seat")).to_be_visible()
    with game.seat(policy="bot", kind="scripted"):
        expect(page.locator("#notice")).to_contain_text("Another player has the seat")
        expect(page.locator("#notice button")).to_have_count(0)
        game.process.kill()
    in_state(page, "disconnected")
    expect(page.locator("body")).to_contain_text("server has stopped")
    expect(button(page, "Take the seat")).to_have_count(0)


def test_a_failed_game_with_no_failure_file_stays_to_say_why(serve, open_page):
    no_player = {"player_connect_timeout_seconds": 0, "lobbyJoinTimeoutTicks": 0}
    game = serve(env={"COGAME_PLAYER_FAILURE_URI": ""}, gameOverTicks=2400, **no_player)
    expect(seat_page(open_page, game).locator("#notice")).to_contain_text("no player registered")
    assert game.process.poll() is None


def test_the_hosted_seat_sends_plans_and_survives_a_reload(serve, open_page):
    game, proxy = serve(maxTurns=2, **UNHURRIED), serve()
    page = open_page(
        f"{proxy.http}/client/player?address={quote(game.seat_url)}", expect_errors=True
    )
    button(page, "Take the seat").click()
    at_tick(page, 0)
    for key in ("w", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page.locator("polyline.trail")).to_have_count(1)
    expect(page.locator(".detail")).to_contain_text(re.compile(r"sent in 59[0-8]\ss"))
    page.keyboard.press("Enter")
    at_tick(page, 20)
    page.reload()
    at_tick(page, 20)
    hold(page, "s")
    page.keyboard.press("Enter")
    in_state(page, "over")
    button(page, "Link").click()  # the page's address has the seat's token
    expect(page.locator("#share")).to_contain_text("send its replay")
    assert game.results()["fallbackTurns"] == 0
    turns = read_json(game.folder / "replay")["turns"]
    assert [it["plan"]["actions"][0]["seq"] for it in turns] == ["UL", "D"]


def test_a_press_too_many_spends_no_turn_and_the_clock_is_not_denied(serve, open_page):
    page = seat_page(open_page, game := serve(maxTurns=3, **UNHURRIED))
    button(page, "Take the seat").click()
    at_tick(page, 0)
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 1"))  # however slow the machine is
    page.keyboard.press("w")
    page.keyboard.press("Enter")
    at_tick(page, 20)
    expect(page.locator(".detail")).to_contain_text(re.compile(r"sent in \d+\ss"))
    page.keyboard.press("Enter")
    page.locator(".level").first.click()
    expect(page.locator(".detail")).to_contain_text("The clock runs on")
    page.keyboard.press("Escape")
    button(page, "Give up").focus()
    hold(page, "Enter")
    expect(page.locator(".headline")).to_have_text("Give up this level?")
    assert tick_of(page) == 20 and game.process.poll() is None


def test_a_page_takes_back_the_seat_that_its_lost_socket_holds(serve, open_page):
    game = serve(**UNHURRIED)
    page = open_page("about:blank", expect_errors=True)
    page.add_init_script(
        "const Real = WebSocket;"
        "WebSocket = class extends Real { constructor(url) { super(url); window.socket = this } }"
    )
    page.goto(game.seat_url.replace("ws", "http", 1).replace("/player", "/client/player"))
    button(page, "Take the seat").click()
    at_tick(page, 0)
    # As when a phone was offline: the page gives the socket up, and the server never hears of it.
    state = page.evaluate(
        """() => {
          const lost = socket.onclose;
          socket.onclose = socket.onmessage = null;
          Object.defineProperty(socket, "readyState", { value: WebSocket.CLOSED });
          lost();
          return [document.body.dataset.state, document.querySelector(".detail").textContent];
        }"""
    )
    assert state[0] == "disconnected" and "sent in" not in state[1]
    # The clock is shown again only once the server has asked again.
    expect(page.locator(".detail")).to_contain_text(re.compile(r"sent in \d+\ss"), timeout=30_000)
    page.keyboard.press("Enter")
    at_tick(page, 20)
