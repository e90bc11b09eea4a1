"""This module relates absolute paths to each other.

On Windows, paths on two drives have no folder in common.
"""

from collections.abc import Sequence
from pathlib import Path, PurePath
from urllib.parse import quote


def without_common_parent(paths: Sequence[PurePath]) -> list[PurePath]:
    """Return each path relative to the deepest folder that holds them all, if there is one."""
    top = _common_parent(paths)
    return [path.relative_to(top) if top else path for path in paths]


def link_to(target: PurePath, folder: PurePath) -> str:
    """Return the URL of `target` for a page in `folder`. The URL is relative where it can be."""
    top = _common_parent([target, folder])
    if top is None:
        return "file:///" + quote(target.as_posix(), safe="/:", errors="replace")
    ups = [".."] * len(folder.relative_to(top).parts)
    relative = Path(*ups, *target.relative_to(top).parts)
    return quote(relative.as_posix(), errors="replace")


def _common_parent(paths: Sequence[PurePath]) -> PurePath | None:
    for parent in (paths[0], *paths[0].parents):
        if all(path.is_relative_to(parent) for path in paths):
            return parent
    return None
