"""This module converts what any release stored to today's format.

No other module knows how the formats have changed.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB, read_bytes
from sokoban_ladder.common.record import Json, first_problem

FOLDER_VERSION = 5
TUNING_VERSION = 2
_FIRST_PUZZLES = "optimal-lines v1"


@contextmanager
def reading(path: Path, version: int = FOLDER_VERSION, advice: str = "") -> Iterator[Json]:
    """Yield the JSON object in a file that this package saved, for a `with` block to parse.

    Raise InputError if the file's format is newer than `version`, or if the file is damaged. An
    error such as KeyError in the `with` block also counts as damage. `advice` is text to append to
    the message about a damaged file.
    """
    try:
        fields = json.loads(read_bytes(path, 64 * MB))
        if fields.get("version", 0) > version:
            raise InputError(f"{path}: written by a newer release; upgrade sokoban-ladder")
        yield fields
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        problem = first_problem(error) if isinstance(error, ValidationError) else "not ours"
        raise InputError(f"{path}: damaged ({problem}){advice}") from None


def current_settings(fields: Json) -> Json:
    """Return `fields`, the saved settings of a benchmark run, in the current file format.

    Files older than format version 3 lack the kind of run and the kind of player, so both are
    inferred. The run is a set of puzzles ("exam") if it has a seed, and whole games otherwise. The
    player is a language model if one is named, a user's program ("agent") if a hash of its code was
    saved, and a built-in script otherwise.
    """
    if fields["version"] < 3:
        is_agent, _ = fields.pop("codeSha256", None), fields.pop("mended", None)
        fields = fields | {
            "version": 3,
            "kind": "episodes" if fields.get("seed") is None else "exam",
            "playerKind": "model" if fields.get("model") else "agent" if is_agent else "scripted",
        }
    if release := _release_that_fitted(fields):
        fields = fields | {"fittedBy": release}
    is_unnamed = fields["kind"] == "exam" and not fields.get("puzzleSet")
    return fields | {"puzzleSet": _FIRST_PUZZLES} if is_unnamed else fields


def _release_that_fitted(settings: Json) -> str | None:
    """Return the release, such as "0.3.0", that saved a run if the run is outdated, or None.

    `settings` holds the run's saved settings. Only runs of the task "horizon", which measures how
    many pushes ahead a player can plan, can be outdated. There are two kinds:

    - Runs in file format 3, which used different puzzles.
    - Runs in file format 4 that chose their puzzles in rounds as the player answered.
    """
    if settings["kind"] != "horizon":
        return None
    if settings["version"] == 3:
        return "0.3.0"
    is_in_rounds = settings["playerKind"] != "outside" and settings["puzzleSet"] == "horizon v2"
    return "0.4.0" if settings["version"] == 4 and is_in_rounds else None


def settings_to_stamp(settings: Json) -> Json:
    """Return the settings that are hashed to make a run's stamp, the id stored in its results.

    Converting a file from an older format adds some fields. They are left out, so that the stamp
    stays the same.
    """
    added = {"version", "kind", "playerKind", "earlierStamps"}
    added |= {"puzzleSet"} if settings.get("puzzleSet") == _FIRST_PUZZLES else set()
    return {name: value for name, value in settings.items() if name not in added}


def current_record(fields: Json, stamp_for: Callable[[str, str], str]) -> Json:
    """Return `fields`, the saved result of one game or puzzle, in the current file format.

    A result must include a hash of its run's settings, but format version 1 had none. For such a
    file, the hash is `stamp_for(player_name, preset_name)`, where the preset is the game's
    difficulty. The obsolete field "repeats", from version 3, is dropped.
    """
    fields.pop("repeats", None)
    # Version 3 kept a horizon's baselines among the judgments, but nothing can make them again.
    if baselines := (fields.get("analysis") or {}).pop("baselines", None):
        fields["baselines"] = baselines
    if fields["version"] == 1 and (results := fields.get("results")):
        return fields | {"settingsSha256": stamp_for(results["names"][0], results["variant"])}
    return fields


def current_tuning(fields: Json) -> Json:
    """Return the saved settings of a prompt-tuning run, converted to the current file format.

    Version 1 of the format stored many settings for the coach, the model that rewrites the player's
    prompt. Only that model's name and URL are kept.
    """
    coach = fields["coach"]
    if fields["version"] < 2:
        coach = {"model": coach["policy"], "baseUrl": coach["baseUrl"]}
    return fields | {"version": 2, "player": current_settings(fields["player"]), "coach": coach}


def current_exchange(fields: Json) -> Json:
    """Return a saved request to a player and its answer, converted to the current file format.

    Older formats included a hash of the player's code, which is dropped.
    """
    return {name: value for name, value in fields.items() if name != "codeSha256"}
