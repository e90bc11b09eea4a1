from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from sokoban_ladder.cli import options as o


def dataset(
    *,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new JSON Lines file.")],
    seeds: Annotated[
        str | None, typer.Option(metavar="LIST", help="Every turn of these ladders: 7, 0..99, 1,5.")
    ] = None,
    puzzles: Annotated[
        int | None,
        typer.Option(metavar="N", help="Single turns with their boards, to train on a reward."),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Which set of --puzzles; by default 0.")
    ] = None,
    difficulty: o.DifficultyOptions,
    explore: Annotated[
        float,
        typer.Option(metavar="P", help="The chance that a turn plays a slow push, from 0 to 1."),
    ] = 0,
    exclude_seeds: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="Keep out these seeds' levels and their mirror images."),
    ] = None,
    hide: o.Hide = "",
    prompt: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A strategy for the system prompt.")
    ] = None,
    prompt_file: o.PromptFile = None,
    concurrency: Annotated[
        int | None,
        typer.Option(min=1, max=512, metavar="N", help="Processes; by default one a core."),
    ] = None,
    ray: o.Ray = None,
) -> None:
    """Write requests and optimal replies for training."""
    from sokoban_ladder.cli.terminal import Terminal
    from sokoban_ladder.common.errors import InputError
    from sokoban_ladder.common.files import refuse_existing, writing
    from sokoban_ladder.common.parallel import cores, map_in_order
    from sokoban_ladder.common.progress import progress
    from sokoban_ladder.common.seeds import MAX_LISTED, checked_seed, parse_numbers
    from sokoban_ladder.common.text import counted
    from sokoban_ladder.dataset.examples import Recipe
    from sokoban_ladder.dataset.exclusion import shapes_of_seed
    from sokoban_ladder.ladder import Ladder
    from sokoban_ladder.policies.model.prompt import read_strategy

    if (seeds is None) == (puzzles is None):
        raise InputError("give either --seeds, for whole ladders, or --puzzles")
    if not 0 <= explore <= 1:
        raise InputError(f"--explore is a chance from 0 to 1, not {explore}")
    ladder = Ladder.chosen(vars(difficulty) | {"hide": hide})
    recipe = Recipe(ladder, explore, read_strategy(prompt, prompt_file))
    if seeds is not None:
        if seed is not None:
            raise InputError("--seed goes with --puzzles; --seeds names the ladders")
        what, work, wanted = "Seeds", recipe.levels_of, parse_numbers(seeds, "--seeds")
    elif explore:
        raise InputError("--explore goes with --seeds")
    elif not puzzles or not 0 < puzzles <= MAX_LISTED:
        raise InputError(f"--puzzles is a number from 1 to {MAX_LISTED:,}")
    else:
        what, wanted = "Puzzles", list(range(puzzles))
        work = partial(recipe.puzzle, checked_seed(seed or 0))
    held_out = [] if exclude_seeds is None else parse_numbers(exclude_seeds, "--exclude-seeds")
    refuse_existing(out)

    workers, examples, left_out = concurrency or cores(), 0, 0
    excluded: set[tuple[int, int]] = set()
    with writing(out) as file, progress(what, len(held_out) + len(wanted)) as advance:
        shapes_of = partial(shapes_of_seed, ladder.difficulty)
        for done, shapes in enumerate(map_in_order(shapes_of, held_out, workers, ray), 1):
            excluded.update(shapes)
            advance(done)
        for done, levels in enumerate(map_in_order(work, wanted, workers, ray), 1):
            kept = [lines for shape, lines in levels if lines and shape not in excluded]
            file.writelines(line.encode() for lines in kept for line in lines)
            examples, left_out = examples + sum(map(len, kept)), left_out + len(levels) - len(kept)
            advance(len(held_out) + done, counted(examples, "example"))
        if not examples:
            raise InputError("--exclude-seeds keeps out every level")
    Terminal().say(
        f"Wrote {counted(examples, 'example')} to {out}; {counted(left_out, 'level')} left out."
    )
