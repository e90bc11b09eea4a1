"""This module calls a user's function that draws a board as text, and checks what it returns."""

import inspect
import json
import logging
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from hashlib import sha256

from sokoban_ladder.common.errors import AbortError, InputError
from sokoban_ladder.common.text import encodable, one_line
from sokoban_ladder.levels.board import Board
from sokoban_ladder.rules.room import read_board

MAX_CHARACTERS = 100_000
_LONGEST_NAME = 64
_LONGEST_ERROR = 200
_WALL = "##########"
# A drawing is known by what it draws for these boards, which have every kind of square. Each
# differs from an earlier one in one respect. Never change them: stored folders hold their hash.
_PROBES = tuple(
    (_WALL, "###   ####", "#  $ .  ##", row, "#  #  $  #", "## .$ #  #", last, *[_WALL] * 3)
    for row, last in (
        ("# @ * . ##", "####    ##"),
        ("#  @* . ##", "####    ##"),  # the cog has moved
        ("# @ * . ##", "#####   ##"),  # a wall is added
        ("# @ *.  ##", "####    ##"),  # a mark has moved
        ("# + *   ##", "####    ##"),  # a mark is under the cog
        ("# @ .$. ##", "####    ##"),  # a crate has left its mark
    )
)

log = logging.getLogger(__name__)


class DrawingError(InputError, AbortError):
    """A `DrawingError` says that a user's drawing failed, which is no fault of the player.

    Play stops once the requests in flight are answered, and the sample gets no score.
    """


class OwnDrawing:
    """An `OwnDrawing` wraps a user's function from a `Board` to the text that a player is shown."""

    def __init__(self, function: Callable[[Board], object]) -> None:
        self._function = function

    @property
    def name(self) -> str:
        """Return the name of the function, or of its class if it is an instance."""
        function = self._function
        while isinstance(function, partial):
            function = function.func
        name = str(getattr(function, "__name__", type(function).__name__))
        return one_line(name.strip("<>"), _LONGEST_NAME)

    def fingerprint(self) -> str:
        """Return a hash of what the function draws for some fixed boards, or raise DrawingError."""
        texts = [self.text_of(rows) for rows in _PROBES]
        if len(set(texts)) < len(texts):
            log.warning(
                "The drawing %s gives different boards the same text. Check that it shows every"
                " wall, crate and mark, and the cog.",
                self.name,
            )
        return sha256(json.dumps(texts).encode()).hexdigest()

    def text_of(self, rows: Sequence[str]) -> str:
        """Return the drawing of the board with these rows, or raise DrawingError."""
        expected_probe = self._first_probe
        text = self._call(rows)
        # Drawing a known board again catches a function that has changed since play began.
        if self._call(_PROBES[0]) != expected_probe:
            raise self._error("gave two different texts", _PROBES[0])
        if self._call(rows) != text:
            raise self._error("gave two different texts", rows)
        return text

    @cached_property
    def _first_probe(self) -> str:
        return self._call(_PROBES[0])

    def _call(self, rows: Sequence[str]) -> str:
        """Call the function once, and return its text if that can be shown to a player."""
        room, position = read_board(rows)
        try:
            text = self._function(Board(room, position))
        except (Exception, SystemExit) as error:
            words = one_line(f"{type(error).__name__}: {error}", _LONGEST_ERROR)
            raise self._error(f"raised {words.rstrip(': ')}", rows) from error
        if inspect.iscoroutine(text):
            text.close()  # or Python would warn that it was never awaited
        if not isinstance(text, str):
            raise self._error(f"returned {type(text).__name__} in place of text", rows)
        if not text.strip():
            raise self._error("returned no text", rows)
        if len(text) > MAX_CHARACTERS:
            fault = f"returned {len(text):,} characters, over the limit of {MAX_CHARACTERS:,},"
            raise self._error(fault, rows)
        return encodable(text)

    def _error(self, fault: str, rows: Sequence[str]) -> DrawingError:
        board = "\n".join(rows)
        return DrawingError(f"`board=`: the drawing {self.name} {fault} for this board:\n{board}")
