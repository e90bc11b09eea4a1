"""This module checks the options of `sokoban dataset`, and writes its JSON Lines file."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import refuse_existing, writing
from sokoban_ladder.common.parallel import check_concurrency, cores, map_in_order
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.seeds import MAX_LISTED, checked_count, checked_seed, listed_numbers
from sokoban_ladder.common.text import counted
from sokoban_ladder.dataset.examples import LevelExamples, Recipe
from sokoban_ladder.dataset.exclusion import RoomShape, shapes_of_seed
from sokoban_ladder.ladder import Ladder
from sokoban_ladder.levels.curriculum import Curriculum
from sokoban_ladder.options import DatasetOptions
from sokoban_ladder.rules.room import LEAGUE_CRATES


class Written(NamedTuple):
    """`Written` counts the examples in a new dataset, and the levels that were left out of it."""

    examples: int
    levels_left_out: int


class _Work(NamedTuple):
    """A `_Work` describes how to make a dataset: call `make_examples` on each of `numbers`.

    Each number picks the levels for some training examples. It is either a random seed or the index
    of a generated puzzle.
    """

    title: str  # for the progress bar
    make_examples: Callable[[int], list[LevelExamples]]
    numbers: Sequence[int]


def write_dataset(options: DatasetOptions, strategy: str) -> Written:
    """Write the dataset that the options ask for, and return how much it holds.

    `strategy` is a user's text to add to each prompt.
    """
    has_curriculum = options.solutions is not None  # which then takes `crates` and `pushes`
    ladder = Ladder.chosen(
        variant=options.variant,
        crates=None if has_curriculum else options.crates,
        pushes=None if has_curriculum else options.pushes,
        hide=options.hide,
        board=options.board,
        reply=options.reply,
    )
    work = _work_for(options, Recipe(ladder, explore=options.explore, strategy=strategy))
    excluded_seeds: Sequence[int] = []
    if options.exclude_seeds is not None:
        excluded_seeds = listed_numbers(options.exclude_seeds, "exclude_seeds")
    check_concurrency(options.concurrency)
    refuse_existing(options.out)

    workers = options.concurrency or cores()
    steps = len(excluded_seeds) + len(work.numbers)
    examples = 0
    levels_left_out = 0
    with writing(options.out) as file, progress(work.title, steps) as advance:
        excluded_shapes: set[RoomShape] = set()
        shapes_of = partial(shapes_of_seed, ladder.difficulty)
        for done, shapes in enumerate(
            map_in_order(shapes_of, excluded_seeds, workers, options.ray), start=1
        ):
            excluded_shapes.update(shapes)
            advance(done)

        for done, levels in enumerate(
            map_in_order(work.make_examples, work.numbers, workers, options.ray), start=1
        ):
            for level in levels:
                if level.lines and level.shape not in excluded_shapes:
                    file.writelines(line.encode() for line in level.lines)
                    examples += len(level.lines)
                else:
                    levels_left_out += 1
            advance(len(excluded_seeds) + done, counted(examples, "example"))
        if not examples:
            raise InputError("`exclude_seeds=` keeps out every level")
    return Written(examples=examples, levels_left_out=levels_left_out)


def _work_for(options: DatasetOptions, recipe: Recipe) -> _Work:
    """Return the function that makes a dataset's examples, and the numbers to pass to it.

    Those are seeds or puzzle numbers. The function is the method of `recipe` that `options`
    selects. Raise InputError if the options conflict.
    """
    if [options.seeds, options.puzzles, options.solutions].count(None) != 2:
        raise InputError("give either `seeds=`, for whole ladders, or `puzzles=`, or `solutions=`")
    if options.shallow and options.solutions is None:
        raise InputError("`shallow=` goes with `solutions=`")
    if not 0 <= options.explore <= 1:
        raise InputError(f"`explore=` must be a chance from 0 to 1, not {options.explore}")
    if options.seeds is not None:
        if options.seed is not None:
            raise InputError("`seed=` goes with `puzzles=`; `seeds=` names the ladders")
        return _Work("Seeds", recipe.ladder_examples, listed_numbers(options.seeds, "seeds"))
    if options.explore:
        raise InputError("`explore=` goes with `seeds=`")
    seed = checked_seed(options.seed or 0)
    if options.solutions is not None:
        if options.variant:
            raise InputError("`solutions=` takes `crates=` and `pushes=`, and no `variant=`")
        crates = LEAGUE_CRATES if options.crates is None else options.crates
        curriculum = Curriculum.chosen(crates, options.pushes, deep=not options.shallow)
        numbers = range(checked_count(options.solutions, "solutions", MAX_LISTED))
        return _Work("Puzzles", partial(recipe.solution_example, curriculum, seed), numbers)
    numbers = range(checked_count(options.puzzles, "puzzles", MAX_LISTED))
    return _Work("Puzzles", partial(recipe.turn_example, seed), numbers)
