"""This module puts folders in order of merit, and works out each one's row in the ranking."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import TypeAlias

from pydantic import ConfigDict, Field

from sokoban_ladder.common.record import Json, Record
from sokoban_ladder.experiments.comparable import scored_count
from sokoban_ladder.experiments.comparison import Comparison
from sokoban_ladder.experiments.names import settings_of
from sokoban_ladder.experiments.snapshot import Snapshot, turns_without_reply
from sokoban_ladder.policies.interfaces import PlayerKind
from sokoban_ladder.stats.difference import Conclusion
from sokoban_ladder.stats.intervals import Bound, Estimate, Share
from sokoban_ladder.tasks.horizon.horizon_summary import FittedSummary
from sokoban_ladder.tasks.result_set import ResultSet

_Verdicts: TypeAlias = dict[tuple[str, str], Conclusion]  # on one folder against another, by paths
_MANY_MISSING = 0.1  # with a larger share of its answers missing, a cost is only an estimate
_REVERSED: dict[Conclusion, Conclusion] = {
    "better": "worse",
    "worse": "better",
    "cannot tell": "cannot tell",
}


class Standing(Record):
    """A `Standing` is one player's row in a ranking.

    Its `result` is measured on the samples that all the ranked players share. The player's
    settings, such as its model, are extra fields.
    """

    model_config = ConfigDict(extra="allow")

    rank: int  # players with equal scores share one
    score: float = Field(exclude=True)  # the mean that is ranked
    name: str
    folder: str
    policy: str
    player_kind: PlayerKind
    result: Estimate
    bound: Bound | None = None  # if the result is only a bound, as when no puzzle was solved
    solved: Share | None = None  # of a horizon's puzzles
    tokens_needed: float | None = None
    better_than: list[str]  # the paths of the folders that it beats
    against_next: Conclusion | None  # the verdict against the next folder down
    tokens_against_next: Conclusion | None
    puzzle_set: str
    tasks: int  # how many different samples have a score
    missing: int  # missing answers to the shared samples, which get the lowest score in the rank
    unusable: float | None  # the share of turns with no usable reply
    # These are means for one answer, in which a missing answer counts as the costliest.
    dollars: float | None
    dollars_estimated: bool
    output_tokens: float | None


def standings_of(
    folders: list[Snapshot],
    names: Mapping[str, str],
    shared: list[str],
    comparisons: list[Comparison],
) -> list[Standing]:
    """Return one row of a ranking for each results folder, with the best player first.

    `names` maps each folder's path to its player's name. `shared` lists the puzzles or episode
    seeds to rank on; if it is empty, each folder is ranked on all of its own. `comparisons` says,
    for every two folders, which did better.
    """
    verdicts, token_verdicts = _verdicts_both_ways(comparisons)

    results = {
        folder: folder.results.among(shared) if shared else folder.results for folder in folders
    }
    scores = {folder: _score(folder, results[folder]) for folder in folders}

    def place(folder: Snapshot) -> tuple[float, int, float, str]:
        own = results[folder]
        cost = folder.task.ranking.cost(own)
        return -scores[folder], len(own.missing), cost, names[str(folder.path)]

    ordered = sorted(folders, key=place)
    paths = [str(folder.path) for folder in ordered]

    def standing(folder: Snapshot, next_path: str) -> Standing:
        path = str(folder.path)
        return Standing(
            rank=1 + sum(other > scores[folder] for other in scores.values()),
            score=scores[folder],
            name=names[path],
            folder=path,
            policy=folder.settings.policy,
            player_kind=folder.settings.player_kind,
            better_than=[other for other in paths if verdicts.get((path, other)) == "better"],
            against_next=verdicts.get((path, next_path)),
            tokens_against_next=token_verdicts.get((path, next_path)),
            puzzle_set=folder.settings.puzzle_set or folder.settings.variant,
            tasks=scored_count(folder),
            missing=len(results[folder].missing),
            unusable=turns_without_reply(results[folder]).mean,
            **_figures(folder, results[folder]),
            **_costs(folder, results[folder]),
            **settings_of(folder),
        )

    next_paths = [*paths[1:], ""]
    return list(map(standing, ordered, next_paths))


def _verdicts_both_ways(comparisons: list[Comparison]) -> tuple[_Verdicts, _Verdicts]:
    """Return two lookups of how one player compares with another: in score, and in token use.

    Each maps (a results folder's path, another's path) to "better", "worse" or "cannot tell", said
    of the first folder. Both orders of the two paths are included.
    """
    verdicts: _Verdicts = {}
    token_verdicts: _Verdicts = {}
    for pair in comparisons:
        verdicts[pair.candidate, pair.baseline] = pair.verdict
        verdicts[pair.baseline, pair.candidate] = _REVERSED[pair.verdict]
        if pair.tokens:
            token_verdicts[pair.candidate, pair.baseline] = pair.tokens.verdict
            token_verdicts[pair.baseline, pair.candidate] = _REVERSED[pair.tokens.verdict]
    return verdicts, token_verdicts


def _score(folder: Snapshot, results: ResultSet) -> float:
    """Return the mean score in `results`, by which a folder is ranked.

    A missing answer gets the lowest score, so that it can never raise a rank.
    """
    if isinstance(folder.summary, FittedSummary):
        horizon = folder.summary.horizon
        return horizon.pushes or horizon.low or 0
    ranking = folder.task.ranking
    return round(fmean(results.means(ranking.value, missing=ranking.least)), 9)


def _figures(folder: Snapshot, results: ResultSet) -> Json:
    """Return the score fields for a player's row in a ranking, computed from `results`."""
    summary = folder.summary
    if not isinstance(summary, FittedSummary):
        return folder.task.ranking.standing(results)
    return {"result": summary.horizon.estimate, "tokens_needed": summary.tokens_needed.mean}


def _costs(folder: Snapshot, results: ResultSet) -> Json:
    """Return the mean dollars and output tokens per answer, for a player's row in a ranking.

    Answers whose dollar cost is unknown are left out of that mean, and it is marked as estimated.
    Errors tend to strike the longest answers, so a missing answer counts as the costliest one. If
    many are missing, even that may be too little, and the cost is marked as estimated too.
    """
    missing = len(results.missing)

    def mean_with_missing(amounts: Sequence[float]) -> float:
        return fmean([*amounts, *[max(amounts)] * missing])

    usages = [result.usage for result in results]
    costs = [usage.reply_dollars(folder.folder.asked.price) for usage in usages if usage.requests]
    known = [dollars for dollars in costs if dollars is not None]
    tokens = [usage.reply_output_tokens for usage in usages]
    is_estimated = len(known) < len(usages) or any(usage.are_replies_estimated for usage in usages)
    lacks_many = missing > _MANY_MISSING * (len(results) + missing)
    return {
        "dollars": mean_with_missing(known) if known else None,
        "dollars_estimated": bool(known) and (is_estimated or lacks_many),
        "output_tokens": mean_with_missing(tokens) if results.have_exact_tokens else None,
    }
