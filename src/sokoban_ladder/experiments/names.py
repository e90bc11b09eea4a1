"""This module finds the settings in which folders differ, and names each folder's player."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from hashlib import sha256
from os.path import commonprefix

from sokoban_ladder.common.paths import without_common_parent
from sokoban_ladder.common.record import Json
from sokoban_ladder.common.text import flag_word
from sokoban_ladder.experiments.snapshot import Snapshot

# The settings whose values are a user's own text, of any length.
TEXT_SETTINGS = ("prompt", "system", "extraBody")
SETTING_NAMES = (
    "model",
    "effort",
    "board",
    "reply",
    "prompt",
    "hide",
    "attempts",
    "temperature",
    "maxTokens",
    "extraBody",
    "system",
    "league",
    "fallback",
)
_LONGEST_SHOWN = 32  # characters
_LAST_WORD = re.compile(r"\S{0,12}\s?\S{0,12}\Z")


def settings_of(folder: Snapshot) -> Json:
    """Return the settings with which a folder of results was made, such as the model's name.

    The keys are `SETTING_NAMES`. An unset setting is None.
    """
    settings = folder.settings
    flat = settings.flat() | {"hide": ",".join(settings.hide) or None}
    is_outside = settings.player_kind == "outside"
    outside_model = settings.policy if is_outside else None
    flat["model"] = flat.get("name") or outside_model
    extra_body = flat.get("extraBody")
    flat["extraBody"] = json.dumps(extra_body, sort_keys=True) if extra_body else None
    return {name: flat.get(name) for name in SETTING_NAMES}


def text_of(value: object) -> str:
    """Return a setting's value as text, which is empty for None and False but not for zero."""
    if value is None or value is False:
        return ""
    if value is True:
        return "yes"
    return f"{value:g}" if isinstance(value, float) else str(value)


def values_in_short(setting: str, folders: Sequence[Snapshot]) -> list[str]:
    """Return each folder's value of a setting as short text that still tells the values apart."""
    texts = [text_of(settings_of(folder)[setting]) for folder in folders]
    shorten = _short_model_names if setting == "model" else _differing_parts
    short = shorten(set(texts) - {""})
    return [short.get(text, "") for text in texts]


def differing(folders: Sequence[Snapshot]) -> dict[str, list[str]]:
    """Return the settings that differ among some results folders, with their values.

    Each setting's name maps to a list of shortened values, one for each of `folders`.
    """
    columns = {setting: values_in_short(setting, folders) for setting in SETTING_NAMES}
    return {setting: values for setting, values in columns.items() if len(set(values)) > 1}


def names_of(folders: Sequence[Snapshot], in_full: bool = False) -> dict[str, str]:
    """Return a distinct display name for each results folder's player, by the folder's path.

    A name is the label that the user gave, or else the name of the model or scripted player.
    Players that share a name are told apart by the settings in which they differ, and failing that
    by their paths. The order of `folders` changes no name.

    With `in_full`, a model with no label is named with all the settings that differ among the
    models, even if it has no namesake.
    """
    short_models = values_in_short("model", folders)
    namesakes = defaultdict(list)
    unlabelled = []
    for row, folder in enumerate(folders):
        is_labelled = folder.settings.policy != settings_of(folder)["model"]
        name = folder.settings.policy if is_labelled else short_models[row]
        if not is_labelled:
            unlabelled.append(row)
        namesakes[name.strip() or folder.path.resolve().name].append(row)

    columns = differing(folders)
    names = {}
    for name, rows in namesakes.items():
        rivals = {*rows, *unlabelled} if in_full and rows[0] in unlabelled else set(rows)
        varied = {
            setting: values
            for setting, values in columns.items()
            if len({values[row] for row in (rows if setting == "model" else rivals)}) > 1
        }
        for row in rows:
            parts = [
                f"{flag_word(setting)} {values[row]}"
                for setting, values in varied.items()
                if values[row]
            ]
            names[folders[row]] = ", ".join([name, *parts])

    counts = Counter(names.values())
    places = without_common_parent([folder.path.resolve() for folder in folders])
    for folder, place in zip(folders, places, strict=True):
        if counts[names[folder]] > 1:
            names[folder] = f"{names[folder]} ({place})"
    return {str(folder.path): names[folder] for folder in folders}


def in_a_sentence(name: str) -> str:
    """Return a player's name for a sentence, in quotation marks if it lists settings."""
    return f"“{name}”" if "," in name else name


def _short_model_names(models: Collection[str]) -> dict[str, str]:
    """Return a dict from each model's full name to a short name.

    A long name loses leading parts, as from "provider/owner/model" to "model", as long as it stays
    unambiguous.
    """

    def shortened(model: str) -> str:
        short = model
        while len(short) > _LONGEST_SHOWN and (rest := short.partition("/")[2]):
            if any(other != model and f"/{other}".endswith(f"/{rest}") for other in models):
                break
            short = rest
        return short

    return {model: shortened(model) for model in models}


def _differing_parts(texts: Collection[str]) -> dict[str, str]:
    """Return a short excerpt of each text, from where it first differs from the most similar one.

    Excerpts that would be empty or equal get a short hash of their text, to tell them apart.
    """
    lines = {text: " ".join(text.split()) for text in texts}

    def part_of(text: str) -> str:
        line = lines[text]
        if len(line) <= _LONGEST_SHOWN:
            return line
        others = (lines[other] for other in texts if other != text)
        prefixes = (commonprefix([line, other]) for other in others)  # noqa: RUF071
        longest_prefix = max(prefixes, key=len, default="")
        lead_in = _LAST_WORD.search(longest_prefix)
        start = lead_in.start() if lead_in else 0
        part = line[start : start + _LONGEST_SHOWN].strip()
        before = "…" if start else ""
        after = "…" if start + _LONGEST_SHOWN < len(line) else ""
        return f"{before}{part}{after}"

    parts = {text: part_of(text) for text in texts}
    counts = Counter(parts.values())
    for text, part in parts.items():
        if counts[part] > 1 or not part:
            parts[text] = f"{part} #{sha256(text.encode(errors='replace')).hexdigest()[:4]}"
    return parts
