"""Why a player gave no usable reply."""

from enum import StrEnum

from sokoban_ladder.common.text import words_for


class Miss(StrEnum):
    """Why one attempt at a turn gave no plan."""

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
        return words_for("misses")[self]

    @property
    def is_only_hosted(self) -> bool:
        """This is true if no folder of ours can hold it: only a hosted game or an old replay."""
        return not self.is_the_players or self in (Miss.SPEND_LIMIT, Miss.PLAYER_FALLBACK)

    @property
    def is_the_players(self) -> bool:
        """Whether the model or its player is the cause, and not a provider or a socket."""
        return self not in ("no_choices", "provider_error", "rate_limit", "player_gone")
