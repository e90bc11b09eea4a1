"""Make one self-contained page out of the static viewer."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Literal

from sokoban_ladder.viewer.presentation import Json

STATIC = Path(__file__).with_name("static")
_LOADER = '<script src="open-url.js"></script>'


def asset(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


@cache
def page(entry: Literal["open-embedded", "open-live", "open-seat"]) -> str:
    """`index.html` with its files inlined, and another script to say what it shows."""
    html = asset("index.html").replace(_LOADER, f'<script src="{entry}.js"></script>')
    html = re.sub(
        r'<link rel="stylesheet" href="(.+?)">', lambda m: f"<style>{asset(m[1])}</style>", html
    )
    return re.sub(r'<script src="(.+?)">', lambda m: f"<script>{asset(m[1])}", html)


def compact(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def replay_page(presentation: Json) -> str:
    data = compact(presentation).replace("<", "\\u003c")
    block = f'<script type="application/json" id="presentation">{data}</script>'
    return page("open-embedded").replace("<!-- presentation -->", block, 1)
