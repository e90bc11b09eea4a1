"""The two ways in which a hosted episode ends with no score. Their messages are public."""

from sokoban_ladder.common.errors import AbortError


class HostingError(AbortError):
    kind: str

    @property
    def public(self) -> dict[str, str]:
        """What the player and the spectators are told."""
        return {"kind": self.kind, "reason": str(self)}


class PlayerFailure(HostingError):
    kind = "player_error"


class Inconclusive(HostingError):
    """Nobody is ranked, and nobody is blamed."""

    kind = "episode_inconclusive"
