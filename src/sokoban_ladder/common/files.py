"""This module reads users' files within a size limit, and writes files whole or not at all."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import BinaryIO

from sokoban_ladder.common.errors import InputError

MB = 1 << 20
_FIRST_READ = 1 << 16  # bytes; most files are smaller
STDIN = Path("-")


def expand_home(path: str | os.PathLike[str]) -> Path:
    """Return the path with the home folder in place of a leading `~`, as a shell would."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (it leaves an unknown user's name)


def name_of(path: Path) -> str:
    """Return the name by which messages refer to a path. The path `-` is standard input."""
    return "standard input" if path == STDIN else str(path)


def read_bytes(path: Path, limit: int) -> bytes:
    """Return a file's bytes. Raise InputError if it is unreadable or over `limit` bytes."""
    try:
        if path == STDIN:
            data = sys.stdin.buffer.read(limit + 1)
        else:
            with path.open("rb") as file:
                # A read first allocates all that it asks for, which is slow for a high limit.
                data = file.read(min(limit + 1, _FIRST_READ))
                if len(data) == _FIRST_READ:
                    data += file.read(limit + 1 - _FIRST_READ)
    except OSError as error:
        raise InputError(f"cannot read {name_of(path)}: {error.strerror}") from error
    if len(data) > limit:
        raise _too_large(path, limit)
    return data


def _too_large(path: Path, limit: int) -> InputError:
    return InputError(f"{name_of(path)}: the file is over the limit of {limit // MB} MB")


def read_text(path: Path, limit: int) -> str:
    """Return the text of a file of at most `limit` bytes.

    A file that is not Unicode is read in the encoding that it declares, if it is XML, or else as
    Windows-1252.
    """
    data = read_bytes(path, limit)
    try:
        text: str | None = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        # This import takes as long as solving 300 levels, so only such a file waits for it.
        from bs4.dammit import EncodingDetector, UnicodeDammit

        declared = EncodingDetector.find_declared_encoding(data) or "utf-8"
        text = UnicodeDammit(data, user_encodings=[declared, "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"{name_of(path)}: not a text file; save it as UTF-8")
    return text


def json_lines(path: Path, limit: int) -> Iterator[tuple[int, str]]:
    """Yield the number and the text of each line of a JSON Lines file that is not blank.

    Raise InputError if the file is unreadable or over `limit` bytes.
    """
    is_stdin = path == STDIN
    try:
        with open(0 if is_stdin else path, "rb", closefd=not is_stdin) as file:
            if os.fstat(file.fileno()).st_size > limit:
                raise _too_large(path, limit)
            encoding = json.detect_encoding(file.peek(4)[:4])
            text = TextIOWrapper(file, encoding, errors="replace")
            remaining = limit  # a pipe has no size to check beforehand
            for number, line in enumerate(iter(partial(text.readline, limit + 1), ""), 1):
                remaining -= len(line)
                if remaining < 0:
                    raise _too_large(path, limit)
                # Files that were joined together keep their byte order marks.
                if content := line.lstrip("\ufeff").strip():
                    yield number, content
    except OSError as error:
        raise InputError(f"cannot read {name_of(path)}: {error.strerror}") from error


def refuse_existing(path: Path) -> None:
    """Raise InputError if the path exists."""
    if path.exists():
        raise InputError(f"{path} exists already; choose another `out=`, or remove it")


@contextmanager
def writing(path: Path, *, replace: bool = False) -> Iterator[BinaryIO]:
    """Yield a temporary file to write, and rename it to `path` once it is complete and on disk.

    Raise InputError if the path exists, unless `replace` is true.
    """
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"cannot write {path}: it is a folder or a device")
        target = Path(os.path.realpath(path))  # a link is written through, never replaced
        draft = target.with_name(f".{target.name}.{os.getpid()}.part")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if not replace:
                refuse_existing(path)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def make_folder(path: Path) -> None:
    """Create a folder and its parents if they are missing, or raise InputError."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def write_whole(path: Path, content: str | bytes, *, replace: bool = False) -> None:
    """Write a file completely or not at all. Only with `replace` may it exist already."""
    with writing(path, replace=replace) as file:
        file.write(content.encode() if isinstance(content, str) else content)
