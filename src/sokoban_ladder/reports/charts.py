"""This module saves charts as SVG and PDF files, and prepares them to be embedded in a page."""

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
    """A `ShownChart` holds a drawn chart's SVG markup and a link to its files, for an HTML page."""

    chart: Chart
    svg: str  # the markup to embed, which suits both the light and the dark theme
    link: str  # the URL of its files from the page, without the suffix


def write_charts(charts: Iterable[Chart], place: Path, page: Path) -> list[ShownChart]:
    """Save each chart as SVG and PDF in the folder `place`, and return them ready to embed.

    `page` is the HTML file that will show them, and their links are relative to it. A chart with no
    curves is skipped.
    """
    shown = []
    for chart in charts:
        if not chart.curves:
            continue
        # Matplotlib is slow to import, so it is loaded only when there is something to draw.
        from sokoban_ladder.reports.drawing import drawn

        files, titles = drawn(chart)
        for suffix, content in files.items():
            with writing(place / f"{chart.name}.{suffix}", replace=True) as file:
                file.write(content)
        link = quote((place / chart.name).relative_to(page.parent).as_posix(), errors="replace")
        shown.append(ShownChart(chart, svg=_inline(chart, files["svg"], titles), link=link))
    return shown


def _inline(chart: Chart, svg: bytes, titles: dict[str, str]) -> str:
    """Return a chart's SVG file as markup to embed in an HTML page.

    `titles` maps the SVG id of each plotted point to its tooltip.
    """
    root = ElementTree.fromstring(svg)
    for element in root.findall("{*}metadata") + root.findall("{*}defs[{*}style]"):
        root.remove(element)  # its style sheet would apply to the whole page
    for element in list(root.iter()):
        # HTML needs no XML namespaces.
        element.tag = element.tag.partition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.items()}
        if style := element.get("style"):
            element.set("style", _COLOUR.sub(_in_either_theme, style))
        # The ids would repeat among a page's charts, so each becomes a class.
        if element.tag == "g" and (group_id := element.attrib.pop("id", "")):
            element.set("class", group_id.rstrip("0123456789_-"))
            if group_id in titles:
                tooltip = ElementTree.SubElement(element, "title")
                tooltip.text = printable(encodable(titles[group_id]))
    description = f"{chart.y.label}, by {chart.x.label}" if chart.y else chart.x.label
    root.attrib = {"class": "chart", "viewBox": root.attrib["viewBox"], "role": "img"}
    root.set("aria-label", description)
    return ElementTree.tostring(root, "unicode")


def _in_either_theme(colour: re.Match[str]) -> str:
    """Return a CSS `light-dark()` value that makes a chart's colour follow the page's theme.

    `colour` is a regex match of the colour as it is drawn on a light page.
    """
    return f"light-dark({colour[0]}, {IN_THE_DARK[colour[0]]})"
