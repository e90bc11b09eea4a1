"""Drawing charts: their fonts and their axes."""

from pathlib import Path

from sokoban_ladder.reports import drawing
from sokoban_ladder.reports.charts import write_charts
from sokoban_ladder.reports.fonts import fonts_for
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.display import Axis, Chart, Curve, Point


def chart_of(name):
    points = [Point(1000, Estimate(mean=8)), Point(1030, Estimate(mean=8.1))]
    axis = Axis("tokens", is_logarithmic=True)
    return Chart("test", x=axis, y=axis, curves=[Curve(name, 0, points)])


def test_a_character_that_the_usual_font_lacks_comes_from_another():
    fonts = fonts_for("\N{MATHEMATICAL BOLD SCRIPT CAPITAL A}")  # Matplotlib's STIX has it
    assert len(fonts.families) == 2 and not fonts.lacking


def test_a_caption_says_which_characters_no_font_has():
    unassigned = "\u0378"
    (shown,) = write_charts([chart_of(f"a{unassigned}")], Path("charts"), Path("page.html"))
    assert f"The PDF shows boxes in place of {unassigned}," in shown.chart.note


def test_a_pdf_embeds_its_font_as_truetype(monkeypatch):
    monkeypatch.setitem(drawing._SETTINGS, "pdf.fonttype", 42)
    pdf = drawing.drawn(chart_of("gpt-5")).files["pdf"]
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_an_axis_does_not_stretch_a_small_difference_over_its_width():
    (axes,) = drawing._Drawing(chart_of("a")).figure.axes
    assert all(high > 3.9 * low for low, high in (axes.get_xlim(), axes.get_ylim()))
