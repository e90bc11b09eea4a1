"""Compile kernels once, and keep them on disk.

Each comment that starts with "Private" marks a part of Numba that its manual does not promise, and
says what that part buys in CPU time. They are why `pyproject.toml` caps Numba's version.
"""

import logging
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import caching, event
from numba.extending import intrinsic, register_jitable

F = TypeVar("F", bound=Callable[..., Any])

# Numba notices a change only in a kernel's own file, not in the helpers that it calls.
_SOURCES = zlib.crc32(b"".join(p.read_bytes() for p in sorted(Path(__file__).parent.glob("*.py"))))
# Private: `_nrt` turns off reference counting. It speeds up no search, but without it a kernel
# needs Numba's runtime, and one that `_QuickCache` loads crashes the process.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_usual: list[Callable[[], object]] = []


@cache
def _announce() -> None:
    logging.getLogger(__name__).info("Compiling the search; later runs will find it cached.")


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        _announce()

    def on_end(self, _: object) -> None:
        pass


# Private: the base class. It saves the 7 s of compiling at each start of the image.
class BakedCache(caching.UserProvidedCacheLocator):  # type: ignore[misc]
    """A `NUMBA_CACHE_DIR` that is read even by a user who cannot write in it, as in the image.

    Numba uses it when `NUMBA_CACHE_LOCATOR_CLASSES` names it.
    """

    def ensure_cache_path(self) -> None:
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)


def helper(function: F) -> F:
    """Compile a function that only kernels call."""
    # `njit` would also compile a wrapper for Python, and a copy for each constant argument.
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


@intrinsic  # type: ignore[untyped-decorator]
def trailing_zeros(_: Any, word: Any) -> Any:
    """Count the zeros below a word's lowest set bit. An empty word has 64."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        is_zero_undefined = ir.IntType(1)(False)
        return builder.cttz(arguments[0], is_zero_undefined)

    return numba.uint64(numba.uint64), emit


@helper
def prefetch(array: Any, index: int) -> None:
    """Start to fetch `array[index]` for writing, which saves a quarter of a large search's time."""
    _prefetch_address(array.ctypes.data + numba.uint64(index) * numba.uint64(array.itemsize))


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch_address(_: Any, address: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        pointer, int32 = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, int32, int32, int32])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        for_writing, in_every_cache, as_data = int32(1), int32(3), int32(1)
        place = builder.inttoptr(arguments[0], pointer)
        builder.call(function, [place, for_writing, in_every_cache, as_data])

    return numba.void(numba.uintp), emit


def shaped_kernel(signature: str) -> Callable[[F], F]:
    """A kernel whose first argument is a `Shape`. 10 × 10 and other rooms each have a form."""

    def compiled(function: F) -> F:
        ten_by_ten = _loader(function, signature.replace("(", "(none, ", 1), is_usual=True)
        other = _loader(function, signature.replace("(", "(u8[::1], ", 1), is_usual=False)
        return cast(F, lambda *given: _call((ten_by_ten if given[0] is None else other)(), given))

    return compiled


def kernel(signature: object) -> Callable[[F], F]:
    """A function that Python calls. Kernels allocate nothing, so they skip reference counting."""

    def compiled(function: F) -> F:
        load = _loader(function, signature, is_usual=True)
        return cast(F, lambda *given: _call(load(), given))

    return compiled


def load_kernels() -> None:
    """Those that are imported, for a caller that is about to start a clock."""
    for load in _usual:
        load()


def _loader(function: F, signature: object, is_usual: bool) -> Callable[[], F]:
    """A kernel is loaded or compiled at its first call, so a command waits only for its own."""
    function.__qualname__ = f"{function.__name__}_{_SOURCES:08x}"

    @cache
    def load() -> F:
        dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
        # It may be that neither the install folder nor the user's cache folder can be written.
        with suppress(RuntimeError, OSError):
            dispatcher._cache = _QuickCache(function)
        with event.install_listener("numba:compile", _Announcer()), suppress(OSError):
            dispatcher.compile(signature)
        dispatcher.disable_compile()
        return cast(F, dispatcher)

    if is_usual:
        _usual.append(load)
        if BakedCache.__name__ in numba.config.CACHE_LOCATOR_CLASSES:
            load()  # the image must hold them all
    return load


# Private: this class, and the `_cache`, `compile` and `disable_compile` with which `_loader`
# installs it. It saves 0.25 s at each start, of 0.6 s for `sokoban solve` and 1 s for `run`.
class _QuickCache(caching.FunctionCache):  # type: ignore[misc]
    """This cache loads a kernel without first importing all that Numba can compile, SciPy too."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            return self._load_overload(signature, context)


class _Waiting(threading.local):
    is_long = False


_waiting = _Waiting()


@contextmanager
def interruptible() -> Iterator[None]:
    """Kernels run on a thread of their own meanwhile, since Python hears no Ctrl-C inside one.

    One that is interrupted runs on, so its arrays must not be used again.
    """
    before = _waiting.is_long
    _waiting.is_long = threading.current_thread() is threading.main_thread()
    try:
        yield
    finally:
        _waiting.is_long = before


def _call(compiled: Callable[..., Any], given: tuple[Any, ...]) -> Any:
    if not _waiting.is_long:
        return compiled(*given)
    from sokoban_ladder.common.blocking import Worker, result_of

    with closing(Worker()) as worker:
        return result_of(worker.submit(partial(compiled, *given)))
