"""This module prints a player's mistakes in the terminal, with boards that show them."""

from collections.abc import Sequence
from pathlib import Path
from shlex import quote
from textwrap import fill

from rich.text import Text

from sokoban_ladder.analysis.diagnosis import Example, Finding, unexplained_words
from sokoban_ladder.cli.terminal import Terminal
from sokoban_ladder.common.text import without_controls

_QUOTED_CHARACTERS = 300  # from the end of a reply
_EXAMPLE_LETTERS = "abc"
_INDENT = "   "


def print_findings(terminal: Terminal, findings: Sequence[Finding], unexplained: float) -> None:
    """Print each kind of mistake that a player made, with example boards.

    `unexplained` is the number of points that the player lost for none of these reasons.
    """
    heading = "Mistakes, the costliest first:" if findings else "No mistakes found."
    terminal.say(f"\n{heading}", style="bold")
    width = min(terminal.width, 100)
    for rank, finding in enumerate(findings, 1):
        terminal.say(
            f"\n{rank}. {finding.title}: {finding.rate_words}, {finding.cost_words}", style="bold"
        )
        sentence = fill(finding.sentence, width, initial_indent=_INDENT, subsequent_indent=_INDENT)
        terminal.say(f"{sentence}\n")
        _print_examples(terminal, finding.examples)
    if remark := unexplained_words(unexplained):
        terminal.say(f"\n{remark}")


def _print_examples(terminal: Terminal, examples: Sequence[Example]) -> None:
    """Print the boards of up to three examples of a mistake side by side, then their captions."""
    lettered = list(zip(_EXAMPLE_LETTERS, examples, strict=False))
    boards = [_board_rows(letter, example) for letter, example in lettered]
    height = max(map(len, boards), default=0)
    for y in range(height):
        rows = [board[y] if y < len(board) else Text(" " * len(board[0])) for board in boards]
        terminal.print(Text(_INDENT) + Text("    ").join(rows), soft_wrap=True)
    for letter, example in lettered:
        place = f"level {example.level}, tick {example.tick}"
        if example.link and not example.link.startswith(f"{example.episode}/"):
            place = f"{example.episode}, {place}"  # the link below does not name the episode
        terminal.say(f"{_INDENT}{letter}: {place}: {example.note}")
        terminal.say(f"{_INDENT * 2}{example.link or example.episode}", style="dim")


def _board_rows(letter: str, example: Example) -> list[Text]:
    """Return the lines of text that draw the board in an example of a mistake.

    The first line is `letter`, which labels the board. Stuck crates are highlighted.
    """
    rows = [Text(row) for row in example.rows]
    for x, y in example.stuck_crates:
        rows[y].stylize("bold red reverse", start=x, end=x + 1)
    return [Text(letter.ljust(len(rows[0])), style="dim"), *rows]


def print_top_findings(terminal: Terminal, findings: Sequence[Finding], folder: Path) -> None:
    """Print a player's three costliest kinds of mistake, and the command that lists them all.

    `folder` is the results folder to name in that `sokoban analyze` command.
    """
    costly = [finding for finding in findings[:3] if finding.points]
    for rank, finding in enumerate(costly, 1):
        terminal.say(f"{rank}. {finding.sentence}")
    if findings:
        terminal.say(f"For every mistake, with boards: sokoban analyze {quote(str(folder))}")


def print_reply_end(terminal: Terminal, heading: str, reply: str) -> None:
    """Print the end of a model's `reply` as a quotation under `heading`.

    It is put on one line, so that no part of it can be mistaken for this program's own output.
    """
    text = " ".join(without_controls(reply).split())
    if not text:
        terminal.say(f"\n{heading} was empty.")
        return
    if len(text) > _QUOTED_CHARACTERS:
        text = "…" + text[-_QUOTED_CHARACTERS:]
    terminal.say(f"\n{heading} ended:")
    terminal.say(f"{_INDENT}> {text}")
