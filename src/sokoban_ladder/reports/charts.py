"""A page's charts: written beside it for paper, and set in it for either theme."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote
from xml.etree import ElementTree

from sokoban_ladder.common.files import writing
from sokoban_ladder.common.text import encodable, printable
from sokoban_ladder.reports.colours import IN_THE_DARK
from sokoban_ladder.tasks.display import Chart

_COLOUR = re.compile("|".join(IN_THE_DARK))


class ShownChart(NamedTuple):
    """`link` leads from the page to its files, but for their suffix."""

    chart: Chart
    svg: str
    link: str


def write_charts(charts: Iterable[Chart], place: Path, page: Path) -> list[ShownChart]:
    shown = []
    for chart in (chart for chart in charts if chart.curves):
        from sokoban_ladder.reports.drawing import drawn

        files, titles = drawn(chart)
        for suffix, content in files.items():
            with writing(place / f"{chart.name}.{suffix}", replace=True) as file:
                file.write(content)
        link = quote((place / chart.name).relative_to(page.parent).as_posix(), errors="replace")
        shown.append(ShownChart(chart, _inline(chart, files["svg"], titles), link))
    return shown


def _inline(chart: Chart, svg: bytes, titles: dict[str, str]) -> str:
    root = ElementTree.fromstring(svg)
    for part in root.findall("{*}metadata") + root.findall("{*}defs[{*}style]"):
        root.remove(part)  # its style sheet would apply to the whole page
    for part in [*root.iter()]:
        part.tag = part.tag.partition("}")[2]
        part.attrib = {name.rpartition("}")[2]: value for name, value in part.items()}
        if style := part.get("style"):
            part.set("style", _COLOUR.sub(_in_either_theme, style))
        if part.tag == "g" and (name := part.attrib.pop("id", "")):
            part.set("class", name.rstrip("0123456789_-"))
            if name in titles:
                ElementTree.SubElement(part, "title").text = printable(encodable(titles[name]))
    about = f"{chart.y.label}, by {chart.x.label}" if chart.y else chart.x.label
    root.attrib = {"class": "chart", "viewBox": root.attrib["viewBox"], "role": "img"}
    root.set("aria-label", about)
    return ElementTree.tostring(root, "unicode")


def _in_either_theme(colour: re.Match[str]) -> str:
    return f"light-dark({colour[0]}, {IN_THE_DARK[colour[0]]})"
