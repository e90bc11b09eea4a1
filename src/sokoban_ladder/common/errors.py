"""This module holds the errors that are shown to the user with no traceback."""


class InputError(ValueError):
    """An `InputError` says that the user's input cannot be used, and names the cause and place."""


class FinishedError(InputError):
    """A `FinishedError` says that there is nothing to resume, since play has already ended."""


class FaultError(Exception):
    """A `FaultError` says that an episode cannot go on, through no fault of its player.

    `public` goes into the results. `detail` may quote a provider, so only the user sees it.
    """

    def __init__(self, public: str, detail: str = "") -> None:
        super().__init__(f"{public}: {detail}" if detail else public)
        self.public = public


class AbortError(Exception):
    """An `AbortError` stops play at once, and leaves no score."""


def public_words(error: Exception) -> str:
    """Return a description of an error that is safe to record.

    For any error but a `FaultError` this is only the name of its type, since its message might
    quote the prompt or a key.
    """
    return error.public if isinstance(error, FaultError) else type(error).__name__
