"""The columns that the kinds' tables share."""

from collections.abc import Mapping

from pydantic.alias_generators import to_camel

from sokoban_ladder.common.misses import Miss

MISS_COLUMNS = {miss: to_camel(f"unusable_{miss}") for miss in Miss}
USAGE_COLUMNS = ("requests", "inputTokens", "outputTokens", "latencyMs")
COST_COLUMNS = ("dollars", "uncounted", *MISS_COLUMNS.values(), "thinkingTokens", "wasted")
TOTAL_COLUMNS = ("replies", "entries", "moves", "pushes", "levels")
MISTAKE_COLUMNS = ("task", "kind", "count", "points", "weight", "moves")


def totals_row(totals: Mapping[str, int]) -> dict[str, object]:
    """What a task's mistakes are out of."""
    return {unit: totals.get(unit, 0) for unit in ("turns", *TOTAL_COLUMNS)}
