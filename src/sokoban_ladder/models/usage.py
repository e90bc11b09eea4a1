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
    input_tokens: int = 0
    output_tokens: int = 0
    thinking_tokens: int | None = None
    latency_ms: int = 0  # of the replies alone
    # The part that was priced as it came. The rest takes the price that a user gives.
    priced_input_tokens: int = 0
    priced_output_tokens: int = 0
    priced_dollars: float | None = None

    @classmethod
    def of(cls, answer: Answer, wasted: bool = False) -> Self:
        taken, given = answer.input_tokens or 0, answer.output_tokens or 0
        is_priced = answer.dollars is not None
        return cls(
            requests=1,
            wasted=int(wasted),
            uncounted=int(answer.estimated),
            input_tokens=taken,
            output_tokens=given,
            thinking_tokens=answer.thinking_tokens,
            latency_ms=0 if wasted else answer.latency_ms,
            priced_input_tokens=taken * is_priced,
            priced_output_tokens=given * is_priced,
            priced_dollars=answer.dollars,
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
        taken = self.input_tokens - self.priced_input_tokens
        given = self.output_tokens - self.priced_output_tokens
        if not taken + given:
            return self.priced_dollars if self.requests else 0
        if price:
            return (self.priced_dollars or 0) + price.of(taken, given)
        # A provider reports no cost for a stream that broke off, so it goes at the others' rate.
        priced = self.tokens - taken - given
        return (self.priced_dollars or 0) * self.tokens / priced if priced else None
