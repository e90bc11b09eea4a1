"""Rank any number of folders of one task, with a verdict on every pair."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean

from pydantic import ConfigDict

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.record import Json, Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.experiments.comparison import Comparison, compare
from sokoban_ladder.experiments.folder import SETTINGS, Folder
from sokoban_ladder.experiments.folder_words import FolderWords
from sokoban_ladder.experiments.names import names_of, settings_of
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.experiments.study import Effect, effects_of
from sokoban_ladder.policies.interfaces import PlayerKind
from sokoban_ladder.stats.difference import Conclusion
from sokoban_ladder.stats.intervals import ALPHA, Estimate, Share
from sokoban_ladder.tasks.display import Axis, share_axis
from sokoban_ladder.tasks.horizon.horizon_summary import FittedSummary
from sokoban_ladder.tasks.result_set import ResultSet
from sokoban_ladder.tasks.settings import OTHER_BOARDS
from sokoban_ladder.tasks.task import AnyTask

_MOST_NAMED = 4
LEAST_SHARE = 0.25  # of the second largest folder's tasks, for a place among three or more
_REVERSED: dict[Conclusion, Conclusion] = {
    "better": "worse",
    "worse": "better",
    "cannot tell": "cannot tell",
}


class Standing(Record):
    """A standing is a folder's place, by its result on what all the ranked folders share."""

    model_config = ConfigDict(extra="allow")  # its settings

    rank: int
    name: str
    folder: str
    policy: str
    player_kind: PlayerKind
    result: Estimate
    solved: Share | None = None  # of a horizon's puzzles
    tokens_needed: float | None = None
    better_than: list[str]
    against_next: Conclusion | None
    tokens_against_next: Conclusion | None
    puzzle_set: str
    tasks: int
    missing: int  # answers among the shared samples, which count as the least in its rank
    unusable: float | None  # the share of turns with no usable reply
    # For one answer.
    dollars: float | None
    dollars_estimated: bool
    output_tokens: float | None


class LeftOut(Record):
    """A folder that is not `ranked`, or some tasks of one that is."""

    folder: str
    why: str
    ranked: bool = False


@dataclass(frozen=True)
class Leaderboard:
    """`folders` are in the order given, and `ranking` has the best first."""

    folders: list[Snapshot]
    names: Mapping[str, str]  # of the players, by their folders
    shared: list[str]
    ranking: list[Standing]
    comparisons: list[Comparison]
    left_out: list[LeftOut]
    effects: list[Effect]

    @property
    def task(self) -> AnyTask:
        return self.folders[0].task

    def folder_at(self, path: str) -> Snapshot:
        return next(folder for folder in self.folders if str(folder.path) == path)

    @property
    def basis(self) -> str:
        ranking, unit = self.task.ranking, self.task.unit
        if release := self.folders[0].settings.fitted_by:
            return f"By the horizons that release {release} fitted, each on its own {unit}s"
        basis = f"By {ranking.words}, on the {counted(len(self.shared), unit)} that all share"
        if any(standing.missing for standing in self.ranking):
            basis += ". In the ranks, a missing answer counts as the least until it is played"
        if self.leads_with_share:
            basis += ". These are other boards than ours, and blocked moves are forgiven on them"
        return basis

    @property
    def leads_with_share(self) -> bool:
        """This is true on other people's boards, where the share solved says more."""
        summary = self.folders[0].summary
        return summary.is_on_other_boards and not summary.fitted_by

    @property
    def axis(self) -> Axis:
        """This is the axis on which the leading figures are drawn."""
        return share_axis("boards solved") if self.leads_with_share else self.task.ranking.axis

    def leading_figure(self, standing: Standing) -> Estimate:
        return standing.solved if self.leads_with_share and standing.solved else standing.result

    @property
    def notes(self) -> list[tuple[str, str]]:
        """What was left out, each reason once, with the folders that it is true of."""
        folders = defaultdict(list)
        for left in self.left_out:
            folders[left.why].append(left.folder)
        return [
            (", ".join(names) if len(names) <= _MOST_NAMED else f"{len(names)} folders", why)
            for why, names in sorted(folders.items(), key=lambda note: "damaged" not in note[0])
        ]

    def as_dict(self) -> dict[str, object]:
        return {
            "figure": self.task.ranking.key,
            "shared": len(self.shared),
            "ranking": [it.as_dict() for it in self.ranking],
            "comparisons": [it.as_dict() for it in self.comparisons],
            "effects": [effect.as_dict() for effect in self.effects],
            "leftOut": [it.as_dict() for it in self.left_out],
        }


def leaderboard(paths: Sequence[Path], least: int = 2, by: str | None = None) -> Leaderboard:
    """Raises InputError unless at `least` so many of the folders can be ranked."""
    if len(paths) < 2:
        raise InputError("compare takes two folders or more")
    given, unread = _read(paths)
    folders, unranked = _comparable(given)
    left_out = [LeftOut(folder=path, why=f"Not ranked: {why}.") for path, why in unread + unranked]
    if len(folders) < least:
        told = "; ".join(f"{path}: {why}" for path, why in unread + unranked)
        raise InputError(f"no two folders have a scored task in common ({told})")

    shared = _shared(folders)
    names = names_of(folders)
    effects = effects_of(by, folders) if by else []
    pairs = list(combinations(folders, 2))
    alpha = ALPHA / max(1, len(pairs))  # Bonferroni's correction
    comparisons = [compare(before, after, names, alpha) for before, after in pairs]
    smallest = min(folders, key=lambda folder: (len(folder.results.begun), folder.path)).path
    for folder in folders:
        words = FolderWords(folder)
        whys = words.gaps + words.boards_left_out
        if shared and (extra := len(folder.results.clusters.keys() - shared)):
            whys.append(
                f"The ranking leaves out {counted(extra, folder.task.unit)} that not all have"
                f" ({smallest} has the fewest); each pair uses all it can."
            )
        left_out += [LeftOut(folder=str(folder.path), why=why, ranked=True) for why in whys]
    return Leaderboard(
        folders=folders,
        names=names,
        shared=shared,
        ranking=_ranking(folders, names, shared, comparisons),
        comparisons=comparisons,
        left_out=left_out,
        effects=effects,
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
                    read[place] = Snapshot(Folder(path), passes_over_damage=True)
                except InputError as error:
                    unread[place] = str(path), str(error)
            else:
                unread[place] = str(path), f"it is not a folder of tasks, with an {SETTINGS}"
            advance(done)
    return [*read.values()], [*unread.values()]


def _size(folder: Snapshot) -> int:
    return len(folder.results.clusters)


def _pairing(folder: Snapshot) -> tuple[str, ...]:
    """Return what two folders must share to be compared."""
    settings = folder.settings
    if settings.fitted_by:
        return settings.kind, str(settings.puzzle_set), settings.fitted_by
    # Two files of other people's boards pair on whichever boards are in both.
    puzzle_set = (
        OTHER_BOARDS
        if (settings.puzzle_set or "").startswith(OTHER_BOARDS)
        else settings.puzzle_set
    )
    return settings.kind, settings.variant, str(settings.turns), str(settings.seed), str(puzzle_set)


def _shared(folders: Sequence[Snapshot]) -> list[str]:
    """Return the clusters that all have begun. Fitted horizons rest on no shared ones.

    Were it only those that all have scored, one folder's errors would take the hard puzzles out of
    everyone's figures.
    """
    if folders[0].settings.fitted_by:
        return []
    return sorted(set.intersection(*(folder.results.begun for folder in folders)))


def _comparable(given: list[Snapshot]) -> tuple[list[Snapshot], list[tuple[str, str]]]:
    """The most folders that have one sample in common, and why each other is not ranked."""
    pairing, fitting = _most_with_one_sample(given)
    sizes = sorted(map(_size, fitting))
    least = sizes[-2] * LEAST_SHARE if len(sizes) > 2 and _shared(fitting) else 0
    large = [folder for folder in given if _pairing(folder) == pairing and _size(folder) >= least]
    _, fitting = _most_with_one_sample(large)  # so that a small folder does not choose the sample
    folders, unranked = [], []
    for folder in given:
        size, unit = _size(folder), folder.task.unit
        if not size:
            why = f"it has no scored {unit}"
        elif _pairing(folder) != pairing:
            ours, theirs = _described(folder), _described(fitting[0])
            why = f"its {ours} does not pair with the others' {theirs}"
        elif size < least:
            few = counted(size, unit)
            why = f"it has only {few}, too few to rank on; extend it, or compare it with one folder"
        elif folder not in fitting:
            why = f"it has no {unit} that all the ranked folders share"
        else:
            folders.append(folder)
            continue
        unranked.append((str(folder.path), "; ".join([why, *folder.damaged[:1]])))
    return folders, unranked


def _described(folder: Snapshot) -> str:
    settings = folder.settings
    fitted = f" as release {settings.fitted_by} fitted it" if settings.fitted_by else ""
    return settings.description + fitted


def _most_with_one_sample(folders: list[Snapshot]) -> tuple[tuple[str, ...], list[Snapshot]]:
    """Return the largest group of folders that pair and share a sample, and what they pair by."""
    holders = defaultdict(list)
    for folder in folders:
        is_fitted = folder.settings.fitted_by and folder.results
        for name in [""] if is_fitted else folder.results.clusters:
            holders[_pairing(folder), name].append(folder)

    def merit(sample: tuple[tuple[str, ...], str]) -> tuple[object, ...]:
        # Between groups of one size, more answers win, so that the order given never decides.
        return len(holders[sample]), sum(map(_size, holders[sample])), sample

    most = max(holders, key=merit, default=((), ""))
    return most[0], holders[most]


def _ranking(
    folders: list[Snapshot],
    names: Mapping[str, str],
    shared: list[str],
    comparisons: list[Comparison],
) -> list[Standing]:
    verdicts: dict[tuple[str, str], Conclusion] = {}
    token_verdicts: dict[tuple[str, str], Conclusion] = {}
    for pair in comparisons:
        verdicts[pair.candidate, pair.baseline] = pair.verdict
        verdicts[pair.baseline, pair.candidate] = _REVERSED[pair.verdict]
        if pair.tokens:
            token_verdicts[pair.candidate, pair.baseline] = pair.tokens.verdict
            token_verdicts[pair.baseline, pair.candidate] = _REVERSED[pair.tokens.verdict]

    # Costs are set side by side only where all have answered, or an error would look cheap.
    answered = [name for name in shared if all(name in each.results.clusters for each in folders)]
    results = {each: each.results.among(shared) if shared else each.results for each in folders}
    costed = {each: each.results.among(answered) if shared else each.results for each in folders}
    merits = {folder: _merit(folder, results[folder], costed[folder]) for folder in folders}
    ordered = sorted(folders, key=lambda folder: names[str(folder.path)])
    ordered.sort(key=merits.__getitem__, reverse=True)
    paths = [str(folder.path) for folder in ordered]

    def standing(folder: Snapshot, below: str) -> Standing:
        path = str(folder.path)
        return Standing(
            rank=1 + sum(other > merits[folder] for other in merits.values()),
            name=names[path],
            folder=path,
            policy=folder.settings.policy,
            player_kind=folder.settings.player_kind,
            better_than=[other for other in paths if verdicts.get((path, other)) == "better"],
            against_next=verdicts.get((path, below)),
            tokens_against_next=token_verdicts.get((path, below)),
            puzzle_set=folder.settings.puzzle_set or folder.settings.variant,
            tasks=_size(folder),
            missing=len(results[folder].missing),
            unusable=folder.summary.fallback_turns.mean,
            **_figures(folder, results[folder]),
            **_costs(folder, costed[folder]),
            **settings_of(folder),
        )

    return [*map(standing, ordered, [*paths[1:], ""])]


def _merit(folder: Snapshot, results: ResultSet, costed: ResultSet) -> tuple[float, ...]:
    """Return what orders a ranking, the highest first.

    That is the mean of the `results`, with missing answers earning the least, so that none can
    raise a rank. A tie goes to the lower cost.
    """
    if isinstance(folder.summary, FittedSummary):
        horizon = folder.summary.horizon
        return (horizon.pushes or horizon.low or 0,)
    ranking = folder.task.ranking
    mean = fmean(results.means(ranking.value, missing=ranking.least))
    return round(mean, 9), -ranking.cost(costed)


def _figures(folder: Snapshot, results: ResultSet) -> Json:
    summary = folder.summary
    if not isinstance(summary, FittedSummary):
        return folder.task.ranking.standing(results)
    return {"result": summary.horizon.estimate, "tokens_needed": summary.tokens_needed.mean}


def _costs(folder: Snapshot, results: ResultSet) -> Json:
    """Return the mean cost of an answer. The answers whose cost is known stand for any others."""
    usages = [result.usage for result in results]
    costs = [usage.reply_dollars(folder.folder.asked.price) for usage in usages if usage.requests]
    known = [dollars for dollars in costs if dollars is not None]
    tokens = [usage.reply_output_tokens for usage in usages]
    is_estimated = len(known) < len(usages) or any(usage.are_replies_estimated for usage in usages)
    return {
        "dollars": fmean(known) if known else None,
        "dollars_estimated": bool(known) and is_estimated,
        "output_tokens": fmean(tokens) if results.are_counted else None,
    }
