"""One budget for the player's requests and the coach's, and how it is shared out."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from typing import NamedTuple, Self

from sokoban_ladder.common.records import Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.policies.model.budget import Allowance, Spent, TokenBudget
from sokoban_ladder.policies.model.pace import spacing
from sokoban_ladder.policies.model.prices import Price, dollars_text

LEAST_PUZZLES = 40  # a budget for fewer has no room for a step and the final test
PROBE = 4  # puzzles that are played first, to learn what one costs
MOST_FINAL = 300


class Cost(NamedTuple):
    requests: float = 0
    dollars: float = 0

    def plus(self, other: "Cost", times: float = 1) -> "Cost":
        return Cost(*(ours + times * theirs for ours, theirs in zip(self, other, strict=True)))

    def pays_for(self, each: "Cost") -> float:
        """How many of `each` this covers."""
        return min((ours / it for ours, it in zip(self, each, strict=True) if it), default=inf)


class Sizes(Record):
    """How many puzzles a step trains on, a candidate is judged on, and the final test is kept."""

    training: int
    choosing: int
    final: int

    @classmethod
    def for_budget(cls, puzzles: float) -> Self:
        """About a third of the budget goes to the final test, in which two prompts play."""
        return cls(
            training=int(min(max(puzzles / 40, 3), 8)),
            choosing=int(min(max(puzzles / 20, PROBE), 100)),
            final=int(min(max(puzzles / 6, 8), MOST_FINAL)),
        )


@dataclass
class Account:
    """What one model has been paid."""

    price: Price | None
    spent: Spent = Spent()  # noqa: RUF009

    def cost_of(self, spent: Spent) -> Cost:
        return Cost(spent.requests, spent.dollars(self.price) or 0)


@dataclass
class Purse:
    limit: Cost
    player: Account
    coach: Account
    per_minute: int | None = None
    _open: tuple[Account, TokenBudget] | None = None

    @property
    def spent(self) -> Cost:
        if self._open:
            account, budget = self._open
            account.spent = budget.spent
        player, coach = self.player, self.coach
        return player.cost_of(player.spent).plus(coach.cost_of(coach.spent))

    @property
    def left(self) -> Cost:
        return self.limit.plus(self.spent, -1)

    @property
    def dollars(self) -> float | None:
        is_known = all(it.price or not it.spent.requests for it in (self.player, self.coach))
        return self.spent.dollars if is_known else None

    @property
    def in_words(self) -> str:
        requests = counted(int(self.spent.requests), "request")
        return requests if self.dollars is None else f"{requests}, {dollars_text(self.dollars)}"

    @contextmanager
    def spending(self, account: Account, kept: Cost) -> Iterator[TokenBudget]:
        """A budget of all that is left, less what is `kept`."""
        most = self.left.plus(kept, -1).plus(account.cost_of(account.spent))
        allowance = Allowance(
            max_dollars=most.dollars if most.dollars < inf else None,
            max_requests=int(most.requests) if most.requests < inf else None,
        )
        if self.per_minute and self.spent.requests:  # each budget keeps its own pace
            time.sleep(spacing(self.per_minute))
        budget = TokenBudget(account.spent, allowance, account.price, self.per_minute)
        self._open = account, budget
        try:
            yield budget
        finally:
            account.spent, self._open = budget.spent, None
