"""These errors are the two ways in which a hosted episode ends with no score."""

from sokoban_ladder.common.errors import AbortError


class HostingError(AbortError):
    """A `HostingError` ends an episode with no score. Anyone may read its message."""

    kind: str  # the platform's name for this kind of failure

    @property
    def public(self) -> dict[str, str]:
        """Return what the player and the spectators are told."""
        return {"kind": self.kind, "reason": str(self)}


class PlayerFailure(HostingError):
    """A `PlayerFailure` is the player's fault, such as a registration that never came."""

    kind = "player_error"


class Inconclusive(HostingError):
    """An `Inconclusive` episode failed through no fault of the player, so nobody is ranked."""

    kind = "episode_inconclusive"
