"""One diagnosis of any runs, replays and evaluations."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sokoban_ladder.analysis.diagnosis import Diagnosis
from sokoban_ladder.analysis.summary import Summary
from sokoban_ladder.common.progress import progress
from sokoban_ladder.evals.folder import SETTINGS, Folder
from sokoban_ladder.runs.files import PAGE, REPLAY
from sokoban_ladder.runs.loading import load_replay


class Diagnosed(NamedTuple):
    """The mistakes of some episodes, and its whole analysis if one replay was given."""

    diagnosis: Diagnosis
    episodes: int
    only: Summary | None


def diagnose_paths(paths: Sequence[Path]) -> Diagnosed:
    diagnosis, episodes, summary = Diagnosis(), 0, None
    paths = list({(it / REPLAY if it.is_dir() else it).resolve(): it for it in paths}.values())
    with progress("Episodes", None) as advance:
        for episodes, (place, summary) in enumerate(_summaries(paths), 1):
            page = (place.parent if place.name == REPLAY else place) / PAGE
            link = str(page) if page.is_file() else None
            diagnosis.add_findings(summary.diagnosis, summary.totals, str(place), link)
            advance(episodes)
    is_one_replay = len(paths) == 1 and not (paths[0] / SETTINGS).exists()
    return Diagnosed(diagnosis, episodes, summary if is_one_replay else None)


def _summaries(paths: Sequence[Path]) -> Iterator[tuple[Path, Summary]]:
    for path in paths:
        if (path / SETTINGS).exists():
            folder = Folder(path)
            folder.settings()
            yield from ((folder.episode(it.key), it.analysis) for it in folder.scored())
        else:
            yield path, load_replay(path).analysis
