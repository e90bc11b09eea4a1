"""This module offers `Puzzle-v0` as a tool, for TRL's `environment_factory`."""

from typing import Any

from sokoban_ladder.common.arrays import without_arrays
from sokoban_ladder.common.errors import InputError, UndecidedError
from sokoban_ladder.game.spelling import spelled_moves
from sokoban_ladder.gym.puzzle import PuzzleEnv

_USE_THE_TOOL = "Play by calling the tool `move`, and not with answer tags."


class PuzzleTools:
    """This class lets a model play one Sokoban puzzle by calling a tool named `move`.

    It is made for TRL, Hugging Face's library for reinforcement learning. TRL calls `reset` and
    `get_reward` itself, and offers any other public method to the model as a tool.

    The constructor's keyword arguments go to `PuzzleEnv`, the Gymnasium environment that runs the
    puzzle.
    """

    def __init__(self, **settings: Any) -> None:
        self._env = PuzzleEnv(**settings)
        self._reward = 0.0
        self._is_over = True
        self._undecided: UndecidedError | None = None  # why the puzzle has no reward

    def reset(self, **row: Any) -> str:
        """Start the puzzle given by a dataset row's `board`, or else by its `seed`.

        Return the text that TRL, Hugging Face's training library, appends to the row's prompt.
        """
        row = without_arrays(row)
        if row.get("board") is not None:
            observation, info = self._env.reset(options={"board": row["board"]})
        elif row.get("seed") is not None:
            observation, info = self._env.reset(seed=int(row["seed"]))
        else:
            raise InputError(
                "a row needs a `board` or a `seed`, so that its group plays one puzzle"
            )
        self._reward = 0.0
        self._is_over = False
        self._undecided = None
        # The prompt of a row from `sokoban dataset` already has the rules and the board.
        if row.get("completion") and row.get("prompt"):
            return f"\n\n{_USE_THE_TOOL} Each call goes on from the board that the last one left."
        rules, _, _ = info["system_prompt"].partition("You may reason first")
        return f"{rules}{_USE_THE_TOOL}\n\n{observation}"

    # TRL sends this method's docstring to the model, as the tool's description.
    def move(self, moves: str) -> str:
        """Make moves on the board.

        Args:
            moves: The letters U, D, L and R in order, such as UURD.

        Returns:
            The board after them, and what went wrong if anything did.
        """
        if self._is_over:
            return "The puzzle is over."
        text = " ".join(map(str, moves)) if isinstance(moves, list) else str(moves)
        if not (letters := spelled_moves(text)):
            return "No move was made. Give only the letters U, D, L and R."
        try:
            observation, reward, terminated, truncated, _ = self._env.step(letters)
        except UndecidedError as error:
            # TRL would show a tool's error to the model and go on, so `get_reward` raises it.
            self._undecided = error
            self._is_over = True
            return "The puzzle is over."
        self._reward += reward
        self._is_over = terminated or truncated
        return observation

    def get_reward(self) -> float:
        """Return the sum of the rewards since `reset`, or raise UndecidedError if it is unknown."""
        if self._undecided:
            raise self._undecided
        return self._reward
