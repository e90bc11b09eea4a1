"""This module measures the effect of one setting, over folders that differ in nothing else."""

from collections import defaultdict
from collections.abc import Sequence

from pydantic.alias_generators import to_camel

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.record import Record
from sokoban_ladder.common.text import counted, flag_word
from sokoban_ladder.experiments.comparison import token_sentence
from sokoban_ladder.experiments.names import (
    SETTING_NAMES,
    differing,
    settings_of,
    text_of,
    values_in_short,
)
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.stats.difference import Conclusion
from sokoban_ladder.stats.intervals import ALPHA, Estimate
from sokoban_ladder.tasks.pairing import Pair, TokenVerdict
from sokoban_ladder.tasks.result_set import ResultSet


class Effect(Record):
    """An `Effect` is the change in players' scores when one setting goes from one value to another.

    `baseline` and `candidate` are the two values. The effect is pooled over pairs of results
    folders that differ in that setting alone, and `groups` counts those pairs.
    """

    setting: str
    baseline: str
    candidate: str
    groups: int
    difference: Estimate
    ratio: Estimate | None  # of horizons
    verdict: Conclusion
    tokens: TokenVerdict | None
    is_unfinished: bool  # it has no verdict, and missing answers could change that
    sentence: str


def effects_of(setting: str, folders: Sequence[Snapshot]) -> list[Effect]:
    """Return the effect on players' scores of changing one setting, such as "effort".

    Results folders are compared only if they differ in `setting` and in nothing else. The value in
    the first such folder is the baseline for the other values. The confidence intervals are widened
    to allow for the number of comparisons. Raises InputError if no two of `folders` differ in this
    setting alone.
    """
    if (name := to_camel(setting.replace("-", "_"))) not in SETTING_NAMES:
        choices = ", ".join(map(flag_word, SETTING_NAMES))
        raise InputError(f"`by=` must be one of {choices}; not {setting!r:.40}")
    if release := folders[0].settings.fitted_by:
        raise InputError(
            f"`by=` needs folders that answered the same puzzles, and release {release} asked each"
            " player different ones; play them again in new folders"
        )
    pairs = _pairs_by_values(name, folders)
    if not pairs:
        raise InputError(
            f"`by=`: no two of these folders differ in {flag_word(name)} and in nothing else"
        )
    ranking = folders[0].task.ranking
    effects = []
    for (baseline, candidate), paired in pairs.items():
        gap = ranking.gap(paired, alpha=ALPHA / len(pairs))
        sentences = [
            f"{flag_word(name)} {candidate} against {baseline}: {gap.difference.verdict};"
            f" {gap.size}, over {counted(len(paired), 'pair')} of folders."
        ]
        is_any_missing = any(results.missing for pair in paired for results in pair)
        is_unfinished = gap.difference.verdict == "cannot tell" and is_any_missing
        if is_unfinished:
            sentences.append("The missing answers could change that, so finish the folders first.")
        if gap.tokens:
            sentences.append(token_sentence(gap.tokens, baseline, candidate))
        effects.append(
            Effect(
                setting=name,
                baseline=baseline,
                candidate=candidate,
                groups=len(paired),
                difference=gap.difference.estimate,
                ratio=gap.ratio,
                verdict=gap.difference.verdict,
                tokens=gap.tokens,
                is_unfinished=is_unfinished,
                sentence=" ".join(sentences),
            )
        )
    return effects


def every_effect(folders: Sequence[Snapshot]) -> list[Effect]:
    """Return the effects of each setting in which some two folders differ, and in nothing else."""
    if folders[0].settings.fitted_by:
        return []
    settings = [name for name in differing(folders) if _pairs_by_values(name, folders)]
    return [effect for setting in settings for effect in effects_of(setting, folders)]


def _pairs_by_values(name: str, folders: Sequence[Snapshot]) -> dict[tuple[str, str], list[Pair]]:
    """Return pairs of results from folders that differ only in the setting called `name`.

    Each key of the dict holds the two values of that setting, such as ("low", "high") for "effort".
    The first of them is the baseline, with which the second is compared.
    """
    values = [value or "unset" for value in values_in_short(name, folders)]
    groups = defaultdict[object, dict[str, list[ResultSet]]](dict)
    for folder, value in zip(folders, values, strict=True):
        groups[_other_settings(name, folder)].setdefault(value, []).append(folder.results)
    contrasts = []
    for group in groups.values():
        baseline, *others = sorted(group, key=values.index)
        contrasts += [(baseline, value) for value in others]
    # A contrast rests on every group that has both its values, whatever that group's first value.
    return {
        (baseline, value): [
            Pair(ResultSet.joined(group[baseline]), ResultSet.joined(group[value]))
            for group in groups.values()
            if baseline in group and value in group
        ]
        for baseline, value in dict.fromkeys(contrasts)
    }


def _other_settings(name: str, folder: Snapshot) -> tuple[object, ...]:
    """Return a results folder's settings, apart from the one called `name`.

    Two folders with equal tuples differ in that setting alone. A label that the user gave the
    player is ignored. If `name` is "model", the token limit is left out too, since it may depend on
    the model.
    """
    values = settings_of(folder)
    label = None if values["model"] else folder.settings.script or folder.settings.policy
    may_differ = {name, "maxTokens"} if name == "model" else {name}
    others = sorted(values.keys() - may_differ)
    return label, *(text_of(values[other]) for other in others)
