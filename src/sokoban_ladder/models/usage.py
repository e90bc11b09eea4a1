"""What some requests have used."""

from collections.abc import Iterable
from typing import Self

from sokoban_ladder.common.records import Record
from sokoban_ladder.models.exchange import Answer
from sokoban_ladder.models.prices import Price


class Usage(Record):
    """The requests that were paid for, whether or not their answers could be used."""

    requests: int = 0
    wasted: int = 0  # of those, the ones that gave no reply to play
    uncounted: int = 0  # and the ones whose tokens are estimated
    unreported: int = 0  # and the ones for which an agent did not say what it used
    raised: int = 0  # of those last, the ones in which it raised
    input_tokens: int = 0
    output_tokens: int = 0
    thinking_tokens: int | None = None
    latency_ms: int = 0  # of the replies alone
    # The part whose cost the provider reported, and the part of the rest that had a listed price.
    reported_input_tokens: int = 0
    reported_output_tokens: int = 0
    reported_dollars: float | None = None
    listed_tokens: int = 0
    listed_dollars: float = 0

    @classmethod
    def of(cls, answer: Answer, wasted: bool = False) -> Self:
        taken, given = answer.input_tokens or 0, answer.output_tokens or 0
        is_reported = answer.reported_dollars is not None
        return cls(
            requests=1,
            wasted=int(wasted),
            uncounted=int(answer.estimated),
            unreported=int(answer.unreported),
            raised=int(answer.unreported and wasted),
            input_tokens=taken,
            output_tokens=given,
            thinking_tokens=answer.thinking_tokens,
            latency_ms=0 if wasted else answer.latency_ms,
            reported_input_tokens=taken * is_reported,
            reported_output_tokens=given * is_reported,
            reported_dollars=answer.reported_dollars,
            listed_tokens=answer.tokens if answer.listed_dollars else 0,
            listed_dollars=answer.listed_dollars or 0,
        )

    @classmethod
    def total(cls, usages: Iterable[Self]) -> Self:
        sums: dict[str, float] = {}
        for usage in usages:
            for name, amount in usage:
                if amount is not None:
                    sums[name] = sums.get(name, 0) + amount
        return cls.model_validate(sums)

    @property
    def replies(self) -> int:
        return self.requests - self.wasted

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def dollars(self, price: Price | None) -> float | None:
        """None is unknown, as it is for an agent that reports no tokens."""
        taken = self.input_tokens - self.reported_input_tokens
        given = self.output_tokens - self.reported_output_tokens
        if not taken + given:
            return self.reported_dollars if self.requests else 0
        if price:
            return (self.reported_dollars or 0) + price.of(taken, given)
        # A provider reports no cost for a stream that broke off, so it goes at the others' rate.
        known = (self.reported_dollars or 0) + self.listed_dollars
        priced = self.tokens - taken - given + self.listed_tokens
        return known * (self.tokens / priced) if priced else None
