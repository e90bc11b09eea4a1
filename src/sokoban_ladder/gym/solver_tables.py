"""This module builds the solver's tables for a pool of levels, within a limit on their memory."""

from collections.abc import Sequence

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB
from sokoban_ladder.common.progress import progress
from sokoban_ladder.rules.level import Level
from sokoban_ladder.search.pool_tables import PoolTables, TableJoiner
from sokoban_ladder.search.tablebase import Tablebase

SOLVER_MEGABYTES = 2048
_TABLES_FOR_FORECAST = 200  # this many predict the size of them all fairly well
_FORECAST_MARGIN = 1.5  # a pool is refused early if its forecast is this many times the limit


def tables_of(levels: Sequence[Level], megabytes: int) -> PoolTables:
    """Return lookup tables of the fewest pushes that solve each position of these levels.

    Raise InputError if the tables take more than `megabytes` of memory. The error comes early if
    the first few tables show that the total will be far too large.
    """
    joiner = TableJoiner()
    count = len(levels)
    limit = megabytes * MB
    with progress("Solver tables", count, bar=False) as advance:
        for done, level in enumerate(levels, 1):
            joiner.add(Tablebase(level.room))
            forecast = joiner.nbytes * count / done
            is_far_over = done >= _TABLES_FOR_FORECAST and forecast > _FORECAST_MARGIN * limit
            if joiner.nbytes > limit or is_far_over:
                message = (
                    f"the solver's tables for {count:,} levels take about {forecast / MB:,.0f} MB,"
                    f" over solver_megabytes={megabytes}; raise it"
                )
                if fitting := int(0.9 * count * limit / forecast):
                    message += f", or try pool_size={fitting}"
                raise InputError(message)
            advance(done, f"{joiner.nbytes // MB} MB")
    return joiner.tables()
