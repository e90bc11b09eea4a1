"""This module chooses which folders can be ranked together, and says why the others cannot.

Folders are matched on their results' clusters. A cluster is one puzzle or seed, with all the
answers that a folder has to it.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.text import counted
from sokoban_ladder.experiments.folder import SETTINGS, Folder
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.tasks.settings import OTHER_BOARDS

# Among three or more, a ranked folder needs this share of the second largest folder's samples.
LEAST_SHARE = 0.25

_Pairing: TypeAlias = tuple[str, ...]  # the settings that two folders must share to be compared


class Unranked(NamedTuple):
    """An `Unranked` is a path that gets no place in a ranking, with the reason."""

    path: str
    why: str


def read_folders(paths: Sequence[Path]) -> tuple[list[Snapshot], list[Unranked]]:
    """Read the results folders at `paths`, and return them with the paths that were skipped.

    A path is skipped if it repeats an earlier one, or holds no readable results. Raises InputError
    for a path that does not exist.
    """
    snapshots: dict[Path, Snapshot] = {}
    unread: dict[Path, Unranked] = {}
    with progress("Folders", len(paths)) as advance:
        for done, path in enumerate(paths, 1):
            if not (path.exists() or path.is_symlink()):
                raise InputError(f"{path}: no such folder")
            resolved = path.resolve()
            if resolved in snapshots:
                why = "this is a second mention of a folder given before"
                unread[resolved] = Unranked(str(path), why)
            elif (path / SETTINGS).is_file():
                try:
                    snapshots[resolved] = Snapshot(Folder(path), passes_over_damage=True)
                except InputError as error:
                    unread[resolved] = Unranked(str(path), why=str(error))
            else:
                why = f"it is not a folder of results, since it has no {SETTINGS}"
                unread[resolved] = Unranked(str(path), why)
            advance(done)
    return list(snapshots.values()), list(unread.values())


def scored_count(folder: Snapshot) -> int:
    """Return how many different puzzles or game seeds have a score in a results folder."""
    return len(folder.results.clusters)


def shared_clusters(folders: Sequence[Snapshot]) -> list[str]:
    """Return the puzzles or game seeds that were attempted in every one of these results folders.

    An attempt counts even if it got no score. Otherwise, a hard puzzle on which one player's
    request failed would be dropped from the comparison for all players.

    An earlier release gave each player different puzzles. For its folders, the list is empty.
    """
    if folders[0].settings.fitted_by:
        return []
    return sorted(set.intersection(*(folder.results.begun for folder in folders)))


def choose_comparable(given: list[Snapshot]) -> tuple[list[Snapshot], list[Unranked]]:
    """Split results folders into the largest group that can be ranked together, and the rest.

    Each of the rest comes with the reason why it was left out.
    """
    pairing, group = _largest_group(given)
    sizes = sorted(map(scored_count, group))
    least_size = sizes[-2] * LEAST_SHARE if len(sizes) > 2 and shared_clusters(group) else 0
    large_enough = [
        folder
        for folder in given
        if _pairing(folder) == pairing and scored_count(folder) >= least_size
    ]
    # Choose again, so that a small folder does not decide which sample all must have.
    _, group = _largest_group(large_enough)

    ranked = []
    unranked = []
    for folder in given:
        size = scored_count(folder)
        unit = folder.task.unit
        if not size:
            why = f"it has no scored {unit}"
        elif _pairing(folder) != pairing:
            why = f"its {_described(folder)} does not pair with the others' {_described(group[0])}"
        elif size < least_size:
            few = counted(size, unit)
            why = f"it has only {few}, too few to rank on; extend it, or compare it with one folder"
        elif folder not in group:
            why = f"it has no {unit} that all the ranked folders share"
        else:
            ranked.append(folder)
            continue
        unranked.append(Unranked(str(folder.path), why="; ".join([why, *folder.damaged[:1]])))
    return ranked, unranked


def _largest_group(folders: list[Snapshot]) -> tuple[_Pairing, list[Snapshot]]:
    """Return the largest group of results folders that can be compared with each other.

    The folders in a group have matching settings, and at least one sample in common. The result is
    (the settings that they share, the folders).
    """
    groups = defaultdict(list)
    for folder in folders:
        # Fitted horizons need no sample in common, so they all go under one empty name.
        is_fitted = folder.settings.fitted_by and folder.results
        clusters = [""] if is_fitted else folder.results.clusters
        for cluster in clusters:
            groups[_pairing(folder), cluster].append(folder)

    def merit(key: tuple[_Pairing, str]) -> tuple[object, ...]:
        # Between groups of one size, more answers win, so that the order given never decides.
        return len(groups[key]), sum(map(scored_count, groups[key])), key

    pairing, cluster = max(groups, key=merit, default=((), ""))
    return pairing, groups[pairing, cluster]


def _pairing(folder: Snapshot) -> _Pairing:
    """Return a folder's values of the settings that must match for results to be compared.

    These are, for example, the task, the seed and the set of puzzles.
    """
    settings = folder.settings
    if settings.fitted_by:
        return settings.kind, str(settings.puzzle_set), settings.fitted_by
    puzzle_set = settings.puzzle_set
    if puzzle_set and puzzle_set.startswith(OTHER_BOARDS):
        # Two files of other people's boards pair on whichever boards are in both.
        puzzle_set = OTHER_BOARDS
    return settings.kind, settings.variant, str(settings.turns), str(settings.seed), str(puzzle_set)


def _described(folder: Snapshot) -> str:
    """Return a phrase that names a results folder's task and settings, for use in a message.

    If an earlier release estimated the folder's result, the phrase names that release too.
    """
    settings = folder.settings
    fitted = f" as release {settings.fitted_by} fitted it" if settings.fitted_by else ""
    return settings.description + fitted
