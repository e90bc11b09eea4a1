"""Puzzles to solve in one reply, as JSON Lines, with solutions to train on."""

import json

from sokoban_ladder.analysis.teacher import whole_solution
from sokoban_ladder.dataset.examples import LevelLines, Recipe
from sokoban_ladder.dataset.exclusion import room_shape
from sokoban_ladder.policies.questions import SolutionQuestion
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.tasks.horizon.puzzles import (
    horizon_puzzle,
    solution_episode,
)
from sokoban_ladder.tasks.puzzles import Series


def solved_puzzle(recipe: Recipe, band: range, seed: int, number: int) -> list[LevelLines]:
    """The lengths of the band take turns. No horizon asks any of these puzzles."""
    level = horizon_puzzle(seed, number, band[number % len(band)], Series.SOLUTIONS)
    solution = recipe.answer(
        level.room, level.start, whole_solution(Tablebase(level.room), level.start)
    )
    episode = solution_episode(seed, level, recipe.ladder.forms)
    example = {
        "prompt": recipe.prompt(episode, SolutionQuestion(episode.config, strict=True)),
        "board": str(level),
        "pushes": level.opt_pushes,
        "seed": seed,
        "number": number,
        "completion": solution,
    }
    return [(room_shape(level.room), [json.dumps(example) + "\n"])]
