"""This module shows the progress of long work on stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Protocol

_SECONDS_BETWEEN_LINES = 5


class Advance(Protocol):
    """An `Advance` is called to report how many items are done, with an optional note."""

    def __call__(self, done: int, note: str = "") -> None: ...


@contextmanager
def progress(
    what: str, total: int | None, *, bar: bool = True, percent: bool = False
) -> Iterator[Advance]:
    """Show the progress of a long job, and yield a function to call with the count done so far.

    The argument `what` is a label, such as "Levels checked". `total` is the number of items, if
    known. A terminal shows a progress bar. Elsewhere, or if `bar` is false, a line is printed every
    few seconds.

    With `percent`, `total` must be 100, and the label follows a percentage, as in "21% of the
    budget spent".
    """
    if bar and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import (
            BarColumn,
            MofNCompleteColumn,
            Progress,
            ProgressColumn,
            TimeRemainingColumn,
        )

        columns: list[str | ProgressColumn] = [what, BarColumn(20), MofNCompleteColumn()]
        if percent:
            columns = [f"{{task.completed}}% {what}", BarColumn(20)]
        columns += [TimeRemainingColumn(), "{task.description}"]
        console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as display:
            bar_id = display.add_task("", total=total)
            yield lambda done, note="": display.update(bar_id, completed=done, description=note)
        return

    started = last_printed = monotonic()

    def advance(done: int, note: str = "") -> None:
        nonlocal last_printed
        if monotonic() - last_printed < _SECONDS_BETWEEN_LINES:
            return
        last_printed = monotonic()
        parts = [f"{what} {done:,}/{total:,}" if total else f"{what} {done:,}"]
        if percent:
            parts = [f"{done}% {what}"]
        if note:
            parts.append(note)
        if total and done:
            seconds_left = (last_printed - started) * (total - done) / done
            parts.append(f"about {seconds_left:.0f} s left")
        print(", ".join(parts), file=sys.stderr)

    yield advance
