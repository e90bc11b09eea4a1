"""This module reads a folder of results, or a study, as one table for a user's own analysis."""

import logging
import os
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import expand_home
from sokoban_ladder.common.record import Json
from sokoban_ladder.common.text import counted, listed, printable
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.experiments.grid import holds_folders, subfolders
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.reports.result_rows import rows_of
from sokoban_ladder.tasks.summary import Summary

_NOTES_LOGGED = 6

log = logging.getLogger(__name__)


class LoadedResults:
    """`LoadedResults` are the results that a folder or a study held when it was read.

    `rows` has a flat dict for each episode or puzzle of each folder, even if it has no score.
    `notes` has a sentence for each reason why a mean over the rows could mislead.
    """

    def __init__(self, snapshots: dict[str, Snapshot], unread: Sequence[str] = ()) -> None:
        self._snapshots = snapshots
        self.rows: list[Json] = []
        self.notes = [*unread, *_notes_on_pairing(list(snapshots.values()))]
        for name, snapshot in snapshots.items():
            self.rows += rows_of(name, snapshot)
            if note := _note_on_missing(name, snapshot):
                self.notes.append(note)

    @cached_property
    def summaries(self) -> dict[str, Summary]:
        """Return each folder's figures by its name. They are of the same results as `rows`."""
        return {name: snapshot.summary for name, snapshot in self._snapshots.items()}

    def __repr__(self) -> str:
        folders = counted(len(self._snapshots), "folder")
        return f"<LoadedResults: {counted(len(self.rows), 'row')} from {folders}>"


def load_results(path: str | os.PathLike[str]) -> LoadedResults:
    """Return the results in a folder or a study, as `rows` that `pandas.DataFrame` takes.

    The folder may be of any release, and a command may still be adding to it. Nothing is written.
    A warning is logged if some rows have no score. Raises ValueError if `path` holds no results.
    """
    # Summaries are made later, perhaps after the working directory has changed.
    root = expand_home(path).resolve()
    if not root.is_dir():
        raise InputError(f"{path}: no such folder")
    snapshots = {}
    unread = []
    has_subfolders = holds_folders(root)
    for place in subfolders(root) if has_subfolders else [root]:
        try:
            snapshots[place.name] = _snapshot_of(place)
        except InputError as error:
            if not has_subfolders:
                raise
            unread.append(f"{place.name} is left out: {error}.")
    if not snapshots:
        raise InputError(" ".join([f"{path} holds no results that can be read.", *unread[:1]]))

    results = LoadedResults(snapshots, unread)
    for note in results.notes[:_NOTES_LOGGED]:
        log.warning("%s", printable(note))
    if unlogged := len(results.notes[_NOTES_LOGGED:]):
        log.warning("The result's `notes` has %s.", counted(unlogged, "more note"))
    return results


def _snapshot_of(path: Path) -> Snapshot:
    """Read the results in one folder. Raises InputError if the folder as a whole is unreadable."""
    try:
        return Snapshot(Folder(path), passes_over_damage=True)
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from error


def _note_on_missing(name: str, snapshot: Snapshot) -> str | None:
    """Return a sentence on a folder's rows that have no score, or None if all have one."""
    statuses = Counter(
        error=len(snapshot.errors),
        unfinished=len(snapshot.unscored) - len(snapshot.errors),
        damaged=len(snapshot.damaged),
    )
    if not (missing := statuses.total()):
        return None
    causes = listed(f'{count:,} "{status}"' for status, count in statuses.items() if count)
    rows = counted(missing + len(snapshot.results), "row")
    return (
        f"{name} has no score in {missing:,} of its {rows} (status {causes})."
        " A mean that skips them may be too high, since hard tasks break off more often."
    )


def _notes_on_pairing(snapshots: Sequence[Snapshot]) -> list[str]:
    """Return a sentence for each reason why the folders' means cannot be set side by side."""
    notes = []
    if any(snapshot.settings.fitted_by for snapshot in snapshots):
        notes.append(
            "An earlier release chose a horizon's puzzles to suit the player,"
            " so its share of solved rows cannot be compared with another player's."
        )
    # Only a horizon's clusters are boards. Those of other tasks are names, which need their seed.
    asked = {
        (snapshot.task.name, snapshot.settings.seed, frozenset(snapshot.results.begun))
        for snapshot in snapshots
    }
    if len(asked) > 1:
        notes.append(
            "The folders have not all begun the same puzzles or episodes."
            " Compare their means only on those that they share."
        )
    return notes
