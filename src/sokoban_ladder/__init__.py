"""A Sokoban ladder that measures whether a language model can plan."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sokoban_ladder.game.reply import ReplyError, parse_reply
    from sokoban_ladder.ladder import new_episode
    from sokoban_ladder.levels.generator import generate_level

__all__ = ["ReplyError", "generate_level", "new_episode", "parse_reply"]

_HOMES = {
    "ReplyError": "game.reply",
    "generate_level": "levels.generator",
    "new_episode": "ladder",
    "parse_reply": "game.reply",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `sokoban --help` and the player do not pay for Numba.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
