"""Errors whose message is written for the user, and is shown with no traceback."""


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names the cause and the place."""


class FinishedError(InputError):
    """What was to be resumed has been played to its end."""


class FaultError(Exception):
    """The episode cannot go on, through no fault of its player.

    `public` goes into the results. `detail` may quote a provider, so only the user sees it.
    """

    def __init__(self, public: str, detail: str = "") -> None:
        super().__init__(f"{public}: {detail}" if detail else public)
        self.public = public


class AbortError(Exception):
    """Play stops at once and leaves no score."""


def public_words(error: Exception) -> str:
    """What may be recorded of an error. Another's text might quote the prompt or a key."""
    return error.public if isinstance(error, FaultError) else type(error).__name__
