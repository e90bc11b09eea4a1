"""Sokoban Ladder measures whether a language model can plan, and judges it by an exact solver."""

import lazy_loader

__version__ = "0.5.0"

# The names of `__init__.pyi` load on first use, so that `--help` and the player need no Numba.
__getattr__, _, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
