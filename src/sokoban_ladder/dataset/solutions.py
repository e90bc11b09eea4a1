"""Puzzles to solve in one reply, as JSON Lines, with solutions to train on."""

import json

from sokoban_ladder.analysis.depth import depth
from sokoban_ladder.analysis.teacher import whole_solution
from sokoban_ladder.dataset.examples import LevelLines, Recipe
from sokoban_ladder.dataset.exclusion import room_shape
from sokoban_ladder.levels.curriculum import Curriculum
from sokoban_ladder.policies.questions import SolutionQuestion
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.tasks.horizon.horizon_puzzles import (
    solution_episode,
)


def solved_puzzle(
    recipe: Recipe, curriculum: Curriculum, seed: int, number: int
) -> list[LevelLines]:
    level = curriculum.puzzle(f"dataset {seed}", number)
    solution = recipe.answer(
        level.room, level.start, whole_solution(Tablebase(level.room), level.start)
    )
    episode = solution_episode(seed, level, recipe.ladder.forms)
    example = {
        "prompt": recipe.prompt(episode, SolutionQuestion(episode.config, strict=True)),
        "board": str(level),
        "pushes": level.opt_pushes,
        "depth": depth(level.room, level.start),
        "crates": curriculum.crates,
        "seed": seed,
        "number": number,
        "completion": solution,
    }
    return [(room_shape(level.room), [json.dumps(example) + "\n"])]
