"""Compile kernels once, and keep them on disk."""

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
from numba.core import caching, cgutils, event
from numba.core.types import unliteral
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])

# Numba notices a change only in a kernel's own file, not in the helpers that it calls.
_SOURCES = zlib.crc32(b"".join(p.read_bytes() for p in sorted(Path(__file__).parent.glob("*.py"))))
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


class BakedCache(caching.UserProvidedCacheLocator):  # type: ignore[misc]
    """A `NUMBA_CACHE_DIR` that is read even by a user who cannot write in it, as in the image.

    Numba uses it when `NUMBA_CACHE_LOCATOR_CLASSES` names it.
    """

    def ensure_cache_path(self) -> None:
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)


def helper(function: F) -> F:
    """A function that only kernels call."""
    dispatcher = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
    # Numba would compile it anew for each constant that it is given, which LLVM folds anyway.
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda given, named: resolve([*map(unliteral, given)], named)
    return cast(F, dispatcher)


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Have `array[index]` fetched for writing. In a large search, that wait is most of the time."""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> None:
        data = context.make_array(array)(context, builder, given[0]).data
        address = builder.bitcast(builder.gep(data, [given[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (1, 3, 1))])

    return numba.void(array, index), emit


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


class _QuickCache(caching.FunctionCache):  # type: ignore[misc]
    """Numba's own first imports all that it can compile, SciPy too, which no kernel here needs."""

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
