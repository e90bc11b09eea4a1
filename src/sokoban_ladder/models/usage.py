"""This module adds up what requests have used, in tokens and in dollars."""

from collections.abc import Iterable
from typing import Any, Self

from pydantic import Field

from sokoban_ladder.common.record import Record
from sokoban_ladder.models.exchange import Answer
from sokoban_ladder.models.prices import Price


class Tally(Record):
    """A `Tally` sums the tokens, dollars and time spent on requests to a model.

    It includes requests whose answers were never used, since those are billed too.
    """

    requests: int = 0
    wasted: int = 0  # requests that gave no reply to play
    uncounted: int = 0  # requests whose tokens are estimated
    unreported: int = 0  # requests for which an agent did not say what it used
    raised: int = 0  # of those last, the ones in which the agent raised an exception
    input_tokens: int = 0
    output_tokens: int = 0
    # This is the part of the output tokens that went to wasted requests.
    wasted_output_tokens: int = Field(0, exclude_if=lambda tokens: not tokens)
    thinking_tokens: int | None = None
    # This counts the requests in which the model thought.
    thoughtful: int = Field(0, exclude_if=lambda count: not count)
    latency_ms: int = 0  # of the replies alone
    # The part whose cost the provider reported, and the part of the rest that had a listed price.
    reported_input_tokens: int = 0
    reported_output_tokens: int = 0
    reported_dollars: float | None = None
    listed_tokens: int = 0
    listed_dollars: float = 0

    @property
    def replies(self) -> int:
        """Return the number of requests whose answer was used in play.

        The other requests, such as those that failed, count as wasted.
        """
        return self.requests - self.wasted

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def reply_output_tokens(self) -> int:
        """Return the number of output tokens in the answers that were used in play."""
        return self.output_tokens - self.wasted_output_tokens

    @property
    def charged_output_tokens(self) -> int:
        """Return the number of output tokens that count against a spending limit.

        For a `Tally`, that is simply all the recorded output tokens. The subclass `Usage` adds an
        estimate for responses that were interrupted before their tokens were counted.
        """
        return self.output_tokens

    @property
    def charged_tokens(self) -> int:
        """Return the input and output tokens that count against a budget."""
        return self.input_tokens + self.charged_output_tokens

    def seen_dollars(self, price: Price | None) -> float | None:
        """Return the dollars that the recorded tokens cost, or None if that is unknown.

        The cost that the provider reported is used where there is one. The other tokens are priced
        at the user's `price`, or else from a public price list.
        """
        unreported_input = self.input_tokens - self.reported_input_tokens
        unreported_output = self.output_tokens - self.reported_output_tokens
        if not unreported_input + unreported_output:
            return self.reported_dollars if self.requests else 0
        reported = self.reported_dollars or 0
        if price:
            return reported + price.of(unreported_input, unreported_output)
        # A provider reports no cost for a stream that broke off, so it goes at the others' rate.
        priced_tokens = (
            self.reported_input_tokens + self.reported_output_tokens + self.listed_tokens
        )
        if not priced_tokens:
            return None
        return (reported + self.listed_dollars) * (self.charged_tokens / priced_tokens)


def _sums(tallies: Iterable[Tally], less: Iterable[Tally] = ()) -> dict[str, Any]:
    """Add up `tallies` field by field, subtract the tallies in `less`, and return the totals.

    A value of None is skipped.
    """
    sums: dict[str, Any] = {}
    for sign, group in ((1, tallies), (-1, less)):
        for tally in group:
            for name, amount in tally:
                if isinstance(amount, int | float):
                    sums[name] = sums.get(name, 0) + sign * amount
    return sums


class Usage(Tally):
    """A `Usage` sums the tokens and cost of requests to a model, including interrupted ones.

    `broken` sums the requests that were interrupted before the provider counted their tokens. The
    model may have spent hidden thinking tokens on them. So they are charged at least the mean cost
    of the other requests.
    """

    broken: Tally | None = Field(None, exclude_if=lambda part: part is None)

    @classmethod
    def of(cls, answer: Answer, wasted: bool = False) -> Self:
        """Return the tokens and cost of the one request that produced `answer`.

        `wasted` says that the answer was not used in the game, as when the request failed.
        """
        input_tokens = answer.input_tokens or 0
        output_tokens = answer.output_tokens or 0
        is_reported = answer.reported_dollars is not None
        amounts: dict[str, Any] = {
            "requests": 1,
            "wasted": int(wasted),
            "uncounted": int(answer.estimated),
            "unreported": int(answer.unreported),
            "raised": int(answer.unreported and wasted),
            "input_tokens": input_tokens,
            "output_tokens": output_tokens,
            "wasted_output_tokens": output_tokens if wasted else 0,
            "thinking_tokens": answer.thinking_tokens,
            "thoughtful": int(answer.thought),
            "latency_ms": 0 if wasted else answer.latency_ms,
            "reported_input_tokens": input_tokens if is_reported else 0,
            "reported_output_tokens": output_tokens if is_reported else 0,
            "reported_dollars": answer.reported_dollars,
            "listed_tokens": answer.tokens if answer.listed_dollars else 0,
            "listed_dollars": answer.listed_dollars or 0,
        }
        broke_off = wasted and answer.estimated and not answer.stop_reason
        return cls(**amounts, broken=Tally(**amounts) if broke_off else None)

    @classmethod
    def total(cls, usages: Iterable["Usage"]) -> Self:
        """Return one `Usage` that sums the requests, tokens and costs of all the `usages`."""
        usages = list(usages)
        broken = [usage.broken for usage in usages if usage.broken]
        return cls(**_sums(usages), broken=Tally(**_sums(broken)) if broken else None)

    @property
    def _unbroken(self) -> Tally | None:
        """Return the totals for the requests whose responses did not break off midway.

        Return None if all of the responses broke off, or none did.
        """
        if not self.broken or self.broken.requests == self.requests:
            return None
        return Tally(**_sums([self], less=[self.broken]))

    @property
    def charged_output_tokens(self) -> int:
        """Return the output tokens that count against a spending limit.

        If a response was interrupted, the provider never counted its tokens. Such responses are
        charged at least the mean output tokens of the others.
        """
        if not (others := self._unbroken):
            return self.output_tokens
        at_the_mean = round(others.output_tokens * self.requests / others.requests)
        return max(self.output_tokens, at_the_mean)

    def dollars(self, price: Price | None) -> float | None:
        """Return the dollars that the requests cost, or None if that is unknown.

        `price` is the user's price for tokens, if any. If a response was interrupted, the provider
        never counted its tokens. Such responses are charged at least the mean cost of the others.
        """
        seen = self.seen_dollars(price)
        others = self._unbroken
        if others and (others_dollars := others.seen_dollars(price)):
            return max(seen or 0, others_dollars * self.requests / others.requests)
        return seen

    def reply_dollars(self, price: Price | None) -> float | None:
        """Return the dollar cost of the requests whose answers were used, or None if unknown.

        Wasted requests, such as those that failed at the provider, are left out because they are
        not the model's fault. `price` is the user's price for tokens, if any.
        """
        unbroken = self._unbroken or self
        dollars = unbroken.seen_dollars(price)
        return dollars * unbroken.replies / unbroken.requests if dollars else dollars

    @property
    def are_replies_estimated(self) -> bool:
        """Return whether any reply used in play has an estimated or missing token count."""
        broken = self.broken.uncounted if self.broken else 0
        lacks_output = self.replies > 0 and self.input_tokens > 0 and not self.reply_output_tokens
        return self.uncounted > broken or self.unreported > self.raised or lacks_output

    @property
    def are_replies_counted(self) -> bool:
        """Return whether the replies' output tokens were all counted exactly, not estimated.

        Return False if no output tokens were counted.
        """
        return self.reply_output_tokens > 0 and not self.are_replies_estimated

    @property
    def is_estimated(self) -> bool:
        """Return whether any request has an estimated or missing token count.

        If so, the total cost in dollars is uncertain too.
        """
        return bool(self.uncounted or self.unreported or self.are_replies_estimated)
