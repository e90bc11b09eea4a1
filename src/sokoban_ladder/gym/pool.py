"""The levels that resets draw from, and the files, folders and globs that they come from."""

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
from sokoban_ladder.common.files import expanded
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
    """Levels made when first asked for, so that the solver goes on from the generator's search."""

    def __init__(self, generate: Callable[[int], Level], size: int) -> None:
        self._generate, self._size, self._made = generate, size, dict[int, Level]()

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
    """The levels of several parts in a row, or those of them with the `chosen` numbers."""

    def __init__(self, parts: Sequence[Sequence[Level]], chosen: Array | None = None) -> None:
        self._parts, self._chosen = parts, chosen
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
        if size >= len(self):
            return self
        numbers = np.random.default_rng(seed).permutation(len(self))[:size].copy()
        return Pool(self._parts, numbers if self._chosen is None else self._chosen[numbers])

    @property
    def extent(self) -> tuple[int, int]:
        """The rows and columns that hold any of its boards, and never under ten."""
        rooms = [it.room for part in self._parts if isinstance(part, list) for it in part]
        return max([SIZE, *(it.height for it in rooms)]), max([SIZE, *(it.width for it in rooms)])

    def ten_by_ten(self) -> "Pool":
        """The levels that the vector form can step."""
        parts = (
            [it for it in part if it.room.is_ten_by_ten] if isinstance(part, list) else part
            for part in self._parts
        )
        pool = Pool([part for part in parts if part])
        told = f"{len(pool):,} of those {len(self):,} levels fit the vector form's 10 × 10 board"
        if not pool:
            raise InputError(f'{told}; vectorization_mode="sync" takes any shape')
        if len(pool) < len(self):
            log.warning('%s; vectorization_mode="sync" takes them all.', told)
        return pool

    def rows(self) -> Array:
        rows = np.concatenate(
            [part.rows if isinstance(part, BoxobanFile) else rows_of(part) for part in self._parts]
        )
        return rows if self._chosen is None else rows[self._chosen]


def read_pool(places: Places) -> Pool:
    """The levels of a file, a folder, a glob, or a list of those. Each file counts once."""
    listed = [places] if isinstance(places, str | PathLike) else places
    if not isinstance(listed, Iterable) or not (listed := list(listed)):
        raise InputError(f"levels= is a file, a folder, a glob or a list of those, not {places!r}")
    files = {path.resolve(): path for place in listed for path in _files_at(place)}
    return _read(tuple((path, _stamp(path)) for path in files.values()))


def _files_at(place: Place) -> list[Path]:
    if not isinstance(place, str | PathLike):
        raise InputError(f"levels= lists files, folders and globs, not {type(place).__name__}")
    if not place:
        raise InputError("levels= has an empty path")
    path = expanded(place)
    if path.is_dir():
        # Never its subfolders: Boxoban keeps `test` beside `train`.
        found = [it for it in path.iterdir() if it.suffix.lower() in SUFFIXES and it.name[0] != "."]
        lack = f"no {', '.join(SUFFIXES)} file is in the folder itself; name a subfolder or a glob"
    elif not path.exists() and glob.has_magic(str(path)):
        found = [*map(Path, glob.glob(str(path), recursive=True))]  # noqa: PTH207
        lack = "no file matches"
    else:
        return [path]
    if files := sorted(it for it in found if not it.is_dir()):
        return files
    raise InputError(f"{place}: {lack}")


def _stamp(path: Path) -> object:
    """Return what tells a file from any other file or version."""
    try:
        status = path.stat()
    except OSError:
        return object()  # the reader says why
    return status.st_size, status.st_dev, status.st_ino, status.st_ctime_ns


@lru_cache(maxsize=2)  # so that the copies in a sync vector environment share one
def _read(files: tuple[tuple[Path, object], ...]) -> Pool:
    parts: list[Sequence[Level]] = []
    with progress("Level files", len(files), bar=False) as advance:
        for path, _ in files:
            parts.append(read_boxoban(path) or playable_levels(path, _ANY_MOVES).levels)
            advance(len(parts))
    return Pool(parts)
