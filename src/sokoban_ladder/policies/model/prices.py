"""What a model's tokens cost."""

from contextlib import suppress
from math import inf
from typing import NamedTuple, Self

from sokoban_ladder.common.errors import InputError

_MILLION = 1_000_000
_TYPICAL = 1000  # tokens; some models charge more for very long requests


class Price(NamedTuple):
    """Dollars for a million tokens."""

    input: float
    output: float

    @classmethod
    def given(cls, price: str | tuple[float, float]) -> Self:
        with suppress(ValueError, TypeError):
            parts = price.replace("$", "").split(",") if isinstance(price, str) else price
            found = cls(*map(float, parts))
            if all(0 <= dollars < inf for dollars in found):
                return found
        raise InputError("`price=` is dollars for a million tokens in and out, such as 1,5")

    @classmethod
    def listed(cls, provider: str, name: str, base_url: str | None) -> Self | None:
        """The price in genai-prices' own data: at that server if it is known, else at its maker."""
        from genai_prices import Usage, calc_price

        usage = Usage(input_tokens=_TYPICAL, output_tokens=_TYPICAL)
        for url in dict.fromkeys([base_url, None]):
            with suppress(LookupError):
                cost = (
                    calc_price(usage, name, provider_api_url=url)
                    if url
                    else calc_price(usage, name, provider_id=provider)
                )
                scaled = (
                    float(it * _MILLION / _TYPICAL) for it in (cost.input_price, cost.output_price)
                )
                return cls(*scaled) if cost.total_price else None
        return None

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / _MILLION

    def __str__(self) -> str:
        return f"${self.input:g} in and ${self.output:g} out a million tokens"


def dollars_text(dollars: float | None) -> str:
    if dollars is None:
        return "unknown"
    return f"${dollars:,.2f}" if dollars >= 0.1 or not dollars else f"${dollars:.2g}"
