"""This module prints text, tables and JSON. No text can act as markup or as a control code."""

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
_UNWRAPPED_WIDTH = 1000
_kept_stdouts: list[TextIO] = []  # the first is the real stdout, once it is kept for JSON


class Terminal(Console):
    """A `Terminal` is a Rich console that safely prints untrusted text, such as model replies."""

    def __init__(self, *, stderr: bool = False) -> None:
        super().__init__(stderr=stderr, markup=False, emoji=False, highlight=False)
        if not self.is_terminal:
            self.width = _PIPE_WIDTH

    def say(self, text: str = "", style: str = "") -> None:
        """Print a line without wrapping it. `style` is one of Rich's, such as "bold red"."""
        self.print(Text(printable(text), style), soft_wrap=True)

    def table(
        self, headings: Sequence[str], rows: Iterable[Sequence[object]], wraps: bool = True
    ) -> None:
        """Print a table. A heading that starts with ">" aligns its column to the right.

        If `wraps` is false, each row stays on one line, even if that runs past the edge.
        """
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for heading in headings:
            side: JustifyMethod = "right" if heading.startswith(">") else "left"
            table.add_column(printable(heading.lstrip(">")), justify=side, overflow="fold")
        for row in rows:
            table.add_row(*(Text(printable(str(cell))) for cell in row))
        if not wraps:
            wide_options = self.options.update_width(_UNWRAPPED_WIDTH)
            table.width = self.measure(table, options=wide_options).maximum
        self.print(table, crop=wraps)


def print_json(data: object, indent: int | None = 2) -> None:
    """Print JSON on the real stdout. An `indent` of None puts it on one line."""
    stdout = _kept_stdouts[0] if _kept_stdouts else sys.stdout
    print(json.dumps(data, indent=indent), file=stdout)


def keep_stdout_for_json() -> None:
    """Reserve stdout for `print_json`, and redirect all other printing to stderr.

    A `print` in a user's agent then cannot corrupt the JSON output.
    """
    _kept_stdouts.append(sys.stdout)
    sys.stdout = sys.stderr
