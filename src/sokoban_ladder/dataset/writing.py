"""Write a dataset's file."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import refuse_existing, writing
from sokoban_ladder.common.parallel import check_concurrency, cores, map_in_order
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.seeds import MAX_LISTED, checked_count, checked_seed, listed_numbers
from sokoban_ladder.common.text import counted
from sokoban_ladder.dataset.examples import LevelLines, Recipe
from sokoban_ladder.dataset.exclusion import shapes_of_seed
from sokoban_ladder.dataset.solutions import solved_puzzle
from sokoban_ladder.ladder import Ladder
from sokoban_ladder.levels.curriculum import Curriculum
from sokoban_ladder.options import DatasetOptions
from sokoban_ladder.rules.room import LEAGUE_CRATES


class Written(NamedTuple):
    examples: int
    levels_left_out: int


def write_dataset(options: DatasetOptions, strategy: str) -> Written:
    is_whole = options.solutions is not None  # then `crates` and `pushes` are the curriculum's
    ladder = Ladder.chosen(
        variant=options.variant,
        crates=None if is_whole else options.crates,
        pushes=None if is_whole else options.pushes,
        hide=options.hide,
        board=options.board,
        reply=options.reply,
    )
    title, work, wanted = _work_for(options, Recipe(ladder, options.explore, strategy))
    kept_out = options.exclude_seeds
    held_out = [] if kept_out is None else listed_numbers(kept_out, "exclude_seeds")
    check_concurrency(options.concurrency)
    refuse_existing(options.out)

    workers, examples, left_out = options.concurrency or cores(), 0, 0
    excluded: set[tuple[int, int]] = set()
    with writing(options.out) as file, progress(title, len(held_out) + len(wanted)) as advance:
        shapes_of = partial(shapes_of_seed, ladder.difficulty)
        for done, shapes in enumerate(map_in_order(shapes_of, held_out, workers, options.ray), 1):
            excluded.update(shapes)
            advance(done)
        for done, levels in enumerate(map_in_order(work, wanted, workers, options.ray), 1):
            kept = [lines for shape, lines in levels if lines and shape not in excluded]
            file.writelines(line.encode() for lines in kept for line in lines)
            examples, left_out = examples + sum(map(len, kept)), left_out + len(levels) - len(kept)
            advance(len(held_out) + done, counted(examples, "example"))
        if not examples:
            raise InputError("`exclude_seeds=` keeps out every level")
    return Written(examples, left_out)


def _work_for(
    options: DatasetOptions, recipe: Recipe
) -> tuple[str, Callable[[int], list[LevelLines]], Sequence[int]]:
    if [options.seeds, options.puzzles, options.solutions].count(None) != 2:
        raise InputError("give either `seeds=`, for whole ladders, or `puzzles=`, or `solutions=`")
    if options.shallow and options.solutions is None:
        raise InputError("`shallow=` goes with `solutions=`")
    if not 0 <= options.explore <= 1:
        raise InputError(f"`explore=` is a chance from 0 to 1, not {options.explore}")
    if options.seeds is not None:
        if options.seed is not None:
            raise InputError("`seed=` goes with `puzzles=`; `seeds=` names the ladders")
        return "Seeds", recipe.levels_of, listed_numbers(options.seeds, "seeds")
    if options.explore:
        raise InputError("`explore=` goes with `seeds=`")
    seed = checked_seed(options.seed or 0)
    if options.solutions is not None:
        if options.variant:
            raise InputError("`solutions=` takes `crates=` and `pushes=`, and no `variant=`")
        crates = LEAGUE_CRATES if options.crates is None else options.crates
        curriculum = Curriculum.chosen(crates, options.pushes, not options.shallow)
        numbers = range(checked_count(options.solutions, "solutions", MAX_LISTED))
        return "Puzzles", partial(solved_puzzle, recipe, curriculum, seed), numbers
    numbers = range(checked_count(options.puzzles, "puzzles", MAX_LISTED))
    return "Puzzles", partial(recipe.puzzle, seed), numbers
