"""This module compiles the whole search once, before any worker or clock starts."""

import pkgutil
from importlib import import_module

from sokoban_ladder import search
from sokoban_ladder.search.jit import load_kernels


def compile_search():
    for module in pkgutil.iter_modules(search.__path__, f"{search.__name__}."):
        import_module(module.name)
    load_kernels()
