"""This module holds the pool of levels that resets draw from, and reads it from files."""

import glob
import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, overload

import numpy as np

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import expand_home
from sokoban_ladder.common.progress import progress
from sokoban_ladder.gym.boxoban import BoxobanFile, read_boxoban
from sokoban_ladder.gym.rows import rows_of
from sokoban_ladder.levels.collection import playable_levels
from sokoban_ladder.rules.level import Level
from sokoban_ladder.rules.room import SIZE
from sokoban_ladder.search.words import Array

Place: TypeAlias = str | PathLike[str]
Places: TypeAlias = Place | Iterable[Place]

SUFFIXES = (".txt", ".xsb", ".sok", ".slc")
_ANY_MOVES = sys.maxsize  # a short `max_episode_steps` does not make a level faulty

log = logging.getLogger(__name__)


class GeneratedLevels(Sequence[Any]):
    """`GeneratedLevels` is a sequence of levels, each of which is generated when first asked for.

    Generating a level also solves it. A caller that solves each level as it gets it can then reuse
    that result, while it is still cached.
    """

    def __init__(self, generate: Callable[[int], Level], size: int) -> None:
        self._generate = generate
        self._size = size
        self._made: dict[int, Level] = {}

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, number: Any) -> Any:
        if number not in self._made:
            self._made[number] = self._generate(range(self._size)[number])
        return self._made[number]

    def __iter__(self) -> Iterator[Level]:
        with progress("Levels", self._size, bar=False) as advance:
            for number in range(self._size):
                yield self[number]
                advance(number + 1)


class Pool(Sequence[Level]):
    """A `Pool` joins several sequences of levels (`parts`), such as one for each file, into one.

    If `chosen` is given, the pool has only the levels at those indices of the joined sequence.
    """

    def __init__(self, parts: Sequence[Sequence[Level]], chosen: Array | None = None) -> None:
        self._parts = parts
        self._chosen = chosen
        self._starts = np.cumsum([0, *map(len, parts)])

    def __len__(self) -> int:
        return int(self._starts[-1]) if self._chosen is None else len(self._chosen)

    @overload
    def __getitem__(self, index: int) -> Level: ...
    @overload
    def __getitem__(self, index: slice) -> list[Level]: ...
    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        number = range(len(self))[index] if self._chosen is None else int(self._chosen[index])
        part = int(self._starts.searchsorted(number, "right")) - 1
        return self._parts[part][number - int(self._starts[part])]

    def sample(self, size: int, seed: int) -> "Pool":
        """Return `size` of these levels chosen at random, or all of them if there are not more."""
        if size >= len(self):
            return self
        numbers = np.random.default_rng(seed).permutation(len(self))[:size].copy()
        return Pool(self._parts, numbers if self._chosen is None else self._chosen[numbers])

    @property
    def extent(self) -> tuple[int, int]:
        """Return the smallest (height, width) that fits all these levels, at least 10 each."""
        # Only the general reader's parts are lists. All other levels are 10 × 10.
        rooms = [level.room for part in self._parts if isinstance(part, list) for level in part]
        height = max([SIZE, *(room.height for room in rooms)])
        width = max([SIZE, *(room.width for room in rooms)])
        return height, width

    def ten_by_ten(self) -> "Pool":
        """Return the levels that are 10 × 10, the only size that the vector environment plays.

        Warn if any level is left out, and raise InputError if all are.
        """
        parts = []
        for part in self._parts:
            if isinstance(part, list):
                part = [level for level in part if level.room.is_ten_by_ten]
            if part:
                parts.append(part)
        pool = Pool(parts)
        message = f"{len(pool):,} of those {len(self):,} levels fit the vector form's 10 × 10 board"
        if not pool:
            raise InputError(f'{message}; vectorization_mode="sync" takes any shape')
        if len(pool) < len(self):
            log.warning('%s; vectorization_mode="sync" takes them all.', message)
        return pool

    def rows(self) -> Array:
        """Return an array with a row of bit masks for each level, as the vector environment needs.

        A row has a mask each for the floor, goals, dead squares, crates and player.
        """
        rows = np.concatenate(
            [part.rows if isinstance(part, BoxobanFile) else rows_of(part) for part in self._parts]
        )
        return rows if self._chosen is None else rows[self._chosen]


def read_pool(places: Places) -> Pool:
    """Return the levels in a file, a folder, a glob, or a list of those. Each file counts once."""
    if isinstance(places, str | PathLike):
        listed = [places]
    else:
        listed = list(places) if isinstance(places, Iterable) else []
    if not listed:
        raise InputError(
            f"levels= must be a file, a folder, a glob or a list of those, not {places!r}"
        )
    files = {path.resolve(): path for place in listed for path in _files_at(place)}
    return _read(tuple((path, _version_of(path)) for path in files.values()))


def _files_at(place: Place) -> list[Path]:
    """Return the level files that one path or glob stands for, in order of name."""
    if not isinstance(place, str | PathLike):
        raise InputError(f"levels= must list files, folders and globs, not {type(place).__name__}")
    if not place:
        raise InputError("levels= has an empty path")
    path = expand_home(place)
    if path.is_dir():
        # Never its subfolders: Boxoban keeps `test` beside `train`.
        matches = [
            entry
            for entry in path.iterdir()
            if entry.suffix.lower() in SUFFIXES and not entry.name.startswith(".")
        ]
        if_none = (
            f"no {', '.join(SUFFIXES)} file is in the folder itself; name a subfolder or a glob"
        )
    elif not path.exists() and glob.has_magic(str(path)):
        matches = list(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        if_none = "no file matches"
    else:
        return [path]
    if files := sorted(match for match in matches if not match.is_dir()):
        return files
    raise InputError(f"{place}: {if_none}")


def _version_of(path: Path) -> object:
    """Return a value that changes whenever the file at a path is edited or replaced."""
    try:
        status = path.stat()
    except OSError:
        return object()  # never cached, so that reading the file reports the error
    return status.st_size, status.st_dev, status.st_ino, status.st_ctime_ns


@lru_cache(maxsize=2)  # so that the copies in a sync vector environment share one
def _read(files: tuple[tuple[Path, object], ...]) -> Pool:
    """Read the levels in `files`, and return them as one sequence. The result is cached.

    Each item is a path and a value that changes when the file does. That value only serves to keep
    an edited file from being answered from the cache.
    """
    parts: list[Sequence[Level]] = []
    with progress("Level files", len(files), bar=False) as advance:
        for path, _ in files:
            parts.append(read_boxoban(path) or playable_levels(path, _ANY_MOVES).levels)
            advance(len(parts))
    return Pool(parts)
