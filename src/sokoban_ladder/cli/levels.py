import sys
from typing import Annotated

from sokoban_ladder.cli import flags
from sokoban_ladder.options import DifficultyOptions, Flag


def levels(
    seeds: Annotated[str, Flag("LIST", "7, 0..99 (both ends included) or 1,5,9.")],
    difficulty: DifficultyOptions,
    json: flags.AsJson = False,
) -> None:
    """Print the seeds' levels as XSB, or as JSON Lines."""
    from sokoban_ladder.cli.terminal import print_json
    from sokoban_ladder.common.progress import progress
    from sokoban_ladder.common.seeds import parse_numbers
    from sokoban_ladder.levels.difficulty import Difficulty
    from sokoban_ladder.levels.generator import generate_on

    numbers, rungs = parse_numbers(seeds, "--seeds"), Difficulty.chosen(**vars(difficulty)).rungs

    with progress("Seeds", len(numbers), bar=not sys.stdout.isatty()) as advance:
        for done, seed in enumerate(numbers, 1):
            for index, rung in enumerate(rungs):
                level = generate_on(rung, seed, index, to_judge=False)
                tier = level.tier
                if json:
                    about = {"seed": seed, "index": index, "tier": tier}
                    print_json(about | {"rows": level.rows, "optPushes": level.opt_pushes}, None)
                else:
                    title = f"; seed {seed}, index {index}, {tier}, {level.opt_pushes} pushes"
                    print(title, *level.rows, "", sep="\n")
            advance(done)
