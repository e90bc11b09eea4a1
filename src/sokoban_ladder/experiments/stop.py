"""This module holds what a folder stores about why its last command left samples unplayed.

A folder may be shared, so a stop holds only our own words. An error's message may quote a key or a
provider's reply, and is never stored.
"""

from asyncio import CancelledError
from enum import StrEnum
from typing import Self

from sokoban_ladder.common.errors import AbortError
from sokoban_ladder.common.record import Record
from sokoban_ladder.models.budget import Account


class StopCause(StrEnum):
    """A `StopCause` is a kind of reason for which a command did not play all its samples."""

    LIMIT = "limit"
    INTERRUPTED = "interrupted"
    ERRORS = "errors"  # too many in a row
    ABORTED = "aborted"  # by an error that no sample could get past, such as a refused key
    NOT_ENDED = "not_ended"  # stored as play begins, so it is what a killed command leaves


class Stop(Record):
    """A `Stop` says why a command did not play all its samples."""

    cause: StopCause
    detail: str = ""  # the limit, such as "`max_dollars=` 2.0", or the storable words of an abort

    @classmethod
    def of(cls, account: Account, error: BaseException | None) -> Self | None:
        """Return what stopped play, or None if nothing did.

        `account` is what the requests were charged to, and `error` is what play raised, if any.
        """
        if isinstance(error, CancelledError | KeyboardInterrupt):
            return cls(cause=StopCause.INTERRUPTED)
        if error:
            detail = error.storable if isinstance(error, AbortError) else ""
            return cls(cause=StopCause.ABORTED, detail=detail)
        if account.own_stop:  # whatever else closes one account also raises
            return cls(cause=StopCause.ERRORS)
        if limit := account.budget.limit_reached:
            return cls(cause=StopCause.LIMIT, detail=limit)
        return None

    def in_words(self, command: str) -> str:
        """Return sentences that say what stopped the run, and how to go on.

        `command` is a phrase for what to run, such as "the same command again".
        """
        match self.cause:
            case StopCause.LIMIT:
                return (
                    f"The run stopped at its limit of {self.detail}, which counts what earlier"
                    f" commands used too. To go on, raise the limit and run {command}."
                )
            case StopCause.INTERRUPTED:
                return f"The run was interrupted, as by Ctrl-C. To go on, run {command}."
            case StopCause.ERRORS:
                return (
                    "The run stopped after too many errors in a row."
                    f" To go on, remove their cause and run {command}."
                )
            case StopCause.ABORTED:
                why = f"because {self.detail}" if self.detail else "at an error that it printed"
                cure = "put that right"
                if "refused the key" in self.detail:
                    cure = "set a valid key, or name the variable that has one with `api_key_env=`,"
                return f"The run stopped {why}. To go on, {cure} and run {command}."
            case StopCause.NOT_ENDED:
                return f"The run was killed, or is still going. If it was killed, run {command}."
