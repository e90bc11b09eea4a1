"""This module draws a chart with Matplotlib. That is slow to load, so import this only to draw."""

import warnings
from io import BytesIO
from textwrap import fill
from typing import Any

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
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.display import Axis, Chart, Curve, Point, mean_text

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
    "axes.edgecolor": MUTED,
    "grid.color": GRID,
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
}
_METADATA = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
_MARKERS = "os^DvPX"  # seven, so that no two of 56 folders share both shape and colour
# The marker and the dashes of each baseline's curve.
_BASELINES = (("d", (4, 2)), ("*", (1, 1.5)), ("x", (6, 2, 1, 2)), ("|", (9, 3)))
_NAME_COLUMNS = 44  # a longer name is wrapped
_ROW_GAP = 1.3  # lines of text between the names in a chart of rows

# These sizes are in inches.
_WIDTH = 4.8
_PLOT_HEIGHT = 2.5
_LINE_HEIGHT = 0.175
_LEFT_MARGIN = 0.75
_RIGHT_MARGIN = 0.25
_TOP_MARGIN = 0.12
_X_AXIS_HEIGHT = 0.58
_ARROW_DISTANCE = 11 / 72  # from a mark to its arrow


def drawn(chart: Chart) -> tuple[dict[str, bytes], dict[str, str]]:
    """Draw a chart, and return its image files and its tooltips.

    The first dict maps "svg" and "pdf" to each file's bytes. The second maps the SVG id of each
    plotted point to its tooltip.
    """
    with mpl.rc_context(mpl.rcParamsDefault | _SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        drawing = _Drawing(chart)
        files = {}
        for suffix, metadata in _METADATA.items():
            file = BytesIO()
            drawing.figure.savefig(file, format=suffix, metadata=metadata)
            files[suffix] = file.getvalue()
    return files, drawing.titles


class _Drawing:
    """A `_Drawing` draws one chart on a Matplotlib `figure`, and collects tooltips in `titles`."""

    def __init__(self, chart: Chart) -> None:
        self.titles: dict[str, str] = {}
        self._chart = chart
        self._baselines = [
            curve.style for curve in chart.curves if isinstance(curve.style, str) and curve.style
        ]
        named = [curve for curve in chart.curves if curve.name]
        names = [fill(printable(encodable(curve.name)), _NAME_COLUMNS) for curve in named]
        line_counts = [name.count("\n") + 1 for name in names]
        if chart.y:
            left_margin = _LEFT_MARGIN
            plot_height = _PLOT_HEIGHT
            legend_height = _LINE_HEIGHT * (sum(line_counts) + 0.15 * len(names) + 0.5)
        else:
            left_margin = _RIGHT_MARGIN  # there is no y axis to make room for
            plot_height = _LINE_HEIGHT * (sum(line_counts) + _ROW_GAP * len(names))
            legend_height = 0
        height = _TOP_MARGIN + plot_height + _X_AXIS_HEIGHT + legend_height
        self.figure = Figure((_WIDTH, height), facecolor=PAPER)
        # The plot's left, bottom, width and height, as shares of the figure's.
        rectangle = (
            left_margin / _WIDTH,
            (_X_AXIS_HEIGHT + legend_height) / height,
            1 - (left_margin + _RIGHT_MARGIN) / _WIDTH,
            plot_height / height,
        )
        self._axes: Axes = self.figure.add_axes(rectangle, facecolor="none")
        _lay_out(self._axes.xaxis, chart.x, self._axes)
        if chart.y:
            _lay_out(self._axes.yaxis, chart.y, self._axes)
            self._axes.grid(axis="y")
            for curve in reversed(chart.curves):
                self._draw_curve(curve)
            self._draw_legend(named, names, top=legend_height / height)
        else:
            self._draw_rows(names, line_counts)

    def _look(self, style: int | str) -> dict[str, Any]:
        """Return Matplotlib's arguments for the colour, marker and line of a curve.

        An integer `style` is a player's index, and picks a colour. A string names a baseline
        player, which is drawn in dashed grey. The empty string gives a plain grey line.
        """
        if isinstance(style, int):
            return {"color": SERIES[style % len(SERIES)], "marker": _MARKERS[style % len(_MARKERS)]}
        if not style:
            return {"color": MUTED, "marker": "", "linewidth": 1}
        marker, dashes = _BASELINES[self._baselines.index(style) % len(_BASELINES)]
        return {"color": MUTED, "marker": marker, "linestyle": (0, dashes), "linewidth": 1}

    def _draw_curve(self, curve: Curve) -> None:
        """Draw a curve's line, and a mark at each of its points."""
        line = curve.line
        if line is None:
            line = [
                (_as_estimate(point.x).place or 0, point.y.place or 0) for point in curve.points
            ]
        if line:
            xs, ys = zip(*line, strict=True)
            (plotted,) = self._axes.plot(xs, ys, **self._look(curve.style))
            plotted.set_marker("")
        for point in curve.points:
            self._draw_mark(curve, point)

    def _draw_mark(self, curve: Curve, point: Point) -> None:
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
            self._draw_arrow(x, y, colour, is_horizontal, is_lower_bound=value.high is None)
        elif isinstance(curve.style, int) and value.low is not None and value.high is not None:
            ends = [value.low, value.high]
            width = 1.2 if self._chart.y else 2.5
            if not is_horizontal:
                self._axes.plot([x, x], ends, color=colour, linewidth=width)
            elif not self._chart.y:  # outside a chart of rows, these would hide each other
                self._axes.plot(ends, [y, y], color=colour, linewidth=width)
        area = min(max(point.size, 1.5), 12)
        face = PAPER if value.mean is None else colour
        (mark,) = self._axes.plot(
            x, y, **look, markersize=3 * area**0.5, markerfacecolor=face, zorder=3, clip_on=False
        )
        mark_id = f"mark-{len(self.titles)}"
        mark.set_gid(mark_id)
        axis = self._chart.x if is_horizontal else self._chart.y
        subject = ", ".join(filter(None, (curve.name, point.title)))
        self.titles[mark_id] = f"{subject}: {mean_text(value, _number_format(value, axis))}"

    def _draw_arrow(
        self, x: float, y: float, colour: str, is_horizontal: bool, is_lower_bound: bool
    ) -> None:
        """Draw an arrow beside the point at (x, y), whose value is only a lower or upper bound.

        The arrow points towards the side on which the true value lies.
        """
        distance = _ARROW_DISTANCE if is_lower_bound else -_ARROW_DISTANCE
        if is_horizontal:
            marker = CARETRIGHT if is_lower_bound else CARETLEFT
            shift = ScaledTranslation(distance, 0, self.figure.dpi_scale_trans)
        else:
            marker = CARETUP if is_lower_bound else CARETDOWN
            shift = ScaledTranslation(0, distance, self.figure.dpi_scale_trans)
        transform = self._axes.transData + shift
        self._axes.plot(
            x, y, transform=transform, marker=marker, markersize=5, color=colour, clip_on=False
        )

    def _draw_legend(self, curves: list[Curve], names: list[str], top: float) -> None:
        """Draw the legend under the plot.

        `top` places the legend's upper edge, from 0 at the figure's bottom to 1 at its top.
        """
        self.figure.legend(
            [Line2D([], [], **self._look(curve.style)) for curve in curves],
            names,
            loc="upper left",
            bbox_to_anchor=(0.02, top),
            frameon=False,
            fontsize=10,
            labelspacing=0.35,
            borderaxespad=0,
            borderpad=0,
            handlelength=3,
        )

    def _draw_rows(self, names: list[str], line_counts: list[int]) -> None:
        """Draw a chart that has no y axis, with one row for each curve.

        `names` labels the rows, and `line_counts` says how many lines of text each name takes. A
        name stands above its point, so that a long name takes no width from the axis.
        """
        axes = self._axes
        depth = 0.0  # in lines of text from the top
        for curve, name, line_count in zip(self._chart.curves, names, line_counts, strict=True):
            axes.text(0, depth, name, transform=axes.get_yaxis_transform(), va="top", fontsize=10)
            under_name = Estimate(mean=depth + line_count + 0.4)
            self._draw_mark(curve, curve.points[0]._replace(y=under_name))
            depth += line_count + _ROW_GAP
        axes.set(ylim=(depth, 0), yticks=[])
        axes.spines.left.set_visible(False)
        axes.grid(axis="x")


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
        if vmax < 3 * vmin:
            return MaxNLocator(3).tick_values(vmin, vmax)
        are_labels_short = vmin > 0.01 and vmax < 1000
        steps: tuple[int, ...]  # the multiples of each power of ten that get a tick
        if vmax > 100 * vmin:
            steps = (1,)
        elif are_labels_short or vmax < 8 * vmin:
            steps = (1, 2, 5)
        else:
            steps = (1, 3)
        return LogLocator(subs=steps, numticks=6).tick_values(vmin, vmax)
