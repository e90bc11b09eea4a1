"""What each Claude model accepts: its token limit, and the ways to set its thinking."""

import re
from typing import Any, NamedTuple

from sokoban_ladder.common.errors import InputError

_NAME = re.compile(r"claude-(?:([a-z]+)-)?([0-9])(?:[-.]([0-9]{1,2})(?![0-9a-z]))?", re.IGNORECASE)
_BUDGETS = {"low": 2048, "medium": 8192, "high": 16384, "xhigh": 32768, "max": 49152}
_LEAST_BUDGET = 1024


class Claude(NamedTuple):
    """A model's limits. The defaults, for a name that is not Claude's, pass all to its server."""

    max_tokens: int = 64_000
    budgeted: bool = False  # thinks within a number of tokens, and not at an effort
    off: str | None = "disabled"  # the type of thinking that means none
    has_xhigh: bool = True
    has_temperature: bool = True


def is_claude(name: str) -> bool:
    return bool(_NAME.search(name))


def claude_named(name: str) -> Claude:
    found = _NAME.search(name)
    if not found:
        return Claude()
    line, version = (found[1] or "").lower(), (int(found[2]), int(found[3] or 0))
    if version < (4, 6):
        return Claude(32_000 if line == "opus" and version < (4, 5) else 64_000, budgeted=True)
    if version == (4, 6):
        return Claude(128_000, has_xhigh=False)
    off: str | None = "disabled"
    if (line, version) == ("sonnet", (5, 5)):
        off = "between_tools"  # no other model takes it
    elif line in ("fable", "mythos") or (line in ("opus", "sonnet") and version >= (5, 5)):
        off = None
    return Claude(128_000, off=off, has_temperature=False)


def thinking_fields(
    name: str, effort: str | None, max_tokens: int, temperature: float | None
) -> dict[str, Any]:
    """The request's fields for an effort. Raises InputError for what the model would refuse."""
    model = claude_named(name)
    if temperature is not None and not model.has_temperature:
        raise InputError(f"{name} takes no `temperature=`")
    if effort is None:
        return {}
    if effort == "none":
        if model.off is None:
            raise InputError(f"{name} always thinks; its lowest `effort=` is low")
        return {"thinking": {"type": model.off}}
    if temperature not in (None, 1):
        raise InputError(f"{name} takes no `temperature=` while it thinks; drop it or `effort=`")
    if not model.budgeted:
        if effort == "xhigh" and not model.has_xhigh:
            raise InputError(f"{name} has no `effort=` xhigh; choose high or max")
        return {"thinking": {"type": "adaptive"}, "output_config": {"effort": effort}}
    budget = min(_BUDGETS[effort], max_tokens - _LEAST_BUDGET)
    if budget < _LEAST_BUDGET:
        raise InputError(f"`effort=` needs `max_tokens=` of {2 * _LEAST_BUDGET} or more for {name}")
    return {"thinking": {"type": "enabled", "budget_tokens": budget}}
