"""Moves as models spell them. A text holds just moves, or it is not read at all.

text = moves and separators, inside any markup, perhaps as a numbered list
move = a letter, a word or an arrow, with counts all before (3 x right) or all after (R3)
"""

import re

from sokoban_ladder.game.plan import SOLUTION_MOVES

_MARKUP = re.compile(
    r"\A[\s*]*+(?:final )?(?:answer|moves|solution|lurd)\**+:|\bthen\b"
    r"|<\|(?:begin|end)_of_box\|>|\\(?:boxed|text[a-z]{0,2}|math[a-z]{2})(?=\s?\{)|\*\*"
)
_LANGUAGE = re.compile(r"```[a-z]{1,12}(?=\r?\n[^`])")
_NUMBERING = re.compile(r"(?<![\w(])(?:(?:step|move) ?|\()?([0-9]{1,5})(?:[.):]| - )(?![0-9])")
# One move that is named twice, as in `R (right)`.
_GLOSSED = re.compile(
    r"\b(?:(?=up|down|left|right)(([udlr])[a-z]++) ?[(:=–-] ?\2"
    r"|([udlr]) ?[(:=–-] ?(?=\3)(up|down|left|right))\b"
)
_LATEX_ARROW = re.compile(r"\\(up|down|left|right)arrow|\\to\b")
_ARROWS = {"up": "↑", "down": "↓", "left": "←", "right": "→", None: "→"}
_AS_LETTERS = str.maketrans("↑↓←→⬆⬇⬅➡", "udlrudlr", "\ufe0f")

_MOVE = "(up|down|left|right|[udlr])"
_COUNT = "([1-9][0-9]{0,3})"
_SEPARATORS = r"""(?:[-=]{0,2}>|[\s,;|/.*`"'$\\\[\](){}→⟶⇒、，。；–—•-])*+"""  # noqa: RUF001
# A count that stands apart must have one move to itself: `3 x RD` might mean either.
_COUNTS_BEFORE = re.compile(
    rf"(?:{_COUNT}|(?<![a-z]){_COUNT}(?: ?[x×*] ?| )(?=(?:up|down|left|right|[udlr])\b))?"
    rf"{_MOVE}{_SEPARATORS}"
)
_COUNTS_AFTER = re.compile(
    rf"(?:(?<![a-z]){_MOVE}(?: ?\(?(?:[x×*^] ?\{{?)?){_COUNT}(?: times)?(?![a-z0-9])"
    rf"|{_MOVE}{_COUNT}?){_SEPARATORS}"
)
_START = re.compile(_SEPARATORS)
_FIRST_MOVE = re.compile(rf"\W*+(?:[0-9]|{_MOVE}++\b|\Z)", re.IGNORECASE)
_RUN_LENGTH = re.compile("[a-z][0-9]+[a-z]")
_NO_GAPS = str.maketrans("", "", " ,\n")


def spelled_moves(text: str) -> str | None:
    """The first 10,000 moves, in capitals; None if the text holds anything else, or none.

    >>> spelled_moves("1. 2 x right\\n2. up"), spelled_moves("right until the wall")
    ('RRU', None)
    """
    if not (letters := text.translate(_NO_GAPS)).strip("UDLRudlr"):
        return letters[:SOLUTION_MOVES].upper() or None
    if "..." in text.rstrip(". \n"):  # some moves were left out
        return None
    text = _without_numbering(_MARKUP.sub(" ", _LANGUAGE.sub(" ", text).lower()))
    text = _GLOSSED.sub(lambda twice: twice[1] or twice[4], text)
    text = _LATEX_ARROW.sub(lambda arrow: _ARROWS[arrow[1]], text)
    if not re.search("[udlr]", text):  # beside a letter or a word, an arrow is a separator
        text = text.translate(_AS_LETTERS)
    before, after = _read(_COUNTS_BEFORE, text), _read(_COUNTS_AFTER, text)
    if before and after and before != after:
        return before if _RUN_LENGTH.search(text) else None  # as in Sokoban's own files
    return before or after


def begins_as_moves(text: str) -> bool:
    """Whether a text that holds no moves was a try at them all the same."""
    return bool(_FIRST_MOVE.match(text))


def _without_numbering(text: str) -> str:
    numbers = [int(number) for number in _NUMBERING.findall(text)]
    is_list = any(numbers == list(range(first, first + len(numbers))) for first in (0, 1))
    return _NUMBERING.sub(",", text) if is_list else text


def _read(grammar: re.Pattern[str], text: str) -> str | None:
    start = _START.match(text)
    at, runs = start.end() if start else 0, list[tuple[str, int]]()
    while found := grammar.match(text, at):
        parts = [part for part in found.groups() if part]
        move, count = max(parts), min(parts)  # digits sort before letters
        runs.append((move[0].upper(), int(count) if count.isdigit() else 1))
        at = found.end()
    counts = [count for _, count in runs]
    is_numbered = len(runs) > 2 and counts == list(range(1, len(runs) + 1)) and "\n" in text.strip()
    if at < len(text) or is_numbered:  # such numbers may count the moves, or only the lines
        return None
    moves, left = [], SOLUTION_MOVES
    for move, count in runs:
        moves.append(move * min(count, left))
        left -= len(moves[-1])
    return "".join(moves) or None
