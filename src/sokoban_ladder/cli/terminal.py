"""Print to a terminal. Whatever a model or a file wrote stays text."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import TextIO

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from sokoban_ladder.common.text import printable

_PIPE_WIDTH = 120
_data_streams: list[TextIO] = []


class Terminal(Console):
    def __init__(self, *, stderr: bool = False) -> None:
        super().__init__(stderr=stderr, markup=False, emoji=False, highlight=False)
        if not self.is_terminal:
            self.width = _PIPE_WIDTH

    def say(self, text: str = "", style: str = "") -> None:
        self.print(Text(printable(text), style), soft_wrap=True)

    def table(
        self, headings: Sequence[str], rows: Iterable[Sequence[object]], wraps: bool = True
    ) -> None:
        """A heading that starts with ">" sets its column to the right.

        Unless it `wraps`, a table that is too wide runs past the edge, with one line for each row.
        """
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for heading in headings:
            side: JustifyMethod = "right" if heading.startswith(">") else "left"
            table.add_column(printable(heading.lstrip(">")), justify=side, overflow="fold")
        for row in rows:
            table.add_row(*(Text(printable(str(cell))) for cell in row))
        if not wraps:
            table.width = self.measure(table, options=self.options.update_width(1000)).maximum
        self.print(table, crop=wraps)


def print_json(data: object, indent: int | None = 2) -> None:
    print(json.dumps(data, indent=indent), file=_data_streams[0] if _data_streams else sys.stdout)


def keep_stdout_for_json() -> None:
    """Send whatever else is printed, by a user's agent for one, to stderr."""
    _data_streams.append(sys.stdout)
    sys.stdout = sys.stderr
