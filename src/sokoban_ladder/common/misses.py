"""Why a player gave no usable reply."""

from enum import StrEnum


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
        special = {
            "malformed": "no plan could be read",
            "too_long": "the plan lay past what is read",
            "no_content": "no text",
            "cut_off": "cut off at the token limit",
            "repetition": "stopped for repeating itself",
            "tool_call": "only a tool call",
        }
        return special.get(self, self.replace("_", " "))

    @property
    def is_the_players(self) -> bool:
        """Whether the model or its player is the cause, and not a provider or a socket."""
        return self not in ("no_choices", "provider_error", "rate_limit", "player_gone")
