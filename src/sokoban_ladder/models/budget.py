"""What may be spent, and the one place where requests are held back and counted."""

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

# A second over, since requests do not reach the provider as evenly as they leave.
MINUTE = 61.0
_ARGUMENTS = ("max_requests", "max_total_tokens", "max_dollars")
_MARGIN = 5  # a model that thinks may take many times as long over one task as over the last
_ROUNDING = 1e-9  # in a sum of dollars


class BudgetClosedError(AbortError):
    """A request that was not sent. Its task is left half played, to be resumed."""


class Cost(NamedTuple):
    """An amount in each of the three things that can be limited."""

    requests: float = 0
    tokens: float = 0
    dollars: float = 0

    @classmethod
    def limit(
        cls, requests: int | None = None, tokens: int | None = None, dollars: float | None = None
    ) -> "Cost":
        """The limit that a user asks for. None is no limit."""
        amounts = [inf if it is None else it for it in (requests, tokens, dollars)]
        for name, amount in zip(_ARGUMENTS, amounts, strict=True):
            if not amount > 0:
                raise InputError(f"`{name}=` is more than 0")
        return cls(*amounts)

    def plus(self, other: "Cost", times: float = 1) -> "Cost":
        return Cost(*(ours + times * theirs for ours, theirs in zip(self, other, strict=True)))

    def pays_for(self, each: "Cost") -> float:
        """How many of `each` this covers."""
        return min((ours / it for ours, it in zip(self, each, strict=True) if it), default=inf)


class Spending(NamedTuple):
    """A spending is the terms on which a command may pay for requests. By default it has none."""

    limit: Cost | None = None
    requests_per_minute: int | None = None
    price: Price | None = None  # the user's own


@dataclass(eq=False)
class Account:
    """One player's part of a budget.

    `answered` says that it has given a whole answer under these settings, now or before.
    """

    budget: "Budget"
    price: Price | None  # the user's own
    usage: Usage
    answered: bool
    price_argument: str
    in_flight: int = 0
    answers: int = 0  # since it was opened
    reserve: Cost = field(default=Cost(requests=1))  # for each request in flight

    @property
    def dollars(self) -> float | None:
        return self.usage.dollars(self.price)

    def cost_of(self, usage: Usage) -> Cost:
        """A call in which an agent raised may have been paid for, so it costs the others' mean."""
        scale = usage.requests / (usage.requests - usage.raised or 1)
        return Cost(
            usage.requests, scale * usage.charged_tokens, scale * (usage.dollars(self.price) or 0)
        )

    def count_answer(self, answer: Answer) -> None:
        self._count(Usage.of(answer))
        self.answers += 1
        self.answered |= not answer.server_suspected

    def count_wasted(self, wasted: Answer) -> None:
        self._count(Usage.of(wasted, wasted=True))

    def _count(self, usage: Usage) -> None:
        self.usage = Usage.total([self.usage, usage])
        _, tokens, dollars = self.cost_of(usage)
        self.reserve = Cost(*map(max, self.reserve, (1, _MARGIN * tokens, _MARGIN * dollars)))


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
    """A limit and a pace that any number of players share. Once closed, it allows nothing.

    Each request in flight has several times its player's dearest answer reserved for it. That
    is a guess, so under a limit on tokens or dollars no more are in flight than have been answered.
    """

    def __init__(self, limit: Cost | None = None, per_minute: int | None = None) -> None:
        if per_minute is not None and per_minute < 1:
            raise InputError("`requests_per_minute=` is 1 or more")
        self.limit = limit or Cost.limit()
        self.closed_because: str | None = None
        self._accounts: list[Account] = []
        self._kept = Cost()
        self._spacing, self._next_request = MINUTE / per_minute if per_minute else 0, 0.0
        self._loop: asyncio.AbstractEventLoop | None = None

    def account(
        self,
        price: Price | None = None,
        usage: Usage | None = None,
        *,
        answered: bool = False,
        price_argument: str = "price",
    ) -> Account:
        """A new player's account, with what it has used before."""
        self._accounts.append(Account(self, price, usage or Usage(), answered, price_argument))
        return self._accounts[-1]

    @property
    def spent(self) -> Cost:
        spent = Cost()
        for account in self._accounts:
            spent = spent.plus(account.cost_of(account.usage))
        return spent

    @property
    def left(self) -> Cost:
        return self.limit.plus(self.spent, -1)

    @property
    def dollars(self) -> float | None:
        return None if any(it.dollars is None for it in self._accounts) else self.spent.dollars

    @property
    def in_words(self) -> str:
        requests, tokens, _ = map(int, self.spent)
        parts = [counted(requests, "request")] * bool(requests)
        parts += [counted(tokens, "token")] * bool(tokens)
        return ", ".join(parts + [dollars_text(self.dollars)] * bool(self.dollars))

    def close(self, reason: str) -> None:
        self.closed_because = self.closed_because or reason

    @contextmanager
    def keeping(self, kept: Cost) -> Iterator[None]:
        """Hold some of what is left back for later. A closing lasts only as long."""
        self._kept = kept
        try:
            yield
        finally:
            self._kept, self.closed_because = Cost(), None

    @asynccontextmanager
    async def reserving(self, account: Account) -> AsyncIterator[None]:
        """Wait for room for one request. Raises BudgetClosedError if there will be none."""
        if self._loop is not (loop := asyncio.get_running_loop()):  # a budget may outlive one
            self._loop, self._queue, self._landed = loop, asyncio.Lock(), asyncio.Event()
        async with self._queue:
            self._check_open()
            if self._spacing:
                await asyncio.sleep(self._next_request - monotonic())
            while not self._has_room(account):
                self._landed.clear()
                await self._landed.wait()
            self._next_request = monotonic() + self._spacing
        account.in_flight += 1
        try:
            yield
        finally:
            account.in_flight -= 1
            self._landed.set()

    def _check_open(self) -> None:
        # Only an answer shows whether its cost is reported, so one is paid for to find out.
        for account in self._accounts:
            usage = account.usage
            is_silent = usage.replies and not usage.tokens and account.dollars is None
            is_silent = is_silent or usage.unreported > usage.raised
            if is_silent and min(self.limit.tokens, self.limit.dollars) < inf:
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
        left = self.left.plus(self._kept, -1)
        for name, limit, amount in zip(_ARGUMENTS, self.limit, left, strict=True):
            if amount <= _ROUNDING:
                self.close(f"`{name}=` {limit} allows no more requests; raise it to go on")
        if self.closed_because:
            raise BudgetClosedError(self.closed_because)

    def _has_room(self, account: Account) -> bool:
        self._check_open()
        left = self.left.plus(self._kept, -1)
        for each in self._accounts:
            left = left.plus(each.reserve, -each.in_flight)
        is_guessing = min(self.limit.tokens, self.limit.dollars) < inf
        too_many = is_guessing and account.in_flight >= max(1, account.answers)
        return min(left) > _ROUNDING and not too_many
