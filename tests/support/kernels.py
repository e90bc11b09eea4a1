"""This module has each kernel compiled only once, however many processes need it."""

import fcntl
import inspect
import pkgutil
from importlib import import_module
from pathlib import Path

from numba.core.compiler_lock import global_compiler_lock
from numba.core.dispatcher import Dispatcher

from sokoban_ladder import search
from sokoban_ladder.search import jit

_compile = Dispatcher.compile


def compile_search():
    """Compile the usual kernels, before any worker or clock starts."""
    _search_modules()
    jit.load_kernels()


def compile_for_other_shapes():
    """Compile each `shaped_kernel` for the rooms that are not 10 × 10."""
    for module in _search_modules():
        for function in filter(inspect.isfunction, list(vars(module).values())):
            if function.__qualname__.startswith("shaped_kernel.<locals>"):
                inspect.getclosurevars(function).nonlocals["load_other"]()


def _search_modules():
    found = pkgutil.iter_modules(search.__path__, f"{search.__name__}.")
    return [import_module(module.name) for module in found]


def compile_in_turn():
    """Make a process wait for a kernel that another is compiling, and then load it from disk."""
    Dispatcher.compile = _compile_in_turn


def _compile_in_turn(dispatcher, signature):
    if not isinstance(dispatcher._cache, jit._QuickCache):  # a helper, which is not cached
        return _compile(dispatcher, signature)
    # Numba's own lock comes first, so that the threads of a process take the two in one order.
    with global_compiler_lock, Path(dispatcher.py_func.__code__.co_filename).open() as source:
        fcntl.flock(source, fcntl.LOCK_EX)
        try:
            return _compile(dispatcher, signature)
        finally:
            fcntl.flock(source, fcntl.LOCK_UN)  # a fork may have the file open too
