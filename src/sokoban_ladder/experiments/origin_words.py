"""This module puts in words where a folder's answers came from, for notes and for a citation."""

from collections.abc import Mapping

from sokoban_ladder.common.text import counted
from sokoban_ladder.models.origin import Origin

_MOST_NAMES = 5
_UNRECORDED = "an earlier version that is not recorded"


def versions_in_words(origin: Origin) -> str:
    """Return our name with the versions that added answers, such as "sokoban-ladder 0.5.0"."""
    if not origin.releases:
        return "sokoban-ladder (version not recorded)"
    versions = list(origin.releases)
    if origin.has_unknown_release:
        versions.append(_UNRECORDED)
    return f"sokoban-ladder {' and '.join(versions)}"


def days_in_words(origin: Origin) -> str:
    """Return when the answers came, such as "answered 2027-01-04 to 2027-01-06 (UTC)"."""
    if not origin.first_day:
        return "dates not recorded"
    days = f"answered {origin.first_day}"
    if origin.last_day != origin.first_day:
        days += f" to {origin.last_day}"
    undated = f", with no date for {counted(origin.undated, 'answer')}" if origin.undated else ""
    return f"{days} (UTC){undated}"


def models_in_words(origin: Origin) -> str:
    """Return the names that the server gave the model, or "" if it gave none.

    Each has its count of answers, unless one name covers them all.
    """
    models = origin.reported_models
    if list(models.values()) == [origin.answers]:
        return next(iter(models))
    return _with_counts(models)


def change_of_model(origin: Origin) -> str:
    """Return a clause that says that the server gave the model several names, or else ""."""
    if len(origin.reported_models) < 2:
        return ""
    return (
        f"the server named the model {models_in_words(origin)},"
        " so the figures may mix different models"
    )


def change_of_version(origin: Origin) -> str:
    """Return a sentence that says that several of our versions added answers, or else ""."""
    counts = dict(origin.releases)
    if origin.has_unknown_release:
        counts[_UNRECORDED] = origin.answers - sum(counts.values())
    if len(counts) < 2:
        return ""
    return f"Several versions of sokoban-ladder added to this folder: {_with_counts(counts)}."


def _with_counts(answers_by_name: Mapping[str, int]) -> str:
    """Return the first few names, each with its number of answers."""
    parts = [f"{name} ({counted(count, 'answer')})" for name, count in answers_by_name.items()]
    if len(parts) > _MOST_NAMES:
        parts[_MOST_NAMES:] = [counted(len(parts) - _MOST_NAMES, "other")]
    return " and ".join(parts)
