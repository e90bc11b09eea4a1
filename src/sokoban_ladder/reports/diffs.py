"""This module shows how one prompt differs from another, by lines and within them by words."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

_MOST_WORDS_MATCHED = 5000  # beyond that, matching takes too long
_WORD = re.compile(r"\S+\s*|\s+")


class DiffLine(NamedTuple):
    """A `DiffLine` is an unchanged line of a diff, or a run of added or removed lines."""

    sign: str  # "+" if added, "-" if removed, and " " if unchanged
    parts: list[tuple[str, bool]]  # each piece of its text, and whether to highlight it as changed


def diff_lines(before: str, after: str) -> list[DiffLine]:
    """Return the diff of two texts, with the changed words marked in the lines that differ."""
    old = before.splitlines()
    new = after.splitlines()
    lines = []
    changes = SequenceMatcher(a=old, b=new).get_opcodes()
    for change, old_start, old_end, new_start, new_end in changes:
        old_lines = old[old_start:old_end]
        new_lines = new[new_start:new_end]
        if change == "equal":
            lines += [DiffLine(" ", [(line, False)]) for line in old_lines]
        else:
            lines += _changed("\n".join(old_lines), "\n".join(new_lines))
    return lines


def _changed(before: str, after: str) -> Iterator[DiffLine]:
    """Yield the removed text and then the added text, each with its changed words marked."""
    old = _WORD.findall(before)
    new = _WORD.findall(after)
    if old and new and len(old) + len(new) <= _MOST_WORDS_MATCHED:
        removed = []
        added = []
        changes = SequenceMatcher(a=old, b=new, autojunk=False).get_opcodes()
        for change, old_start, old_end, new_start, new_end in changes:
            is_changed = change != "equal"
            if old_end > old_start:
                removed.append(("".join(old[old_start:old_end]), is_changed))
            if new_end > new_start:
                added.append(("".join(new[new_start:new_end]), is_changed))
    else:
        removed = [(before, False)]
        added = [(after, False)]
    if old:
        yield _with_sign("-", removed)
    if new:
        yield _with_sign("+", added)


def _with_sign(sign: str, parts: list[tuple[str, bool]]) -> DiffLine:
    """Return one added or removed line of a diff, built from the text in `parts`.

    `sign` is "+" or "-", and is repeated after each line break inside the text.
    Each item of `parts` is a piece of the text, and whether to highlight it as changed.
    """
    return DiffLine(sign, [(text.replace("\n", f"\n{sign} "), changed) for text, changed in parts])
