"""Rank any number of evaluations, or of exams, with a verdict on every pair."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.records import Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.evals.comparison import Comparison, compare
from sokoban_ladder.evals.figures import FolderFigures, exam_figures_of, figures_of, headline
from sokoban_ladder.evals.folder import Folder
from sokoban_ladder.evals.intervals import ALPHA, Estimate
from sokoban_ladder.evals.metrics import sample_of
from sokoban_ladder.evals.sample import Sample
from sokoban_ladder.evals.wording import gaps

LEAST_SHARE = 0.25  # of the second largest folder's tasks, for a place among three or more


class Standing(Record):
    """A folder's place, by its mean on the tasks that all ranked folders share."""

    rank: int
    folder: str
    policy: str
    result: Estimate
    better_than: list[str]


class LeftOut(Record):
    folder: str
    why: str


@dataclass(frozen=True)
class Leaderboard:
    """`samples` and their `figures` are in the order given, and `ranking` has the best first."""

    samples: list[Sample]
    figures: list[FolderFigures]
    shared: list[str]
    ranking: list[Standing]
    comparisons: list[Comparison]
    left_out: list[LeftOut]

    @property
    def unit(self) -> str:
        return self.samples[0].folder.settings.unit

    def as_dict(self) -> dict[str, object]:
        return {
            "figure": self.comparisons[0].figure,
            "shared": len(self.shared),
            "ranking": [it.as_dict() for it in self.ranking],
            "comparisons": [it.as_dict() for it in self.comparisons],
            "leftOut": [it.as_dict() for it in self.left_out],
        }


def leaderboard(paths: Sequence[Path]) -> Leaderboard:
    if len(paths) < 2:
        raise InputError("compare takes two folders or more")
    given = []
    with progress("Folders", len(paths)) as advance:
        for path in paths:
            given.append(sample_of(Folder(path)))
            advance(len(given))
    samples, left_out = _comparable(given)
    if len(samples) < 2:
        told = "; ".join(f"{it.folder}: {it.why}" for it in left_out)
        raise InputError(f"no two folders have a scored episode or puzzle in common ({told})")

    in_all = set.intersection(*(set(it.keys) for it in samples))
    shared, pairs = (
        [key for key in samples[0].keys if key in in_all],
        list(combinations(samples, 2)),
    )
    comparisons = [compare(*pair, ALPHA / len(pairs)) for pair in pairs]  # Bonferroni's correction
    figures: list[FolderFigures] = [
        (exam_figures_of if it.folder.settings.is_exam else figures_of)(it) for it in samples
    ]
    smallest = min(samples, key=lambda it: len(it.keys)).folder.path
    for sample, found in zip(samples, figures, strict=True):
        whys = gaps(found, sample.folder.settings.unit)
        if extra := len(sample.keys) - len(shared):
            lacked = counted(extra, sample.folder.settings.unit)
            whys.append(
                f"The ranking leaves out {lacked} that not all have ({smallest} has the fewest);"
                " each pair uses all it can."
            )
        left_out += [LeftOut(folder=str(sample.folder.path), why=why) for why in whys]
    return Leaderboard(
        samples, figures, shared, _ranking(samples, shared, comparisons), comparisons, left_out
    )


def _comparable(given: list[Sample]) -> tuple[list[Sample], list[LeftOut]]:
    """The most folders that have one task in common, and why each other is not ranked."""
    tasks = Counter((it.folder.settings.field, key) for it in given for key in it.keys)
    field, key = max(tasks, key=tasks.__getitem__, default=("", ""))
    sizes = sorted(
        len(it.keys) for it in given if it.folder.settings.field == field and key in it.keys
    )
    least = sizes[-2] * LEAST_SHARE if len(sizes) > 2 else 0
    samples, left_out = [], []
    for sample in given:
        settings, why = sample.folder.settings, ""
        if not sample.keys:
            why = f"it has no scored {settings.unit}"
        elif settings.field != field:
            why = f"it is {settings.field}, which does not pair with {field}"
        elif key not in sample.keys:
            why = f"it has no {settings.unit} that all the ranked folders share"
        elif len(sample.keys) < least:
            few = counted(len(sample.keys), settings.unit)
            why = f"it has only {few}, too few to rank on; extend it, or compare it with one folder"
        if why:
            left_out.append(LeftOut(folder=str(sample.folder.path), why=f"Not ranked: {why}."))
        else:
            samples.append(sample)
    return samples, left_out


def _ranking(
    samples: list[Sample], shared: list[str], comparisons: list[Comparison]
) -> list[Standing]:
    wins = [(it.candidate, it.baseline) for it in comparisons if it.verdict == "better"]
    wins += [(it.baseline, it.candidate) for it in comparisons if it.verdict == "worse"]
    results = [(sample, headline(sample, shared)) for sample in samples]
    standings = [
        Standing(
            rank=1 + sum((other.mean or 0) > (result.mean or 0) for _, other in results),
            folder=str(sample.folder.path),
            policy=sample.folder.settings.policy,
            result=result,
            better_than=[loser for winner, loser in wins if winner == str(sample.folder.path)],
        )
        for sample, result in results
    ]
    return sorted(standings, key=lambda it: it.rank)
