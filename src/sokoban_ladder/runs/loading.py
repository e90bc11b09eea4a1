"""This module loads a replay as a run.

The replay's levels and moves are always checked. Any analysis that it stores is only a cache.
"""

from os import PathLike
from pathlib import Path
from typing import Any

from sokoban_ladder.analysis.review import ANALYSIS_VERSION
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import expand_home, name_of
from sokoban_ladder.game.config import Config
from sokoban_ladder.ladder import LadderLevels
from sokoban_ladder.levels.generator import generate_on, league_may_relax
from sokoban_ladder.replay.playback import MismatchError
from sokoban_ladder.replay.replay_file import OpenedReplay, open_replay
from sokoban_ladder.rules.level import Level, tier_of
from sokoban_ladder.runs.finished_run import REPLAY, Run
from sokoban_ladder.search.tablebase import Tablebase


def load_replay(path: str | PathLike[str]) -> Run:
    """Load a recorded episode from a replay file, or a folder that has one, as a `Run`.

    The replay may come from this package or from Softmax's hosted Sokoban league. Its moves are
    played again, and its levels and results are checked.

    >>> load_replay("runs/one").score  # doctest: +SKIP
    2170275
    """
    run, _ = _load(expand_home(path))
    return run


def verify(path: Path) -> tuple[Run, bool]:
    """Play the replay at `path` again, and raise MismatchError if it differs from what is stored.

    Return `(run, analysis_checked)`, where `run` is the replayed episode. A replay may also store a
    solver's analysis of its moves. `analysis_checked` is true if that analysis was compared too,
    which happens only if it is in the current version of the analysis format.
    """
    run, opened = _load(path)
    stored = opened.replay.presentation or {}
    if is_current := stored.get("version") == ANALYSIS_VERSION:
        _require_same(stored, run.presentation, f"{name_of(path)}: presentation")
    return run, is_current


def _load(path: Path) -> tuple[Run, OpenedReplay]:
    """Load the replay at `path`, check it, and return it as both a `Run` and an `OpenedReplay`.

    `path` is a replay file, or a folder that holds one.
    """
    folder = path if path.is_dir() else None
    file = folder / REPLAY if folder else path
    if folder and not file.exists():
        raise InputError(f"{folder} holds no {REPLAY}{_hint_for(folder)}")
    opened = open_replay(file)
    config = opened.replay.config
    levels = [stored.level() for stored in opened.replay.levels]
    for index, level in enumerate(levels):
        if problem := _problem_with(level, index, config):
            raise MismatchError(f"{name_of(file)}: level {index + 1} {problem}")
    # A replay lacks the levels that were never reached; its seed gives them.
    opened.episode.level_at = LadderLevels(config, levels)
    return Run(opened.episode, folder), opened


def _hint_for(folder: Path) -> str:
    """Return advice to append to the error that `folder` holds no replay file.

    The advice names a subfolder to try instead. It is "" if there is none to suggest.
    """
    final_test = folder / "final"
    if (final_test / "best").is_dir():
        return f"; a tuning's final test is in {final_test / 'best'} and {final_test / 'start'}"
    if first_record := min(folder.glob("*s/*-*/record.json"), default=None):
        return f"; give one of its samples, such as {first_record.parent}"
    return ""


def _problem_with(level: Level, index: int, config: Config) -> str | None:
    """Return a phrase that says why a level stored in a replay is invalid, or None if it is valid.

    `index` is the level's place in the episode. A generated level must be one that the seed in
    `config` can give. A level must also state its difficulty and its fewest pushes correctly.
    """
    if config.levels_from == "seed":
        if not level.relaxed and level == generate_on(config.rung(index), config.seed, index):
            return None
        if not (level.relaxed and league_may_relax(config.seed, index, level)):
            return f"is not the one that seed {config.seed} gives"
    elif level.tier is not tier_of(level.opt_pushes):
        return f"has the wrong tier for a level of {level.opt_pushes} pushes"
    if Tablebase(level.room).pushes_left(level.start) != level.opt_pushes:
        return f"does not take the {level.opt_pushes} pushes that it states"
    return None


def _require_same(stored: Any, fresh: Any, place: str) -> None:
    """Raise MismatchError, naming the first place that differs, unless two JSON values are equal.

    `place` is the name of these values in the message.
    """
    if stored == fresh:
        return
    if isinstance(stored, list) and isinstance(fresh, list):
        stored = dict(enumerate(stored))
        fresh = dict(enumerate(fresh))
    if isinstance(stored, dict) and isinstance(fresh, dict):
        for key in fresh:
            _require_same(stored.get(key), fresh[key], f"{place}.{key}")
    raise MismatchError(f"{place} differs from what playing the replay gives")
