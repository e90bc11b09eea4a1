"""The part of `sokoban verify` that needs the solver."""

from typing import Any

from sokoban_ladder.analysis.review import review_replay
from sokoban_ladder.levels.generator import generate_level
from sokoban_ladder.replay.files import Opened
from sokoban_ladder.replay.playback import MismatchError
from sokoban_ladder.viewer.presentation import present


def check_with_solver(opened: Opened) -> None:
    """Raises MismatchError unless the levels are the seed's, and the verdicts the solver's."""
    config = opened.replay.config
    for index, stored in enumerate(opened.replay.levels if config.levels_from == "seed" else ()):
        if not stored.relaxed and stored.level() != generate_level(config.seed, index, stored.tier):
            raise MismatchError(f"level {index + 1} is not the one that seed {config.seed} gives")
    _require_same(opened.replay.presentation, present(review_replay(opened)), "presentation")


def _require_same(stored: Any, fresh: Any, place: str) -> None:
    if stored == fresh:
        return
    if isinstance(stored, list) and isinstance(fresh, list):
        stored, fresh = dict(enumerate(stored)), dict(enumerate(fresh))
    if isinstance(stored, dict) and isinstance(fresh, dict):
        for key in fresh:
            _require_same(stored.get(key), fresh[key], f"{place}.{key}")
    raise MismatchError(f"{place} differs from what playing the replay gives")
