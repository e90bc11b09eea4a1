"""One diagnosis of any runs, replays, evaluations and exams."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sokoban_ladder.analysis.diagnosis import Diagnosis
from sokoban_ladder.analysis.summary import Summary
from sokoban_ladder.common.progress import progress
from sokoban_ladder.evals.folder import SETTINGS, Folder
from sokoban_ladder.evals.records import Played
from sokoban_ladder.runs.files import PAGE, REPLAY
from sokoban_ladder.runs.loading import load_replay


class Diagnosed(NamedTuple):
    """The mistakes of some episodes, and its whole analysis if one replay was given."""

    diagnosis: Diagnosis
    episodes: int
    only: Summary | None


def diagnose_paths(paths: Sequence[Path]) -> Diagnosed:
    diagnosis, tasks, summary = Diagnosis(), 0, None
    paths = list({(it / REPLAY if it.is_dir() else it).resolve(): it for it in paths}.values())
    with progress("Episodes", None) as advance:
        for path in paths:
            if (path / SETTINGS).exists():
                folder, summary = Folder(path), None
                for record in folder.records(Played):  # type: ignore[type-abstract]
                    record.add_to(diagnosis, str(folder.place(record.key)))
                    advance(tasks := tasks + 1)
            else:
                summary, page = (
                    load_replay(path).analysis,
                    (path.parent if path.name == REPLAY else path) / PAGE,
                )
                link = str(page) if page.is_file() else None
                diagnosis.add_findings(summary.diagnosis, summary.totals, str(path), link)
                advance(tasks := tasks + 1)
    return Diagnosed(diagnosis, tasks, summary if len(paths) == 1 else None)
