"""`Puzzle-v0` as a tool, for TRL's `environment_factory`."""

from typing import Any

from sokoban_ladder.common.arrays import without_arrays
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.spelling import spelled_moves
from sokoban_ladder.gym.puzzle import PuzzleEnv

_USE_THE_TOOL = "Play by calling the tool `move`, and not with answer tags."


class PuzzleTools:
    """One puzzle, which a model plays by calling `move`. It takes the arguments of `Puzzle-v0`.

    TRL offers the model every public method but `reset` and `get_reward`.
    """

    def __init__(self, **settings: Any) -> None:
        self._env = PuzzleEnv(**settings)
        self._reward, self._is_over = 0.0, True

    def reset(self, **row: Any) -> str:
        """Start a row's `board`, or else its `seed`. TRL adds the text to the row's prompt."""
        row = without_arrays(row)
        if row.get("board") is not None:
            seen, info = self._env.reset(options={"board": row["board"]})
        elif row.get("seed") is not None:
            seen, info = self._env.reset(seed=int(row["seed"]))
        else:
            raise InputError(
                "a row needs a `board` or a `seed`, so that its group plays one puzzle"
            )
        self._reward, self._is_over = 0.0, False
        if row.get("completion") and row.get("prompt"):  # a dataset's has the rules and the board
            return f"\n\n{_USE_THE_TOOL} Each call goes on from the board that the last one left."
        rules, _, _ = info["system_prompt"].partition("You may reason first")
        return f"{rules}{_USE_THE_TOOL}\n\n{seen}"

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
        seen, reward, terminated, truncated, _ = self._env.step(letters)
        self._reward, self._is_over = self._reward + reward, terminated or truncated
        return seen

    def get_reward(self) -> float:
        """The sum of the rewards since `reset`."""
        return self._reward
