"""A 1,200-tick page, every turn with a full `say` and `notes`"""

import statistics
from pathlib import Path

from bench.measure import show, size
from sokoban_ladder import new_episode
from sokoban_ladder.runs.finished_run import Run
from tests.support.games import plan
from tests.support.pages import launch_chromium

# Two animation frames after the board is filled in, it is on the screen.
_WATCH = """addEventListener("DOMContentLoaded", () => requestAnimationFrame(() =>
  requestAnimationFrame(() => { if (board.dataset.tick) window.drawnAt = performance.now(); })))"""


def measure(_):
    from playwright.sync_api import sync_playwright

    episode = new_episode(1)
    while not episode.done:
        episode.play(plan(*[{"do": "wait"}] * 8, say="📦" * 140, notes="📦" * 320))
    Run(episode).write(Path("longest"))
    file = Path("longest/replay.html").resolve()
    show("size", f"{file.stat().st_size / 1000:.0f} KB")

    times = []
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        for _ in range(size(5, 1)):
            page = browser.new_page()
            page.add_init_script(_WATCH)
            page.goto(file.as_uri())
            times.append(page.wait_for_function("window.drawnAt").json_value())
            page.close()
    show("first frame, median of 5", f"{statistics.median(times):.0f} ms")
