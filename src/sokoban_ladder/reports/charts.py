"""This module saves charts as SVG and PDF files, and prepares them to be embedded in a page."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote
from xml.etree import ElementTree

from sokoban_ladder.common.files import writing
from sokoban_ladder.common.text import encodable, printable
from sokoban_ladder.reports.colours import IN_THE_DARK, in_either_theme
from sokoban_ladder.tasks.display import Chart

_COLOUR = re.compile("|".join(IN_THE_DARK))
_POINTS_IN_AN_INCH = 72
_MOST_LACKING_SHOWN = 8


class ShownChart(NamedTuple):
    """A `ShownChart` holds a drawn chart's SVG markup and a link to its files, for an HTML page."""

    chart: Chart
    svg: str  # the markup to embed, which suits both the light and the dark theme
    link: str  # the URL of its files from the page, without the suffix
    # In a chart of several panels, these SVG view boxes frame the legend and each panel.
    views: Sequence[str] = ()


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

        files, titles, cells, lacking = drawn(chart)
        for suffix, content in files.items():
            with writing(place / f"{chart.name}.{suffix}", replace=True) as file:
                file.write(content)
        link = quote((place / chart.name).relative_to(page.parent).as_posix(), errors="replace")
        shown.append(
            ShownChart(
                chart=_with_note_on(lacking, chart),
                svg=_inline(chart, files["svg"], titles),
                link=link,
                views=[
                    " ".join(f"{inches * _POINTS_IN_AN_INCH:.1f}" for inches in cell)
                    for cell in cells
                ],
            )
        )
    return shown


def _with_note_on(lacking: str, chart: Chart) -> Chart:
    """Return a chart whose note warns of any characters that are `lacking` from every font."""
    if not lacking:
        return chart
    warning = (
        f"The PDF shows boxes in place of {' '.join(lacking[:_MOST_LACKING_SHOWN])}, which no font"
        " had on the computer that drew it. Use the SVG, or install a font and draw it again."
    )
    return chart._replace(note=f"{chart.note} {warning}".strip())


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
            element.set("style", _COLOUR.sub(lambda found: in_either_theme(found[0]), style))
        # The ids would repeat among a page's charts, so each becomes a class.
        if element.tag == "g" and (group_id := element.attrib.pop("id", "")):
            element.set("class", group_id.rstrip("0123456789_-"))
            if group_id in titles:
                tooltip = ElementTree.SubElement(element, "title")
                tooltip.text = printable(encodable(titles[group_id]))
    for figure in root.findall("g"):
        figure.set("id", f"chart-{chart.name}")  # so that a page can show one panel of it
    description = f"{chart.y.label}, by {chart.x.label}" if chart.y else chart.x.label
    root.attrib = {"class": "chart", "viewBox": root.attrib["viewBox"], "role": "img"}
    root.set("aria-label", description)
    return ElementTree.tostring(root, "unicode")
