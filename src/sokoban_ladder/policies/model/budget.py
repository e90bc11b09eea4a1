"""What a run may spend, and the one place where requests are held back or counted."""

from typing import NamedTuple

from sokoban_ladder.common.errors import AbortError
from sokoban_ladder.policies.model.exchange import Answer, Model, NoAnswerError, Request
from sokoban_ladder.policies.model.pace import Pace


class BudgetClosedError(AbortError):
    """A request that was not sent. Its episode is left half played, to be resumed."""


class TokenBudget:
    """The tokens that a run has spent and may spend, and its pace. Once closed, it allows none."""

    def __init__(
        self, spent: int = 0, max_tokens: int | None = None, per_minute: int | None = None
    ) -> None:
        self.spent, self._max_tokens = spent, max_tokens
        self.closed_because: str | None = None
        self._pace = Pace(per_minute) if per_minute else None
        self._in_flight = self._last_cost = 0

    def close(self, reason: str) -> None:
        self.closed_because = self.closed_because or reason

    def _check(self) -> None:
        expected = self.spent + self._in_flight * self._last_cost
        if self._max_tokens is not None and expected >= self._max_tokens:
            self.close(f"`max_total_tokens=` {self._max_tokens} is reached; raise it to go on")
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
            self.spent += failure.wasted.tokens if failure.wasted else 0
            raise
        finally:
            self._in_flight -= 1
        self._last_cost = answer.tokens
        self.spent += answer.tokens
        return answer


class Budgeted(NamedTuple):
    model: Model
    budget: TokenBudget

    async def ask(self, request: Request) -> Answer:
        return await self.budget.spend_on(self.model, request)
