"""This module decides which folder of a study may begin its next sample.

The folders that share a server take turns, so that they advance together. Folders on different
servers do not wait for each other, unless there is a limit on spending. A folder may then go ahead
only while the budget can also pay for all the others to catch up. So when the money runs out, every
folder has got about equally far. Likewise, an episode begins only if the budget can finish it
beside those in play, because half an episode has no score.
"""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from sokoban_ladder.models.budget import Account, Budget, Cost


@dataclass(eq=False)
class Entrant:
    """An `Entrant` is one folder of a study, as the `Lockstep` sees it."""

    server: Hashable  # equal for the folders whose requests go to the same place
    concurrency: int  # the most samples that its server plays at once, over all its folders
    account: Account
    turns: int  # of one sample, at most
    begun: int  # its samples that are scored or have been let through
    total: int
    in_play: int = 0  # its samples that have been let through and have not ended
    waiting: deque[asyncio.Future[None]] = field(default_factory=deque)

    @property
    def has_more(self) -> bool:
        """Return whether the folder still has samples to begin, so that others wait for it."""
        return self.begun < self.total and not self.account.closed_because


class Lockstep:
    """A `Lockstep` lets the samples of a study's folders begin in a fair order."""

    def __init__(self, budget: Budget, entrants: list[Entrant]) -> None:
        self._budget = budget
        self._entrants = list(entrants)

    @asynccontextmanager
    async def turn(self, entrant: Entrant) -> AsyncIterator[None]:
        """Wait until a folder may begin a sample, which the `async with` block then plays."""
        permission = asyncio.get_running_loop().create_future()
        entrant.waiting.append(permission)
        try:
            self.let_through()
            await permission
            yield
        finally:
            if permission.done() and not permission.cancelled():
                entrant.in_play -= 1
            elif permission in entrant.waiting:
                entrant.waiting.remove(permission)
            self.let_through()

    def leave(self, entrant: Entrant) -> None:
        """Stop waiting for a folder, since it has finished or failed."""
        self._entrants.remove(entrant)
        self.let_through()

    def let_through(self) -> None:
        """Wake every waiting sample that may begin now. New answers may have changed that."""
        while entrant := self._next():
            permission = entrant.waiting.popleft()
            if not permission.cancelled():
                permission.set_result(None)
                entrant.begun += 1
                entrant.in_play += 1

    def _next(self) -> Entrant | None:
        """Return a folder that has a waiting sample and may begin it, or None."""
        hindmost: dict[Hashable, int] = {}  # the least that a folder has begun, by server
        in_play = Counter[Hashable]()  # samples, by server
        for entrant in self._entrants:
            in_play[entrant.server] += entrant.in_play
            if entrant.has_more:
                hindmost[entrant.server] = min(
                    entrant.begun, hindmost.get(entrant.server, entrant.begun)
                )
        for entrant in self._entrants:
            if not entrant.waiting or in_play[entrant.server] >= entrant.concurrency:
                continue
            if entrant.account.closed_because:
                return entrant  # it will send nothing, and must only be let go
            is_its_turn = entrant.begun <= hindmost.get(entrant.server, entrant.begun)
            is_last_of_all = entrant.begun <= min(hindmost.values(), default=entrant.begun)
            may_begin = is_its_turn and (is_last_of_all or self._can_pay_up_to(entrant.begun + 1))
            if may_begin and self._can_finish_another(entrant):
                return entrant
        return None

    def _can_finish_another(self, entrant: Entrant) -> bool:
        """Return whether the budget can pay for every turn of one more sample and of those in play.

        If none is in play, one may always begin, since it may not need all its turns.
        """
        is_limited = self._budget.limits_tokens_or_dollars
        if entrant.turns == 1 or not is_limited or not any(each.in_play for each in self._entrants):
            return True
        known = [each.account.costliest for each in self._entrants if each.account.answers]
        dearest = Cost.largest(known) if known else entrant.account.reserve
        needed = Cost()
        for each in self._entrants:
            samples = each.in_play + 1 if each is entrant else each.in_play
            each_turn = each.account.costliest if each.account.answers else dearest
            needed = needed.plus(each_turn, times=samples * each.turns)
        return self._budget.left.pays_for(needed) >= 1

    def _can_pay_up_to(self, samples: int) -> bool:
        """Return whether the budget can safely bring every folder up to so many samples."""
        if not self._budget.limits_tokens_or_dollars:
            return True
        needed = Cost()
        for entrant in self._entrants:
            if entrant.has_more:
                # Samples that were let through may not be paid for yet.
                unpaid = max(0, min(samples, entrant.total) - entrant.begun) + entrant.concurrency
                needed = needed.plus(entrant.account.reserve, times=unpaid * entrant.turns)
        return self._budget.left.pays_for(needed) >= 1
