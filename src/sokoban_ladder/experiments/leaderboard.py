"""This module ranks any number of folders of one task, with a verdict on every pair."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations
from pathlib import Path

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.record import Record
from sokoban_ladder.experiments.comparable import (
    Unranked,
    choose_comparable,
    read_folders,
    shared_clusters,
)
from sokoban_ladder.experiments.comparison import Comparison, compare
from sokoban_ladder.experiments.effects import Effect, effects_of, every_effect
from sokoban_ladder.experiments.folder_words import FolderWords
from sokoban_ladder.experiments.grid import holds_folders, subfolders
from sokoban_ladder.experiments.names import names_of
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.experiments.standings import Standing, standings_of
from sokoban_ladder.stats.difference import Conclusion
from sokoban_ladder.stats.intervals import ALPHA, Estimate
from sokoban_ladder.tasks.display import Axis, share_axis
from sokoban_ladder.tasks.task import AnyTask


class LeftOut(Record):
    """A `LeftOut` says why a ranking of players omits all or part of a results folder.

    `ranked` is true if the folder is in the ranking, and only some of its samples are omitted.
    """

    folder: str
    why: str
    ranked: bool = False


@dataclass(frozen=True)
class Leaderboard:
    """A `Leaderboard` ranks several players on one task, from one results folder for each.

    It also compares every two players, to say which is better or that the data cannot tell.
    """

    folders: list[Snapshot]  # in the order given
    names: Mapping[str, str]  # of the players, by their folders' paths
    shared: list[str]  # the puzzles or seeds that every folder has begun
    ranking: list[Standing]  # the best first
    comparisons: list[Comparison]
    left_out: list[LeftOut]
    effects: list[Effect]

    @property
    def task(self) -> AnyTask:
        return self.folders[0].task

    def folder_at(self, path: str) -> Snapshot:
        return self.folders[self.index_of(path)]

    def verdict(self, player: Standing, rival: Standing) -> Conclusion:
        """Return whether `player` is shown to be better or worse than `rival`."""
        if (player.folder, rival.folder) in self._wins:
            return "better"
        return "worse" if (rival.folder, player.folder) in self._wins else "cannot tell"

    @cached_property
    def _wins(self) -> set[tuple[str, str]]:
        """Return the paths of the better and the worse folder of each pair that is decided."""
        return {(row.folder, beaten) for row in self.ranking for beaten in row.better_than}

    def index_of(self, path: str) -> int:
        """Return the index in `folders` of the results folder at `path`.

        That is the order in which the user gave the folders, and not the order of their ranks.
        """
        return list(self.names).index(path)

    @property
    def basis(self) -> str:
        """Return a caption that names the metric and the episodes or puzzles behind the ranks."""
        unit = self.task.unit
        if release := self.folders[0].settings.fitted_by:
            return f"By the horizons that release {release} fitted, each on its own {unit}s"
        samples = self.task.count_in_words(len(self.shared))
        basis = f"By {self.task.ranking.words}, on the {samples} that all share"
        if any(standing.missing for standing in self.ranking):
            basis += ". In the ranks, a missing answer gets the lowest score until it is played"
            if any(standing.missing and standing.dollars for standing in self.ranking):
                basis += ", and it is taken to cost as much as that player's costliest"
        if self.leads_with_share:
            basis += ". These boards are not from our set, and blocked moves are forgiven on them"
        return basis

    @property
    def leads_with_share(self) -> bool:
        """Return whether this leaderboard shows the share of boards solved as its first number.

        Normally the first number is the task's main metric, such as the most pushes that a puzzle
        can need and still be solved. For boards from outside this benchmark's own puzzle set, the
        share solved is more informative, so it is shown first.
        """
        summary = self.folders[0].summary
        return summary.is_on_other_boards and not summary.fitted_by

    @property
    def axis(self) -> Axis:
        """Return the chart axis for the leaderboard's headline score.

        That score is the task's main metric, or the share of boards solved if `leads_with_share`
        is true.
        """
        return share_axis("boards solved") if self.leads_with_share else self.task.ranking.axis

    def leading_figure(self, standing: Standing) -> Estimate:
        """Return the number to show first in one player's row of the ranking, `standing`.

        That is the task's main metric, or the share of boards solved if `leads_with_share` is true.
        """
        if self.leads_with_share and standing.solved:
            return standing.solved
        return standing.result.as_bound(standing.bound)

    @property
    def notes(self) -> list[tuple[list[str], str]]:
        """Return why folders or samples were left out of the ranking, as (paths, reason) tuples.

        Each reason appears once, and holds for each of its paths. Reasons about damaged result
        files come first.
        """
        paths_by_reason = defaultdict(list)
        for omission in self.left_out:
            paths_by_reason[omission.why].append(omission.folder)
        reasons = sorted(paths_by_reason, key=lambda why: "damaged" not in why)
        return [(paths_by_reason[why], why) for why in reasons]

    def as_dict(self) -> dict[str, object]:
        """Return the leaderboard as `compare --json` prints it."""
        return {
            "figure": self.task.ranking.key,
            "shared": len(self.shared),
            "ranking": [standing.as_dict() for standing in self.ranking],
            "comparisons": [comparison.as_dict() for comparison in self.comparisons],
            "effects": [effect.as_dict() for effect in self.effects],
            "leftOut": [omission.as_dict() for omission in self.left_out],
        }


def leaderboard(paths: Sequence[Path], least: int = 2, by: str | None = None) -> Leaderboard:
    """Rank the players whose results folders are at `paths`, and compare every two of them.

    `by` may name a setting, such as "effort", whose effect on the result is measured too. A study,
    or another folder of folders, stands for its subfolders, and by default has the effect of every
    setting that varies. Raises InputError if fewer than `least` of the folders can be ranked.
    """
    has_study = any(map(holds_folders, paths))
    if len(paths) < 2 and not has_study:
        raise InputError("compare takes two folders or more, or the folder of a study")
    paths = [
        each for path in paths for each in (subfolders(path) if holds_folders(path) else [path])
    ]
    given, unread = read_folders(paths)
    if by:
        return rank(given, unread, least, effects_in=partial(effects_of, by))
    return rank(given, unread, least, effects_in=every_effect if has_study else lambda _: [])


def rank(
    given: list[Snapshot],
    unread: list[Unranked],
    least: int,
    effects_in: Callable[[Sequence[Snapshot]], list[Effect]],
) -> Leaderboard:
    """Rank those of the `given` folders that can be compared, and compare every two of them.

    `unread` are further folders, which are only named as left out. `effects_in` measures the
    effects of settings. Raises InputError if fewer than `least` of the folders can be ranked.
    """
    folders, incomparable = choose_comparable(given)
    unranked = unread + incomparable
    if len(folders) < least:
        reasons = "; ".join(f"{path}: {why}" for path, why in unranked)
        raise InputError(f"no two folders have a scored episode or puzzle in common ({reasons})")

    shared = shared_clusters(folders)
    names = names_of(folders)
    effects = effects_in(folders)
    pairs = list(combinations(folders, 2))
    alpha = ALPHA / max(1, len(pairs))  # Bonferroni's correction
    # The verdict on two players is the headline, so it must give all that differs between them.
    in_sentences = names_of(folders, in_full=len(folders) == 2)
    comparisons = [compare(before, after, in_sentences, alpha) for before, after in pairs]
    left_out = [LeftOut(folder=path, why=f"Not ranked: {why}.") for path, why in unranked]
    left_out += _samples_left_out(folders, shared)
    return Leaderboard(
        folders=folders,
        names=names,
        shared=shared,
        ranking=standings_of(folders, names, shared, comparisons),
        comparisons=comparisons,
        left_out=left_out,
        effects=effects,
    )


def _samples_left_out(folders: Sequence[Snapshot], shared: list[str]) -> Iterator[LeftOut]:
    """Yield notes that explain why a ranking omits some of a player's episodes or puzzles.

    Each of `folders` holds one player's results, and gets one note for each reason. `shared` lists
    the puzzles or episode seeds that the ranking uses.
    """
    smallest = min(folders, key=lambda folder: (len(folder.results.begun), folder.path))
    for folder in folders:
        words = FolderWords(folder)
        reasons = words.gaps + words.boards_left_out
        if shared and (unshared := len(folder.results.clusters.keys() - shared)):
            reasons.append(
                f"The ranking leaves out {folder.task.count_in_words(unshared)} that not all have"
                f" ({smallest.path} has the fewest); each pair uses all it can."
            )
        for why in reasons:
            yield LeftOut(folder=str(folder.path), why=why, ranked=True)
