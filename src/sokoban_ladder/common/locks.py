"""This module locks a folder, so that only one process writes in it at a time."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from sokoban_ladder.common.errors import InputError


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Lock a folder for writing, or raise InputError if another process has locked it.

    A missing folder is created, and is removed again if it is left empty.
    """
    is_new = not folder.exists()
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"another process is writing in {folder}") from None
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}") from None
    try:
        yield
    finally:
        # Safe only with a filelock that notices a removed file, and removes none itself.
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def is_held(folder: Path) -> bool:
    """Return whether a writer has locked the folder."""
    try:
        with sole_writer(folder):
            return False
    except InputError as error:
        return isinstance(error.__context__, Timeout)
