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
    """Yield the JSON object in a stored file, for a `with` block that makes a record of it.

    Raise InputError if the file's version is above `version`, or if reading it or running the block
    shows that it is damaged. `advice` is appended to the message about damage.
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
    """Return a folder's stored settings in today's format.

    Before version 3, a seed meant an exam, and an agent was identified by a hash of its code.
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
    """Return the release that fitted a folder's horizon, if no new folder shares its puzzles.

    Version 3 had other puzzles. Version 4 chose today's puzzles in rounds, unless a file held the
    answers.
    """
    if settings["kind"] != "horizon":
        return None
    if settings["version"] == 3:
        return "0.3.0"
    is_in_rounds = settings["playerKind"] != "outside" and settings["puzzleSet"] == "horizon v2"
    return "0.4.0" if settings["version"] == 4 and is_in_rounds else None


def settings_to_stamp(settings: Json) -> Json:
    """Return the settings that go into a record's stamp, which is a hash of the settings.

    The settings that a migration fills in are left out.
    """
    added = {"version", "kind", "playerKind", "earlierStamps"}
    added |= {"puzzleSet"} if settings.get("puzzleSet") == _FIRST_PUZZLES else set()
    return {name: value for name, value in settings.items() if name not in added}


def current_record(fields: Json, stamp_for: Callable[[str, str], str]) -> Json:
    """Return a sample's stored record in today's format.

    A record of version 1 has no hash of its settings, so `stamp_for` makes one from its player's
    name and its variant. Version 3 counted repeats, which are dropped.
    """
    fields.pop("repeats", None)
    # Version 3 kept a horizon's baselines among the judgments, but nothing can make them again.
    if baselines := (fields.get("analysis") or {}).pop("baselines", None):
        fields["baselines"] = baselines
    if fields["version"] == 1 and (results := fields.get("results")):
        return fields | {"settingsSha256": stamp_for(results["names"][0], results["variant"])}
    return fields


def current_tuning(fields: Json) -> Json:
    """Return a tuning run's stored settings in today's format.

    Version 1 kept a whole folder's settings for the coach.
    """
    coach = fields["coach"]
    if fields["version"] < 2:
        coach = {"model": coach["policy"], "baseUrl": coach["baseUrl"]}
    return fields | {"version": 2, "player": current_settings(fields["player"]), "coach": coach}


def current_exchange(fields: Json) -> Json:
    """Return a stored exchange in today's format, which has no hash of the agent's code."""
    return {name: value for name, value in fields.items() if name != "codeSha256"}
