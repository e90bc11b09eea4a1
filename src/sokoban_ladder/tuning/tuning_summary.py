"""This module holds `summary.json`, the file that says what a tuning found."""

from collections.abc import Iterator
from typing import Literal

from sokoban_ladder.common.record import Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.stats.difference import Conclusion
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.exam import ExamSummary
from sokoban_ladder.tuning.state import Candidate


class TuningSummary(Record):
    """A `TuningSummary` says what a prompt-tuning run found and spent, as in its `summary.json`."""

    format: Literal["sokoban-ladder/tuning-summary"] = "sokoban-ladder/tuning-summary"
    version: Literal[1] = 1
    model: str
    coach: str
    verdict: Conclusion | None  # None while the tuning is unfinished
    difference: Estimate  # the finalist's points a puzzle, less the starting prompt's
    pairs: int  # how many puzzles both prompts answered in the final test
    sentence: str  # the verdict in words
    finalist: int | None
    best: int  # the number of the candidate to use
    steps: int
    ending: str  # why the search ended
    stopped: str  # why the command stopped early
    stale: bool  # written while the command was still running
    replaced_puzzles: int
    shortened_requests: int
    requests: int
    total_tokens: int
    dollars: float | None
    candidates: tuple[Candidate, ...]
    before: ExamSummary | None  # the starting prompt's final test
    after: ExamSummary | None  # the finalist's
    confirm: list[str]  # the next commands, if the verdict is "better"
    advice: str
    next_commands: list[str]

    def notes(self) -> Iterator[str]:
        """Yield sentences on how a prompt-tuning run ended, and on anything unusual during it."""
        if self.stale:
            yield (
                "Stale: this was written during a command that is still running or was killed,"
                " so more may have been spent."
            )
        if self.stopped:
            yield f"It stopped early: {self.stopped}."
        if self.ending:
            yield f"The search ended because {self.ending}."
        if self.replaced_puzzles:
            replaced = counted(self.replaced_puzzles, "puzzle")
            yield f"We replaced {replaced} that the provider kept rejecting, for every prompt."
        if self.shortened_requests:
            shortened = counted(self.shortened_requests, "request")
            yield f"We repeated {shortened} to the coach with fewer or shorter examples."
