"""How one prompt differs from another, by lines and within them by words."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

_MOST_WORDS_MATCHED = 5000  # beyond that, matching takes too long
_WORD = re.compile(r"\S+\s*|\s+")


class DiffLine(NamedTuple):
    """A line with "+", "-" or " ", in parts that say whether they are new or gone."""

    sign: str
    parts: list[tuple[str, bool]]


def diff_lines(before: str, after: str) -> list[DiffLine]:
    old, new = before.splitlines(), after.splitlines()
    lines = []
    for change, i, i_end, j, j_end in SequenceMatcher(None, old, new).get_opcodes():
        if change == "equal":
            lines += [DiffLine(" ", [(line, False)]) for line in old[i:i_end]]
        else:
            lines += _changed("\n".join(old[i:i_end]), "\n".join(new[j:j_end]))
    return lines


def _changed(before: str, after: str) -> Iterator[DiffLine]:
    old, new = _WORD.findall(before), _WORD.findall(after)
    gone, come = [(before, False)], [(after, False)]
    if old and new and len(old) + len(new) <= _MOST_WORDS_MATCHED:
        changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        gone = [("".join(old[i:end]), it != "equal") for it, i, end, _, _ in changes if end > i]
        come = [("".join(new[j:end]), it != "equal") for it, _, _, j, end in changes if end > j]
    for sign, parts in [("-", gone)] * bool(old) + [("+", come)] * bool(new):
        yield DiffLine(
            sign, [(text.replace("\n", f"\n{sign} "), changed) for text, changed in parts]
        )
