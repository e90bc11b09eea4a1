"""What a command does about its surroundings: signals, closed pipes, and the names of its flags."""

import errno
import io
import logging
import signal
import sys
from typing import Any, TextIO

from sokoban_ladder.common.text import in_flags


def complain(message: object) -> None:
    print(f"sokoban: {in_flags(message)}", file=sys.stderr)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, since a progress bar puts its own stream there.
        print(in_flags(record.getMessage()), file=sys.stderr)


def show_notices() -> None:
    log = logging.getLogger("sokoban_ladder")
    log.addHandler(_Notices())
    log.setLevel(logging.INFO)
    log.propagate = False


class _Unheard(io.FileIO):
    """An output whose reader may go: a pipe into `head`, or a terminal that was closed."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EIO):
                raise
            return len(data)


def outliving(stream: TextIO) -> TextIO:
    """The stream, made so that losing its reader stops no work."""
    file = io.BufferedWriter(_Unheard(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(file, stream.encoding, stream.errors, line_buffering=True)


def stop_as_on_ctrl_c() -> None:
    """Make SIGTERM and SIGHUP a Ctrl-C. Only the first counts: a closing terminal sends two."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

    def interrupt(number: int, _: object) -> None:
        if number != signal.SIGTERM:
            signal.signal(number, signal.SIG_IGN)
        signal.raise_signal(signal.SIGINT)

    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # as a script starts a background job
        signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in numbers:
        if signal.getsignal(number) is not signal.SIG_IGN:  # nohup is obeyed
            signal.signal(number, interrupt)


def ignore_interrupts() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
