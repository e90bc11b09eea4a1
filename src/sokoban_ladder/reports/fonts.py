"""This module finds fonts for a chart's text. It loads Matplotlib, so import it only to draw."""

from functools import cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import matplotlib as mpl
from matplotlib import font_manager

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import writing

_USUAL_FAMILY = "DejaVu Sans"  # it comes with Matplotlib
_SMALL_FAMILY = "DejaVu Sans Latin"
_SMALL_CHARACTERS = "".join(map(chr, range(32, 127))) + "\N{MINUS SIGN}…"


class Fonts(NamedTuple):
    """`Fonts` lists the font families that some text needs, and the characters that none has."""

    families: list[str]
    lacking: str
    are_truetype: bool  # a PDF can embed only these as they are


def fonts_for(text: str) -> Fonts:
    """Return the usual font, followed by those of the system's that have the rest of `text`."""
    if set(text) <= {*_SMALL_CHARACTERS, "\n"} and _add_small_font():
        return Fonts([_SMALL_FAMILY, _USUAL_FAMILY], lacking="", are_truetype=True)
    usual = font_manager.findfont(_USUAL_FAMILY)
    lacking = {character for character in set(text) - {"\n"} if not _has(usual, character)}
    families = [_USUAL_FAMILY]
    are_truetype = True
    for family, path in _other_fonts().items() if lacking else ():
        if found := {character for character in lacking if _has(path, character)}:
            families.append(family)
            are_truetype = are_truetype and Path(path).suffix.lower() == ".ttf"
            lacking -= found
        if not lacking:
            break
    return Fonts(families, "".join(sorted(lacking)), are_truetype)


@cache
def _add_small_font() -> bool:
    """Give Matplotlib a copy of the usual font with few characters, and return whether it worked.

    A PDF embeds the characters that it uses. To cut them from the whole font takes as long as all
    the rest of a chart, so the copy is cut once, and kept in Matplotlib's cache.
    """
    path = Path(mpl.get_cachedir(), f"sokoban-ladder-latin-1-{mpl.__version__}.ttf")
    try:
        if not path.exists():
            with writing(path, replace=True) as file:
                file.write(_small_font())
        font_manager.get_font(path)
    except (OSError, InputError, RuntimeError):  # the whole font is only slower
        return False
    font_manager.fontManager.ttflist.append(
        font_manager.FontEntry(str(path), name=_SMALL_FAMILY, size="scalable")
    )
    return True


def _small_font() -> bytes:
    """Return a TrueType file of the usual font that has only `_SMALL_CHARACTERS`."""
    from fontTools import subset  # type: ignore[import-untyped]

    options = subset.Options(layout_features=["kern"], notdef_outline=True, glyph_names=True)
    options.drop_tables += ["FFTM", "MATH"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(text=_SMALL_CHARACTERS)
    file = BytesIO()
    with subset.load_font(font_manager.findfont(_USUAL_FAMILY), options) as font:
        subsetter.subset(font)
        font.save(file)
    return file.getvalue()


def _has(path: str, character: str) -> bool:
    return bool(font_manager.get_font(path).get_char_index(ord(character)))


@cache
def _other_fonts() -> dict[str, str]:
    """Return the file of each family of fonts on this computer, in order of their names."""
    manager = font_manager.fontManager
    # Matplotlib keeps its list on disk, so it lacks a font that was installed since.
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        try:
            manager.addfont(path)
        except (OSError, RuntimeError, ValueError):  # as for a font of bitmaps
            continue
    families = {
        font.name
        for font in manager.ttflist
        if font.style == "normal" and font.weight == 400 and Path(font.fname).is_file()
    }
    return {
        family: manager.findfont(font_manager.FontProperties(family=[family]))
        for family in sorted(families)
        if not family.replace(" ", "").startswith("LastResort")  # it has a box for everything
    }
