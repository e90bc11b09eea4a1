"""Gymnasium environments. Importing this registers `Sokoban-v0` and `Ladder-v0`."""

from gymnasium import register

register(
    "Sokoban-v0",
    entry_point="sokoban_ladder.gym.single:SokobanEnv",
    vector_entry_point="sokoban_ladder.gym.vector:SokobanVectorEnv",
)
register("Ladder-v0", entry_point="sokoban_ladder.gym.ladder:LadderEnv")
