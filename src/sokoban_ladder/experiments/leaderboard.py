"""Rank any number of folders of one task, with a verdict on every pair."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from pydantic import ConfigDict
from pydantic.alias_generators import to_camel

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.records import Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.experiments.folder import SETTINGS, Folder
from sokoban_ladder.experiments.reading import Snapshot
from sokoban_ladder.experiments.study import Effect, effects_of, settings_of
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.policies.base import PlayerKind
from sokoban_ladder.stats.comparison import Conclusion, conclusion_on
from sokoban_ladder.stats.intervals import ALPHA, Estimate
from sokoban_ladder.tasks.display import Line
from sokoban_ladder.tasks.results import ResultSet
from sokoban_ladder.tasks.task import Task

_MOST_NAMED = 4
LEAST_SHARE = 0.25  # of the second largest folder's tasks, for a place among three or more


class Standing(Record):
    """A folder's place, by its result on the tasks that all ranked folders share."""

    model_config = ConfigDict(extra="allow")  # its settings

    rank: int
    folder: str
    policy: str
    player_kind: PlayerKind
    result: Estimate
    better_than: list[str]
    against_next: Conclusion | None
    puzzle_set: str
    tasks: int
    unusable: float | None  # the share of turns with no usable reply
    # For one answer to a task, of those that were scored.
    dollars: float | None
    output_tokens: float | None
    tokens_needed: float | None  # by a player above the top of a horizon


class Comparison(Record):
    """A verdict on one `figure`, and what other metrics make of the same two folders.

    A difference is the candidate's less the baseline's.
    """

    model_config = ConfigDict(extra="allow")

    baseline: str
    candidate: str
    pairs: int
    unpaired: int
    errors: int
    figure: str
    difference: Estimate  # at the level that the number of verdicts calls for
    verdict: Conclusion
    needed: tuple[int, int | None] | None
    seeds_to_tell: int | None
    sentence: str

    @property
    def basis(self) -> str:
        errors = counted(self.errors, "error")
        if not self.pairs:
            return f"each on its own puzzles; {errors} left out"
        return f"{counted(self.pairs, 'pair')}; {self.unpaired:,} unpaired and {errors} left out"

    def more_lines(self, task: Task) -> Iterator[Line]:
        for metric in task.metrics:
            if contrast := getattr(self, to_camel(metric.key), None):
                yield from metric.contrast_lines(contrast)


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
    effects: list[Effect]

    @property
    def task(self) -> Task:
        return self.folders[0].task

    def folder_at(self, path: str) -> Snapshot:
        return next(folder for folder in self.folders if str(folder.path) == path)

    @property
    def basis(self) -> str:
        ranking, unit = self.task.ranking, self.task.unit
        if not ranking.is_paired:
            return f"By {ranking.words}, each on its own {unit}s"
        return f"By {ranking.words}, on the {counted(len(self.shared), unit)} that all share"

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
    effects = (
        effects_of(by, {folder: _ranked_on(folder, shared) for folder in folders}) if by else []
    )
    pairs = list(combinations(folders, 2))
    comparisons = [compare(*pair, ALPHA / len(pairs)) for pair in pairs]  # Bonferroni's correction
    smallest = min(folders, key=_size).path
    for folder in folders:
        whys = folder.gaps + folder.boards_left_out
        if shared and (extra := _size(folder) - len(shared)):
            whys.append(
                f"The ranking leaves out {counted(extra, folder.task.unit)} that not all have"
                f" ({smallest} has the fewest); each pair uses all it can."
            )
        left_out += [LeftOut(folder=str(folder.path), why=why, ranked=True) for why in whys]
    return Leaderboard(
        folders, shared, _ranking(folders, shared, comparisons), comparisons, left_out, effects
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


def _pairing(folder: Snapshot) -> tuple[object, ...]:
    """What two folders must share to be compared."""
    settings = folder.settings
    seed = settings.seed if folder.task.ranking.is_paired else None
    return settings.kind, settings.variant, settings.turns, seed, settings.puzzle_set


def _shared(folders: Sequence[Snapshot]) -> list[str]:
    """The clusters that all have, if their figure rests on pairs."""
    first, *others = (folder.results.clusters for folder in folders)
    is_paired = folders[0].task.ranking.is_paired
    return [name for name in first if is_paired and all(name in other for other in others)]


def _ranked_on(folder: Snapshot, shared: list[str]) -> ResultSet:
    return folder.results.among(shared) if folder.task.ranking.is_paired else folder.results


def _comparable(given: list[Snapshot]) -> tuple[list[Snapshot], list[tuple[str, str]]]:
    """The most folders that have one sample in common, and why each other is not ranked."""
    pairing, fitting = _most_with_one_sample(given)
    sizes = sorted(map(_size, fitting))
    least = sizes[-2] * LEAST_SHARE if len(sizes) > 2 and fitting[0].task.ranking.is_paired else 0
    large = [folder for folder in given if _pairing(folder) == pairing and _size(folder) >= least]
    _, fitting = _most_with_one_sample(large)  # so that a small folder does not choose the sample
    folders, unranked = [], []
    for folder in given:
        size, unit = _size(folder), folder.task.unit
        if not size:
            why = "; ".join([f"it has no scored {unit}", *folder.damaged[:1]])
        elif _pairing(folder) != pairing:
            ours, theirs = folder.settings.description, fitting[0].settings.description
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


def _most_with_one_sample(folders: list[Snapshot]) -> tuple[tuple[object, ...], list[Snapshot]]:
    """Where samples do not pair, any result will do."""
    holders = defaultdict(list)
    for folder in folders:
        for name in _shared([folder]) or ([""] if folder.results else []):
            holders[_pairing(folder), name].append(folder)
    most = max(holders, key=lambda sample: len(holders[sample]), default=((), ""))
    return most[0], holders[most]


def compare(before: Snapshot, after: Snapshot, alpha: float = ALPHA) -> Comparison:
    """The comparison of two folders of one task, on all the samples that they share."""
    task, shared = before.task, _shared([before, after])
    ranking, errors = task.ranking, before.errors.keys() | after.errors.keys()
    old, new = _ranked_on(before, shared), _ranked_on(after, shared)
    difference, needed, needed_as_seen, tiebreak = ranking.difference(old, new, alpha)
    verdict = conclusion_on(difference)
    sentences = [f"{after.path} is {verdict} than {before.path} in {ranking.words}."]
    if verdict == "cannot tell":
        sentences = [f"{after.path} against {before.path}: cannot tell by {ranking.words}."]
    if tiebreak:
        verdict, grounds = tiebreak
        sentences = [f"{after.path} against {before.path}: {verdict}. {grounds}"]
    if needed:
        least, most = needed
        size = f"{least:,} to {most:,} {task.unit}s" if most else f"at least {least:,} {task.unit}s"
        sentences.append(
            f"That would take {size} in each folder{'' if most else ', and they may be equal'}."
        )
    sentences += [
        f"In {folder.path}, {folder.caveat}." for folder in (after, before) if folder.caveat
    ]
    if needed and not before.settings.puzzle_set:
        sentences.append("An exam needs far fewer requests.")
    contrasts = {}
    if ranking.is_paired or old.clusters.keys() == new.clusters.keys():
        paired = new.among(old.clusters)
        contrasts = {to_camel(metric.key): metric.contrast(old, paired) for metric in task.metrics}
    either = before.results.clusters.keys() | after.results.clusters.keys()
    return Comparison(
        baseline=str(before.path),
        candidate=str(after.path),
        pairs=len(shared),
        unpaired=len(either - {*shared} - errors),
        errors=len(errors),
        figure=ranking.key,
        difference=difference,
        verdict=verdict,
        needed=needed,
        seeds_to_tell=needed_as_seen,
        sentence=" ".join(sentences),
        **{key: contrast for key, contrast in contrasts.items() if contrast is not None}
        | {ranking.key: difference},
    )


def _ranking(
    folders: list[Snapshot], shared: list[str], comparisons: list[Comparison]
) -> list[Standing]:
    wins = [(pair.candidate, pair.baseline) for pair in comparisons if pair.verdict == "better"]
    wins += [(pair.baseline, pair.candidate) for pair in comparisons if pair.verdict == "worse"]
    ranking = folders[0].task.ranking
    results = {folder: _ranked_on(folder, shared) for folder in folders}
    strengths = {folder: ranking.strength(results[folder]) for folder in folders}
    ordered = sorted(folders, key=lambda folder: -strengths[folder])

    def standing(folder: Snapshot, below: Snapshot | None) -> Standing:
        name, count = str(folder.path), len(folder.results)
        usage = Usage.total(result.usage for result in folder.results)
        dollars = usage.reply_dollars(folder.folder.asked.price)
        verdict: Conclusion | None = None
        if below:
            pair = name, str(below.path)
            verdict = "better" if pair in wins else "worse" if pair[::-1] in wins else "cannot tell"
        return Standing(
            rank=1 + sum(other > strengths[folder] for other in strengths.values()),
            folder=name,
            policy=folder.settings.policy,
            player_kind=folder.settings.player_kind,
            result=ranking.estimate(results[folder]),
            better_than=[loser for winner, loser in wins if winner == name],
            against_next=verdict,
            puzzle_set=folder.settings.puzzle_set or folder.settings.variant,
            tasks=_size(folder),
            unusable=folder.summary.fallback_turns.mean,
            dollars=dollars / count if usage.requests and dollars is not None else None,
            output_tokens=usage.reply_output_tokens / count if usage.tokens else None,
            tokens_needed=getattr(folder.summary, "tokens_needed", Estimate()).mean,
            **settings_of(folder),
        )

    return [*map(standing, ordered, [*ordered[1:], None])]
