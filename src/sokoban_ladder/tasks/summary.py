"""This module holds the part of `summary.json` that is the same for every task."""

from collections.abc import Iterator
from math import isclose
from typing import Literal, TypeVar

from pydantic import Field

from sokoban_ladder.analysis.diagnosis import Finding
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.record import Json, Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.levels.collection import Coverage
from sokoban_ladder.models.origin import Origin
from sokoban_ladder.models.prices import Price, dollars_text
from sokoban_ladder.policies.interfaces import PlayerKind
from sokoban_ladder.stats.intervals import Estimate, Share
from sokoban_ladder.tasks.display import WHOLE, Line
from sokoban_ladder.tasks.settings import OTHER_BOARDS


class Summary(Record):
    """A `Summary` holds a player's overall results on one task, such as the total cost.

    A task is a kind of measurement, and each one adds its own fields in a subclass. The tokens and
    dollars cover every request, even those for episodes or puzzles that ended in an error or were
    never finished.
    """

    format: str
    version: Literal[4] = 4
    policy: str
    player_kind: PlayerKind
    variant: str
    hide: tuple[str, ...]
    board: str | None
    reply: str | None
    turns: int
    league: bool
    fallback: str | None
    seed: int | None
    puzzle_set: str | None
    fitted_by: str | None = Field(exclude_if=lambda release: release is None)
    origin: Origin = Field(default_factory=Origin)
    thought_anyway: bool  # the model used thinking tokens although its effort was none
    collection: Coverage | None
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
    dollars_estimated: bool  # some tokens were estimated, or not reported
    latency_ms: Estimate
    diagnosis: list[Finding]
    unexplained: float
    fallback_turns: Share

    @classmethod
    def keeping_fit(cls, figures: Json, stored: Json) -> "Summary":
        """Return a summary for results that an older release of this program saved.

        `figures` holds the recomputed statistics, and `stored` is the old summary. This base method
        ignores `stored`. A subclass can override it to keep old values that cannot be recomputed,
        such as estimates made by fitting a curve.
        """
        return cls(**figures)

    @property
    def is_on_other_boards(self) -> bool:
        """Return whether the puzzles were supplied by a user, and are not a built-in set."""
        return (self.puzzle_set or "").startswith(OTHER_BOARDS)

    @property
    def takes_advice(self) -> bool:
        """Return whether the player has a prompt or code that advice could change."""
        return self.player_kind != "scripted"

    def miss_words(self, miss: Miss) -> str:
        """Return a phrase that says why a reply to this task was unusable."""
        return miss.words

    def reply_lines(self) -> Iterator[Line]:
        """Yield report rows about unusable replies, latency and cost.

        Yield nothing if no request was made.
        """
        if not self.requests:
            return
        yield Line.of("Turns with no usable reply", self.fallback_turns)
        for miss, share in self.unusable_replies.items():
            replies = f"{share.count:,.0f} of {share.of:,} replies"
            yield Line.of(f"Unusable: {self.miss_words(miss)}", share, beside=replies)
        if self.latency_ms.mean is not None:
            yield Line.of("Latency (ms)", self.latency_ms, WHOLE)
        yield from self.cost_lines()

    def cost_lines(self) -> Iterator[Line]:
        """Yield the table rows on the tokens and dollars that were spent."""
        unreported = self.unreported_requests if self.total_tokens or self.dollars else 0
        notes = [counted(self.requests, "request")]
        if self.wasted_requests:
            notes.append(f"{self.wasted_requests:,} gave no reply to play")
        if self.uncounted_requests:
            notes.append(
                f"estimated for {self.uncounted_requests:,}, which the provider did not count"
            )
        if unreported:
            notes.append(f"the agent did not say what {unreported:,} used")
        tokens = "unknown" if self.total_tokens is None else f"{self.total_tokens:,}"
        yield Line("Tokens paid for, in all", tokens, beside="; ".join(notes))

        if self.thinking_tokens is not None:
            yield Line("Of those, thinking", f"{self.thinking_tokens:,}")

        if unreported:
            name = "Dollars, at least"
        elif self.dollars_estimated:
            name = "Dollars, estimated"
        else:
            name = "Dollars, in all"
        yield Line(name, dollars_text(self.dollars), beside=self._pricing())

    def _pricing(self) -> str:
        """Return a remark that says which token price was used for the cost, or that none is known.

        Return "" if no tokens were used.
        """
        if not self.total_tokens:
            return ""
        if self.dollars is None:
            return "no price is known; see --price"
        if self.price:
            at_one_price = self.price.of(self.input_tokens or 0, self.output_tokens or 0)
            if isclose(at_one_price, self.dollars):
                return f"at {self.price}"
        return "each answer priced as it came"


Figures = TypeVar("Figures", bound=Summary)  # the summary of one task
