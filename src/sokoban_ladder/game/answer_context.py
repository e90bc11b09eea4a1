"""This module examines the words that stand before and after a reply's answer.

They may give other moves, go on past the answer, or quote the example in our own prompt.
"""

import re

from sokoban_ladder.game.spelling import MOVE, spelled_moves

# Moves in prose: `RRU`, `2(dr)`, `R, R, U`, `right x2 and then up`.
_ITEM = (
    r"(?<![\w'’])(?:[0-9]{1,4}+(?: ?[x×] ?| |\()?)?"  # noqa: RUF001
    rf"{MOVE}++(?:[0-9()]{{1,9}}+{MOVE}++){{0,20}}+(?:(?: ?[x×] ?)?[0-9]++)?(?![\w'’])"  # noqa: RUF001
)
_NAMED_MOVES = re.compile(
    rf"{_ITEM}(?:(?:[ ,;>→-]|\b(?:and|then)\b){{1,16}}+{_ITEM})*+|[↑↓←][↑↓←→ ]*+|→[↑↓←→]++",
    re.IGNORECASE,
)
_AND = re.compile(r"\band\b", re.IGNORECASE)
_ENGLISH = ("dud", "dull", "lull", "url")
_NAMES_OF_THE_NOTATION = ("UDLR", "LURD")
_AGREES = re.compile(r"(?:\b(?:is|was|looks|seems|all)|['’]s) \Z")  # noqa: RUF001
_SECOND_THOUGHT = re.compile(
    r"\b(?:no[,.:!]|(?:wait|actually|wrong|incorrect|mistake|instead|correction|corrected|sorry"
    r"|oops|better|should be|scratch that|i meant?)\b)",
    re.IGNORECASE,
)
_LAST_WORD = re.compile(r"(?:\A|[:>\n])[ *]*+([UDLR]{2,}+)(?:</\w+>|\W)*+\Z")

_END_TOKEN = r"<[|｜][^\s<>]{1,40}>|</[\w:]{1,40}>|<(?:eos|pad|end_of_turn|turn\|)>|\[(?:EOS|PAD)\]"  # noqa: RUF001
_CLOSING_MARKS = re.compile(rf"""(?:{_END_TOKEN}|\.(?!\.)|[\s!。`~*_$"'”’)\]}}\\])*+""")  # noqa: RUF001
# The words before each example in our prompts. A test holds them to the prompts.
_BEFORE_AN_EXAMPLE = (
    "in answer tags, like this:",
    "End your reply with one JSON object:",
    "you may reason before it at any length.",
    "bytes of the reply are read.",
)


def gives_other_moves(after: str, moves: str) -> bool:
    """Return whether a reply, having answered with `moves`, goes on to give different moves.

    `after` is the reply's text after that answer. Repeating a part of the answer is usually just an
    explanation, and is ignored. It counts as a new answer in two cases: `after` has a word of
    correction such as "wait", or `after` ends with the repeated part.
    """
    if (last := _LAST_WORD.search(after)) and last[1] != moves:
        return True
    has_second_thought = bool(_SECOND_THOUGHT.search(after))
    for named in _NAMED_MOVES.finditer(after):
        words = named[0]
        if words.lower() in _ENGLISH or _says_correct(after, named):
            continue
        closings = ")" * (words.count("(") - words.count(")"))  # a match ends at its last move
        other = spelled_moves(_AND.sub(",", words) + closings)
        if other == moves:
            continue
        if has_second_thought:
            return True
        if other and len(other) > 1 and not _is_explanation(other, moves):
            return True
    return False


def _says_correct(text: str, named: re.Match[str]) -> bool:
    """Return whether a matched word "right" means "correct", as in "that is right".

    `named` is a match in `text` that would otherwise be read as a move.
    """
    start = named.start()
    return named[0] == "right" and bool(_AGREES.search(text, max(0, start - 10), start))


def _is_explanation(other: str, moves: str) -> bool:
    """Return whether `other`, some moves written after an answer, is only a remark on it.

    `moves` is the answer. `other` is a remark if its moves all occur in the answer in the same
    order, as RU does in RRDU. It is also one if it is UDLR or LURD, which name the move notation.
    """
    remaining = iter(moves)
    return other in _NAMES_OF_THE_NOTATION or all(move in remaining for move in other)


def only_closes(after: str) -> bool:
    """Return whether `after`, the text that follows a model's answer, says nothing more.

    It may hold white space, closing punctuation, Markdown code fences, closing tags, and
    end-of-text tokens such as `<eos>`.
    """
    return bool(_CLOSING_MARKS.fullmatch(after))


def introduces_our_example(before: str) -> bool:
    """Return whether a model's answer seems to be only a quote of the example in its prompt.

    `before` is all that the model wrote before its answer. The answer is taken for a quote if that
    ends with the words that this package's prompts use to introduce their example.
    """
    return before.rstrip().endswith(_BEFORE_AN_EXAMPLE)
