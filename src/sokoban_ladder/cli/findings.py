"""A diagnosis in the terminal."""

from collections.abc import Sequence
from textwrap import fill

from rich.text import Text

from sokoban_ladder.analysis.diagnosis import Example, Finding, unexplained_words
from sokoban_ladder.cli.terminal import Terminal
from sokoban_ladder.common.text import without_controls

_QUOTED = 300  # characters from the end of a reply


def print_findings(terminal: Terminal, findings: Sequence[Finding], unexplained: float) -> None:
    terminal.say("\nMistakes, the costliest first:" if findings else "\nNo mistakes found.", "bold")
    width = min(terminal.width, 100)
    for rank, finding in enumerate(findings, 1):
        terminal.say(
            f"\n{rank}. {finding.title}: {finding.rate_words}, {finding.cost_words}", "bold"
        )
        terminal.say(
            fill(finding.sentence, width, initial_indent="   ", subsequent_indent="   ") + "\n"
        )
        boards = [_board(letter, it) for letter, it in zip("abc", finding.examples, strict=False)]
        for y in range(max(map(len, boards), default=0)):
            rows = [it[y] if y < len(it) else Text(" " * len(it[0])) for it in boards]
            terminal.print(Text("   ") + Text("    ").join(rows), soft_wrap=True)
        for letter, it in zip("abc", finding.examples, strict=False):
            name = f"{it.episode}, " if it.link and not it.link.startswith(f"{it.episode}/") else ""
            terminal.say(f"   {letter}: {name}level {it.level}, tick {it.tick}: {it.note}")
            terminal.say(f"      {it.link or it.episode}", "dim")
    if words := unexplained_words(unexplained):
        terminal.say(f"\n{words}")


def print_top_findings(terminal: Terminal, findings: Sequence[Finding], more: str) -> None:
    for rank, finding in enumerate([it for it in findings[:3] if it.points], 1):
        terminal.say(f"{rank}. {finding.sentence}")
    if findings:
        terminal.say(f"For every mistake, with boards: sokoban analyze {more}")


def print_reply_end(terminal: Terminal, heading: str, words: str) -> None:
    """Quote the end of a reply on one line, so that none of it can pass for our own output."""
    text = " ".join(without_controls(words).split())
    if not text:
        terminal.say(f"\n{heading} was empty.")
        return
    terminal.say(f"\n{heading} ended:")
    terminal.say(f"   > {'…' if len(text) > _QUOTED else ''}{text[-_QUOTED:]}")


def _board(letter: str, example: Example) -> list[Text]:
    rows = [Text(row) for row in example.rows]
    for x, y in example.stuck_crates:
        rows[y].stylize("bold red reverse", x, x + 1)
    return [Text(letter.ljust(len(rows[0])), "dim"), *rows]
