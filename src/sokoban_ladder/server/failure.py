"""These errors are the two ways in which a hosted episode ends with no score."""

from sokoban_ladder.common.errors import AbortError


class HostingError(AbortError):
    """A `HostingError` says that the game server must end its episode without a score.

    Its message is shown to the player and the spectators, so it must hold no secret.
    """

    kind: str  # the platform's name for this kind of failure

    @property
    def public(self) -> dict[str, str]:
        """Return the kind of error and its message, as sent to the player and the spectators."""
        return {"kind": self.kind, "reason": str(self)}


class PlayerFailure(HostingError):
    """A `PlayerFailure` ends an episode through the player's fault, such as by never joining."""

    kind = "player_error"


class Inconclusive(HostingError):
    """An `Inconclusive` episode failed through no fault of the player, so nobody is ranked."""

    kind = "episode_inconclusive"
