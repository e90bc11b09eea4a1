"""This package holds the Gymnasium environments.

Importing it registers `Sokoban-v0`, `Ladder-v0` and `Puzzle-v0`.
"""

from gymnasium import register

from sokoban_ladder.game.config import STEP_BUDGET

register(
    "Sokoban-v0",
    entry_point="sokoban_ladder.gym.single:SokobanEnv",
    vector_entry_point="sokoban_ladder.gym.vector:SokobanVectorEnv",
    max_episode_steps=STEP_BUDGET,
)
register("Ladder-v0", entry_point="sokoban_ladder.gym.ladder_env:LadderEnv")
register("Puzzle-v0", entry_point="sokoban_ladder.gym.puzzle:PuzzleEnv")
