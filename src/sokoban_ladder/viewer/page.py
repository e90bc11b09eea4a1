"""This module builds the viewer as one self-contained HTML page.

Run as a script, it prints the page that the platform uses to show replays. It imports only the
standard library, so that this page builds with nothing installed.
"""

import json
import re
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal

STATIC = Path(__file__).with_name("static")
WORDS = Path(__file__).parents[1] / "common" / "words.json"

# ESLint holds the modules to these two forms.
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(.+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|class|const) (\w+))", re.MULTILINE)
_STYLESHEET = re.compile(r'<link rel="stylesheet" href="(.+?)">')


def asset(name: str) -> str:
    """Return the text of a file in the viewer's `static` folder."""
    return (STATIC / name).read_text(encoding="utf-8")


def _script(entry: str) -> str:
    """Return one script that bundles the JavaScript module `entry` and all that it imports.

    Each module keeps its own scope. Bundling is needed because a page on disk or in a sandboxed
    frame may not fetch modules. Embedding them as `data:` or `blob:` URLs would not work either,
    since the website that hosts replays blocks those.
    """
    scopes: dict[str, str] = {}

    def add(name: str) -> None:
        source = asset(name)
        for _, imported in _IMPORT.findall(source):
            if imported not in scopes:
                add(imported)
        exports = ", ".join(export for _, export in _EXPORT.findall(source))
        body = _IMPORT.sub(r'const \1 = modules["\2"];', source)
        body = _EXPORT.sub(r"\1", body)
        scopes[name] = f'modules["{name}"] = (() => {{\n{body}return {{ {exports} }};\n}})();\n'

    add(entry)
    words = WORDS.read_text(encoding="utf-8")
    return f"const WORDS = {words}, modules = {{}};\n" + "".join(scopes.values())


@cache
def page(
    entry: Literal["open-embedded", "open-live", "open-puzzle", "open-seat", "open-url"],
) -> str:
    """Return `index.html` with its styles and scripts inlined.

    `entry` names the JavaScript module that starts the page, and so decides what it shows.
    """
    html = _STYLESHEET.sub(lambda link: f"<style>{asset(link[1])}</style>", asset("index.html"))
    script = f'<script type="module" data-entry="{entry}">\n{_script(f"{entry}.js")}</script>'
    return html.replace("<!-- script -->", script, 1)


def compact(data: object) -> str:
    """Return `data` as JSON with no spaces."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def replay_page(
    presentation: Mapping[str, object],
    entry: Literal["open-embedded", "open-puzzle"] = "open-embedded",
) -> str:
    """Return an HTML page that shows a replay or a puzzle, and needs no server.

    `presentation` is the JSON data to draw, which is embedded in the page. `entry` names the
    JavaScript module that starts the page.
    """
    # With "<" escaped, no text in the data can close the script element.
    data = compact(presentation).replace("<", "\\u003c")
    block = f'<script type="application/json" id="presentation">{data}</script>'
    return page(entry).replace("<!-- presentation -->", block, 1)


if __name__ == "__main__":
    sys.stdout.buffer.write(page("open-url").encode())
