"""This module counts what requests cost, and holds them back to stay within the user's limits."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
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
MARGIN = 5  # a model that thinks may take many times as long over one sample as over the last
_ROUNDING = 1e-9  # in a sum of dollars


class BudgetClosedError(AbortError):
    """A `BudgetClosedError` says that the user's spending limits allow no more requests.

    The request was not sent. Its puzzle or game is left unfinished, and can be resumed later.
    """


class Cost(NamedTuple):
    """A `Cost` counts requests, tokens and dollars, the three things that a budget can limit."""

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

    @classmethod
    def largest(cls, costs: Iterable["Cost"]) -> "Cost":
        """Return the most requests, the most tokens and the most dollars among some costs."""
        return cls(*map(max, zip(*costs, strict=True)))

    def plus(self, other: "Cost", times: float = 1) -> "Cost":
        """Return this cost plus `times` the other. A negative `times` subtracts."""
        return Cost(*(ours + times * theirs for ours, theirs in zip(self, other, strict=True)))

    def pays_for(self, each: "Cost") -> float:
        """Return how many items this amount can pay for, if one item costs `each`.

        The result may be a fraction. It is limited by whichever runs out first: requests, tokens or
        dollars.
        """
        pairs = zip(self, each, strict=True)
        return min((available / needed for available, needed in pairs if needed), default=inf)


class Spending(NamedTuple):
    """A `Spending` holds the user's options on what a command may spend on a model.

    They are a limit on the total cost, a limit on requests a minute, and the price of the model's
    tokens. Each is optional.
    """

    limit: Cost | None = None
    requests_per_minute: int | None = None
    price: Price | None = None  # the user's own


@dataclass(eq=False)
class Account:
    """An `Account` tracks what one model or agent has spent from a budget that others may share.

    `answered` becomes true at the first answer, unless a server setting such as a token limit
    spoiled it. An answer from an earlier run with the same settings counts too.

    `price_argument` names the option by which the user gives a token price, for error messages.
    """

    budget: "Budget"
    price: Price | None  # the user's own
    usage: Usage
    answered: bool
    price_argument: str
    in_flight: int = 0
    answers: int = 0  # since it was opened
    own_stop: str | None = None  # why it may send no more, although the budget's others may
    # What a request may cost before any answer has shown it. It matters only beside other accounts.
    first_reserve: Cost = field(default=Cost(requests=1))
    costliest: Cost = field(default=Cost(requests=1))  # of its requests since it was opened

    @property
    def reserve(self) -> Cost:
        """Return how much of the budget is set aside for each request in flight."""
        reserve = Cost().plus(self.costliest, times=MARGIN)._replace(requests=1)
        return reserve if self.answers else Cost.largest([reserve, self.first_reserve])

    @property
    def closed_because(self) -> str | None:
        """Return why this account may send no more requests, or None if it may."""
        return self.own_stop or self.budget.closed_because

    def close(self, reason: str) -> None:
        """Allow this account no more requests. If it is closed already, the first reason stays."""
        if not self.closed_because:
            self.own_stop = reason

    @property
    def dollars(self) -> float | None:
        """Return the dollars that this account's model or agent has spent, or None if unknown."""
        return self.usage.dollars(self.price)

    def cost_of(self, usage: Usage) -> Cost:
        """Return the requests, tokens and dollars that `usage` takes from the budget.

        Tokens are priced at this account's price. If the user's agent raised an exception during a
        request, that request may still have cost money. It is charged the mean cost of the other
        requests.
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
        """Charge this account for a request that cost something but gave no usable reply."""
        self._count(Usage.of(wasted, wasted=True))

    def _count(self, usage: Usage) -> None:
        """Add one request's usage to this account's total, and note it if it is the costliest."""
        self.usage = Usage.total([self.usage, usage])
        self.costliest = Cost.largest([self.costliest, self.cost_of(usage)])


@dataclass(frozen=True)
class Budgeted:
    """This wrapper around a model waits for room in the budget before it sends each request.

    It then charges the request's cost to that budget.
    """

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
    """A `Budget` limits total spending and requests a minute, across any number of models.

    For each request that awaits its answer, it sets aside several times the cost of that model's
    costliest answer so far. That amount is only a guess. So under a limit on tokens or dollars, a
    model starts with one request at a time. After n answers, it may have n requests running at
    once.

    Once a limit is used up, the budget is closed, and allows no more requests. An account whose
    cost turns out to be unknown stops all the others too, unless the budget is a study's.
    """

    def __init__(
        self, limit: Cost | None = None, per_minute: int | None = None, is_study: bool = False
    ) -> None:
        if per_minute is not None and per_minute < 1:
            raise InputError("`requests_per_minute=` must be 1 or more")
        self._is_study = is_study
        self.limit = limit or Cost.limit()
        self.limit_reached: str | None = None  # such as "`max_dollars=` 2.0"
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
        """Open and return an account for what one model or agent spends from this budget.

        `price` is the user's price for tokens. Error messages call it by the name in
        `price_argument`.

        `usage` is what the model or agent has spent so far. `answered` is true if it has already
        given an answer that was not spoiled by a server setting, such as a token limit.
        """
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
    def closed_because(self) -> str | None:
        """Return why this budget allows no more requests, or None if it does."""
        if not self.limit_reached:
            return None
        return f"{self.limit_reached} allows no more requests; raise it to go on"

    @property
    def spent(self) -> Cost:
        """Return the total spent by all the models and agents that share this budget.

        A dollar cost that is unknown counts as 0.
        """
        spent = Cost()
        for account in self._accounts:
            spent = spent.plus(account.cost_of(account.usage))
        return spent

    @property
    def left(self) -> Cost:
        """Return the requests, tokens and dollars that remain to be spent."""
        return self.limit.plus(self.spent, times=-1)

    @property
    def dollars(self) -> float | None:
        """Return the total dollars spent, or None if the cost of any model or agent is unknown."""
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
        elif spent.dollars:  # some account's cost is unknown
            parts.append(f"at least {dollars_text(spent.dollars)}")
        return ", ".join(parts)

    @contextmanager
    def keeping(self, kept: Cost) -> Iterator[None]:
        """Set aside part of the budget, `kept`, so that a `with` block cannot spend it.

        After the block, that part can be spent again, and a budget that had begun to refuse
        requests accepts them again.
        """
        self._held_back = kept
        try:
            yield
        finally:
            self._held_back = Cost()
            self.limit_reached = None
            for account in self._accounts:
                account.own_stop = None

    @asynccontextmanager
    async def reserving(self, account: Account) -> AsyncIterator[None]:
        """Reserve enough of the budget for one request, until the `async with` block ends.

        Wait until that much is available. Raise BudgetClosedError if it never will be.
        """
        loop = asyncio.get_running_loop()
        if loop is not self._loop:  # a budget may outlive an event loop, but a lock may not
            self._loop = loop
            self._queue = asyncio.Lock()
            self._own_queues = defaultdict[Account, asyncio.Lock](asyncio.Lock)
            self._request_ended = asyncio.Event()
        # A request that waits for its own account's answers must not hold up another account's.
        async with self._own_queues[account]:
            await self._wait_until(self._may_add_request, account)
            async with self._queue:
                if self._seconds_between_requests:
                    self._check_open(account)
                    await asyncio.sleep(self._next_request_time - monotonic())
                await self._wait_until(self._has_room, account)
                self._next_request_time = monotonic() + self._seconds_between_requests
        account.in_flight += 1
        try:
            yield
        finally:
            account.in_flight -= 1
            self._request_ended.set()

    async def _wait_until(self, is_ready: Callable[[Account], bool], account: Account) -> None:
        """Wait until `is_ready(account)`, which can change only when a request ends."""
        while not is_ready(account):
            self._request_ended.clear()
            await self._request_ended.wait()

    @property
    def _available(self) -> Cost:
        """Return the unspent budget, minus any amount that is held back for later requests."""
        return self.left.plus(self._held_back, times=-1)

    @property
    def limits_tokens_or_dollars(self) -> bool:
        return min(self.limit.tokens, self.limit.dollars) < inf

    def _check_open(self, account: Account) -> None:
        """Raise BudgetClosedError if `account` is closed, or one of the budget's limits is used up.

        Raise InputError if a limit cannot be enforced, because the tokens or dollars that an
        account spends are unknown.
        """
        for checked in [account] if self._is_study else self._accounts:
            self._check_cost_is_known(checked)
        for name, limit, available in zip(_ARGUMENTS, self.limit, self._available, strict=True):
            if available <= _ROUNDING and not self.limit_reached:
                self.limit_reached = f"`{name}=` {limit}"
        if account.closed_because:
            raise BudgetClosedError(account.closed_because)

    def _check_cost_is_known(self, account: Account) -> None:
        """Raise InputError if a spending limit cannot be enforced on `account`.

        That happens when the user limits tokens or dollars, but the account's model or agent does
        not report how many it uses. This cannot be known before its first answer, so no error is
        raised until then.
        """
        usage = account.usage
        reports_nothing = usage.replies and not usage.tokens and account.dollars is None
        has_unreported_reply = usage.unreported > usage.raised
        if (reports_nothing or has_unreported_reply) and self.limits_tokens_or_dollars:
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

    def _may_add_request(self, account: Account) -> bool:
        """Return whether `account` has had enough answers to put another request in flight."""
        if self.limits_tokens_or_dollars and account.in_flight >= max(1, account.answers):
            self._check_open(account)
            return False
        return True

    def _has_room(self, account: Account) -> bool:
        """Return whether the budget has anything left once the requests in flight are allowed for.

        Raise BudgetClosedError if `account` may send no more requests at all.
        """
        self._check_open(account)
        unreserved = self._available
        for any_account in self._accounts:
            unreserved = unreserved.plus(any_account.reserve, times=-any_account.in_flight)
        return min(unreserved) > _ROUNDING
