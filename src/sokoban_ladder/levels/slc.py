"""This module finds the levels in an SLC file.

SLC is an XML format with a `<Level Id="…">` for each level, and in it an `<L>` for each row.
"""

import re
from collections.abc import Iterator
from xml.parsers import expat

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.levels.layout import MAX_DRAWN, DrawnRow

_CHUNK = 1 << 16


def is_slc(text: str) -> bool:
    """Return whether a text begins like an SLC file, which holds Sokoban levels as XML."""
    return bool(re.match(r"\s*<(?:\?xml|SokobanLevels|LevelCollection)", text))


def drawings(text: str) -> Iterator[tuple[str, int, list[DrawnRow]]]:
    """Yield the title, first line number and rows of each level in the XML of an SLC level file."""
    document = text.lstrip()
    reader = _Reader(lines_before=text.count("\n", 0, len(text) - len(document)))
    for start in range(0, len(document), _CHUNK):
        is_last = start + _CHUNK >= len(document)
        try:
            reader.parser.Parse(document[start : start + _CHUNK], is_last)
        except expat.ExpatError as error:
            yield from reader.finished
            cause = expat.ErrorString(error.code)
            raise InputError(f"line {reader.line}: damaged XML ({cause})") from error
        yield from reader.finished
        reader.finished.clear()


class _Reader:
    """A `_Reader` parses an SLC file, which holds Sokoban levels as XML.

    Each level is appended to the list `finished` as soon as its closing tag has been read.
    """

    def __init__(self, lines_before: int) -> None:
        self.finished: list[tuple[str, int, list[DrawnRow]]] = []
        self._lines_before = lines_before
        self._level: tuple[str, int, list[DrawnRow]] = ("", 0, [])
        self._text: list[str] = []
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._open
        self.parser.EndElementHandler = self._close
        self.parser.CharacterDataHandler = self._text.append
        self.parser.EntityDeclHandler = self._refuse_entity

    @property
    def line(self) -> int:
        return self._lines_before + self.parser.CurrentLineNumber

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        self._text.clear()
        if tag == "Level":
            self._level = (attributes.get("Id", ""), self.line, [])

    def _close(self, tag: str) -> None:
        _, _, rows = self._level
        if tag == "L" and len(rows) <= MAX_DRAWN:
            rows.append(DrawnRow(self.line, "".join(self._text)))
        elif tag == "Level":
            self.finished.append(self._level)

    def _refuse_entity(self, *_: object) -> None:
        raise InputError(f"line {self.line}: XML entities are not read")
