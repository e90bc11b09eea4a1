"""The viewer as a static bundle, served from another site."""

import gzip
import json
import shutil
import subprocess
import threading
import zlib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sokoban_ladder.runs.finished_run import Run
from tests.support.data import DATA, ROOT
from tests.support.games import episode_of, open_room, plan, scripted_episode
from tests.support.pages import at_tick

BUILD = ROOT / "tools" / "build_replay_viewer.sh"
STATIC = ROOT / "src" / "sokoban_ladder" / "viewer" / "static"
LEAGUE = (DATA / "league" / "replays" / "deadline-1.replay").read_bytes()
BACKGROUND = "getComputedStyle(document.body).backgroundColor"
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline';"
    " img-src data:; connect-src http:"
)


@pytest.fixture(scope="module", autouse=True)
def episode():
    return scripted_episode("pusher", 42)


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
          const { layOut } = await import("./steps.js");
          const elements = [svg("svg"), svg("svg")];
          elements.map(createBoard).forEach((board, n) => {
            const room = { width: 5 + n, height: 3, walls: [0], marks: [9], dead: [] };
            board.draw(layOut({ levels: [{ ...room, start: [7, 8], turns: [] }] }).steps[0]);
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
        (lambda it: it.replace(b'"changes":[[', b'"changes":[["x",'), "damaged"),
        (lambda it: it.replace(b'"changes":[[', b'"changes":[[11,9,'), "damaged"),
        (lambda it: it.replace(b'"changes":[[', b'"frames":[['), "damaged"),
        (lambda it: it.replace(b'"version":2', b'"version":99'), "newer"),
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
