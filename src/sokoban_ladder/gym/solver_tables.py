"""Build the solver's tables for a pool, within a bound on their memory."""

from collections.abc import Sequence

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB
from sokoban_ladder.common.progress import progress
from sokoban_ladder.rules.level import Level
from sokoban_ladder.search.pool_tables import PoolTables, TableJoiner
from sokoban_ladder.search.tablebase import Tablebase

SOLVER_MEGABYTES = 2048
# The mean of this many tables foretells the total, closely enough to refuse at this much over.
_SAMPLE, _MARGIN = 200, 1.5


def tables_of(levels: Sequence[Level], megabytes: int) -> PoolTables:
    """Every level's table. A pool that is far too large is refused after its first few."""
    joiner, count, limit = TableJoiner(), len(levels), megabytes * MB
    with progress("Solver tables", count, bar=False) as advance:
        for done, level in enumerate(levels, 1):
            joiner.add(Tablebase(level.room))
            foretold = joiner.nbytes * count / done
            if joiner.nbytes > limit or (done >= _SAMPLE and foretold > _MARGIN * limit):
                fitting = int(0.9 * count * limit / foretold)
                raise InputError(
                    f"the solver's tables for {count:,} levels take about {foretold / MB:,.0f} MB,"
                    f" over solver_megabytes={megabytes}; raise it"
                    + (f", or try pool_size={fitting}" if fitting else "")
                )
            advance(done, f"{joiner.nbytes // MB} MB")
    return joiner.tables()
