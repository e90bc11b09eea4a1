"""Compile kernels once, and keep them on disk."""

import logging
import threading
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import caching, cgutils, event
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])

# Numba notices a change only in a kernel's own file, not in the helpers that it calls.
_SOURCES = zlib.crc32(b"".join(p.read_bytes() for p in sorted(Path(__file__).parent.glob("*.py"))))
_compiling = threading.Lock()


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
    return cast(F, numba.njit(error_model="numpy", forceinline=True, _nrt=False)(function))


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
    """A kernel whose first argument is a `Shape`. For other rooms it compiles when first used."""

    def compiled(function: F) -> F:
        ten_by_ten = kernel(signature.replace("(", "(none, ", 1))(function)
        compile_once = cache(lambda: kernel(signature.replace("(", "(u8[::1], ", 1))(function))

        def other() -> F:
            with _compiling:
                return compile_once()

        return cast(
            F, lambda shape, *rest: (ten_by_ten if shape is None else other())(shape, *rest)
        )

    return compiled


def kernel(signature: object) -> Callable[[F], F]:
    """A function that Python calls. Kernels allocate nothing, so they skip reference counting."""

    def compiled(function: F) -> F:
        function.__qualname__ = f"{function.__name__}_{_SOURCES:08x}"
        options = {"nogil": True, "error_model": "numpy", "_nrt": False}
        with event.install_listener("numba:compile", _Announcer()):
            try:
                return cast(F, numba.njit(signature, cache=True, **options)(function))
            except (RuntimeError, OSError):
                # Neither the install folder nor the user's cache folder can be written.
                return cast(F, numba.njit(signature, **options)(function))

    return compiled
