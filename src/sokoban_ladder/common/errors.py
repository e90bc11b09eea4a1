"""This module holds the errors that are shown to the user with no traceback."""


class InputError(ValueError):
    """An `InputError` says that the user's input cannot be used, and names the cause and place."""


class FinishedError(InputError):
    """A `FinishedError` says that there is nothing to resume, since play has already ended."""


class UndecidedError(InputError):
    """An `UndecidedError` says that the solver gave up on a board, which may be solvable or not.

    Any solution takes `at_least` so many pushes, or moves if the fewest moves were asked for.
    `place` says which board it was, where that is not plain.
    """

    def __init__(self, at_least: int, unit: str = "pushes", place: str = "") -> None:
        super().__init__(at_least, unit, place)  # so that it can be pickled
        self.at_least = at_least
        self.unit = unit
        self.place = place

    def __str__(self) -> str:
        words = (
            "the solver gave up on this board without finding a shortest solution or proving that"
            f" there is none; any solution takes {self.at_least:,} or more {self.unit}"
        )
        return f"{self.place}: {words}" if self.place else words


class FaultError(Exception):
    """A `FaultError` says that a game cannot go on, through no fault of its player.

    The message `public` is saved in the game's results. `detail` may quote an error from a model's
    API provider, so only the user sees it.
    """

    def __init__(self, public: str, detail: str = "") -> None:
        super().__init__(f"{public}: {detail}" if detail else public)
        self.public = public


class AbortError(Exception):
    """An `AbortError` stops a run at once, without a score, as when a worker process dies.

    `storable` states the cause in words that are safe to store. It is "" if there are none.
    """

    storable = ""

    def __init__(self, message: str, storable: str = "") -> None:
        super().__init__(message)
        self.storable = storable


def public_words(error: Exception) -> str:
    """Return a description of an error that is safe to save in results that others may read.

    For a `FaultError` this is its `public` message. For any other error it is only the name of the
    type, since the message might quote a private prompt or an API key.
    """
    return error.public if isinstance(error, FaultError) else type(error).__name__
