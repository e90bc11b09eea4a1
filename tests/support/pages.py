"""These helpers start Chromium, and read what the viewer has drawn."""

import shutil
from pathlib import Path
from urllib.parse import urldefrag, urlsplit
from urllib.request import url2pathname

PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True}
_CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser")  # the lightest first
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-gpu",
]


def launch_chromium(playwright):
    path = next(filter(None, map(shutil.which, _CHROMIUMS)), None)
    return playwright.chromium.launch(executable_path=path, args=_QUIET)


def cells(page, selector):
    return page.eval_on_selector_all(selector, "all => all.map(it => +it.dataset.cell)")


def tick_of(page):
    return int(page.get_attribute("#board", "data-tick"))


def at_tick(page, tick):
    page.wait_for_selector(f'#board[data-tick="{tick}"]', state="attached")


def go_to(page, tick):
    page.evaluate("tick => location.hash = `tick=${tick}`", tick)
    at_tick(page, tick)


def drawn(page):
    """The cog's cell and the crates' by their painted numbers, from where the pieces are placed."""
    cog, crates = page.evaluate(
        """() => {
          const shown = document.getElementById("board").viewBox.baseVal;
          const width = Math.max(shown.width, shown.height) <= 1000 ? 10 : shown.width / 100;
          const cell = (piece) => {
            const { e: x, f: y } = new DOMMatrix(piece.style.transform);
            return Math.floor(x / 100) + width * Math.floor(y / 100);
          };
          const crates = [...document.querySelectorAll(".crate")];
          const cog = document.querySelector(".cog");
          return [cell(cog), crates.map((it) => [it.textContent, cell(it)])];
        }"""
    )
    return cog, [cell for _, cell in sorted(crates)]


def nothing_is_cut_off(page):
    return page.evaluate(
        """() => [...document.querySelectorAll(".panel")].every((panel) => {
          const edge = Math.min(panel.getBoundingClientRect().right, innerWidth);
          const parts = [...panel.querySelectorAll("td, th, a, p, svg")];
          return parts.every((it) => it.getBoundingClientRect().right <= edge + 0.5);
        })"""
    )


def follow_every_link(page, came_from=None):
    """Check that each link of an open page leads to a file or to a part of it, and return them.

    The last page that it links to is opened too, and must link to nothing that is missing.
    """
    links = page.eval_on_selector_all("a[href]", "links => links.map((link) => link.href)")
    pages = []
    for link in links:
        url, fragment = urldefrag(link)
        assert Path(url2pathname(urlsplit(url).path)).is_file(), link
        if url == urldefrag(page.url).url:
            assert not fragment or page.locator(f"[id='{fragment}']").count() == 1, link
        elif url.endswith(".html") and url != came_from:
            pages.append(link)
    if pages:
        here = urldefrag(page.url).url
        page.goto(pages[-1])
        page.wait_for_selector(".policy")
        follow_every_link(page, came_from=here)
    return links


def touch(page, x, y, dx, dy, steps=6):
    session = page.context.new_cdp_session(page)
    for n in range(steps + 1):
        point = {"x": x + dx * n / steps, "y": y + dy * n / steps}
        session.send(
            "Input.dispatchTouchEvent",
            {"type": "touchMove" if n else "touchStart", "touchPoints": [point]},
        )
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def in_state(page, state):
    page.wait_for_selector(f'body[data-state="{state}"]', state="attached")


def button(page, name):
    return page.get_by_role("button", name=name)


def hold(page, key, repeats=30):
    for _ in range(repeats):
        page.keyboard.down(key)
