"""`summary.json`: the figures that every kind of task has. Each kind adds its own."""

from abc import abstractmethod
from collections.abc import Iterator
from math import isclose
from typing import Literal

from sokoban_ladder.analysis.diagnosis import Finding
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.records import Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.models.prices import Price, dollars_text
from sokoban_ladder.policies.base import PlayerKind
from sokoban_ladder.policies.model.league import on_fallback
from sokoban_ladder.stats.intervals import Estimate, Share
from sokoban_ladder.tasks.display import WHOLE, Line


class SharedFigures(Record):
    """Tokens and dollars cover all that was paid for, in errors and unfinished tasks too."""

    version: Literal[3] = 3
    policy: str
    player_kind: PlayerKind
    variant: str
    hide: tuple[str, ...]
    board: str
    reply: str
    turns: int
    league: bool
    fallback: str | None
    stale: bool  # written when a command began; it has not yet ended, or was killed
    errors: int
    unfinished: int
    unfinished_numbers: str
    error_causes: dict[str, int]
    unusable_replies: dict[Miss, Share]
    requests: int
    wasted_requests: int
    uncounted_requests: int
    unreported_requests: int
    total_tokens: int | None
    input_tokens: int | None
    output_tokens: int | None
    thinking_tokens: int | None
    price: Price | None
    dollars: float | None
    latency_ms: Estimate
    diagnosis: list[Finding]
    unexplained: float


class Summary(SharedFigures):
    """A folder's figures, and their words."""

    fallback_turns: Share

    @property
    @abstractmethod
    def played(self) -> str:
        """How many tasks the figures rest on, in words."""

    @abstractmethod
    def result_lines(self) -> Iterator[Line]: ...

    def cause_lines(self) -> Iterator[Line]:
        yield from ()

    def headline(self) -> str:
        """The result in a sentence, where a table does not say it well."""
        return ""

    def caveat(self) -> str:
        """What else the result measures, which a verdict on it must say too."""
        if not (self.fallback and (turns := self.fallback_turns).count):
            return ""
        return (
            f"{self.fallback} played {turns.count:,.0f} of the {turns.of:,} turns in place of the"
            " player, and the score includes those moves"
        )

    def notes(self) -> list[str]:
        """What a reader must know to read the result rightly."""
        note = on_fallback(int(self.fallback_turns.count), self.league, self.fallback)
        return [note] if note else []

    @property
    def basis(self) -> str:
        text = f"{self.played}, {counted(self.errors, 'error')}"
        return f"{text}, {self.unfinished:,} unfinished" if self.unfinished else text

    def reply_lines(self) -> Iterator[Line]:
        if not self.requests:
            return
        yield Line.of("Turns with no usable reply", self.fallback_turns)
        for miss, share in self.unusable_replies.items():
            replies = f"{share.count:,.0f} of {share.of:,} replies"
            yield Line.of(f"Unusable: {miss.words}", share, beside=replies)
        if self.latency_ms.mean is not None:
            yield Line.of("Latency (ms)", self.latency_ms, WHOLE)
        yield from self.cost_lines()

    def cost_lines(self) -> Iterator[Line]:
        tokens = "unknown" if self.total_tokens is None else f"{self.total_tokens:,}"
        guessed, wasted = self.uncounted_requests, self.wasted_requests
        notes = [counted(self.requests, "request")]
        notes += [f"{wasted:,} gave no reply to play"] * bool(wasted)
        notes += [f"estimated for {guessed:,}, which the provider did not count"] * bool(guessed)
        silent = self.unreported_requests * bool(self.total_tokens or self.dollars)
        notes += [f"the agent did not say what {silent:,} used"] * bool(silent)
        yield Line("Tokens paid for, in all", tokens, beside="; ".join(notes))
        if self.thinking_tokens is not None:
            yield Line("Of those, thinking", f"{self.thinking_tokens:,}")
        name = f"Dollars, {'at least' if silent else 'estimated' if guessed else 'in all'}"
        yield Line(name, dollars_text(self.dollars), beside=self._pricing * bool(self.total_tokens))

    @property
    def _pricing(self) -> str:
        if self.dollars is None:
            return "no price is known; see --price"
        flat = self.price and self.price.of(self.input_tokens or 0, self.output_tokens or 0)
        is_flat = flat is not None and isclose(flat, self.dollars)
        return f"at {self.price}" if is_flat else "each answer priced as it came"

    def lines(self) -> list[Line]:
        return [*self.result_lines(), *self.cause_lines(), *self.reply_lines()]
