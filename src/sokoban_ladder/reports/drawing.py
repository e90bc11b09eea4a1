"""A chart, drawn by Matplotlib. It is slow to import, so only a command that draws does."""

import warnings
from io import BytesIO
from textwrap import fill
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.axis import Axis as Side
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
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
_BASELINES = (("d", (4, 2)), ("*", (1, 1.5)), ("x", (6, 2, 1, 2)), ("|", (9, 3)))
# In inches.
_WIDTH, _PLOT, _LINE, _LEFT, _RIGHT, _TOP, _BELOW = 4.8, 2.5, 0.175, 0.75, 0.25, 0.12, 0.58
_NAME_COLUMNS = 44


def drawn(chart: Chart) -> tuple[dict[str, bytes], dict[str, str]]:
    """Its files by their suffix, and the words for each mark by its id."""
    with mpl.rc_context(mpl.rcParamsDefault | _SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        drawing, files = _Drawing(chart), {}
        for suffix, metadata in _METADATA.items():
            drawing.figure.savefig(file := BytesIO(), format=suffix, metadata=metadata)
            files[suffix] = file.getvalue()
    return files, drawing.titles


class _Drawing:
    def __init__(self, chart: Chart) -> None:
        self.titles: dict[str, str] = {}
        self._baselines = [curve.style for curve in chart.curves if isinstance(curve.style, str)]
        named = [curve for curve in chart.curves if curve.name]
        names = [fill(printable(encodable(curve.name)), _NAME_COLUMNS) for curve in named]
        lines = [name.count("\n") + 1 for name in names]
        left, plot, key = _LEFT, _PLOT, _LINE * (sum(lines) + 0.15 * len(lines) + 0.5)
        if not chart.y:
            left, plot, key = _RIGHT, _LINE * (sum(lines) + 1.3 * len(lines)), 0
        height = _TOP + plot + _BELOW + key
        self.figure = Figure((_WIDTH, height), facecolor=PAPER)
        place = left / _WIDTH, (_BELOW + key) / height, 1 - (left + _RIGHT) / _WIDTH, plot / height
        self._axes: Axes = self.figure.add_axes(place, facecolor="none")
        _lay_out(self._axes.xaxis, chart.x, self._axes)
        if chart.y:
            _lay_out(self._axes.yaxis, chart.y, self._axes)
            self._axes.grid(axis="y")
            for curve in reversed(chart.curves):
                self._curve(curve, chart)
            self._legend(named, names, key / height)
        else:
            self._rows(chart, names, lines)

    def _look(self, style: int | str) -> dict[str, Any]:
        if isinstance(style, int):
            return {"color": SERIES[style % len(SERIES)], "marker": _MARKERS[style % len(_MARKERS)]}
        if not style:
            return {"color": MUTED, "marker": "", "linewidth": 1}
        marker, dashes = _BASELINES[[*filter(None, self._baselines)].index(style) % len(_BASELINES)]
        return {"color": MUTED, "marker": marker, "linestyle": (0, dashes), "linewidth": 1}

    def _curve(self, curve: Curve, chart: Chart) -> None:
        line = curve.line
        if line is None:
            line = [(_as_estimate(x).place or 0, y.place or 0) for x, y, *_ in curve.points]
        if line:
            self._axes.plot(*zip(*line, strict=True), **self._look(curve.style))[0].set_marker("")
        for point in curve.points:
            self._mark(curve, point, chart)

    def _mark(self, curve: Curve, point: Point, chart: Chart) -> None:
        x, y, look = _as_estimate(point.x), point.y, self._look(curve.style)
        if x.place is None or y.place is None:
            return
        is_across = isinstance(point.x, Estimate)
        value, colour = x if is_across else y, look["color"]
        if value.mean is None:  # a bound, with an arrow to its open side
            sides = (4, 5) if is_across else (7, 6)
            away = 11 if value.high is None else -11
            shift = ScaledTranslation(
                away * is_across / 72, away * (not is_across) / 72, self.figure.dpi_scale_trans
            )
            where = self._axes.transData + shift
            arrow = {"marker": sides[value.high is None], "color": colour, "clip_on": False}
            self._axes.plot(x.place, y.place, transform=where, markersize=5, **arrow)
        elif isinstance(curve.style, int) and value.low is not None and value.high is not None:
            ends = [value.low, value.high]
            if not (is_across and chart.y):  # on one line, many intervals would hide each other
                places = (ends, [y.place] * 2) if is_across else ([x.place] * 2, ends)
                self._axes.plot(*places, color=colour, linewidth=1.2 if chart.y else 2.5)
        size = 3 * min(max(point.size, 1.5), 12) ** 0.5
        face = PAPER if value.mean is None else colour
        (mark,) = self._axes.plot(
            x.place, y.place, **look, markersize=size, markerfacecolor=face, zorder=3, clip_on=False
        )
        mark.set_gid(name := f"mark-{len(self.titles)}")
        axis = chart.x if is_across else chart.y
        style = (
            ".1%" if axis and "%" in axis.tick else ".3g" if abs(value.place or 0) < 100 else ",.0f"
        )
        self.titles[name] = ", ".join(filter(None, (curve.name, point.title)))
        self.titles[name] += f": {mean_text(value, style)}"

    def _legend(self, curves: list[Curve], names: list[str], top: float) -> None:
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

    def _rows(self, chart: Chart, names: list[str], lines: list[int]) -> None:
        """Each name stands above its mark, so that a long one takes no width from the axis."""
        axes, depth = self._axes, 0.0
        for curve, name, count in zip(chart.curves, names, lines, strict=True):
            axes.text(0, depth, name, transform=axes.get_yaxis_transform(), va="top", fontsize=10)
            self._mark(curve, curve.points[0]._replace(y=Estimate(mean=depth + count + 0.4)), chart)
            depth += count + 1.3
        axes.set(ylim=(depth, 0), yticks=[])
        axes.spines.left.set_visible(False)
        axes.grid(axis="x")


def _as_estimate(x: float | Estimate) -> Estimate:
    return x if isinstance(x, Estimate) else Estimate(mean=x)


def _lay_out(side: Side, axis: Axis, axes: Axes) -> None:
    is_x = side is axes.xaxis
    side.set_label_text(axis.label)
    if axis.is_logarithmic:
        axes.set(**{"xscale" if is_x else "yscale": "log"})
        side.set_major_locator(_RoundNumbers())
        side.set_minor_locator(NullLocator())
    else:
        side.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=axis.tick == "{x:.0f}"))
    side.set_major_formatter(lambda x, _: axis.tick.format(x=x, millions=x / 1e6))
    if axis.bands:
        side.set_ticks(range(len(axis.bands)), axis.bands)
    if axis.span:
        axes.update_datalim([(end, end) for end in axis.span], updatex=is_x, updatey=not is_x)


class _RoundNumbers(LogLocator):
    """1, 2 and 5 times a power of ten, or as many of them as there is room to read."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        if vmax < 3 * vmin:
            return MaxNLocator(3).tick_values(vmin, vmax)
        is_short = vmin > 0.01 and vmax < 1000  # are its labels
        steps = (1,) if vmax > 100 * vmin else (1, 2, 5) if is_short or vmax < 8 * vmin else (1, 3)
        return LogLocator(subs=steps, numticks=6).tick_values(vmin, vmax)
