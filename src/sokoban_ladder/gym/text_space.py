"""This module holds a Gymnasium space for any text, which async workers can also share."""

import ctypes
import multiprocessing
import string
from collections.abc import Sequence
from typing import Any

from gymnasium.spaces import Text
from gymnasium.vector.utils import (
    create_shared_memory,
    read_from_shared_memory,
    write_to_shared_memory,
)

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.ladder import Ladder
from sokoban_ladder.options import LadderOptions

MAX_OBSERVATION = 16_384
MAX_PUZZLE_OBSERVATION = 1 << 20  # a puzzle may list thousands of crates, on 128 × 128 squares
_UTF8_BYTES = 4  # for one character, at most


def text_ladder(**choice: Any) -> Ladder:
    if (ladder := Ladder.chosen(**vars(LadderOptions(**choice)))).forms.board == "image":
        raise InputError("its observations are text, so `board=` is game, rows or lists")
    return ladder


class AnyText(Text):
    """`AnyText` is a Gymnasium space that contains every string.

    The random strings that it generates are ASCII.
    """

    def __init__(self, max_length: int, *, min_length: int = 1) -> None:
        super().__init__(max_length, min_length=min_length, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


class _SharedTexts(Sequence[str]):
    """This class is a sequence of the latest text observations of parallel environments.

    Each environment runs in a worker process and writes its text to shared memory. Gymnasium keeps
    one object for reading that memory, and deep-copies it at every step. So indexing always reads
    the current text, and a deep copy is a plain tuple of strings.
    """

    def __init__(self, slots: tuple[Any, ...]) -> None:
        self._slots = slots

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        size, content = self._slots[index]
        return content[: size.value].decode(errors="surrogatepass")

    def __deepcopy__(self, memo: object) -> tuple[str, ...]:
        return tuple(self)


@create_shared_memory.register(AnyText)
def _create(space: AnyText, n: int = 1, ctx: Any = multiprocessing) -> tuple[Any, ...]:
    """Allocate shared memory through which `n` worker processes can each pass back a string.

    Return a tuple for each worker: an integer for the string's size in bytes, and a buffer that
    fits `space.max_length` characters.
    """
    capacity = _UTF8_BYTES * space.max_length
    return tuple(
        (ctx.RawValue(ctypes.c_int64), ctx.RawArray(ctypes.c_char, capacity)) for _ in range(n)
    )


@read_from_shared_memory.register(AnyText)
def _read(space: AnyText, shared_memory: tuple[Any, ...], n: int = 1) -> Any:
    return _SharedTexts(shared_memory)


@write_to_shared_memory.register(AnyText)
def _write(space: AnyText, index: int, value: str, shared_memory: tuple[Any, ...]) -> None:
    size, content = shared_memory[index]
    encoded = value.encode(errors="surrogatepass")
    content[: len(encoded)] = encoded
    size.value = len(encoded)
