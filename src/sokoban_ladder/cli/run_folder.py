"""The folder that one episode's files go to."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from pydantic import ValidationError

from sokoban_ladder.cli.commentary import print_summary
from sokoban_ladder.cli.terminal import Terminal
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB, read_bytes
from sokoban_ladder.common.locks import sole_writer
from sokoban_ladder.game.results import Results
from sokoban_ladder.policies.model.transcript import TRANSCRIPT
from sokoban_ladder.viewer.outputs import PAGE, REPLAY, RESULTS, Outputs


@contextmanager
def run_folder(out: Path | None, resume: bool = False) -> Iterator[Path]:
    """Held and checked before play, so that nothing is paid for and then lost."""
    folder = out or new_folder()
    with sole_writer(folder, made=out is None):
        if not (resume and _ended_early(folder)):
            for name in (RESULTS, REPLAY, PAGE):
                if (folder / name).exists():
                    can_go_on = _ended_early(folder) and (folder / TRANSCRIPT).exists()
                    way = "go on from it with `resume=`" if can_go_on else "remove it"
                    raise InputError(
                        f"{folder / name} exists already; choose another `out=`, or {way}"
                    )
        yield folder


def _ended_early(folder: Path) -> bool:
    """Whether a run was cut short in play, or while it wrote its files."""
    if not (folder / RESULTS).exists():
        return (folder / TRANSCRIPT).exists()
    with suppress(ValidationError):
        return Results.model_validate_json(read_bytes(folder / RESULTS, MB)).reason != "complete"
    return False


def new_folder() -> Path:
    stamp = f"{datetime.now():%Y%m%d-%H%M%S}"
    Path("runs").mkdir(exist_ok=True)
    for number in count(1):
        folder = Path("runs", stamp if number == 1 else f"{stamp}-{number}")
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def ignore_interrupts() -> None:
    """From here on only the files are left to write."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def print_closing(terminal: Terminal, outputs: Outputs, folder: Path) -> None:
    print_summary(terminal, outputs.summary)
    terminal.say(f"Results are in {folder}. Open {folder / PAGE} to watch the replay.")
