"""This module compiles kernels with Numba, and caches them on disk.

A kernel is a compiled function that Python calls, with positional arguments only. A helper is a
compiled function that only kernels call. Neither may allocate memory, so the caller passes in every
array. A signature uses Numba's notation: `u8` is an unsigned integer of 8 bytes, `i4` a signed one
of 4, and `u8[::1]` and `u8[:, ::1]` are contiguous arrays of one and two dimensions.

Each comment that starts with "Private" marks a part of Numba that its manual does not promise, and
says what that part buys in CPU time. Those parts are why `pyproject.toml` caps Numba's version.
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
# So each kernel's cached name ends with a checksum of the whole package.
_SOURCE_FILES = sorted(Path(__file__).parent.glob("*.py"))
_SOURCES = zlib.crc32(b"".join(file.read_bytes() for file in _SOURCE_FILES))
# Private: `_nrt` turns off reference counting. It speeds up no search, but without it a kernel
# needs Numba's runtime, and one that `_QuickCache` loads crashes the process.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_usual_loaders: list[Callable[[], object]] = []


@cache
def _announce() -> None:
    """Log that Numba is compiling the solver's code. Only a process's first call logs."""
    logging.getLogger(__name__).info("Compiling the search; later runs will find it cached.")


class _Announcer(event.Listener):  # type: ignore[misc]
    """An `_Announcer` tells the user when Numba starts to compile."""

    def on_start(self, _: object) -> None:
        _announce()

    def on_end(self, _: object) -> None:
        pass


# Private: the base class. It saves the 7 s of compiling at each start of the image.
class BakedCache(caching.UserProvidedCacheLocator):  # type: ignore[misc]
    """A `BakedCache` lets Numba load compiled code from a read-only cache folder.

    This project's container image has such a folder, which `NUMBA_CACHE_DIR` points to. Numba uses
    this class when the environment variable `NUMBA_CACHE_LOCATOR_CLASSES` names it.
    """

    def ensure_cache_path(self) -> None:
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)


def helper(function: F) -> F:
    """Mark a function as callable from Numba-compiled code, which inlines it into each caller."""
    # `njit` would also compile a wrapper for Python, and a copy for each constant argument.
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


@intrinsic  # type: ignore[untyped-decorator]
def trailing_zeros(_: Any, word: Any) -> Any:
    """Count the zero bits below the lowest set bit of the 64-bit `word`, or return 64 for 0."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        is_zero_undefined = ir.IntType(1)(False)
        return builder.cttz(arguments[0], is_zero_undefined)

    return numba.uint64(numba.uint64), emit


@helper
def prefetch(array: Any, index: int) -> None:
    """Start to load `array[index]` into the processor's cache, ready to be written.

    This saves a quarter of a large search's time.
    """
    _prefetch_address(array.ctypes.data + numba.uint64(index) * numba.uint64(array.itemsize))


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch_address(_: Any, address: Any) -> Any:
    """Emit the processor's instruction to prefetch a memory address."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        pointer = ir.IntType(8).as_pointer()
        int32 = ir.IntType(32)
        function_type = ir.FunctionType(ir.VoidType(), [pointer, int32, int32, int32])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=function_type)
        for_writing, in_every_cache, as_data = int32(1), int32(3), int32(1)
        target = builder.inttoptr(arguments[0], pointer)
        builder.call(function, [target, for_writing, in_every_cache, as_data])

    return numba.void(numba.uintp), emit


def shaped_kernel(signature: str) -> Callable[[F], F]:
    """Return a decorator that compiles a function with Numba, for rooms of any size.

    The function's first argument must be a `Shape`: None for the 10 × 10 board, or else an array
    that describes the room's layout. The function is compiled once for each of those two cases.
    `signature` is its Numba signature, without that first argument.
    """

    def decorate(function: F) -> F:
        load_ten_by_ten = _loader(function, signature.replace("(", "(none, ", 1), is_usual=True)
        load_other = _loader(function, signature.replace("(", "(u8[::1], ", 1), is_usual=False)

        def call(*arguments: Any) -> Any:
            load = load_ten_by_ten if arguments[0] is None else load_other
            return _call(load(), arguments)

        return cast(F, call)

    return decorate


def kernel(signature: object) -> Callable[[F], F]:
    """Return a decorator that compiles a function with this Numba signature, for Python to call."""

    def decorate(function: F) -> F:
        load = _loader(function, signature, is_usual=True)
        return cast(F, lambda *arguments: _call(load(), arguments))

    return decorate


def load_kernels() -> None:
    """Load or compile all imported Numba functions now, so that they delay no timed work later.

    Some functions have one version for 10 × 10 rooms and another for the other sizes. Only the
    first is loaded.
    """
    for load in _usual_loaders:
        load()


def _loader(function: F, signature: object, is_usual: bool) -> Callable[[], F]:
    """Return a loader: a function that returns `function` compiled by Numba with `signature`.

    Nothing is compiled or read from disk until the loader's first call, so a command waits only for
    the code that it uses. `is_usual` marks commonly used code, which `load_kernels` loads in
    advance of any timed work.
    """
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
        _usual_loaders.append(load)
        if BakedCache.__name__ in numba.config.CACHE_LOCATOR_CLASSES:
            load()  # the image must hold them all
    return load


# Private: this class, and the `_cache`, `compile` and `disable_compile` with which `_loader`
# installs it. It saves 0.25 s at each start, of 0.6 s for `sokoban solve` and 1 s for `run`.
class _QuickCache(caching.FunctionCache):  # type: ignore[misc]
    """A `_QuickCache` loads compiled code from disk without importing Numba's compiler or SciPy."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            return self._load_overload(signature, context)


class _Interruption(threading.local):
    """An `_Interruption` records whether Ctrl-C may interrupt a thread's calls to compiled code."""

    is_allowed = False


_interruption = _Interruption()


@contextmanager
def interruptible() -> Iterator[None]:
    """Let Ctrl-C interrupt the main thread's calls to Numba-compiled functions in this block.

    Python handles no signal inside compiled code, so each call runs on a thread of its own while
    the main thread waits. An interrupted call keeps running, so its arrays must not be used again.
    """
    was_allowed = _interruption.is_allowed
    _interruption.is_allowed = threading.current_thread() is threading.main_thread()
    try:
        yield
    finally:
        _interruption.is_allowed = was_allowed


def _call(compiled: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Call a Numba-compiled function with `arguments`, and return its result.

    Inside an `interruptible` block the call runs on another thread, so that Ctrl-C can end the
    wait.
    """
    if not _interruption.is_allowed:
        return compiled(*arguments)
    from sokoban_ladder.common.blocking import Worker, result_of

    with closing(Worker()) as worker:
        return result_of(worker.submit(partial(compiled, *arguments)))
