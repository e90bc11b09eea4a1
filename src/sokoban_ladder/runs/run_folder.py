"""This module chooses, checks and locks the folder that one episode's files go to."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from pydantic import ValidationError

from sokoban_ladder.common.errors import FinishedError, InputError
from sokoban_ladder.common.files import MB, read_bytes, write_whole
from sokoban_ladder.common.locks import sole_writer
from sokoban_ladder.common.seeds import checked_seed
from sokoban_ladder.game.results import Results
from sokoban_ladder.models.transcript import TRANSCRIPT
from sokoban_ladder.options import AnyPath
from sokoban_ladder.runs.finished_run import PAGE, REPLAY, RESULTS

_SEED_FILE = "seed.txt"


@contextmanager
def run_folder(folder: Path) -> Iterator[Path]:
    """Lock `folder` for the files of a new episode, and yield it for use in a `with` block.

    Raises InputError if it already holds an episode's results. This is for an episode that is
    played without a `Player` object, such as by a person in the browser.
    """
    with sole_writer(folder):
        refuse_finished(folder, resume=False)
        yield folder


def refuse_finished(folder: Path, resume: bool) -> None:
    """Raise InputError if `folder` already holds an episode's results or replay.

    The one exception is when `resume` is true and that episode was cut short. This is checked
    before play, so that no model's answers are paid for and then lost.
    """
    files = [folder / name for name in (RESULTS, REPLAY, PAGE) if (folder / name).exists()]
    if not files or (resume and _ended_early(folder)):
        return
    if resume and (folder / TRANSCRIPT).exists():
        raise FinishedError(
            f"{files[0]} exists already, and its episode is finished; choose another `out=`"
        )
    advice = "go on from it with `resume=`" if _ended_early(folder) else "remove it"
    raise InputError(f"{files[0]} exists already; choose another `out=`, or {advice}")


def _ended_early(folder: Path) -> bool:
    """Return whether `folder` holds an unfinished episode that can be resumed.

    Such an episode was interrupted during play, or while its files were being saved.
    """
    if (folder / RESULTS).exists():
        try:
            results = Results.model_validate_json(read_bytes(folder / RESULTS, MB))
        except ValidationError:
            return False
        if results.reason == "complete":
            return False
    return (folder / TRANSCRIPT).exists() or (folder / _SEED_FILE).exists()


def keep_seed(folder: Path, seed: int) -> None:
    """Save an episode's random seed in `folder`, before the player has answered anything.

    A resumed episode reuses this seed. An agent therefore cannot get different levels by quitting
    after it has seen the first board.
    """
    write_whole(folder / _SEED_FILE, f"{seed}\n", replace=True)


def kept_seed(folder: Path) -> int | None:
    """Return the seed that `keep_seed` wrote to a folder, or None if it wrote none."""
    if not (file := folder / _SEED_FILE).exists():
        return None
    try:
        return checked_seed(int(read_bytes(file, MB)))
    except ValueError:
        raise InputError(f"{file} holds no seed; remove it, or give `seed=`") from None


@contextmanager
def given_or_new_folder(out: AnyPath | None) -> Iterator[Path]:
    """Yield the folder `out`, or else a new one under runs/, which is removed if left empty."""
    folder = Path(out) if out else _new_folder()
    try:
        yield folder
    finally:
        if not out:
            with suppress(OSError):
                folder.rmdir()


def _new_folder() -> Path:
    """Make and return a new folder under runs/, which is named after the date and time."""
    stamp = f"{datetime.now():%Y%m%d-%H%M%S}"
    try:
        Path("runs").mkdir(exist_ok=True)
        for number in count(1):
            folder = Path("runs", stamp if number == 1 else f"{stamp}-{number}")
            with suppress(FileExistsError):
                folder.mkdir()
                break
    except OSError as error:
        raise InputError(f"cannot write in runs/: {error.strerror}") from None
    return folder
