"""What a run may spend, and the one place where requests are held back or counted."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from sokoban_ladder.common.errors import AbortError
from sokoban_ladder.policies.model.exchange import Answer, Model, NoAnswerError, Request
from sokoban_ladder.policies.model.pace import Pace
from sokoban_ladder.policies.model.prices import Price, dollars_text


class BudgetClosedError(AbortError):
    """A request that was not sent. Its episode is left half played, to be resumed."""


class Spent(NamedTuple):
    """Requests that were paid for, and their tokens."""

    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    @classmethod
    def on(cls, answers: Iterable[Answer]) -> Self:
        return cls().plus(*(cls(1, it.input_tokens or 0, it.output_tokens or 0) for it in answers))

    def plus(self, *others: "Spent") -> Self:
        return type(self)(*map(sum, zip(self, *others, strict=True)))

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def dollars(self, price: Price | None) -> float | None:
        return price and price.of(self.input_tokens, self.output_tokens)


class Allowance(NamedTuple):
    """The limits on spending, by the names of their arguments. None is no limit."""

    max_total_tokens: int | None = None
    max_dollars: float | None = None
    max_requests: int | None = None


class TokenBudget:
    """What has been spent and may be, and at what pace. Once closed, it allows nothing."""

    def __init__(
        self,
        spent: Spent = Spent(),  # noqa: B008
        allowance: Allowance = Allowance(),  # noqa: B008
        price: Price | None = None,
        per_minute: int | None = None,
    ) -> None:
        self.spent, self.allowance, self.price = spent, allowance, price
        self.closed_because: str | None = None
        self._pace = Pace(per_minute) if per_minute else None
        self._in_flight, self._last = 0, Spent(requests=1)

    @property
    def in_words(self) -> str:
        dollars = dollars_text(self.spent.dollars(self.price)) + ("" if self.price else " dollars")
        return f"{self.spent.tokens:,} tokens, {dollars}" if self.spent.tokens else ""

    def close(self, reason: str) -> None:
        self.closed_because = self.closed_because or reason

    def _check(self) -> None:
        expected = self.spent.plus(*[self._last] * self._in_flight)
        amounts = expected.tokens, expected.dollars(self.price) or 0, expected.requests
        for name, limit, amount in zip(Allowance._fields, self.allowance, amounts, strict=True):
            if limit is not None and amount >= limit:
                self.close(f"`{name}=` {limit} allows no more requests; raise it to go on")
        if self.closed_because:
            raise BudgetClosedError(self.closed_because)

    async def spend_on(self, model: Model, request: Request) -> Answer:
        if self._pace:
            await self._pace.admit(self._check)
        self._check()
        self._in_flight += 1
        try:
            answer = await model.ask(request)
        except NoAnswerError as failure:
            self.spent = self.spent.plus(Spent.on(filter(None, [failure.wasted])))
            raise
        finally:
            self._in_flight -= 1
        self._last = Spent.on([answer])
        self.spent = self.spent.plus(self._last)
        return answer


class Budgeted(NamedTuple):
    model: Model
    budget: TokenBudget

    async def ask(self, request: Request) -> Answer:
        return await self.budget.spend_on(self.model, request)
