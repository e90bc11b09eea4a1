"""This module expands run-length encoding, in which level files write `###` as `3#`."""

import re

from sokoban_ladder.levels.layout import MAX_DRAWN, DrawnRow
from sokoban_ladder.rules.room import LevelError

MAX_RUN_LENGTH = MAX_DRAWN * (MAX_DRAWN + 1)
MAX_BRACKETS = 8

_RUN = re.compile(r"[0-9]*([^0-9])")


def expand_runs(row: DrawnRow) -> str:
    """Return a row's text with its counts and brackets written out, or raise LevelError.

    >>> expand_runs(DrawnRow(line=1, glyphs="3#2(-$)"))
    '###-$-$'
    """
    too_long = LevelError(f"line {row.line} is over the limit of {MAX_RUN_LENGTH:,} squares")
    unbalanced = LevelError(f"brackets on line {row.line} do not match, or nest too deep")
    if len(row.glyphs) > MAX_RUN_LENGTH:
        raise too_long
    text = ""
    open_groups: list[tuple[str, int]] = []  # the text before each open bracket, and its count
    for run in _RUN.finditer(row.glyphs.strip()):
        piece = run[1]
        digits = run[0][:-1]
        times = int(digits[:9] or 1)
        if not times:
            raise LevelError(f"unknown glyph '0' on line {row.line}")
        if piece == "(":
            if len(open_groups) == MAX_BRACKETS:
                raise unbalanced
            open_groups.append((text, times))
            text = ""
            continue
        if piece == ")":
            if not open_groups:
                raise unbalanced
            piece = text
            text, times = open_groups.pop()
        if len(text) + len(piece) * times > MAX_RUN_LENGTH:
            raise too_long
        text += piece * times
    if open_groups:
        raise unbalanced
    return text
