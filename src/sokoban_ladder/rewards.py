"""The solver's grade as a reward function for training language models."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from sokoban_ladder.analysis.checking import check_solution
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.prose import ends_in_thinking
from sokoban_ladder.game.solution import is_usable
from sokoban_ladder.levels.board import Board, GivenBoard, as_board
from sokoban_ladder.models.exchange import Request
from sokoban_ladder.models.saved import completion_in, without_echo
from sokoban_ladder.models.stops import broke_off, miss_of

Generated: TypeAlias = str | Sequence[Mapping[str, Any]]


def puzzle_reward(
    completions: Sequence[object],
    board: Sequence[GivenBoard | None],
    prompts: Sequence[Generated] | None = None,
    **_: Any,
) -> list[float | None]:
    r"""The points of each completion on its board, called as TRL's `GRPOTrainer` calls a reward.

    A completion is text, chat messages whose last from the assistant is the reply, or a provider's
    response. Whatever is wrong with a reply earns 0; whatever is wrong with the call raises.
    A row with no board is another task's, and gets None.

    >>> board = "######\n#@$ .#\n######"
    >>> puzzle_reward(['{"actions": [{"do": "moves", "seq": "RR"}]}', "Pass."], [board, board])
    [2.0, 0.0]
    """
    from sokoban_ladder.analysis.grading import grade  # loads Numba

    return _rewards(
        completions, board, prompts, lambda *given: grade(*given).points, as_drawn=False
    )


def solution_reward(
    completions: Sequence[object],
    board: Sequence[GivenBoard | None],
    prompts: Sequence[Generated] | None = None,
    **_: Any,
) -> list[float | None]:
    r"""1 for each completion that solves its board strictly, and else 0. See `puzzle_reward`.

    >>> board = "######\n#@$ .#\n######"
    >>> solution_reward(["<answer>right, right</answer>", "<answer>R</answer>"], [board, board])
    [1.0, 0.0]
    """
    return _rewards(completions, board, prompts, _solves)


def _solves(board: Board, reply: str) -> bool:
    return check_solution(board, reply, strict=True).solved


def _rewards(
    completions: Sequence[object],
    board: Sequence[GivenBoard | None],
    prompts: Sequence[Generated] | None,
    reward: Callable[[Board, str], float],
    as_drawn: bool = True,
) -> list[float | None]:
    if isinstance(completions, str) or isinstance(board, str | Board):
        raise InputError("`completions=` and `board=` are lists, with a board for each completion")
    if len(completions) != len(board):
        raise InputError(
            f"`completions=` has {len(completions)} and `board=` {len(board)};"
            " give a board for each completion"
        )
    if prompts is not None and len(prompts) != len(completions):
        raise InputError("`prompts=` has one for each completion")
    rewards: list[float | None] = [None] * len(board)
    by_board: dict[str, list[int]] = {}  # so that each is read and searched once, in any order
    for number, given in enumerate(board):
        by_board.setdefault(repr(given), []).append(number)
    for numbers in by_board.values():
        if (given := board[number := numbers[0]]) is None:
            continue
        try:
            read = as_board(given, as_drawn)
            for number in numbers:
                reply = _reply_in(completions[number], prompts[number] if prompts else None)
                rewards[number] = float(reward(read, reply))
        except (InputError, TypeError) as error:
            raise InputError(f"completion {number}: {error}") from error
    return rewards


def _opens_thinking(prompt: Generated | None) -> bool:
    """In a chat, only a last message that the assistant has begun can."""
    if not prompt or not (isinstance(prompt, str) or prompt[-1].get("role") == "assistant"):
        return False
    return ends_in_thinking(completion_in(prompt).text)


def _reply_in(generated: object, prompt: Generated | None) -> str:
    """The text to grade, which is empty if the answer was cut off or refused."""
    if not isinstance(generated, str):
        completion = completion_in(generated)
        if completion.error or broke_off(completion, Request(is_whole=is_usable)):
            raise InputError("its request failed, so it has no reward")
        generated = "" if miss_of(completion) else completion.text
    text = without_echo(generated, prompt)
    return f"<think>{text}" if _opens_thinking(prompt) else text
