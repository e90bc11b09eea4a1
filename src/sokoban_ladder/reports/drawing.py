"""This module draws a chart with Matplotlib. That is slow to load, so import this only to draw."""

import warnings
from collections.abc import Sequence
from io import BytesIO
from math import sqrt
from textwrap import fill
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.axis import Axis as Side
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.markers import CARETDOWN, CARETLEFT, CARETRIGHT, CARETUP
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import ScaledTranslation

from sokoban_ladder.common.text import encodable, printable
from sokoban_ladder.reports.colours import GRID, INK, MUTED, PAPER, SERIES
from sokoban_ladder.reports.fonts import fonts_for
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.display import Axis, Chart, Curve, Point, Rule, mean_text

_SETTINGS: Any = {
    "font.size": 11,
    "svg.fonttype": "none",  # real text
    "svg.hashsalt": "sokoban",  # so that its ids, and so its bytes, repeat
    "pdf.fonttype": 42,  # publishers refuse the default
    "text.parse_math": False,
    "axes.formatter.use_locale": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.xmargin": 0.08,
    "axes.ymargin": 0.06,
    "axes.edgecolor": MUTED,
    "grid.color": GRID,
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
}
_METADATA = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
_MARKERS = "os^DvPXp"  # one for each colour
# The marker and the dashes of each baseline's curve.
_BASELINES = (("d", (4, 2)), ("*", (1, 1.5)), ("x", (6, 2, 1, 2)), ("|", (9, 3)))
_RING: Any = {"marker": "o", "color": INK, "markerfacecolor": "none", "markeredgewidth": 0.8}
_NAME_COLUMNS = 44  # a longer name is wrapped
_PANEL_NAME_COLUMNS = 32  # the same, in a chart of several panels
_ROW_GAP = 1.1  # lines of text between the names in a chart of rows
_LEAST_RATIO = 4  # of a logarithmic axis's ends, so that a small difference looks small

# These sizes are in inches.
_WIDTH = 4.8
_PLOT_HEIGHT = 2.5
_PANEL_WIDTH = 3.7
_PANEL_PLOT_HEIGHT = 2.2
_LINE_HEIGHT = 0.175
_LEFT_MARGIN = 0.75
_RIGHT_MARGIN = 0.25
_TOP_MARGIN = 0.24
_X_AXIS_HEIGHT = 0.58
_ARROW_DISTANCE = 11 / 72  # from a mark to its arrow


class Rectangle(NamedTuple):
    """A `Rectangle` is the place of one panel or legend, in inches from a figure's top left."""

    left: float
    top: float
    width: float
    height: float


class DrawnChart(NamedTuple):
    """A `DrawnChart` holds a chart's image files, and what a page needs to show them."""

    files: dict[str, bytes]  # by their suffixes
    titles: dict[str, str]  # each plotted point's tooltip, by its SVG id
    cells: list[Rectangle]  # the legend's and then the panels', if there are several panels
    lacking: str  # the characters that no font has


def drawn(chart: Chart) -> DrawnChart:
    """Draw a chart as SVG and as PDF."""
    texts = [curve.name for curve in _legend_of(chart)] + [curve.panel for curve in chart.curves]
    fonts = fonts_for(printable(encodable("".join(texts))))
    settings = _SETTINGS | {"font.family": [*fonts.families, "sans-serif"]}
    if not fonts.are_truetype:
        settings["pdf.fonttype"] = 3
    with mpl.rc_context(mpl.rcParamsDefault | settings), warnings.catch_warnings():
        # The caller reports the characters that are lacking, once.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        drawing = _Drawing(chart)
        files = {}
        for suffix, metadata in _METADATA.items():
            file = BytesIO()
            drawing.figure.savefig(file, format=suffix, metadata=metadata)
            files[suffix] = file.getvalue()
    return DrawnChart(files, drawing.titles, drawing.cells, fonts.lacking)


def _legend_of(chart: Chart) -> Sequence[Curve]:
    """Return the curves that a chart's legend lists."""
    return chart.legend or [curve for curve in chart.curves if curve.name]


def _wrapped(text: str, columns: int) -> str:
    return fill(printable(encodable(text)), columns)


def _line_count(text: str) -> int:
    return text.count("\n") + 1


def _legend_height(names: Sequence[str]) -> float:
    return _LINE_HEIGHT * (sum(map(_line_count, names)) + 0.15 * len(names) + 0.5)


class _Drawing:
    """A `_Drawing` draws one chart on a Matplotlib `figure`, and collects tooltips in `titles`."""

    def __init__(self, chart: Chart) -> None:
        self.titles: dict[str, str] = {}
        self.cells: list[Rectangle] = []
        self.figure = Figure(facecolor=PAPER)
        self._chart = chart
        styles = (curve.style for curve in (*chart.curves, *_legend_of(chart)))
        self._baselines = [
            style for style in dict.fromkeys(styles) if isinstance(style, str) and style
        ]
        panels = list(dict.fromkeys(curve.panel for curve in chart.curves if curve.panel))
        if not chart.y:
            self._draw_rows()
        elif len(panels) > 1:
            self._draw_panels(panels)
        else:
            self._draw_one_plot()

    def _draw_one_plot(self) -> None:
        """Draw every curve in one plot, with the legend under it."""
        names = [_wrapped(curve.name, _NAME_COLUMNS) for curve in _legend_of(self._chart)]
        cell = Rectangle(0, 0, _WIDTH, _TOP_MARGIN + _PLOT_HEIGHT + _X_AXIS_HEIGHT)
        self.figure.set_size_inches(_WIDTH, cell.height + _legend_height(names))
        axes = self._add_axes(cell, _PLOT_HEIGHT)
        self._draw_curves(axes, self._chart.curves)
        if self._chart.rule:
            _draw_rule(axes, self._chart.rule)
        _share_limits([axes])
        self._draw_legend(names, left=0.1, top=cell.height)

    def _draw_panels(self, panels: list[str]) -> None:
        """Draw a grid of plots on the same scales, with the legend in the cell after the last."""
        names = [_wrapped(curve.name, _PANEL_NAME_COLUMNS) for curve in _legend_of(self._chart)]
        titles = [_wrapped(panel, _PANEL_NAME_COLUMNS) for panel in panels]
        title_height = _LINE_HEIGHT * max(map(_line_count, titles))
        plot_height = _TOP_MARGIN + title_height + _PANEL_PLOT_HEIGHT + _X_AXIS_HEIGHT
        height = max(plot_height, _TOP_MARGIN + _legend_height(names))
        count = len(panels) + 1
        # Where it can, a row holds the panels that differ only in effort.
        columns = 3 if len(panels) in (2, 5, 6, 9) else 4
        *cells, last = (
            Rectangle(
                place % columns * _PANEL_WIDTH, place // columns * height, _PANEL_WIDTH, height
            )
            for place in range(count)
        )
        last = last._replace(height=_TOP_MARGIN + _legend_height(names))
        bottom = max(cell.top + cell.height for cell in (*cells, last))
        self.figure.set_size_inches(columns * _PANEL_WIDTH, bottom)
        for panel, title, cell in zip(panels, titles, cells, strict=True):
            axes = self._add_axes(cell, _PANEL_PLOT_HEIGHT)
            axes.set_title(title, loc="left", fontsize=11, y=1, pad=9)
            curves = [curve for curve in self._chart.curves if curve.panel in ("", panel)]
            self._draw_curves(axes, curves)
        _share_limits(self.figure.axes)
        self._draw_legend(names, left=last.left + 0.2, top=last.top + _TOP_MARGIN)
        self.cells = [last, *cells]

    def _draw_rows(self) -> None:
        """Draw a chart that has no y axis, with one row for each curve.

        A name stands above its point, so that a long name takes no width from the axis.
        """
        curves = self._chart.curves
        names = [_wrapped(curve.name, _NAME_COLUMNS) for curve in curves]
        plot_height = _LINE_HEIGHT * (sum(map(_line_count, names)) + _ROW_GAP * len(names))
        cell = Rectangle(0, 0, _WIDTH, _TOP_MARGIN + plot_height + _X_AXIS_HEIGHT)
        self.figure.set_size_inches(cell.width, cell.height)
        axes = self._add_axes(cell, plot_height)
        depth = 0.0  # in lines of text from the top
        for curve, name in zip(curves, names, strict=True):
            axes.text(0, depth, name, transform=axes.get_yaxis_transform(), va="top", fontsize=10)
            under_name = Estimate(mean=depth + _line_count(name) + 0.3)
            self._draw_mark(axes, curve, curve.points[0]._replace(y=under_name))
            depth += _line_count(name) + _ROW_GAP
        _share_limits([axes])
        axes.set(ylim=(depth, 0), yticks=[])
        axes.spines.left.set_visible(False)
        axes.grid(axis="x")

    def _add_axes(self, cell: Rectangle, plot_height: float) -> Axes:
        """Add an empty plot at the foot of a cell, with the chart's axes."""
        chart = self._chart
        width, height = self.figure.get_size_inches()
        left_margin = _LEFT_MARGIN if chart.y else _RIGHT_MARGIN
        # The plot's left, bottom, width and height, as shares of the figure's.
        rectangle = (
            (cell.left + left_margin) / width,
            1 - (cell.top + cell.height - _X_AXIS_HEIGHT) / height,
            (cell.width - left_margin - _RIGHT_MARGIN) / width,
            plot_height / height,
        )
        axes: Axes = self.figure.add_axes(rectangle, facecolor="none")
        _lay_out(axes.xaxis, chart.x, axes)
        # Left to Matplotlib, a label is placed by measuring every tick, which is slow.
        axes.xaxis.set_label_coords(0.5, -0.31 / plot_height)
        if chart.y:
            _lay_out(axes.yaxis, chart.y, axes)
            axes.yaxis.set_label_coords(-0.54 / (rectangle[2] * width), 0.5)
            axes.grid(axis="y")
        return axes

    def _look(self, style: int | str) -> dict[str, Any]:
        """Return Matplotlib's arguments for the colour, marker and line of a curve.

        An integer `style` picks a player's colour and shape. A string names a baseline player,
        which is drawn in dashed grey. The empty string gives plain grey.
        """
        if isinstance(style, int):
            return {"color": SERIES[style % len(SERIES)], "marker": _MARKERS[style % len(_MARKERS)]}
        if not style:
            return {"color": MUTED, "marker": "o", "linewidth": 1}
        marker, dashes = _BASELINES[self._baselines.index(style) % len(_BASELINES)]
        return {"color": MUTED, "marker": marker, "linestyle": (0, dashes), "linewidth": 1}

    def _draw_curves(self, axes: Axes, curves: Sequence[Curve]) -> None:
        """Draw each curve's line, and a mark at each of its points."""
        if self._chart.x.bands:
            curves = _side_by_side(curves)
        for curve in reversed(curves):
            line = curve.line
            if line is None:
                line = [
                    (_as_estimate(point.x).place or 0, point.y.place or 0) for point in curve.points
                ]
            if line:
                xs, ys = zip(*line, strict=True)
                look: dict[str, Any] = self._look(curve.style) | {"marker": ""}
                axes.add_line(Line2D(xs, ys, **look))
            for point in curve.points:
                self._draw_mark(axes, curve, point)

    def _draw_mark(self, axes: Axes, curve: Curve, point: Point) -> None:
        """Draw one point of a curve with its confidence interval, and store its tooltip.

        If only an upper or lower bound of the value is known, the point gets a hollow marker and an
        arrow instead of the interval.
        """
        x = _as_estimate(point.x).place
        y = point.y.place
        if x is None or y is None:
            return
        is_horizontal = isinstance(point.x, Estimate)  # the measured figure is on the x axis
        value = _as_estimate(point.x) if is_horizontal else point.y
        look = self._look(curve.style)
        colour = look["color"]
        if value.mean is None:
            self._draw_arrow(axes, x, y, colour, is_horizontal, is_lower_bound=value.high is None)
        elif (
            curve.style not in self._baselines and value.low is not None and value.high is not None
        ):
            ends = [value.low, value.high]
            if not is_horizontal:
                axes.add_line(Line2D([x, x], ends, color=colour, linewidth=1.2, alpha=0.5))
            elif not self._chart.y:  # outside a chart of rows, these would hide each other
                axes.add_line(Line2D(ends, [y, y], color=colour, linewidth=2.5))
        size = _marker_size(point)
        face = PAPER if value.mean is None else colour
        mark_id = f"mark-{len(self.titles)}"
        axes.add_line(
            Line2D(
                [x], [y], **look, markersize=size, mfc=face, zorder=3, clip_on=False, gid=mark_id
            )
        )
        if point.label:
            axes.add_line(Line2D([x], [y], **_RING, markersize=size + 7, clip_on=False))
            offset = (-2, size / 2 + 4)
            axes.annotate(
                point.label, (x, y), offset, textcoords="offset points", ha="right", fontsize=9
            )
        axis = self._chart.x if is_horizontal else self._chart.y
        subject = ", ".join(filter(None, (curve.name, point.title)))
        self.titles[mark_id] = f"{subject}: {mean_text(value, _number_format(value, axis))}"

    def _draw_arrow(
        self, axes: Axes, x: float, y: float, colour: str, is_horizontal: bool, is_lower_bound: bool
    ) -> None:
        """Draw an arrow beside the point at (x, y), whose value is only a lower or upper bound.

        The arrow points towards the side on which the true value lies.
        """
        distance = _ARROW_DISTANCE if is_lower_bound else -_ARROW_DISTANCE
        marker: Any
        if is_horizontal:
            marker = CARETRIGHT if is_lower_bound else CARETLEFT
            shift = ScaledTranslation(distance, 0, self.figure.dpi_scale_trans)
        else:
            marker = CARETUP if is_lower_bound else CARETDOWN
            shift = ScaledTranslation(0, distance, self.figure.dpi_scale_trans)
        arrow = Line2D([x], [y], marker=marker, markersize=5, color=colour, clip_on=False)
        arrow.set_transform(axes.transData + shift)
        axes.add_artist(arrow)

    def _draw_legend(self, names: list[str], left: float, top: float) -> None:
        """Draw the legend, with its corner so many inches from the figure's top left."""
        width, height = self.figure.get_size_inches()
        self.figure.legend(
            [self._key_to(curve) for curve in _legend_of(self._chart)],
            names,
            loc="upper left",
            bbox_to_anchor=(left / width, 1 - top / height),
            frameon=False,
            fontsize=10,
            labelspacing=0.35,
            borderaxespad=0,
            borderpad=0,
            handlelength=3,
        )

    def _key_to(self, curve: Curve) -> Line2D:
        """Return the sample of a curve's line and mark that stands beside its name."""
        look = self._look(curve.style)
        if curve.line == ():
            look["linestyle"] = ""
        if not curve.points:
            look["marker"] = ""
        elif len(curve.points) == 1:
            look["markersize"] = _marker_size(curve.points[0])
        return Line2D([], [], **look)


def _marker_size(point: Point) -> float:
    return 3 * sqrt(min(max(point.size, 1.5), 12))


def _side_by_side(curves: Sequence[Curve]) -> list[Curve]:
    """Return the curves with the players' shifted sideways, so that no intervals overlap."""
    players = [curve for curve in curves if isinstance(curve.style, int)]
    spacing = min(0.1, 0.5 / max(len(players), 1))
    shifted = []
    for place, curve in enumerate(players):
        shift = spacing * (place - (len(players) - 1) / 2)
        points = [
            point._replace(x=(_as_estimate(point.x).place or 0) + shift) for point in curve.points
        ]
        shifted.append(curve._replace(points=points))
    return shifted + [curve for curve in curves if not isinstance(curve.style, int)]


def _draw_rule(axes: Axes, rule: Rule) -> None:
    """Draw an upright line across a plot, with its interval shaded and its label above it."""
    place = rule.x.place or 0
    if rule.x.low and rule.x.high:
        axes.axvspan(rule.x.low, rule.x.high, color=SERIES[0], alpha=0.13, linewidth=0)
    axes.axvline(place, color=SERIES[0], linewidth=1.2, gid="rule")
    # The label runs towards the middle, so that it fits at either end of the axis.
    is_on_the_left = place < sqrt(axes.dataLim.xmin * axes.dataLim.xmax)
    axes.text(
        place,
        1.02,
        rule.label,
        transform=axes.get_xaxis_transform(),
        ha="left" if is_on_the_left else "right",
        color=SERIES[0],
    )


def _share_limits(plots: Sequence[Axes]) -> None:
    """Give all the plots the same limits, which hold all their data and are never too close."""
    for axes in plots:
        axes.autoscale_view()
    for side in "xy":
        ends = [end for axes in plots for end in getattr(axes, f"get_{side}lim")()]
        low, high = min(ends), max(ends)
        if getattr(plots[0], f"get_{side}scale")() == "log" and high < _LEAST_RATIO * low:
            stretch = sqrt(_LEAST_RATIO * low / high)
            low, high = low / stretch, high * stretch
        for axes in plots:
            axes.set(**{f"{side}lim": (low, high)})


def _number_format(value: Estimate, axis: Axis | None) -> str:
    """Return the format spec, such as ".1%", with which a chart's tooltip shows `value`."""
    if axis and "%" in axis.tick:
        return ".1%"
    return ".3g" if abs(value.place or 0) < 100 else ",.0f"


def _as_estimate(x: float | Estimate) -> Estimate:
    return x if isinstance(x, Estimate) else Estimate(mean=x)


def _lay_out(side: Side, axis: Axis, axes: Axes) -> None:
    """Give a plot's x or y axis the label, scale, ticks and range that `axis` describes.

    `side` is Matplotlib's object for that axis, and `axes` is the plot.
    """
    is_x = side is axes.xaxis
    side.set_label_text(axis.label)
    if axis.is_logarithmic:
        axes.set(**{"xscale" if is_x else "yscale": "log"})
        side.set_major_locator(_RoundNumbers())
        side.set_minor_locator(NullLocator())
    else:
        is_whole_numbers = axis.tick == "{x:.0f}"
        side.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=is_whole_numbers))
    side.set_major_formatter(lambda x, _: axis.tick.format(x=x, millions=x / 1e6))
    if axis.bands:
        side.set_ticks(range(len(axis.bands)), axis.bands)
    if axis.span:
        axes.update_datalim([(end, end) for end in axis.span], updatex=is_x, updatey=not is_x)


class _RoundNumbers(LogLocator):
    """This locator puts a logarithmic axis's ticks at round numbers, as many as can be read."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        are_labels_short = vmin > 0.01 and vmax < 1000
        steps: tuple[int, ...]  # the multiples of each power of ten that get a tick
        if vmax > (300 if are_labels_short else 100) * vmin:
            steps = (1,)
        elif are_labels_short or vmax < 12 * vmin:
            steps = (1, 2, 5)
        else:
            steps = (1, 3)
        ticks = LogLocator(subs=steps, numticks=6).tick_values(vmin, vmax)
        # Matplotlib would build the ticks beyond the ends too, which takes time.
        return [tick for tick in ticks if vmin <= tick <= vmax]
