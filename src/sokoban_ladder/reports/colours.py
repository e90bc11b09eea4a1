"""This module holds a chart's colours on white paper, and what each becomes on a dark page."""

PAPER = "#ffffff"
INK = "#26231f"
MUTED = "#686157"
GRID = "#d9d4ca"
# Each model's curves get one of these colours. The values are their dark versions.
_SERIES = {
    "#1f63b8": "#74aef5",
    "#c2500a": "#ff9f5e",
    "#23753a": "#72cb88",
    "#8a32b8": "#d79bfa",
    "#bd2b54": "#ff8fab",
    "#0b7c86": "#55d3de",
    "#8a6d00": "#e6c84f",
    "#4b4b9c": "#b3b3f0",
}
SERIES = list(_SERIES)
IN_THE_DARK = {PAPER: "#252320", INK: "#e9e5de", MUTED: "#a8a196", GRID: "#433f39"} | _SERIES


def in_either_theme(colour: str) -> str:
    """Return a CSS value that is `colour` on a light page, and its dark version on a dark one."""
    return f"light-dark({colour}, {IN_THE_DARK[colour]})"
