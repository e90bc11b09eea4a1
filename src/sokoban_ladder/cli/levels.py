"""This module is the `levels` command, which prints the levels that seeds generate."""

import sys
from typing import Annotated

from sokoban_ladder.cli import flags
from sokoban_ladder.common.flag import Flag
from sokoban_ladder.options import DifficultyOptions


def levels(
    seeds: Annotated[str, Flag("LIST", "The seeds, such as 7, 0..99 or 1,5,9.")],
    difficulty: DifficultyOptions,
    json: flags.AsJson = False,
) -> None:
    """Print the seeds' levels as XSB, or as JSON Lines."""
    from sokoban_ladder.cli.terminal import print_json
    from sokoban_ladder.common.progress import progress
    from sokoban_ladder.common.seeds import parse_numbers
    from sokoban_ladder.levels.difficulty import Difficulty
    from sokoban_ladder.levels.generator import generate_on

    seed_numbers = parse_numbers(seeds, "--seeds")
    rungs = Difficulty.chosen(**vars(difficulty)).rungs
    # A bar would get in the way of levels that are printed to the same terminal.
    with progress("Seeds", len(seed_numbers), bar=not sys.stdout.isatty()) as advance:
        for done, seed in enumerate(seed_numbers, 1):
            for index, rung in enumerate(rungs):
                level = generate_on(rung, seed, index, to_judge=False)
                if json:
                    fields = {
                        "seed": seed,
                        "index": index,
                        "tier": level.tier,
                        "rows": level.rows,
                        "optPushes": level.opt_pushes,
                    }
                    print_json(fields, indent=None)
                else:
                    title = f"; seed {seed}, index {index}, {level.tier}, {level.opt_pushes} pushes"
                    print("\n".join([title, *level.rows, ""]))
            advance(done)
