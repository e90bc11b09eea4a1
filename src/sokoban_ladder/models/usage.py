"""What some requests have used."""

from collections.abc import Iterable
from typing import Any, Self

from pydantic import Field

from sokoban_ladder.common.record import Record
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
    wasted_output_tokens: int = Field(0, exclude_if=lambda tokens: not tokens)  # a part of those
    thinking_tokens: int | None = None
    thoughtful: int = Field(0, exclude_if=lambda count: not count)  # requests in which it thought
    latency_ms: int = 0  # of the replies alone
    # The part whose cost the provider reported, and the part of the rest that had a listed price.
    reported_input_tokens: int = 0
    reported_output_tokens: int = 0
    reported_dollars: float | None = None
    listed_tokens: int = 0
    listed_dollars: float = 0
    # The part that broke off before it was counted, as far as it was seen. Thinking may be hidden.
    broken: "Usage | None" = Field(None, exclude_if=lambda part: part is None)

    @classmethod
    def of(cls, answer: Answer, wasted: bool = False) -> Self:
        taken, given = answer.input_tokens or 0, answer.output_tokens or 0
        is_reported = answer.reported_dollars is not None
        usage = cls(
            requests=1,
            wasted=int(wasted),
            uncounted=int(answer.estimated),
            unreported=int(answer.unreported),
            raised=int(answer.unreported and wasted),
            input_tokens=taken,
            output_tokens=given,
            wasted_output_tokens=given if wasted else 0,
            thinking_tokens=answer.thinking_tokens,
            thoughtful=int(answer.thought),
            latency_ms=0 if wasted else answer.latency_ms,
            reported_input_tokens=taken * is_reported,
            reported_output_tokens=given * is_reported,
            reported_dollars=answer.reported_dollars,
            listed_tokens=answer.tokens if answer.listed_dollars else 0,
            listed_dollars=answer.listed_dollars or 0,
        )
        broke_off = wasted and answer.estimated and not answer.stop_reason
        return usage.model_copy(update={"broken": usage}) if broke_off else usage

    @classmethod
    def total(cls, usages: Iterable["Usage"]) -> Self:
        sums: dict[str, Any] = {}
        for usage in usages:
            for name, amount in usage:
                if isinstance(amount, Usage):
                    sums[name] = cls.total([sums.get(name, cls()), amount])
                elif amount is not None:
                    sums[name] = sums.get(name, 0) + amount
        return cls.model_validate(sums)

    @property
    def replies(self) -> int:
        return self.requests - self.wasted

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def _unbroken(self) -> "Usage | None":
        """The other tries, if some broke off and some did not."""
        if not self.broken or self.broken.requests == self.requests:
            return None
        parts = {name: amount for name, amount in self.broken if amount}
        return Usage(
            **{
                name: amount and amount - parts.get(name, 0)
                for name, amount in self
                if name != "broken"
            }
        )

    @property
    def charged_output_tokens(self) -> int:
        """With each try that broke off at no less than the others' mean."""
        if not (others := self._unbroken):
            return self.output_tokens
        return max(
            self.output_tokens, round(others.output_tokens * self.requests / others.requests)
        )

    @property
    def charged_tokens(self) -> int:
        return self.input_tokens + self.charged_output_tokens

    def dollars(self, price: Price | None) -> float | None:
        """With each try that broke off at no less than the others' mean. None is unknown."""
        seen, others = self._seen_dollars(price), self._unbroken
        if others and (theirs := others._seen_dollars(price)):
            return max(seen or 0, theirs * self.requests / others.requests)
        return seen

    @property
    def are_replies_estimated(self) -> bool:
        """This is true if the tokens of some reply were estimated, or not reported at all."""
        broken = self.broken.uncounted if self.broken else 0
        lacks_output = self.replies > 0 and self.input_tokens > 0 and not self.reply_output_tokens
        return self.uncounted > broken or self.unreported > self.raised or lacks_output

    @property
    def are_replies_counted(self) -> bool:
        """This is true if every reply came with a true count of its output tokens."""
        return self.reply_output_tokens > 0 and not self.are_replies_estimated

    @property
    def is_estimated(self) -> bool:
        """This is true if the tokens, and so the dollars, of some request are not truly known."""
        return bool(self.uncounted or self.unreported or self.are_replies_estimated)

    @property
    def reply_output_tokens(self) -> int:
        return self.output_tokens - self.wasted_output_tokens

    def reply_dollars(self, price: Price | None) -> float | None:
        """Without the tries that a provider or Ctrl-C wasted, which are not the player's doing."""
        whole = self._unbroken or self
        dollars = whole._seen_dollars(price)
        return dollars and dollars * whole.replies / whole.requests

    def _seen_dollars(self, price: Price | None) -> float | None:
        taken = self.input_tokens - self.reported_input_tokens
        given = self.output_tokens - self.reported_output_tokens
        if not taken + given:
            return self.reported_dollars if self.requests else 0
        if price:
            return (self.reported_dollars or 0) + price.of(taken, given)
        # A provider reports no cost for a stream that broke off, so it goes at the others' rate.
        known = (self.reported_dollars or 0) + self.listed_dollars
        priced = self.tokens - taken - given + self.listed_tokens
        return known * (self.charged_tokens / priced) if priced else None
