"""This module lists the reasons for which a player may give no usable reply."""

from enum import StrEnum

from sokoban_ladder.common.text import words_for


class Miss(StrEnum):
    """A `Miss` is the reason why a request to a player gave no usable reply, such as a refusal."""

    MALFORMED = "malformed"
    TOO_LONG = "too_long"
    NO_CHOICES = "no_choices"  # no longer given; stored replays have it
    NO_CONTENT = "no_content"
    REFUSAL = "refusal"
    CUT_OFF = "cut_off"
    LATE = "late"
    PROVIDER_ERROR = "provider_error"
    RATE_LIMIT = "rate_limit"
    SPEND_LIMIT = "spend_limit"
    PLAYER_GONE = "player_gone"
    PLAYER_FALLBACK = "player_fallback"
    REPETITION = "repetition"
    TOOL_CALL = "tool_call"

    @property
    def words(self) -> str:
        """Return a phrase that tells a user why a player gave no usable reply."""
        return words_for("misses")[self]

    @property
    def is_only_hosted(self) -> bool:
        """Return whether this reason for an unusable reply is recorded only by a game server.

        A lost connection is one example. Games run on the user's own machine do not record such
        reasons, except in replays saved by old releases.
        """
        return not self.is_players_fault or self in (Miss.SPEND_LIMIT, Miss.PLAYER_FALLBACK)

    @property
    def is_players_fault(self) -> bool:
        """Return whether the player caused this unusable reply, and not an API or a connection."""
        return self not in ("no_choices", "provider_error", "rate_limit", "player_gone")
