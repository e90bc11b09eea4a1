"""The viewer as one self-contained page.

Run as a script, it prints the static bundle's page. It imports only the standard library, so that
the bundle builds with nothing installed.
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
    return (STATIC / name).read_text(encoding="utf-8")


def _script(entry: str) -> str:
    """A module and all that it imports as one script, each in a scope of its own.

    A page on disk or in a sandboxed frame may not fetch modules, and the platform's content
    security policy forbids them as `data:` or `blob:` URLs.
    """
    scopes: dict[str, str] = {}

    def add(name: str) -> None:
        source = asset(name)
        for _, imported in _IMPORT.findall(source):
            if imported not in scopes:
                add(imported)
        exports = ", ".join(export for _, export in _EXPORT.findall(source))
        body = _EXPORT.sub(r"\1", _IMPORT.sub(r'const \1 = modules["\2"];', source))
        scopes[name] = f'modules["{name}"] = (() => {{\n{body}return {{ {exports} }};\n}})();\n'

    add(entry)
    return f"const WORDS = {WORDS.read_text(encoding='utf-8')}, modules = {{}};\n" + "".join(
        scopes.values()
    )


@cache
def page(
    entry: Literal["open-embedded", "open-live", "open-puzzle", "open-seat", "open-url"],
) -> str:
    """`index.html` with its styles inlined, and the module that says what it shows."""
    html = _STYLESHEET.sub(lambda link: f"<style>{asset(link[1])}</style>", asset("index.html"))
    script = f'<script type="module" data-entry="{entry}">\n{_script(f"{entry}.js")}</script>'
    return html.replace("<!-- script -->", script, 1)


def compact(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def replay_page(
    presentation: Mapping[str, object],
    entry: Literal["open-embedded", "open-puzzle"] = "open-embedded",
) -> str:
    data = compact(presentation).replace("<", "\\u003c")
    block = f'<script type="application/json" id="presentation">{data}</script>'
    return page(entry).replace("<!-- presentation -->", block, 1)


if __name__ == "__main__":
    sys.stdout.buffer.write(page("open-url").encode())
