"""The viewer in real Chromium."""

import gzip
import json
import re
import shutil
import subprocess
import threading
import zlib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sokoban_ladder.game.config import Player
from sokoban_ladder.game.plan import NoPlanReason, Plan
from sokoban_ladder.game.results import EndRule
from sokoban_ladder.ladder import new_episode
from sokoban_ladder.rules.board import ascending
from sokoban_ladder.runs.files import Run
from sokoban_ladder.viewer.page import replay_page
from tests.support.data import DATA, ROOT
from tests.support.games import episode_of, level, open_room, plan, scripted_episode
from tests.support.pages import PHONE, at_tick, cells, drawn, go_to, tick_of
from tests.support.processes import sokoban

BUILD = ROOT / "tools" / "build_replay_viewer.sh"
STATIC = ROOT / "src" / "sokoban_ladder" / "viewer" / "static"
LEAGUE = (DATA / "league" / "replays" / "deadline-1.replay").read_bytes()
BACKGROUND = "getComputedStyle(document.body).backgroundColor"
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline';"
    " img-src data:; connect-src http:"
)
HOSTILE = [
    "</script><script>window.hacked=1</script><!--",
    '<img src=x onerror="window.hacked=1"> &amp; \\u003c $& <!-- presentation -->',
    "\u202e📦 مرحبا",
    "W" * 140,
]


# Autouse, so that they are played before Playwright starts its event loop.
@pytest.fixture(scope="module", autouse=True)
def episode():
    return scripted_episode("pusher", 42)


@pytest.fixture(scope="module", autouse=True)
def late_loss():
    """Its last level, from tick 430, has a fatal push at move 185 of 200."""
    return Run(scripted_episode("pusher", 43)).presentation


def page_url(episode):
    Run(episode).write(Path("out"))
    return Path("out/replay.html").resolve().as_uri()


def viewed(replay):
    Path("game.replay").write_bytes(replay)
    sokoban("view", "game.replay", "--out", "page.html")
    return Path("page.html").resolve().as_uri()


def with_out_of_time(presentation, **field):
    """A page whose levels have the optional `outOfTime` only if it is given."""
    levels = [
        {key: value for key, value in it.items() if key != "outOfTime"} | field
        for it in presentation["levels"]
    ]
    Path("page.html").write_text(replay_page(presentation | {"levels": levels}))
    return Path("page.html").resolve().as_uri()


@pytest.fixture
def page(episode, open_page):
    return open_page(page_url(episode))


def test_the_board_is_the_engines(episode, page):
    for turn in episode.turns:
        room = episode.plays[turn.level].level.room
        for tick, crates in list(turn.numbered_crates())[::-7]:
            go_to(page, tick.number)
            assert drawn(page) == (tick.after.cog, list(crates))
        assert cells(page, ".brick") == list(ascending(room.walls))
        assert cells(page, ".mark") == list(ascending(room.marks))
        assert cells(page, ".dead") == list(ascending(room.dead_squares))
        assert sorted(cells(page, ".parked")) == list(ascending(room.marks & tick.after.crates))
    assert [url.partition("#")[0] for url in page.requested] == [page.url.partition("#")[0]]


def test_markers(page):
    def ticks(kind):
        return page.eval_on_selector_all(
            f".marker[data-kind={kind}]", "all => all.map(it => +it.dataset.tick)"
        )

    assert (ticks("solved"), ticks("fatal"), ticks("deadlock")) == (
        [57, 125],
        [161, 266, 294, 395],
        [161, 266, 309, 430],
    )
    marker = page.get_by_role("button", name="DEADLOCK CREATED, level 6")
    marker.click()
    expect(page.locator("#card")).to_contain_text("Dead square: crate 0 at (4,7)")
    assert (tick_of(page), cells(page, ".lit")) == (430, [74])
    middles = [
        box["x"] + box["width"] / 2
        for box in (it.bounding_box() for it in (marker, page.locator(".playhead")))
    ]
    assert middles[0] == pytest.approx(middles[1], abs=1)


def test_the_winning_line(page):
    page.clock.install()
    page.get_by_role("button", name="FATAL PUSH, level 6").click()
    expect(page.locator("#card")).to_contain_text("Best was crate 2 down, or crate 3 right")
    page.get_by_role("button", name="Play the winning line").click()
    assert tick_of(page) == 394
    page.clock.run_for(30_000)
    assert len(cells(page, ".parked")) == 4
    expect(page.locator(".headline")).to_have_text("Solved")
    page.keyboard.press("Escape")
    assert tick_of(page) == 395


def test_controls(page):
    for key, button, tick in [
        ("ArrowRight", "Next move", 2),
        ("Shift+ArrowRight", "Next turn", 40),
        ("]", "Next marker", 125),
        ("ArrowLeft", "Previous move", 123),
        ("Shift+ArrowLeft", "Previous turn", 97),
        ("[", "Previous marker", 0),
    ]:
        page.keyboard.press(key)
        page.get_by_role("button", name=button).click()
        assert tick_of(page) == tick
    page.keyboard.press("End")
    page.wait_for_url("**#tick=430")
    page.locator(".segments").click(position={"x": 0, "y": 5})
    assert tick_of(page) == 0

    page.keyboard.press("+")
    expect(page.locator(".speed")).to_have_text("2×")
    page.keyboard.press(" ")
    page.wait_for_function("document.getElementById('board').dataset.tick > 3")
    page.get_by_role("button", name="Pause").click()
    paused = tick_of(page)
    page.wait_for_timeout(300)
    assert tick_of(page) == paused

    expect(page.locator(".dead").first).to_be_hidden()
    page.keyboard.press("d")
    expect(page.locator(".dead").first).to_be_visible()


def test_the_theme_survives_a_reload(page):
    light = page.evaluate(BACKGROUND)
    page.keyboard.press("t")
    dark = page.evaluate(BACKGROUND)
    page.reload()
    assert page.evaluate(BACKGROUND) == dark != light


def test_a_hash_set_from_outside_beats_the_pages_own(page):
    page.evaluate("() => { window.setTimeout = (run) => { window.due = run } }")
    page.keyboard.press("ArrowRight")
    page.evaluate("() => { location.hash = 'tick=100'; due() }")
    at_tick(page, 100)


@pytest.mark.parametrize(("tick", "key"), [(430, "Escape"), (320, "w")])
def test_the_winning_line_goes_back_to_where_it_was_entered(episode, open_page, tick, key):
    page = open_page(f"{page_url(episode)}#tick={tick}")
    page.keyboard.press("w")
    assert tick_of(page) == 394
    page.keyboard.press(key)
    assert tick_of(page) == tick


def test_a_link_opens_what_was_shown(episode, open_page):
    page = open_page(page_url(episode), permissions=["clipboard-read", "clipboard-write"])

    def follow_link():
        page.get_by_role("button", name="Link").click()
        expect(page.locator("#share")).to_have_text("Copied the link.")
        link = page.evaluate("navigator.clipboard.readText()")
        shown = [(it.inner_text("#card"), drawn(it)) for it in (page, open_page(link))]
        assert shown[0] == shown[1]
        return link.partition("#")[2]

    page.locator(".level").nth(3).click()
    assert follow_link() == "tick=161&level=4"
    page.keyboard.press("ArrowLeft")
    assert follow_link() == "tick=161"
    for key in ("End", "w", "ArrowRight"):
        page.keyboard.press(key)
    assert follow_link().startswith("tick=430&line=")


def test_a_lost_level_that_the_clock_stopped(open_page):
    page = open_page(viewed(LEAGUE))
    page.keyboard.press("End")
    expect(page.locator(".headline")).to_have_text("Stopped by the clock")
    expect(page.locator(".level[aria-current]")).to_contain_text("stopped by the clock")
    expect(page.get_by_role("button", name="Stopped, level 3, tick 138")).to_be_visible()
    assert "out of steps" not in page.inner_text("#viewer").lower()


@pytest.mark.parametrize(
    ("moves", "settings", "headline", "stop"),
    [
        ("U", {}, "Stopped by a fault", "a fault"),
        ("U", {"max_turns": 1}, "Stopped by the turn cap", "the turn cap"),
        ("U", {"level_turn_cap": 1}, "Out of steps", "a fault"),
        ("RRRR", {}, "Solved", "a fault"),
    ],
)
def test_the_last_step_says_what_stopped_the_episode(open_page, moves, settings, headline, stop):
    game = episode_of(open_room(), open_room(), **settings)
    game.play(plan(moves))
    game.stop(EndRule.FAULT)
    page = open_page(page_url(game))
    page.keyboard.press("End")
    expect(page.locator(".headline")).to_have_text(headline)
    expect(page.locator("#card")).to_contain_text(f"by {stop}")


def test_a_league_replay_with_a_fallback_turn(open_page):
    # Turn 5, whose one push lost level 2, is given to the league's fallback solver.
    header = b"\x02\x47\0\0\0\x05\0\x01\0"
    replay = LEAGUE.replace(header + b"\1", header + b"\2")
    page = open_page(viewed(replay.replace(b'"fallbackTurns":0', b'"fallbackTurns":1')))
    page.get_by_role("button", name="No usable reply, level 2").click()
    assert tick_of(page) == 72
    expect(page.locator("#card")).to_contain_text("The league's fallback solver played this turn")
    expect(page.locator(".level[aria-current]")).to_contain_text("no usable reply")
    expect(page.get_by_role("button", name="FATAL PUSH, level 2")).to_have_count(0)
    expect(page.locator(".turn[aria-current] .push")).not_to_have_attribute("data-kind", "fatal")


def test_winnable_is_said_only_when_the_moves_are_enough(late_loss, open_page):
    page = open_page(with_out_of_time(late_loss))
    for tick, words in [
        (20, "move 20, 180 left.*Still winnable"),
        (425, "Still winnable"),
        (600, "move 170, 30 left.*may not be enough"),
        (614, "move 184, 16 left.*Too few moves for the winning line"),
        (615, "before that push, 16 moves left: too few"),
    ]:
        go_to(page, tick)
        expect(page.locator("#card")).to_contain_text(re.compile(words))
    page.clock.install()
    page.keyboard.press("w")
    page.clock.run_for(30_000)
    expect(page.locator("#card")).to_contain_text(re.compile("too late.*only 16 moves left"))


def test_out_of_time_is_exact(late_loss, open_page):
    page = open_page(with_out_of_time(late_loss, outOfTime=600))
    for tick, headline in [(599, "Still winnable"), (600, "Too few moves left")]:
        go_to(page, tick)
        expect(page.locator(".headline")).to_have_text(headline)


def test_fewer_moves_left_than_pushes(open_page):
    game = episode_of(open_room(), level_turn_cap=1)
    game.play(plan())
    page = open_page(f"{page_url(game)}#tick=18")
    expect(page.locator("#card")).to_contain_text("2 moves left: too few to solve it")


def test_arrows_are_on_the_board_where_they_apply(page):
    for tick in (288, 395):  # a slow push, and a fatal one
        go_to(page, tick)
        assert cells(page, ".arrow") == []
        (stood,) = cells(page, ".ghost")
        page.get_by_role("button", name="Best pushes").click()
        arrows, (_, standing) = cells(page, ".arrow"), drawn(page)
        assert tick_of(page) == tick - 1 and stood in standing
        assert arrows and set(arrows) <= set(standing)
    assert arrows == [72, 75]


def test_a_tap_on_a_phone_shows_the_board_and_the_verdict(episode, open_page):
    page = open_page(page_url(episode), **PHONE)
    fatal = page.get_by_role("button", name="FATAL PUSH, level").all()
    expect(fatal[0]).to_be_in_viewport(ratio=1)
    targets = [*fatal, page.locator(".level").nth(3), page.locator(".move").first]
    for target, tick in zip(targets, [161, 266, 294, 395, 161, 162], strict=True):
        target.tap()
        assert tick_of(page) == tick
        for part in ("#board", "#card"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_no_marker_covers_another(open_page):
    game = episode_of(open_room(), *[level("#####", "#@$.#", "#####")] * 3, open_room())
    for turn in [None] * 10 + [plan("R")] * 3 + [None] * 10:
        game.play(turn)
    page = open_page(page_url(game))
    page.set_viewport_size(PHONE["viewport"])
    expect(page.locator(".marker")).to_have_count(25)
    page.locator(".markers").scroll_into_view_if_needed()
    page.wait_for_function(
        """() => [...document.querySelectorAll(".marker")].every((marker) => {
          const { left, right, top } = marker.getBoundingClientRect();
          const hit = (x) => document.elementFromPoint(x, top + 5)?.closest(".marker") === marker;
          return right - left > 12 && hit(left + 1.5) && hit(right - 1.5);
        })"""
    )


def test_the_keys_are_listed(page):
    keys = page.get_by_label("Keys")
    expect(keys).to_be_hidden()
    page.get_by_role("button", name="Keys").click()
    expect(keys).to_be_in_viewport(ratio=1)
    expect(keys).to_contain_text("Shift+→Next turn")
    page.keyboard.press("Escape")
    expect(keys).to_be_hidden()
    page.keyboard.press("?")
    expect(keys).to_be_visible()


@pytest.mark.parametrize(("motion", "slides"), [("reduce", False), ("no-preference", True)])
def test_reduced_motion(episode, open_page, motion, slides):
    page = open_page(page_url(episode), reduced_motion=motion)
    page.keyboard.press("ArrowRight")
    duration = page.eval_on_selector(".cog", "it => getComputedStyle(it).transitionDuration")
    assert (duration != "0s") == slides


@pytest.mark.parametrize(("width", "height"), [(360, 700), (480, 320), (800, 600), (1280, 720)])
def test_hostile_text_stays_text_and_fits(open_page, width, height):
    game = episode_of(open_room(), level("#####", "#@$.#", "#####", title=HOSTILE[0]))
    game.player = Player(label=HOSTILE[1])
    for text in HOSTILE:
        game.play(Plan(say=text, notes=text, overflow=2))
    game.play(None, misses=(NoPlanReason.CUT_OFF, NoPlanReason.REFUSAL))
    game.stop(EndRule.FAULT, HOSTILE[3])
    page = open_page(page_url(game), viewport={"width": width, "height": height})
    assert (
        page.locator(".say").all_text_contents()
        == HOSTILE
        == page.locator(".notes bdi").all_text_contents()
    )
    expect(page.locator(".policy")).to_have_text(HOSTILE[1][:64])
    expect(page.locator(".levels")).to_contain_text(HOSTILE[0])
    expect(page.locator(".turns")).to_contain_text("dropped: 2 entries: only the first 8")
    expect(page.locator(".turns")).to_contain_text("cut off at the token limit, then refusal")
    expect(page.locator(".marker[data-kind=missed]")).to_have_attribute("data-tick", "81")
    assert page.evaluate("window.hacked") is None and len(page.requested) == 1
    assert page.evaluate(
        "[document.documentElement, feed, scoreboard].every(it => it.scrollWidth <= it.clientWidth)"
    )


def test_the_longest_page_is_small_and_its_seed_exact(open_page):
    game = new_episode(2**63 - 1)
    while not game.done:
        game.play(plan(*[{"do": "wait"}] * 8, say="📦" * 140, notes="<" * 320))
    page = open_page(page_url(game))
    assert len(game.hashes) == 1200 and Path("out/replay.html").stat().st_size < 300_000
    expect(page.locator(".about")).to_contain_text("seed 9223372036854775807")


def test_an_episode_with_no_turn(open_page):
    game = new_episode(1)
    game.stop(EndRule.FAULT, "the provider gave no answer")
    page = open_page(page_url(game))
    page.keyboard.press("]")
    expect(page.locator(".ending")).to_contain_text("the provider gave no answer")


class Host(SimpleHTTPRequestHandler):
    """Serves as the platform does: only replays allow other origins, and scripts must be inline."""

    def end_headers(self):
        if self.path.endswith(".replay"):
            self.send_header("Access-Control-Allow-Origin", "*")
        if self.path.startswith("/bundle/"):
            self.send_header("Content-Security-Policy", POLICY)
        super().end_headers()

    def do_GET(self):
        if self.path == "/stalled.replay":
            self.send_response(200)
            self.send_header("Content-Type", "application/octet-stream")
            self.end_headers()
            self.wfile.write(b"{")
        if self.path in ("/stalled.replay", "/silent.replay"):
            self.rfile.read()  # until the browser hangs up
        else:
            super().do_GET()


@pytest.fixture
def site(tmp_path):
    """`host.html` has the bundle in a sandboxed frame, and hands it its own query."""
    subprocess.run([BUILD, tmp_path / "bundle"], check=True)
    Path("host.html").write_text(
        "<link rel=icon href=data:,>"
        "<script>heard = []; onmessage = (it) => heard.push(it.data)</script>"
        "<iframe sandbox=allow-scripts width=900 height=600></iframe>"
        "<script>document.querySelector('iframe').src ="
        " 'bundle/index.html' + decodeURIComponent(location.search.slice(1))</script>"
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_every_import_names_an_export(site, open_page):
    # The page's own linking would leave such a name undefined; the browser's refuses it.
    shutil.copytree(STATIC, "static")
    page = open_page(f"{site}/static/index.html", expect_errors=True)
    for entry in STATIC.glob("open-*.js"):
        error = page.evaluate("url => import(url).then(() => '', String)", f"./{entry.name}")
        assert "module" not in error


def test_two_boards_of_any_size_share_nothing(site, open_page):
    shutil.copytree(STATIC, "static")
    page = open_page(f"{site}/static/index.html")
    labels = page.evaluate(
        """async () => {
          const { createBoard } = await import("./board.js");
          const { svg } = await import("./dom.js");
          const { gridOf } = await import("./grid.js");
          const elements = [svg("svg"), svg("svg")];
          elements.map(createBoard).forEach((board, n) => {
            const grid = gridOf({ width: 5 + n, height: 3 });
            const level = { grid, walls: [0], marks: [9], dead: [], start: [7, 8] };
            board.draw({ level, frame: level.start, numbers: [0], facing: "D" });
          });
          return elements.map((it) => [it.ariaLabel, it.querySelectorAll(".floor").length]);
        }"""
    )
    assert labels == [["Cog at (2,1), crates at (3,1)", 14], ["Cog at (1,1), crates at (2,1)", 17]]


def short_replay():
    game = episode_of(open_room())
    game.play(plan("RRRR"))
    return Run(game).files["replay.json"].encode()


def last_word(page):
    page.wait_for_function("heard.some(it => ['ready', 'error'].includes(it.type))")
    heard = page.evaluate("heard")
    assert heard[0]["type"] == "loading" and {it["src"] for it in heard} == {"coworld-replay"}
    return heard[-1]


@pytest.mark.parametrize(
    ("mark", "pack"), [("%23", bytes), ("?", gzip.compress), ("%23", zlib.compress)]
)
def test_the_bundle_autoplays_and_loops(site, open_page, mark, pack):
    Path("game.replay").write_bytes(pack(short_replay()))
    page = open_page(f"{site}/host.html?{mark}replay={site}/game.replay")
    assert last_word(page)["type"] == "ready"
    for tick in (4, 0):
        page.frames[1].wait_for_function(f"() => board.dataset.tick == {tick}")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (None, "could not be fetched (HTTP 404)"),
        (lambda it: it[:500], "damaged"),
        (lambda _: b"<!doctype html><title>Report</title>", "no replay in it"),
        (lambda _: b"#####", "not a Sokoban ladder replay"),
        (lambda it: gzip.compress(it)[:500], "damaged"),
        (lambda it: it.replace(b'"frames":[[', b'"frames":[["x",'), "damaged"),
        (lambda it: it.replace(b'"version":2', b'"version":3'), "newer"),
        (lambda it: json.dumps(json.loads(it) | {"presentation": None}).encode(), "sokoban view"),
        (lambda _: LEAGUE, "sokoban view"),
        (lambda _: gzip.compress(bytes(17 << 20)), "over the limit"),
    ],
)
def test_the_bundle_fails_visibly(site, open_page, damage, message):
    if damage:
        Path("game.replay").write_bytes(damage(short_replay()))
    page = open_page(f"{site}/host.html?%23replay={site}/game.replay", expect_errors=True)
    assert message in last_word(page)["message"]
    expect(page.frames[1].locator("#notice")).to_contain_text(message)


def drop(page, text):
    transfer = page.evaluate_handle(
        "text => { const d = new DataTransfer(); d.items.add(new File([text], 'r')); return d }",
        text,
    )
    page.dispatch_event("body", "drop", {"dataTransfer": transfer})


@pytest.mark.parametrize("name", ["replay.json", "replay.html"])
def test_the_bundle_takes_a_dropped_file(site, open_page, episode, name):
    page = open_page(f"{site}/bundle/index.html")
    drop(page, Run(episode).files[name])
    expect(page.locator(".score")).to_have_text("2,170,275")


@pytest.mark.parametrize("name", ["silent.replay", "stalled.replay"])
def test_the_bundle_gives_up_on_a_silent_server(site, open_page, name):
    page = open_page("about:blank")
    page.clock.install()
    with page.expect_event(
        "response" if name == "stalled.replay" else "request", lambda it: it.url == f"{site}/{name}"
    ):
        page.goto(f"{site}/bundle/index.html#replay={site}/{name}")
    page.clock.run_for(21_000)
    expect(page.locator("#notice")).to_contain_text("no answer for 20 seconds")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#notice")).to_contain_text("Loading…")

    # The download that was left behind must not take the place of a file that is dropped.
    drop(page, (DATA / "stored/v1/replay.json").read_text())
    expect(page.locator(".score")).to_have_text("2,170,275")
    with page.expect_event("requestfailed"):
        page.clock.run_for(21_000)
    expect(page.locator("#notice")).to_be_hidden()


def test_a_dropped_file_has_no_link(site, open_page, episode):
    Path("game.replay").write_bytes(short_replay())
    page = open_page(f"{site}/bundle/index.html#replay={site}/game.replay&tick=2")
    at_tick(page, 2)
    drop(page, Run(episode).files["replay.json"])
    expect(page.locator(".score")).to_have_text("2,170,275")
    page.keyboard.press("End")
    page.get_by_role("button", name="Link").click()
    expect(page.locator("#share")).to_contain_text("has no link. Send the file, and say tick 430")
    assert page.url == f"{site}/bundle/index.html"


def test_the_controls_work_in_a_sandboxed_frame(site, open_page):
    Path("game.replay").write_bytes(short_replay())
    address = f"{site}/host.html?%23replay={site}/game.replay"
    page = open_page(address, expect_errors=True, reduced_motion="reduce")  # of the clipboard
    assert last_word(page)["type"] == "ready"
    frame = page.frames[1]
    assert frame.evaluate("origin") == "null"
    light = frame.evaluate(BACKGROUND)
    for button in ("Theme", "Next move", "Link"):
        frame.get_by_role("button", name=button).click()
    assert frame.evaluate(BACKGROUND) != light
    at_tick(
        open_page(frame.get_by_label("Copy this link").input_value(), reduced_motion="reduce"), 1
    )
    assert last_word(page)["type"] == "ready"


@pytest.mark.parametrize("holds_bundle", [True, False])
def test_the_build_recreates_its_folder_and_deletes_only_its_own_page(episode, holds_bundle):
    def files(folder):
        return {it.name: it.read_bytes() for it in Path(folder).iterdir()}

    Run(episode).write(Path("bundle"))
    if not holds_bundle:
        Path("bundle/replay.html").rename("bundle/index.html")
    users = files("bundle")
    if holds_bundle:
        subprocess.run([BUILD, "earlier"], check=True)
        Path("earlier/index.html").rename("bundle/index.html")
    for _ in range(2):
        subprocess.run([BUILD, "bundle"], check=True)
        assert list(files("bundle")) == ["index.html"]
        assert [files(it) for it in Path().glob("bundle.before-*/bundle")] == [users]


def test_the_build_refuses_the_current_folder(tmp_path):
    Path("thesis.txt").touch()
    assert subprocess.run([BUILD, tmp_path], check=False).returncode == 2
