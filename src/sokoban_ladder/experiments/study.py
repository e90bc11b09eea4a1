"""What sets a study's folders apart, and the pooled effect of one setting."""

import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from pydantic.alias_generators import to_camel

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.records import Json, Record
from sokoban_ladder.common.text import counted, one_line
from sokoban_ladder.experiments.reading import Snapshot
from sokoban_ladder.stats.comparison import Conclusion, conclusion_on
from sokoban_ladder.stats.intervals import ALPHA, Estimate
from sokoban_ladder.tasks.results import ResultSet

SETTING_NAMES = (
    *("model", "effort", "board", "reply", "prompt", "hide", "attempts", "temperature"),
    *("maxTokens", "extraBody", "system", "league", "fallback"),
)
_LONGEST_SHOWN = 28


class Effect(Record):
    """The candidate value of a setting against the baseline one, over some `groups` of folders."""

    setting: str
    baseline: str
    candidate: str
    groups: int
    difference: Estimate
    verdict: Conclusion
    sentence: str


def settings_of(folder: Snapshot) -> Json:
    settings = folder.settings
    flat = settings.flat() | {"hide": ",".join(settings.hide) or None}
    flat["model"] = flat.get("name") or (
        settings.policy if settings.player_kind == "outside" else None
    )
    flat["extraBody"] = flat.get("extraBody") and json.dumps(flat["extraBody"], sort_keys=True)
    return {name: flat.get(name) for name in SETTING_NAMES}


def differing(folders: Sequence[Snapshot]) -> dict[str, list[str]]:
    """Each setting that the folders do not share, with its values in short."""
    tables, columns = [*map(settings_of, folders)], {}
    for name in SETTING_NAMES:
        values = [table[name] for table in tables]
        if len({*values} - {None, "", False}) > 1 or (any(values) and not all(values)):
            columns[name] = _in_short(values)
    return columns


def _in_short(values: Sequence[object]) -> list[str]:
    """Long ones are numbered, since they may begin alike."""
    texts = [
        "" if value in (None, "") or value is False else "yes" if value is True else str(value)
        for value in values
    ]
    shorts = {text: one_line(text, _LONGEST_SHOWN) for text in texts}
    if all(text == short for text, short in shorts.items()):
        return texts
    numbers = {text: number for number, text in enumerate(filter(None, shorts), 1)}
    return [text and f"{numbers[text]}: {_shortened(text)}" for text in texts]


def _shortened(text: str) -> str:
    line, most = one_line(text, len(text)), _LONGEST_SHOWN - 4
    return line if len(line) <= most else f"{line[: most // 2]}…{line[-most // 2 + 1 :]}"


def effects_of(setting: str, ranked: dict[Snapshot, ResultSet]) -> list[Effect]:
    """Each value against the first folder's, with a verdict that is corrected for their number."""
    if (name := to_camel(setting.replace("-", "_"))) not in SETTING_NAMES:
        raise InputError(f"`by=` is one of {', '.join(SETTING_NAMES)}; not {setting!r:.40}")
    values = _in_short([settings_of(folder)[name] for folder in ranked])
    groups = defaultdict[object, dict[str, list[ResultSet]]](dict)
    for (folder, results), value in zip(ranked.items(), values, strict=True):
        groups[_all_but(name, folder)].setdefault(value or "unset", []).append(results)
    pairs = defaultdict[tuple[str, str], list[tuple[ResultSet, ResultSet]]](list)
    order = [*dict.fromkeys(value or "unset" for value in values)]
    for group in groups.values():
        merged = {value: ResultSet(chain(*group[value])) for value in order if value in group}
        baseline, *others = merged
        for value in others:
            pairs[baseline, value].append((merged[baseline], merged[value]))
    if not pairs:
        raise InputError(f"`by=`: no two of these folders differ in {name} and in nothing else")
    ranking, effects = next(iter(ranked)).task.ranking, []
    for (baseline, candidate), paired in pairs.items():
        difference, used = ranking.pooled(paired, ALPHA / len(pairs))
        verdict = conclusion_on(difference)
        size = f"{ranking.effect_text(difference)}, over {counted(used, 'pair')} of folders"
        told = f"{name} {candidate} against {baseline}: {verdict}" + (f"; {size}." if used else ".")
        if used < len(paired):
            told += f" Left out: {counted(len(paired) - used, 'pair')} with only a bound."
        effects.append(
            Effect(
                setting=name,
                baseline=baseline,
                candidate=candidate,
                groups=used,
                difference=difference,
                verdict=verdict,
                sentence=told,
            )
        )
    return effects


def _all_but(name: str, folder: Snapshot) -> tuple[object, ...]:
    """A model is known by its name, whatever its label. Its token limit may follow from that."""
    table, settings = settings_of(folder), folder.settings
    label = None if table["model"] else settings.script or settings.policy
    others = table.keys() - ({name, "maxTokens"} if name == "model" else {name})
    return label, *(table[other] or None for other in sorted(others))
