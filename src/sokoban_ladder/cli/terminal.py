"""Print to a terminal. Whatever a model or a file wrote stays text."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import Protocol

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from sokoban_ladder.common.text import printable

_PIPE_WIDTH = 120
_SECONDS_BETWEEN_LINES = 5


class Terminal(Console):
    def __init__(self, *, stderr: bool = False) -> None:
        super().__init__(stderr=stderr, markup=False, emoji=False, highlight=False)
        if not self.is_terminal:
            self.width = _PIPE_WIDTH

    def say(self, text: str = "", style: str = "") -> None:
        self.print(Text(printable(text), style), soft_wrap=True)

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        """A heading that starts with ">" sets its column to the right."""
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for heading in headings:
            side: JustifyMethod = "right" if heading.startswith(">") else "left"
            table.add_column(printable(heading.lstrip(">")), justify=side, overflow="fold")
        for row in rows:
            table.add_row(*(Text(printable(str(cell))) for cell in row))
        self.print(table)


def print_json(data: object, indent: int | None = 2) -> None:
    print(json.dumps(data, indent=indent))


class Advance(Protocol):
    def __call__(self, done: int, note: str = "") -> None: ...


@contextmanager
def progress(what: str, total: int | None, done: int = 0, *, bar: bool = True) -> Iterator[Advance]:
    """A bar on a terminal; elsewhere, or with no `bar`, a line every few seconds."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    terminal = Terminal(stderr=True)
    if bar and terminal.is_terminal:
        columns = BarColumn(20), MofNCompleteColumn(), TimeRemainingColumn(), "{task.description}"
        with Progress(
            what, *columns, console=terminal, transient=True, redirect_stdout=False
        ) as shown:
            task = shown.add_task("", total=total, completed=done)
            yield lambda done, note="": shown.update(task, completed=done, description=note)
        return

    started = last = monotonic()
    before = done

    def advance(done: int, note: str = "") -> None:
        nonlocal last
        if monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last, parts = monotonic(), [f"{what} {done:,}" + (f"/{total:,}" if total else ""), note]
            if total and done > before:
                parts.append(
                    f"about {(last - started) * (total - done) / (done - before):.0f} s left"
                )
            print(", ".join(filter(None, parts)), file=sys.stderr)

    yield advance
