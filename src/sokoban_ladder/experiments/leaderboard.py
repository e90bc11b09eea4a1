"""Rank any number of folders of one kind, with a verdict on every pair."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.records import Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.experiments.folder import SETTINGS, Folder
from sokoban_ladder.experiments.reading import Snapshot
from sokoban_ladder.policies.base import PlayerKind
from sokoban_ladder.stats.comparison import conclusion_on
from sokoban_ladder.stats.intervals import ALPHA, Estimate
from sokoban_ladder.tasks.kind import Comparison, Kind

LEAST_SHARE = 0.25  # of the second largest folder's tasks, for a place among three or more


class Standing(Record):
    """A folder's place, by its result on the tasks that all ranked folders share."""

    rank: int
    folder: str
    policy: str
    player_kind: PlayerKind
    result: Estimate
    better_than: list[str]


class LeftOut(Record):
    """A folder that is not `ranked`, or some tasks of one that is."""

    folder: str
    why: str
    ranked: bool = False


@dataclass(frozen=True)
class Leaderboard:
    """`folders` are in the order given, and `ranking` has the best first."""

    folders: list[Snapshot]
    shared: list[str]
    ranking: list[Standing]
    comparisons: list[Comparison]
    left_out: list[LeftOut]

    @property
    def kind(self) -> Kind[Any, Any, Any]:
        return self.folders[0].kind

    @property
    def basis(self) -> str:
        kind = self.kind
        if kind.is_adaptive:
            return f"By {kind.figure_words}, each on its own {kind.unit}s"
        shared = counted(len(self.shared), kind.unit)
        return f"By {kind.figure_words}, on the {shared} that all share"

    def as_dict(self) -> dict[str, object]:
        return {
            "figure": self.kind.figure,
            "shared": len(self.shared),
            "ranking": [it.as_dict() for it in self.ranking],
            "comparisons": [it.as_dict() for it in self.comparisons],
            "leftOut": [it.as_dict() for it in self.left_out],
        }


def leaderboard(paths: Sequence[Path], least: int = 2) -> Leaderboard:
    """Raises InputError unless at `least` so many of the folders can be ranked."""
    if len(paths) < 2:
        raise InputError("compare takes two folders or more")
    given, unread = _read(paths)
    folders, unranked = _comparable(given)
    left_out = [LeftOut(folder=path, why=f"Not ranked: {why}.") for path, why in unread + unranked]
    if len(folders) < least:
        told = "; ".join(f"{path}: {why}" for path, why in unread + unranked)
        raise InputError(f"no two folders have a scored task in common ({told})")

    in_all = set.intersection(*(set(it.measured.keys) for it in folders))
    shared = [
        key for key in folders[0].measured.keys if key in in_all and not folders[0].kind.is_adaptive
    ]
    pairs = list(combinations(folders, 2))
    comparisons = [compare(*pair, ALPHA / len(pairs)) for pair in pairs]  # Bonferroni's correction
    smallest = min(folders, key=lambda it: len(it.measured.keys)).path
    for folder in folders:
        whys = folder.gaps
        if shared and (extra := len(folder.measured.keys) - len(shared)):
            whys.append(
                f"The ranking leaves out {counted(extra, folder.kind.unit)} that not all have"
                f" ({smallest} has the fewest); each pair uses all it can."
            )
        left_out += [LeftOut(folder=str(folder.path), why=why, ranked=True) for why in whys]
    return Leaderboard(
        folders, shared, _ranking(folders, shared, comparisons), comparisons, left_out
    )


def _read(paths: Sequence[Path]) -> tuple[list[Snapshot], list[tuple[str, str]]]:
    """The folders of tasks among some paths, each once, and why each other path is passed over."""
    read: dict[Path, Snapshot] = {}
    unread: dict[Path, tuple[str, str]] = {}
    with progress("Folders", len(paths)) as advance:
        for done, path in enumerate(paths, 1):
            if not (path.exists() or path.is_symlink()):
                raise InputError(f"{path}: no such folder")
            if (place := path.resolve()) in read:
                unread[place] = str(path), "this is a second mention of a folder given before"
            elif (path / SETTINGS).is_file():
                try:
                    (folder := Folder(path)).settings  # noqa: B018
                except InputError as error:
                    unread[place] = str(path), str(error)
                else:
                    read[place] = Snapshot(folder)
            else:
                unread[place] = str(path), f"it is not a folder of tasks, with an {SETTINGS}"
            advance(done)
    return [*read.values()], [*unread.values()]


def _comparable(given: list[Snapshot]) -> tuple[list[Snapshot], list[tuple[str, str]]]:
    """The most folders that have one task in common, and why each other is not ranked."""
    pairing, fitting = _most_with_one_task(given)
    sizes = sorted(len(it.measured.keys) for it in fitting)
    least = sizes[-2] * LEAST_SHARE if len(sizes) > 2 and not fitting[0].kind.is_adaptive else 0
    large = [it for it in given if it.pairing == pairing and len(it.measured.keys) >= least]
    _, fitting = _most_with_one_task(large)  # so that a small folder does not choose the task
    folders, unranked = [], []
    for folder in given:
        size, unit = len(folder.measured.keys), folder.kind.unit
        if not size:
            why = f"it has no scored {unit}"
        elif folder.pairing != pairing:
            ours, theirs = (it.kind.describe(it.settings) for it in (folder, fitting[0]))
            why = f"its {ours} does not pair with the others' {theirs}"
        elif size < least:
            few = counted(size, unit)
            why = f"it has only {few}, too few to rank on; extend it, or compare it with one folder"
        elif folder not in fitting:
            why = f"it has no {unit} that all the ranked folders share"
        else:
            folders.append(folder)
            continue
        unranked.append((str(folder.path), why))
    return folders, unranked


def _most_with_one_task(folders: list[Snapshot]) -> tuple[tuple[object, ...], list[Snapshot]]:
    tasks = Counter((it.pairing, key) for it in folders for key in _keys(it))
    pairing, key = max(tasks, key=tasks.__getitem__, default=((), ""))
    return pairing, [it for it in folders if it.pairing == pairing and key in _keys(it)]


def _keys(folder: Snapshot) -> list[str]:
    """What it may have in common with another. Where tasks do not pair, any result will do."""
    keys = folder.measured.keys
    return keys if not (folder.kind.is_adaptive and keys) else [""]


def compare(before: Snapshot, after: Snapshot, alpha: float = ALPHA) -> Comparison:
    """The comparison of two folders of one kind, on all the tasks that they share."""
    kind, old, new = before.kind, before.measured, after.measured
    theirs, errors = set(new.keys), old.errors.keys() | new.errors.keys()
    keys = [key for key in old.keys if key in theirs and not kind.is_adaptive]
    difference, needed, needed_as_seen = kind.difference(old, new, keys, alpha)
    verdict = conclusion_on(difference)
    sentence = f"{after.path} is {verdict} than {before.path} in {kind.figure_words}."
    if verdict == "cannot tell":
        sentence = f"{after.path} against {before.path}: cannot tell by {kind.figure_words}."
    if needed:
        least, most = needed
        size = f"{least:,}{f' to {most:,}' if most else ''} {kind.unit}s each in all"
        sentence += (
            f" That would take {size}{'' if most else ' or many more, since they may be equal'}."
        )
    caveats = [f"In {it.path}, {its}." for it in (after, before) if (its := it.summary.caveat())]
    comparison = Comparison(
        baseline=str(before.path),
        candidate=str(after.path),
        pairs=len(keys),
        unpaired=len(theirs.union(old.keys).difference(keys) - errors),
        errors=len(errors),
        figure=kind.figure,
        difference=difference,
        verdict=verdict,
        needed=needed,
        seeds_to_tell=needed_as_seen,
        sentence=" ".join([sentence, *caveats]),
    )
    return kind.in_detail(comparison, before, after, keys)


def _ranking(
    folders: list[Snapshot], shared: list[str], comparisons: list[Comparison]
) -> list[Standing]:
    wins = [(it.candidate, it.baseline) for it in comparisons if it.verdict == "better"]
    wins += [(it.baseline, it.candidate) for it in comparisons if it.verdict == "worse"]
    results = [(folder, folder.kind.result(folder.measured, shared)) for folder in folders]
    strengths = {it.path: it.kind.strength(it.measured, shared) for it in folders}
    standings = [
        Standing(
            rank=1 + sum(other > strengths[folder.path] for other in strengths.values()),
            folder=str(folder.path),
            policy=folder.settings.policy,
            player_kind=folder.settings.player_kind,
            result=result,
            better_than=[loser for winner, loser in wins if winner == str(folder.path)],
        )
        for folder, result in results
    ]
    return sorted(standings, key=lambda it: it.rank)
