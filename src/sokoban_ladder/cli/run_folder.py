"""The folder that one episode's files go to."""

import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from sokoban_ladder.cli.commentary import print_summary
from sokoban_ladder.cli.terminal import Terminal
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import refuse_existing
from sokoban_ladder.policies.model.transcript import TRANSCRIPT
from sokoban_ladder.viewer.outputs import PAGE, REPLAY, RESULTS, Outputs


@contextmanager
def run_folder(out: Path | None) -> Iterator[Path]:
    """Checked before play, so that nothing is paid for and then lost. If unused, it is removed."""
    is_new = out is None or not out.exists()
    try:
        folder = out or new_folder()
        for name in (RESULTS, REPLAY, PAGE, TRANSCRIPT):
            refuse_existing(folder / name)
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write in {out or 'runs/'}: {error.strerror}") from error
    try:
        yield folder
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def new_folder() -> Path:
    stamp = f"{datetime.now():%Y%m%d-%H%M%S}"
    Path("runs").mkdir(exist_ok=True)
    for number in count(1):
        folder = Path("runs", stamp if number == 1 else f"{stamp}-{number}")
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def stop_on_sigterm_too() -> None:
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))


def ignore_interrupts() -> None:
    """From here on only the files are left to write."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def print_closing(terminal: Terminal, outputs: Outputs, folder: Path) -> None:
    print_summary(terminal, outputs.summary)
    terminal.say(f"Results are in {folder}. Open {folder / PAGE} to watch the replay.")
