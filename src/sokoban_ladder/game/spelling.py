"""This module reads moves as models spell them. A text holds only moves, or it is not read at all.

A move is a letter, a word or an arrow, and a group is moves in brackets. Either may have a count,
and a text's counts stand all before (`3 x right`, `2(dr)`) or all after (`R3`, `(DR) x2`).

First the markup, the marks of a list and the arrows that only join two moves are taken out. What
is left is read both ways. Every character of it must be a move, a count, a bracket or a separator
that cannot mean a move. Where the two readings differ, only the notation of Sokoban's own files
decides between them.
"""

import re

from sokoban_ladder.game.plan import SOLUTION_MOVES

_WORD = "(?:up|down|left|right)"
MOVE = f"(?:{_WORD}|[udlr])"
_COUNT = "[1-9][0-9]{0,3}"
_TIMES = "[x×*^]"
_OPEN, _CLOSE = r"[(\[{]", r"[)\]}]"
# A backslash before a letter is a command, such as `\left`.
_SEPARATORS = r"""(?:[\s,;|/.*`"'$、，。；–—•-]|\\(?![a-z]))*+"""  # noqa: RUF001

_MARKUP = re.compile(
    r"\A[\s*]*+(?:final )?(?:answer|moves|solution|lurd)\**+:|\bthen\b"
    r"|<\|(?:begin|end)_of_box\|>|\\(?:boxed|text[a-z]{0,2}|math[a-z]{2})(?=\s?\{)|\*\*"
    r"|\\(?:left|right)(?=[][()]|\\[{}])"
)
_LANGUAGE = re.compile(r"```([a-z]{1,12})(?=\r?\n[^`])")
_ONLY_MOVES = re.compile(f"{MOVE}++")
_NUMBERING = re.compile(r"(?<![\w(])(?:(?:step|move) ?|\()?([0-9]{1,5})(?:[.):]| - )(?![0-9])")
_LINE_NUMBER = re.compile(rf"^[^\w\n]*+([0-9]{{1,5}}+)(?! ?{_TIMES})", re.MULTILINE)
# One move that is named twice, as in `R (right)`.
_GLOSSED = re.compile(
    r"\b(?=([udlr]))(?:"
    rf"{_WORD} ?(?:\( ?\1\)|[:=–-] ?\1\b)|\1 ?(?:\( ?(?=\1){_WORD}\)|[:=–-] ?(?=\1){_WORD}\b))"
)
_DASHED_CHAIN = re.compile(r"[a-z] ?[–-] ?[a-z]++ ?[–-] ?[a-z]")
_LATEX_JOINER = re.compile(r"\\(?:to\b|Rightarrow)")
_LATEX_ARROW = re.compile(r"\\(up|down|left|right)arrow")
_ARROWS = {"up": "↑", "down": "↓", "left": "←", "right": "→"}
_AS_LETTERS = str.maketrans("↑↓←→⬆⬇⬅➡", "udlrudlr", "\ufe0f")
# An arrow joins moves only if it stands alone between two. Anywhere else it may be a move itself.
_JOINER = re.compile(
    r"""(?<=[a-z0-9])([]})"'`$\\ ]*+)"""
    r"(?:(?:[-=]{0,2}>|[→⟶⇒]) *+\r?\n|\s*+(?:[-=]{0,2}>|[→⟶⇒]))"
    r"""(?=[\[{("'`$\\ ]*+[a-z0-9])"""
)
_FILE_NOTATION = re.compile(r"[udlr0-9()]++(?: *+\r?\n *+[udlr0-9()]++)++")
_ONE_MOVE = re.compile("[0-9]*+[udlr][0-9]*+")
_RUN_LENGTH = re.compile(r"[a-z)][0-9]++[a-z(]")
_LAST_NUMBER = re.compile(rf"[^0-9]*?[a-wyz](?: | ?(\())({_COUNT})[^\w]*+")  # x is "times"
_BRACKETED_NUMBER = re.compile(r"\([0-9]++\)")
_FIRST_MOVE = re.compile(rf"\W*+(?:[0-9]|{MOVE}++\b|\Z)", re.IGNORECASE)
_NO_GAPS = str.maketrans("", "", " ,\n")

# Each pattern matches one move or bracket, with its count and the separators that follow.
# A count that stands apart must have one move or group to itself: `3 x RD` might mean either.
_COUNT_BEFORE = rf"(?:{_COUNT}|(?<![a-z]){_COUNT}(?: ?{_TIMES} ?| )(?={MOVE}\b|{_OPEN}))"
_COUNTS_BEFORE = re.compile(
    rf"(?:(?P<count>{_COUNT_BEFORE})?(?P<sign>{MOVE}|{_OPEN})|(?P<bare>{_CLOSE})){_SEPARATORS}"
)
_COUNT_AFTER = (
    rf" ?(?:\((?:{_TIMES} ?)?{_COUNT}(?: times)?\)|{_TIMES} ?\{{{_COUNT}\}}"
    rf"|(?:{_TIMES} ?)?{_COUNT}(?: times)?(?![a-z0-9]))"
)
_COUNTS_AFTER = re.compile(
    rf"(?:(?P<sign>(?<![a-z]){MOVE}(?={_COUNT_AFTER})|{MOVE}(?=[0-9])|{_CLOSE})"
    rf"(?P<count>{_COUNT_AFTER}|{_COUNT})?|(?P<bare>{MOVE}|{_OPEN})){_SEPARATORS}"
)
_START = re.compile(_SEPARATORS)
_NUMBER = re.compile("[0-9]++")


def spelled_moves(text: str) -> str | None:
    """Return the moves that a text spells out, as a string of the letters U, D, L and R.

    Only the first 10,000 moves are kept. Return None if the text has no moves, or if it holds
    anything besides moves.

    >>> spelled_moves("1. 2 x right\\n2. up"), spelled_moves("d2(dr)R")
    ('RRU', 'DDRDRR')
    >>> spelled_moves("right until the wall") is None
    True
    """
    letters = text.translate(_NO_GAPS)
    if not letters.strip("UDLRudlr"):
        return letters[:SOLUTION_MOVES].upper() or None
    bare = _without_decoration(text)
    if bare is None:
        return None
    if not _NUMBER.search(bare):
        return _read(_COUNTS_BEFORE, bare)
    unwrapped = _unwrapped(bare)
    with_counts_before = _read(_COUNTS_BEFORE, unwrapped)
    with_counts_after = _read(_COUNTS_AFTER, unwrapped)
    differ = with_counts_before and with_counts_after and with_counts_before != with_counts_after
    if differ and not _RUN_LENGTH.search(unwrapped):
        return None
    moves = with_counts_before or with_counts_after
    return None if not moves or _may_not_be_counts(bare) else moves


def begins_as_moves(text: str) -> bool:
    """Return whether a text is blank or begins with a move or a count, as a list of moves does."""
    return bool(_FIRST_MOVE.match(text))


def _without_decoration(text: str) -> str | None:
    """Return a written list of moves in lower case, without Markdown, LaTeX or item numbers.

    Return None if removing those might also remove a move, or if the list is incomplete, as in "up,
    ..., left".
    """
    if "..." in text.rstrip(". \n"):  # some moves were left out
        return None
    if any(name != "lurd" and _ONLY_MOVES.fullmatch(name) for name in _LANGUAGE.findall(text)):
        return None
    text = _LATEX_JOINER.sub("⇒", _LANGUAGE.sub(" ", text)).lower()
    text = _without_numbering(_MARKUP.sub(" ", text))
    if _GLOSSED.search(text) and _DASHED_CHAIN.search(text):  # `R - right - up`
        return None
    text = _GLOSSED.sub(r"\1", text)
    text = _LATEX_ARROW.sub(lambda arrow: _ARROWS[arrow[1]], text)
    if not re.search("[udlr]", text):
        text = text.translate(_AS_LETTERS)
    return _JOINER.sub(r"\1,", text)


def _without_numbering(text: str) -> str:
    """Return the text with commas in place of list numbering, such as that of "1. up 2. left"."""
    marks = list(_NUMBERING.finditer(text))
    if not marks or not text[marks[-1].end() :].strip(" \r\n.,;`*$\"')]}"):
        return text
    numbers = [int(mark[1]) for mark in marks]
    is_list = any(numbers == list(range(first, first + len(numbers))) for first in (0, 1))
    return _NUMBERING.sub(",", text) if is_list else text


def _unwrapped(text: str) -> str:
    """Return `text` with its lines joined, if it is one solution wrapped over several lines.

    Sokoban files write solutions compactly, as in `d2(dr)r`, and may break the line anywhere, even
    between a repeat count and its move. Any other text is returned unchanged, and so is a list that
    has one move on each line.
    """
    solution = text.strip(" \r\n.`$\"'{}")
    if not _FILE_NOTATION.fullmatch(solution):
        return text
    lines = solution.split()
    return text if all(map(_ONE_MOVE.fullmatch, lines)) else "".join(lines)


def _may_not_be_counts(text: str) -> bool:
    """Return whether the numbers in a written list of moves might not be repeat counts.

    They might instead number the items of the list, or give the total, as in "rru (3)".
    """
    if _counts_up(_LINE_NUMBER.findall(text)):
        return True
    could_be_list = "\n" in text.strip() or _BRACKETED_NUMBER.search(text)
    if could_be_list and _counts_up(_NUMBER.findall(text)) and not re.search(_TIMES, text):
        return True
    if only_number := _LAST_NUMBER.fullmatch(text):
        bracket, number = only_number.groups()
        move_count = len(re.findall(MOVE, text))
        return move_count > 1 and (bool(bracket) or int(number) == move_count)
    return False


def _counts_up(numbers: list[str]) -> bool:
    """Return whether the numbers are 1, 2 and so on, like those of a list."""
    return len(numbers) > 1 and numbers == [str(place + 1) for place in range(len(numbers))]


def _read(grammar: re.Pattern[str], text: str) -> str | None:
    """Return the moves in `text` as letters such as "RRU", or None if any of it is not moves.

    `grammar` matches one move or bracket at a time. It decides whether a repeat count stands before
    its move, as in `3r`, or after it, as in `r3`.
    """
    start = _START.match(text)
    at = start.end() if start else 0
    moves: list[str] = []
    open_groups: list[tuple[int, int]] = []  # where each starts among the moves, and its count
    while token := grammar.match(text, at):
        at = token.end()
        sign = (token["sign"] or token["bare"])[0]
        number = _NUMBER.search(token["count"] or "")
        count = int(number[0]) if number else 1
        if sign in "([{":
            open_groups.append((len(moves), count))
        elif sign not in ")]}":
            moves.extend(sign * min(count, SOLUTION_MOVES - len(moves)))
        elif open_groups:
            first, count_before = open_groups.pop()
            _repeat_from(moves, first, count_before * count)
        else:
            return None
    if at < len(text) or open_groups:
        return None
    return "".join(moves).upper() or None


def _repeat_from(moves: list[str], first: int, count: int) -> None:
    """Extend `moves` in place, so that `moves[first:]` occurs `count` times in a row.

    The list stops growing at `SOLUTION_MOVES`, the most moves that are ever played.
    """
    added = min((len(moves) - first) * (count - 1), SOLUTION_MOVES - len(moves))
    for place in range(first, first + added):
        moves.append(moves[place])
