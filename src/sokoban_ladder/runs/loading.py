"""Load a replay. Its facts are always checked; its judgments are only ever a cache."""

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
    """The run in a folder or a replay file, ours or the league's, played again and checked.

    >>> load_replay("runs/one").score  # doctest: +SKIP
    2170275
    """
    return _load(expand_home(path))[0]


def verify(path: Path) -> tuple[Run, bool]:
    """The run, and whether it holds this release's judgments, which are then checked too."""
    run, opened = _load(path)
    stored = opened.replay.presentation or {}
    if is_current := stored.get("version") == ANALYSIS_VERSION:
        _require_same(stored, run.presentation, f"{name_of(path)}: presentation")
    return run, is_current


def _load(path: Path) -> tuple[Run, OpenedReplay]:
    file = path / REPLAY if path.is_dir() else path
    if file != path and not file.exists():
        inside = min(path.glob("*s/*-*/record.json"), default=None)
        hint = f"; give one of its tasks, such as {inside.parent}" if inside else ""
        if (tested := path / "final" / "best").is_dir():
            hint = f"; a tuning's final test is in {tested} and {tested.with_name('start')}"
        raise InputError(f"{path} holds no {REPLAY}{hint}")
    opened = open_replay(file)
    config, levels = opened.replay.config, [stored.level() for stored in opened.replay.levels]
    for index, level in enumerate(levels):
        if problem := _problem_with(level, index, config):
            raise MismatchError(f"{name_of(file)}: level {index + 1} {problem}")
    # A replay lacks the levels that were never reached; its seed gives them.
    opened.episode.level_at = LadderLevels(config, levels)
    return Run(opened.episode, path if path.is_dir() else None), opened


def _problem_with(level: Level, index: int, config: Config) -> str | None:
    if config.levels_from == "seed":
        if not level.relaxed and level == generate_on(config.rung(index), config.seed, index):
            return None
        if not (level.relaxed and league_may_relax(config.seed, index, level)):
            return f"is not the one that seed {config.seed} gives"
    elif level.tier is not tier_of(level.opt_pushes):
        return f"is not of the tier that {level.opt_pushes} pushes make it"
    if Tablebase(level.room).pushes_left(level.start) != level.opt_pushes:
        return f"does not take the {level.opt_pushes} pushes that it states"
    return None


def _require_same(stored: Any, fresh: Any, place: str) -> None:
    if stored == fresh:
        return
    if isinstance(stored, list) and isinstance(fresh, list):
        stored, fresh = dict(enumerate(stored)), dict(enumerate(fresh))
    if isinstance(stored, dict) and isinstance(fresh, dict):
        for key in fresh:
            _require_same(stored.get(key), fresh[key], f"{place}.{key}")
    raise MismatchError(f"{place} differs from what playing the replay gives")
