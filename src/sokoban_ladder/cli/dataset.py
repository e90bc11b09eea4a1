from pathlib import Path
from typing import Annotated

import typer

from sokoban_ladder.cli import options as o


def dataset(
    seeds: o.Seeds,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new JSON Lines file.")],
    variant: o.Variant = None,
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
    """Write requests and optimal replies for fine-tuning."""
    from sokoban_ladder.cli.terminal import Terminal
    from sokoban_ladder.common.errors import InputError
    from sokoban_ladder.common.files import refuse_existing, writing
    from sokoban_ladder.common.parallel import cores, map_in_order
    from sokoban_ladder.common.progress import progress
    from sokoban_ladder.common.seeds import parse_numbers
    from sokoban_ladder.common.text import counted
    from sokoban_ladder.dataset.examples import Recipe
    from sokoban_ladder.dataset.exclusion import shapes_of_seed
    from sokoban_ladder.ladder import Ladder
    from sokoban_ladder.policies.model.prompt import read_strategy

    if not 0 <= explore <= 1:
        raise InputError(f"--explore is a chance from 0 to 1, not {explore}")
    ladder = Ladder.chosen({"variant": variant, "hide": hide})
    recipe = Recipe(ladder.variant, explore, read_strategy(prompt, prompt_file), ladder.hide)
    wanted = parse_numbers(seeds, "--seeds")
    held_out = [] if exclude_seeds is None else parse_numbers(exclude_seeds, "--exclude-seeds")
    refuse_existing(out)

    workers, examples, left_out = concurrency or cores(), 0, 0
    excluded: set[tuple[int, int]] = set()
    with writing(out) as file, progress("Seeds", len(held_out) + len(wanted)) as advance:
        for done, shapes in enumerate(map_in_order(shapes_of_seed, held_out, workers, ray), 1):
            excluded.update(shapes)
            advance(done)
        for done, levels in enumerate(map_in_order(recipe.levels_of, wanted, workers, ray), 1):
            kept = [lines for shape, lines in levels if lines and shape not in excluded]
            file.writelines(line.encode() for lines in kept for line in lines)
            examples, left_out = examples + sum(map(len, kept)), left_out + len(levels) - len(kept)
            advance(len(held_out) + done, counted(examples, "example"))
        if not examples:
            raise InputError("--exclude-seeds keeps out every level of --seeds")
    Terminal().say(
        f"Wrote {counted(examples, 'example')} to {out}; {counted(left_out, 'level')} left out."
    )
