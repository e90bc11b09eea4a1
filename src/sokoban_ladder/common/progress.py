"""Show on stderr how far long work has come."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Protocol

_SECONDS_BETWEEN_LINES = 5


class Advance(Protocol):
    def __call__(self, done: int, note: str = "") -> None: ...


@contextmanager
def progress(what: str, total: int | None, *, bar: bool = True) -> Iterator[Advance]:
    """A bar on a terminal; elsewhere, or with no `bar`, a line every few seconds."""
    if bar and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

        columns = BarColumn(20), MofNCompleteColumn(), TimeRemainingColumn(), "{task.description}"
        console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        with Progress(
            what, *columns, console=console, transient=True, redirect_stdout=False
        ) as shown:
            task = shown.add_task("", total=total)
            yield lambda done, note="": shown.update(task, completed=done, description=note)
        return

    started = last = monotonic()

    def advance(done: int, note: str = "") -> None:
        nonlocal last
        if monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last, parts = monotonic(), [f"{what} {done:,}" + (f"/{total:,}" if total else ""), note]
            if total and done:
                parts.append(f"about {(last - started) * (total - done) / done:.0f} s left")
            print(", ".join(filter(None, parts)), file=sys.stderr)

    yield advance
