"""This module handles a command's process: its stderr, exit statuses, closed pipes and signals."""

import atexit
import errno
import io
import logging
import os
import signal
import sys
from typing import Any, TextIO

from sokoban_ladder.common.text import in_flags

EXIT_ERRORS = 1
EXIT_BAD_INPUT = 2
EXIT_OUT_OF_BUDGET = 3
EXIT_INTERRUPTED = 130


def complain(message: object) -> None:
    """Print an error on stderr, rewriting argument names such as `out=` as flags such as --out."""
    print(f"sokoban: {in_flags(message)}", file=sys.stderr)


class _NoticeHandler(logging.Handler):
    """This handler prints log messages on stderr, with names such as `out=` rewritten as --out."""

    def emit(self, record: logging.LogRecord) -> None:
        # `sys.stderr` is looked up each time, since a progress bar puts its own stream there.
        print(in_flags(record.getMessage()), file=sys.stderr)


def show_notices() -> None:
    """Print the library's log messages on stderr from now on."""
    log = logging.getLogger("sokoban_ladder")
    log.addHandler(_NoticeHandler())
    log.setLevel(logging.INFO)
    log.propagate = False


def _is_lost_reader(error: OSError) -> bool:
    """Return whether a write failed because its pipe or its terminal was closed."""
    if sys.platform == "win32" and error.errno == errno.EINVAL:  # a broken pipe on Windows
        return True
    return error.errno in (errno.EPIPE, errno.EIO)


class _DroppingFile(io.FileIO):
    """This file discards writes instead of raising an error once its pipe or terminal is closed.

    That happens, for example, when output is piped to `head`.
    """

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if not _is_lost_reader(error):
                raise
            return len(data)


def ignore_broken_pipe(stream: TextIO) -> TextIO:
    """Return a replacement for `stream` that discards output, without an error, if its pipe closes.

    A stream that is not backed by an ordinary `io.FileIO` is returned unchanged. The Windows
    console is such a stream, and it would garble UTF-8 written straight to its file descriptor.
    """
    buffer = getattr(stream, "buffer", None)
    writer = getattr(buffer, "raw", buffer)  # under `python -u`, the buffer is the writer
    if not isinstance(writer, io.FileIO):
        return stream
    file = io.BufferedWriter(_DroppingFile(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(file, stream.encoding, stream.errors, line_buffering=True)


def stop_as_on_ctrl_c() -> None:
    """Make SIGTERM and SIGHUP stop the command as Ctrl-C does.

    Only the first SIGHUP counts, since a closing terminal sends two.
    """
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

    def interrupt(number: int, _: object) -> None:
        if number != signal.SIGTERM:
            signal.signal(number, signal.SIG_IGN)
        signal.raise_signal(signal.SIGINT)

    # A script's background job starts with SIGINT ignored, and `interrupt` would then do nothing.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in numbers:
        if signal.getsignal(number) is not signal.SIG_IGN:  # nohup is obeyed
            signal.signal(number, interrupt)


def ignore_interrupts() -> None:
    """Ignore Ctrl-C from now on."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def skip_clean_up() -> None:
    """Let a command that has succeeded exit without freeing its modules one by one.

    That takes 15 ms once Numba is loaded. No other `atexit` function runs, so call this only from a
    command that leaves nothing to do.
    """
    sys.stdout.flush()
    sys.stderr.flush()
    atexit.register(os._exit, 0)
