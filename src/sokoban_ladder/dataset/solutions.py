"""Puzzles to solve in one reply, as JSON Lines: with solutions to train on, or to be answered."""

import json
from pathlib import Path
from typing import Any

from sokoban_ladder.analysis.teacher import whole_solution
from sokoban_ladder.common.files import refuse_existing, writing
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.seeds import checked_count, checked_seed
from sokoban_ladder.dataset.examples import LevelLines, Recipe
from sokoban_ladder.dataset.exclusion import room_shape
from sokoban_ladder.ladder import Ladder
from sokoban_ladder.models.batches import batch_line
from sokoban_ladder.options import HorizonOptions
from sokoban_ladder.policies.model.entrant import ModelEntrant
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.policies.questions import SolutionQuestion
from sokoban_ladder.rules.level import Level
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.tasks.horizon.fixed_set import CustomId, fixed_puzzle
from sokoban_ladder.tasks.horizon.puzzles import (
    HORIZON_SET,
    MOST_PUZZLES,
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
    example = _row(recipe, level, seed, number, strict=True) | {"completion": solution}
    return [(room_shape(level.room), [json.dumps(example) + "\n"])]


def export_puzzles(
    path: Path, options: HorizonOptions, strategy: str, model: ModelSpec | None = None
) -> None:
    """A seed's fixed set, with no solution in it. For a model, as its provider's batch."""
    seed, size = checked_seed(options.seed), checked_count(options.puzzles, "puzzles", MOST_PUZZLES)
    recipe = Recipe(Ladder.chosen(options), strategy=strategy)
    refuse_existing(path)
    with writing(path) as file, progress("Puzzles", size) as advance:
        for number in range(size):
            level = fixed_puzzle(seed, number)
            if model:
                row = _batch_line(model, level, CustomId(seed, number, recipe.ladder.asking))
            else:
                row = _row(recipe, level, seed, number, strict=False) | {"set": HORIZON_SET}
            file.write(json.dumps(row).encode() + b"\n")
            advance(number + 1)


def _batch_line(model: ModelSpec, level: Level, name: CustomId) -> dict[str, Any]:
    episode = solution_episode(name.seed, level, name.asking)
    prompt = ModelEntrant(model).prompt(SolutionQuestion(episode.config))
    return batch_line(model, str(name), prompt.request(episode.observation()))


def _row(recipe: Recipe, level: Level, seed: int, number: int, strict: bool) -> dict[str, Any]:
    episode = solution_episode(seed, level, recipe.ladder.asking)
    return {
        "prompt": recipe.prompt(episode, SolutionQuestion(episode.config, strict)),
        "board": str(level),
        "pushes": level.opt_pushes,
        "seed": seed,
        "number": number,
    }
