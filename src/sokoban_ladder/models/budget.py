"""This module counts what requests cost, and holds them back to stay within the user's limits."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from math import inf
from time import monotonic
from typing import NamedTuple

from sokoban_ladder.common.errors import AbortError, InputError
from sokoban_ladder.common.text import counted
from sokoban_ladder.models.exchange import FAILURES, Answer, Model, Request
from sokoban_ladder.models.prices import Price, dollars_text
from sokoban_ladder.models.usage import Usage

# This is a second over a minute, since requests do not reach the provider as evenly as they leave.
MINUTE = 61.0
_ARGUMENTS = ("max_requests", "max_total_tokens", "max_dollars")  # in the order of Cost's fields
_MARGIN = 5  # a model that thinks may take many times as long over one sample as over the last
_ROUNDING = 1e-9  # in a sum of dollars


class BudgetClosedError(AbortError):
    """A `BudgetClosedError` says that the budget allows no more requests.

    The request was not sent, and its sample is left half played, to be resumed.
    """


class Cost(NamedTuple):
    """A cost is an amount of requests, tokens and dollars, the three things that can be limited."""

    requests: float = 0
    tokens: float = 0
    dollars: float = 0

    @classmethod
    def limit(
        cls, requests: int | None = None, tokens: int | None = None, dollars: float | None = None
    ) -> "Cost":
        """Return the user's limits as a cost, with infinity for each one that is None."""
        amounts = [inf if amount is None else amount for amount in (requests, tokens, dollars)]
        for name, amount in zip(_ARGUMENTS, amounts, strict=True):
            if not amount > 0:
                raise InputError(f"`{name}=` must be more than 0")
        return cls(*amounts)

    def plus(self, other: "Cost", times: float = 1) -> "Cost":
        """Return this cost plus `times` the other. A negative `times` subtracts."""
        return Cost(*(ours + times * theirs for ours, theirs in zip(self, other, strict=True)))

    def pays_for(self, each: "Cost") -> float:
        """Return how many times this amount can pay the cost `each`, which may be a fraction."""
        pairs = zip(self, each, strict=True)
        return min((available / needed for available, needed in pairs if needed), default=inf)


class Spending(NamedTuple):
    """A `Spending` holds the user's limits, pace and price for a command. Each is optional."""

    limit: Cost | None = None
    requests_per_minute: int | None = None
    price: Price | None = None  # the user's own


@dataclass(eq=False)
class Account:
    """An account holds what one player has spent from a budget that it may share with others.

    `answered` says that the player has given an answer which its server did not spoil, now or in an
    earlier run with these settings. `price_argument` names the argument that sets its price, for
    use in messages.
    """

    budget: "Budget"
    price: Price | None  # the user's own
    usage: Usage
    answered: bool
    price_argument: str
    in_flight: int = 0
    answers: int = 0  # since it was opened
    reserve: Cost = field(default=Cost(requests=1))  # set aside for each request in flight

    @property
    def dollars(self) -> float | None:
        """Return what the player has spent, or None if that is unknown."""
        return self.usage.dollars(self.price)

    def cost_of(self, usage: Usage) -> Cost:
        """Return what a usage counts against the budget, at this account's price.

        A call in which an agent raised may have been paid for, so it costs the others' mean.
        """
        completed = usage.requests - usage.raised
        scale = usage.requests / (completed or 1)
        return Cost(
            requests=usage.requests,
            tokens=scale * usage.charged_tokens,
            dollars=scale * (usage.dollars(self.price) or 0),
        )

    def count_answer(self, answer: Answer) -> None:
        self._count(Usage.of(answer))
        self.answers += 1
        if not answer.server_suspected:
            self.answered = True

    def count_wasted(self, wasted: Answer) -> None:
        """Count the cost of a request that gave no reply to play."""
        self._count(Usage.of(wasted, wasted=True))

    def _count(self, usage: Usage) -> None:
        """Add one request's usage, and raise the reserve if that request was the costliest yet."""
        self.usage = Usage.total([self.usage, usage])
        cost = self.cost_of(usage)
        self.reserve = Cost(
            requests=max(self.reserve.requests, 1),
            tokens=max(self.reserve.tokens, _MARGIN * cost.tokens),
            dollars=max(self.reserve.dollars, _MARGIN * cost.dollars),
        )


@dataclass(frozen=True)
class Budgeted:
    """This wrapper holds a request back until the budget has room, and counts what it costs."""

    model: Model
    account: Account

    async def ask(self, request: Request) -> Answer:
        async with self.account.budget.reserving(self.account):
            try:
                answer = await self.model.ask(request)
            except FAILURES as failure:
                if failure.wasted:
                    self.account.count_wasted(failure.wasted)
                raise
            self.account.count_answer(answer)
            return answer


class Budget:
    """A budget is a limit on spending, and on requests a minute, that any number of players share.

    Once it is closed, it allows no request. For each request in flight it reserves several times
    the cost of that player's costliest answer. That is a guess, so under a limit on tokens or
    dollars a player has no more requests in flight than it has had answers, or one at first.
    """

    def __init__(self, limit: Cost | None = None, per_minute: int | None = None) -> None:
        if per_minute is not None and per_minute < 1:
            raise InputError("`requests_per_minute=` must be 1 or more")
        self.limit = limit or Cost.limit()
        self.closed_because: str | None = None
        self._accounts: list[Account] = []
        self._held_back = Cost()
        self._seconds_between_requests = MINUTE / per_minute if per_minute else 0
        self._next_request_time = 0.0
        self._loop: asyncio.AbstractEventLoop | None = None

    def account(
        self,
        price: Price | None = None,
        usage: Usage | None = None,
        *,
        answered: bool = False,
        price_argument: str = "price",
    ) -> Account:
        """Open and return an account for one more player. `usage` is what it has used before."""
        account = Account(
            budget=self,
            price=price,
            usage=usage or Usage(),
            answered=answered,
            price_argument=price_argument,
        )
        self._accounts.append(account)
        return account

    @property
    def spent(self) -> Cost:
        """Return what all the players have spent together. Unknown dollars count as 0."""
        spent = Cost()
        for account in self._accounts:
            spent = spent.plus(account.cost_of(account.usage))
        return spent

    @property
    def left(self) -> Cost:
        """Return the limit minus what has been spent."""
        return self.limit.plus(self.spent, times=-1)

    @property
    def dollars(self) -> float | None:
        """Return the dollars that have been spent, or None if any player's are unknown."""
        if any(account.dollars is None for account in self._accounts):
            return None
        return self.spent.dollars

    @property
    def in_words(self) -> str:
        """Return what has been spent, such as "3 requests, 900 tokens, $0.12", or "" if nothing."""
        spent = self.spent
        parts = []
        if requests := int(spent.requests):
            parts.append(counted(requests, "request"))
        if tokens := int(spent.tokens):
            parts.append(counted(tokens, "token"))
        if dollars := self.dollars:
            parts.append(dollars_text(dollars))
        return ", ".join(parts)

    def close(self, reason: str) -> None:
        """Allow no more requests. If the budget is already closed, the first reason stands."""
        self.closed_because = self.closed_because or reason

    @contextmanager
    def keeping(self, kept: Cost) -> Iterator[None]:
        """Keep an amount from being spent during a block, and reopen the budget after it."""
        self._held_back = kept
        try:
            yield
        finally:
            self._held_back = Cost()
            self.closed_because = None

    @asynccontextmanager
    async def reserving(self, account: Account) -> AsyncIterator[None]:
        """Wait until the budget has room for one request, and reserve it during the block.

        Raise BudgetClosedError if there will be no room.
        """
        loop = asyncio.get_running_loop()
        if loop is not self._loop:  # a budget may outlive an event loop, but a lock may not
            self._loop = loop
            self._queue = asyncio.Lock()
            self._request_ended = asyncio.Event()
        async with self._queue:
            self._check_open()
            if self._seconds_between_requests:
                await asyncio.sleep(self._next_request_time - monotonic())
            while not self._has_room(account):
                self._request_ended.clear()
                await self._request_ended.wait()
            self._next_request_time = monotonic() + self._seconds_between_requests
        account.in_flight += 1
        try:
            yield
        finally:
            account.in_flight -= 1
            self._request_ended.set()

    @property
    def _available(self) -> Cost:
        """Return what is left, without the part that is held back for later."""
        return self.left.plus(self._held_back, times=-1)

    @property
    def _limits_tokens_or_dollars(self) -> bool:
        return min(self.limit.tokens, self.limit.dollars) < inf

    def _check_open(self) -> None:
        """Raise BudgetClosedError if a limit is used up, or InputError if one cannot be applied."""
        for account in self._accounts:
            self._check_cost_is_known(account)
        for name, limit, available in zip(_ARGUMENTS, self.limit, self._available, strict=True):
            if available <= _ROUNDING:
                self.close(f"`{name}=` {limit} allows no more requests; raise it to go on")
        if self.closed_because:
            raise BudgetClosedError(self.closed_because)

    def _check_cost_is_known(self, account: Account) -> None:
        """Raise InputError if a player's answers do not report an amount that is limited.

        Only an answer shows whether its cost is reported, so one is paid for to find out.
        """
        usage = account.usage
        reports_nothing = usage.replies and not usage.tokens and account.dollars is None
        has_unreported_reply = usage.unreported > usage.raised
        if (reports_nothing or has_unreported_reply) and self._limits_tokens_or_dollars:
            name = "max_dollars" if self.limit.dollars < inf else "max_total_tokens"
            raise InputError(
                f"`{name}=` cannot hold: this agent does not say what it uses."
                " Have it return an AgentReply every turn, or drop the limit"
            )
        if self.limit.dollars < inf and usage.replies and account.dollars is None:
            raise InputError(
                f"`max_dollars=` needs `{account.price_argument}=`:"
                " no price is listed, and the answers report no cost"
            )

    def _has_room(self, account: Account) -> bool:
        """Return whether this player may send a request now. Raise if the budget is closed."""
        self._check_open()
        if self._limits_tokens_or_dollars and account.in_flight >= max(1, account.answers):
            return False
        unreserved = self._available
        for any_account in self._accounts:
            unreserved = unreserved.plus(any_account.reserve, times=-any_account.in_flight)
        return min(unreserved) > _ROUNDING
