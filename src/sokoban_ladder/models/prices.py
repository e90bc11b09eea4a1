"""This module prices tokens, at a price that the user gives or at the model's listed price."""

import re
from contextlib import suppress
from datetime import datetime
from math import inf
from typing import NamedTuple, Self

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.models.adapters.adapter import Counts
from sokoban_ladder.models.model_config import ModelConfig

_MILLION = 1_000_000
_TYPICAL_TOKENS = 1000  # some models charge more for very long requests
# These are the names of the models that only their makers run, by the maker.
_CLOSED_MODELS = {
    "anthropic": re.compile("claude"),
    "openai": re.compile(r"(?:chat)?gpt-(?!oss)|o[0-9]|codex"),
    "google": re.compile("gemini"),
    "x-ai": re.compile("grok"),
}


class Price(NamedTuple):
    """A price is the dollars for a million input tokens, and for a million output tokens."""

    input: float
    output: float

    @classmethod
    def given(cls, price: str | tuple[float, float] | None) -> Self | None:
        """Return the price that a user wrote as "1,5" or (1, 5), or None if they gave none."""
        if price is None:
            return None
        with suppress(ValueError, TypeError):
            parts = price.replace("$", "").split(",") if isinstance(price, str) else price
            parsed = cls(*map(float, parts))
            if all(0 <= dollars < inf for dollars in parsed):
                return parsed
        raise InputError("`price=` must be dollars for a million tokens in and out, such as 1,5")

    @classmethod
    def listed(cls, config: ModelConfig) -> Self | None:
        """Return the model's current price from a public price list, or None if it is not listed.

        The price is for tokens that do not come from a prompt cache.
        """
        extra = config.extra_body or {}
        no_tokens = Counts(service_tier=extra.get("service_tier"), speed=extra.get("speed"))
        only_input = no_tokens._replace(input=_TYPICAL_TOKENS)
        only_output = no_tokens._replace(output=_TYPICAL_TOKENS)
        input_dollars = listed_dollars(config.name, config.address, only_input)
        output_dollars = listed_dollars(config.name, config.address, only_output)
        if not input_dollars or not output_dollars:
            return None
        return cls(
            input=round(input_dollars * _MILLION / _TYPICAL_TOKENS, 9),
            output=round(output_dollars * _MILLION / _TYPICAL_TOKENS, 9),
        )

    def of(self, input_tokens: float, output_tokens: float) -> float:
        """Return the dollars that these tokens cost."""
        return (input_tokens * self.input + output_tokens * self.output) / _MILLION

    def __str__(self) -> str:
        return f"${self.input:g} in and ${self.output:g} out a million tokens"


def listed_dollars(
    model: str, address: str | None, counts: Counts, at: datetime | None = None
) -> float | None:
    """Return the price in dollars of the tokens in `counts`, or None if no price is listed.

    Prices come from the genai-prices package. `address` is the server's base URL, and `at` is the
    time of the request.

    If the package has no price for that server, a proprietary model such as Claude gets its maker's
    price, since the server can only be forwarding requests. An open-weights model gets None, since
    it may well be running on the user's own machine.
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
    for name, seller in _listings_to_try(model, address):
        with suppress(LookupError, ValueError):  # not listed, or counts that do not add up
            cost = calc_price(
                Usage(**{kind: count for kind, count in tokens.items() if count}),
                name,
                genai_request_timestamp=at,
                price_context={kind: str(tier) for kind, tier in tiers.items() if tier},
                **seller,
            )
            return float(cost.total_price) or None
    return None


def _listings_to_try(model: str, address: str | None) -> list[tuple[str, dict[str, str]]]:
    """Return the (model name, provider) pairs to try, in order, when looking up a model's price.

    The first provider is the server at `address`, if one is given. For a proprietary model such as
    Claude, the company that makes it comes next.
    """
    listings = []
    if address:
        listings.append((model, {"provider_api_url": address}))
    short_name = model.rpartition("/")[2].lower()
    for maker, names in _CLOSED_MODELS.items():
        if names.match(short_name):
            listings.append((short_name, {"provider_id": maker}))
    return listings


def dollars_text(dollars: float | None) -> str:
    """Return an amount as users see it, such as "$1.50", "$0.0042" or "unknown"."""
    if dollars is None:
        return "unknown"
    return f"${dollars:,.2f}" if dollars >= 0.1 or not dollars else f"${dollars:.2g}"
