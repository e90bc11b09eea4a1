"""This module opens a folder for a player, whether for a single run or for a task's samples.

First `locked_folder` takes the folder. The caller then reads what it holds, and `open_account`
decides whether this player may add to that, and counts it against the budget.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.locks import sole_writer
from sokoban_ladder.models.budget import Account, Budget, Spending
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.policies.interfaces import NEEDS_EXPLICIT_RESUME, Player


class Destination(NamedTuple):
    """A `Destination` names the folder to save results in. With no `path`, none are saved."""

    path: Path | None
    resume: bool = False  # the user says that this is the player whose answers it holds


class EarlierWork(NamedTuple):
    """`EarlierWork` sums up what earlier commands left in a results folder.

    `usage` is the tokens and dollars that they spent, and `has_answers` says whether they saved any
    of the player's answers.
    """

    usage: Usage
    has_answers: bool


@asynccontextmanager
async def locked_folder(destination: Destination, player: Player) -> AsyncIterator[None]:
    """Wait until `player` is ready, then lock the results folder until the `with` block ends.

    The lock keeps other processes from writing there. If `destination` has no path, nothing is
    locked.
    """
    await player.arrival()
    with sole_writer(destination.path) if destination.path else nullcontext():
        yield


def open_account(
    destination: Destination,
    player: Player,
    earlier: EarlierWork,
    spending: Spending,
    budget: Budget | None = None,
) -> Account:
    """Return an `Account` that counts the player's tokens and dollars against spending limits.

    The count starts from `earlier`, which has what previous commands spent on the same folder. The
    account draws on `budget` if folders share one, and otherwise on a new one with those limits.

    Raises InputError if the folder already holds answers and the player is a user's code or an MCP
    client, since such a player may have changed unnoticed. To confirm that it has not, the user
    sets `destination.resume`.
    """
    if earlier.has_answers and player.kind in NEEDS_EXPLICIT_RESUME and not destination.resume:
        raise InputError(
            f"{destination.path} holds an agent's answers. If this is the same agent, give"
            " `resume=` to add to them; if it has changed, give `out=` a new folder."
        )
    budget = budget or Budget(spending.limit, spending.requests_per_minute)
    return budget.account(price=spending.price, usage=earlier.usage, answered=earlier.has_answers)
