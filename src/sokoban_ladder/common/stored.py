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

    Raise InputError if the file's format version is above `version`. Also raise it if the file is
    damaged, as shown by an error in reading it or in the block. `advice` is appended to the message
    about damage.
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

    Files older than format version 3 do not say what kind of run or player they describe, so both
    are inferred. A run with a seed was a set of puzzles ("exam"), and one without was whole games.
    A player saved with a hash of its code was a user's own program ("agent").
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
    """Return the release that made a saved run, if the run used an outdated choice of puzzles.

    `settings` holds the run's saved settings. The result is a version such as "0.3.0", or None if
    the run is not outdated.

    Only runs that measure a horizon, the longest puzzle in pushes that a player can solve, can be
    outdated. Those in file format 3 used different puzzles. Those in format 4 used today's puzzles
    but chose them round by round, unless the player's answers were read from a file.
    """
    if settings["kind"] != "horizon":
        return None
    if settings["version"] == 3:
        return "0.3.0"
    is_in_rounds = settings["playerKind"] != "outside" and settings["puzzleSet"] == "horizon v2"
    return "0.4.0" if settings["version"] == 4 and is_in_rounds else None


def settings_to_stamp(settings: Json) -> Json:
    """Return the part of a run's `settings` that is hashed to identify the run in its results.

    Fields that are filled in when an older file format is converted are left out, so that
    converting does not change the hash.
    """
    added = {"version", "kind", "playerKind", "earlierStamps"}
    added |= {"puzzleSet"} if settings.get("puzzleSet") == _FIRST_PUZZLES else set()
    return {name: value for name, value in settings.items() if name not in added}


def current_record(fields: Json, stamp_for: Callable[[str, str], str]) -> Json:
    """Return `fields`, the saved result of one game or puzzle, in the current file format.

    A result now includes a hash of its run's settings, which format version 1 lacked. For such a
    file, `stamp_for` is called with the player's name and the name of the game's preset, and
    returns the hash. The obsolete field "repeats", from version 3, is dropped.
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

    The coach is the model that rewrites the player's prompt. Format version 1 stored a whole run's
    settings for it, of which only the model's name and URL are kept.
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
