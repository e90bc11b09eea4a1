"""The main path of each page in Firefox, which is driven through WebDriver BiDi."""

import json
import shutil
import subprocess
from itertools import count
from pathlib import Path

import pytest
from websockets.sync.client import connect

from sokoban_ladder import exam, run
from tests.support.processes import start, wait_until

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = pytest.mark.skipif(not FIREFOX, reason="needs Firefox")


class Tab:
    def __init__(self, socket):
        self._socket, self._ids, self.errors = socket, count(), []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        while (said := json.loads(self._socket.recv(60)))["type"] == "event":
            self.errors += [said["params"]["text"]] * (said["params"]["type"] == "javascript")
        return said.get("result", {})

    def open(self, url):
        url = url.resolve().as_uri() if isinstance(url, Path) else url
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, script):
        target = {"context": self._context}
        found = self._send("script.evaluate", expression=script, target=target, awaitPromise=True)
        return found.get("result", {}).get("value")

    def press(self, key):
        strokes = [{"type": it, "value": key} for it in ("keyDown", "keyUp")]
        keys = {"type": "key", "id": "keys", "actions": strokes}
        self._send("input.performActions", context=self._context, actions=[keys])

    def click(self, selector):
        self.evaluate(f"document.querySelector({selector!r}).click()")

    def shows(self, words):
        return wait_until(lambda: words in (self.evaluate("document.body.innerText") or ""), 20)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    flags = "--headless", "--remote-debugging-port", "0", "--profile", tmp_path_factory.mktemp("ff")
    with subprocess.Popen([FIREFOX, *flags], stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(it for it in process.stderr if "listening on" in it).split()[-1]
            with connect(f"{url}/session", proxy=None) as socket:
                yield Tab(socket)
        finally:
            process.terminate()


@pytest.fixture
def tab(firefox):
    yield firefox
    assert firefox.errors == []


def test_the_viewer(tab):
    run("pusher", seed=42, out="out")
    tab.open(Path("out/replay.html"))
    tab.click(".marker[data-kind=fatal]")
    assert tab.shows("That push was fatal")
    tab.press("w")
    assert tab.shows("The winning line")


def test_a_report_and_its_puzzle(tab):
    exam("pusher", puzzles=4, out="e")
    tab.open(Path("e/report.html"))
    assert tab.shows("pushes from solved")
    tab.click("#puzzle-2 a")
    assert tab.shows("Best:")
    tab.click(".back")
    assert tab.shows("By pushes from solved")


def test_a_person_plays(tab):
    Path("level").write_text("#####\n#@$.#\n#####")
    with start("play", "--levels", "level", "--out", "out", program="sokoban") as process:
        try:
            tab.open(process.stdout.readline().split()[-1])
            assert tab.shows("200 moves left")
            tab.press("d")
            assert tab.shows("The episode is over")
        finally:
            process.kill()


def test_a_spectator(tab, serve):
    game = serve(gameOverTicks=2400)
    tab.open(f"{game.http}/client/global")
    assert tab.shows("Waiting for the player")
    with game.seat(policy="bot", kind="scripted", scripted="pusher"):
        assert tab.shows("with 2,170,275 points")
