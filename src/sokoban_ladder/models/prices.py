"""What tokens cost: as the provider reports it, as a user gives it, or as it is listed."""

import re
from contextlib import suppress
from datetime import datetime
from math import inf
from typing import NamedTuple, Self

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.models.adapters.adapter import Counts
from sokoban_ladder.models.model_config import ModelConfig

_MILLION = 1_000_000
_TYPICAL = 1000  # tokens; some models charge more for very long requests
_CLOSED_MODELS = {
    "anthropic": re.compile("claude"),
    "openai": re.compile(r"(?:chat)?gpt-(?!oss)|o[0-9]|codex"),
    "google": re.compile("gemini"),
    "x-ai": re.compile("grok"),
}


class Price(NamedTuple):
    """Dollars for a million tokens."""

    input: float
    output: float

    @classmethod
    def given(cls, price: str | tuple[float, float] | None) -> Self | None:
        if price is None:
            return None
        with suppress(ValueError, TypeError):
            parts = price.replace("$", "").split(",") if isinstance(price, str) else price
            found = cls(*map(float, parts))
            if all(0 <= dollars < inf for dollars in found):
                return found
        raise InputError("`price=` is dollars for a million tokens in and out, such as 1,5")

    @classmethod
    def listed(cls, config: ModelConfig) -> Self | None:
        """Today's price for plain tokens, to forecast with."""
        tier, speed = map((config.extra_body or {}).get, ("service_tier", "speed"))
        plain = Counts(service_tier=tier, speed=speed)
        taken = listed_dollars(config.name, config.address, plain._replace(input=_TYPICAL))
        given = listed_dollars(config.name, config.address, plain._replace(output=_TYPICAL))
        if not taken or not given:
            return None
        return cls(*(round(it * _MILLION / _TYPICAL, 9) for it in (taken, given)))

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / _MILLION

    def __str__(self) -> str:
        return f"${self.input:g} in and ${self.output:g} out a million tokens"


def listed_dollars(
    model: str, address: str | None, counts: Counts, at: datetime | None = None
) -> float | None:
    """An answer's cost by genai-prices' own data, at the time that it was asked for.

    A server that is not listed can only pass a closed model on from its maker, whose price is
    used. An open model may well be running on the user's own machine, so its price is unknown.
    """
    from genai_prices import Usage, calc_price

    tokens = {
        "input_tokens": counts.input,
        "output_tokens": counts.output,
        "cache_read_tokens": counts.cache_read,
        "cache_write_tokens": counts.cache_write,
        "cache_write_1h_tokens": counts.cache_write_1h,
    }
    tiers = {"service_tier": counts.service_tier, "speed": counts.speed}
    if counts.is_batched:
        tiers["processing"] = "batch"
    bare = model.rpartition("/")[2].lower()
    makers = (maker for maker, names in _CLOSED_MODELS.items() if names.match(bare))
    offers = [(model, {"provider_api_url": address})] if address else []
    for name, seller in offers + [(bare, {"provider_id": maker}) for maker in makers]:
        with suppress(LookupError, ValueError):  # not listed, or counts that do not add up
            cost = calc_price(
                Usage(**{kind: count for kind, count in tokens.items() if count}),
                name,
                genai_request_timestamp=at,
                price_context={kind: str(it) for kind, it in tiers.items() if it},
                **seller,
            )
            return float(cost.total_price) or None
    return None


def dollars_text(dollars: float | None) -> str:
    if dollars is None:
        return "unknown"
    return f"${dollars:,.2f}" if dollars >= 0.1 or not dollars else f"${dollars:.2g}"
