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
    """A destination is the folder for some results. With no `path`, they are not kept."""

    path: Path | None
    resume: bool = False  # the user says that this is the player whose answers it holds


class EarlierWork(NamedTuple):
    """Earlier work is what a folder holds from the commands before this one."""

    usage: Usage
    has_answers: bool


@asynccontextmanager
async def locked_folder(destination: Destination, player: Player) -> AsyncIterator[None]:
    """Wait until the player is ready, and lock its folder against other processes for the block."""
    await player.arrival()
    with sole_writer(destination.path) if destination.path else nullcontext():
        yield


def open_account(
    destination: Destination, player: Player, earlier: EarlierWork, spending: Spending
) -> Account:
    """Return the account that the player spends from, which starts with its earlier work.

    Raises InputError if only the user can say that the earlier answers are this player's, since no
    hash can tell whether an agent has changed.
    """
    if earlier.has_answers and player.kind in NEEDS_EXPLICIT_RESUME and not destination.resume:
        raise InputError(
            f"{destination.path} holds an agent's answers. If this is the same agent, give"
            " `resume=` to add to them; if it has changed, give `out=` a new folder."
        )
    budget = Budget(spending.limit, spending.requests_per_minute)
    return budget.account(price=spending.price, usage=earlier.usage, answered=earlier.has_answers)
