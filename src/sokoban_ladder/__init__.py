"""A Sokoban ladder that measures whether a language model can plan, with an exact solver."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sokoban_ladder.analysis.grading import Grade as Grade, grade as grade
    from sokoban_ladder.analysis.reward import (
        puzzle_reward as puzzle_reward,
        solution_reward as solution_reward,
    )
    from sokoban_ladder.analysis.solving import pushes_left as pushes_left, solve as solve
    from sokoban_ladder.api import (
        evaluate as evaluate,
        evaluate_async as evaluate_async,
        exam as exam,
        exam_async as exam_async,
        horizon as horizon,
        horizon_async as horizon_async,
        run as run,
        run_async as run_async,
        skills as skills,
        skills_async as skills_async,
    )
    from sokoban_ladder.game.observation import Observation as Observation
    from sokoban_ladder.game.reading import ReplyError as ReplyError
    from sokoban_ladder.game.reply import parse_reply as parse_reply
    from sokoban_ladder.ladder import new_episode as new_episode
    from sokoban_ladder.levels.board import Board as Board
    from sokoban_ladder.levels.generator import generate_level as generate_level
    from sokoban_ladder.policies.model.spec import ModelSpec as ModelSpec
    from sokoban_ladder.policies.own_code import AgentError as AgentError, AgentReply as AgentReply
    from sokoban_ladder.runs.loading import load_replay as load_replay
    from sokoban_ladder.runs.playing import save_episode as save_episode

__version__ = "0.2.0"

_EXPORTS = {
    "analysis.grading": ("Grade", "grade"),
    "analysis.reward": ("puzzle_reward", "solution_reward"),
    "analysis.solving": ("pushes_left", "solve"),
    "api": (
        "evaluate",
        "evaluate_async",
        "exam",
        "exam_async",
        "horizon",
        "horizon_async",
        "run",
        "run_async",
        "skills",
        "skills_async",
    ),
    "game.observation": ("Observation",),
    "game.reading": ("ReplyError",),
    "game.reply": ("parse_reply",),
    "ladder": ("new_episode",),
    "levels.board": ("Board",),
    "levels.generator": ("generate_level",),
    "policies.model.spec": ("ModelSpec",),
    "policies.own_code": ("AgentError", "AgentReply"),
    "runs.loading": ("load_replay",),
    "runs.playing": ("save_episode",),
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `sokoban --help` and the player do not pay for Numba.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*_HOMES, "__version__"]
