"""Read users' files within a limit, and write files whole or not at all."""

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
STDIN = Path("-")


def expanded(path: str | os.PathLike[str]) -> Path:
    """With the home folder in place of `~`, which only a shell would have put there."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (it leaves an unknown user's name)


def name_of(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path == STDIN:
            data = sys.stdin.buffer.read(limit + 1)
        else:
            with path.open("rb") as file:
                data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {name_of(path)}: {error.strerror}") from error
    if len(data) > limit:
        raise InputError(f"{name_of(path)}: the file is over the limit of {limit // MB} MB")
    return data


def read_text(path: Path, limit: int) -> str:
    """A file's text. One that is not Unicode is in the encoding that it declares, if it is XML."""
    from bs4.dammit import EncodingDetector, UnicodeDammit

    data = read_bytes(path, limit)
    declared = EncodingDetector.find_declared_encoding(data) or "utf-8"
    text = UnicodeDammit(data, user_encodings=["utf-8", declared, "windows-1252"])
    if text.unicode_markup is None or "\0" in text.unicode_markup:
        raise InputError(f"{name_of(path)}: not a text file; save it as UTF-8")
    return text.unicode_markup


def json_lines(path: Path, limit: int) -> Iterator[tuple[int, str]]:
    """The lines of a JSON Lines file that are not blank, each with its number, one at a time."""
    too_large = InputError(f"{name_of(path)}: the file is over the limit of {limit // MB} MB")
    try:
        with open(0 if path == STDIN else path, "rb", closefd=path != STDIN) as file:
            if os.fstat(file.fileno()).st_size > limit:
                raise too_large
            text = TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4]), "replace")
            for number, line in enumerate(iter(partial(text.readline, limit + 1), ""), 1):
                if (limit := limit - len(line)) < 0:
                    raise too_large
                if line := line.lstrip("\ufeff").strip():  # files that were joined keep their marks
                    yield number, line
    except OSError as error:
        raise InputError(f"cannot read {name_of(path)}: {error.strerror}") from error


def refuse_existing(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists already; choose another `out=`, or remove it")


@contextmanager
def writing(path: Path, *, replace: bool = False) -> Iterator[BinaryIO]:
    """A file that takes its name only once it is complete and on disk."""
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
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def write_whole(path: Path, content: str | bytes, *, replace: bool = False) -> None:
    with writing(path, replace=replace) as file:
        file.write(content.encode() if isinstance(content, str) else content)
