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
    """Return the settings saved in a results folder, converted to the current file format.

    Before format version 3, they did not name the kind of run or of player. A seed then meant an
    exam, which is a set of puzzles, and not whole games. A hash of code meant that the player was
    an agent, which is a user's own program.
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
    """Return the old release that measured a saved horizon, if its puzzles differ from today's.

    A horizon is the longest puzzle, in pushes, that a player can solve. `settings` comes from the
    run's results folder. Format version 3 had other puzzles. Version 4 had today's puzzles, but
    chose among them in rounds, unless the answers came from a file. Return None for any other run.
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
    """Return the saved result of one game or puzzle, converted to the current file format.

    Format version 1 had no hash of the run's settings, so `stamp_for` makes one from the names of
    the player and of the game's variant. The field "repeats" of version 3 is dropped.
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
