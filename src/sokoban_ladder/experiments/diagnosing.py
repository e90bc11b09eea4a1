"""This module adds up the mistakes in any runs, replays, puzzles and folders of results."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sokoban_ladder.analysis.diagnosis import Diagnosis
from sokoban_ladder.analysis.episode_analysis import Analysis
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.progress import progress
from sokoban_ladder.experiments.folder import SETTINGS, Folder, puzzle_at
from sokoban_ladder.runs.finished_run import PAGE, REPLAY
from sokoban_ladder.runs.loading import load_replay


class Diagnosed(NamedTuple):
    """A `Diagnosed` holds the mistakes found in some episodes or puzzles.

    `samples` is how many episodes or puzzles were examined.
    """

    diagnosis: Diagnosis
    samples: int
    only: Analysis | None  # the whole analysis, if just one replay was given


def has_no_diagnosis(path: Path) -> bool:
    """Return whether `path` is a results folder whose task does not list a player's mistakes.

    Such a task reports its failures as ordinary metrics instead.
    """
    return (path / SETTINGS).is_file() and not Folder(path).task.has_diagnosis


def _is_scripted_folder(path: Path) -> bool:
    """Return whether `path` is the results folder of a scripted policy, which has no prompt."""
    folder = Folder(path)
    return folder.exists and folder.settings.player_kind == "scripted"


def diagnose_paths(paths: Sequence[Path]) -> Diagnosed:
    """Return one combined tally of the mistakes made in the games and puzzles at `paths`.

    A path may be a replay, one puzzle's subfolder or a whole results folder. A path that is given
    twice counts once.
    """
    distinct = {(path / REPLAY if path.is_dir() else path).resolve(): path for path in paths}
    diagnosis = Diagnosis(advises=not all(map(_is_scripted_folder, paths)))
    samples = 0
    analysis = None
    with progress("Episodes and puzzles", None) as advance:
        for path in distinct.values():
            if has_no_diagnosis(path):
                raise InputError(f"{path} cannot be analyzed with other paths; analyze it alone")
            if (path / SETTINGS).exists():
                folder = Folder(path)
                for record in folder.played_records():
                    record.add_to(diagnosis, str(folder.place(record.id)))
                    samples += 1
                    advance(samples)
                continue
            if puzzle := puzzle_at(path):
                puzzle.add_to(diagnosis, str(path))
            else:
                analysis = load_replay(path).analysis
                page = (path.parent if path.name == REPLAY else path) / PAGE
                link = str(page) if page.is_file() else None
                diagnosis.add_findings(analysis.diagnosis, analysis.totals, str(path), link)
            samples += 1
            advance(samples)
    return Diagnosed(diagnosis, samples, only=analysis if len(distinct) == 1 else None)
