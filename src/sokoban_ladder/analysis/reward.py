"""The solver's grade as a reward function for training language models."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from sokoban_ladder.analysis.grading import grade
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.prose import ends_in_thinking
from sokoban_ladder.game.solution import solves
from sokoban_ladder.levels.board import Board, as_board

Generated: TypeAlias = str | Sequence[Mapping[str, Any]]
GivenBoard: TypeAlias = Board | str | Sequence[str]


def puzzle_reward(
    completions: Sequence[Generated],
    board: Sequence[GivenBoard | None],
    prompts: Sequence[Generated] | None = None,
    **_: Any,
) -> list[float | None]:
    r"""The points of each completion on its board, called as TRL's `GRPOTrainer` calls a reward.

    A completion is text, or chat messages whose last from the assistant is the reply. Whatever is
    wrong with a reply earns 0; whatever is wrong with the call raises, and is never a reward.
    A row with no board is another task's, and gets None.

    >>> board = "######\n#@$ .#\n######"
    >>> puzzle_reward(['{"actions": [{"do": "moves", "seq": "RR"}]}', "Pass."], [board, board])
    [2.0, 0.0]
    """
    return _rewards(completions, board, prompts, lambda *given: grade(*given).points)


def solution_reward(
    completions: Sequence[Generated],
    board: Sequence[GivenBoard | None],
    prompts: Sequence[Generated] | None = None,
    **_: Any,
) -> list[float | None]:
    r"""1 for each completion that solves its board, and otherwise 0. See `puzzle_reward`.

    >>> board = "######\n#@$ .#\n######"
    >>> solution_reward(["<answer>right, right</answer>", "<answer>R</answer>"], [board, board])
    [1.0, 0.0]
    """
    return _rewards(completions, board, prompts, _solves)


def _solves(board: Board, reply: str) -> bool:
    if board.is_solved:
        raise InputError("the board is solved already")
    return solves(board.room, board.position, reply)


def _rewards(
    completions: Sequence[Generated],
    board: Sequence[GivenBoard | None],
    prompts: Sequence[Generated] | None,
    reward: Callable[[Board, str], float],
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
            read = as_board(given)
            for number in numbers:
                opening = "<think>" * (prompts is not None and _opens_thinking(prompts[number]))
                rewards[number] = float(reward(read, opening + reply_in(completions[number])))
        except (InputError, TypeError) as error:
            raise InputError(f"completion {number}: {error}") from error
    return rewards


def _opens_thinking(prompt: Generated | None) -> bool:
    """In a chat, only a last message that the assistant has begun can."""
    if not prompt or not (isinstance(prompt, str) or prompt[-1].get("role") == "assistant"):
        return False
    return ends_in_thinking(reply_in(prompt))


def reply_in(completion: Any) -> str:
    """The text of a completion, which may be chat messages."""
    if isinstance(completion, str):
        return completion
    if not isinstance(completion, Sequence) or not all(
        isinstance(message, Mapping) for message in completion
    ):
        raise InputError(f"it is text or a list of chat messages, not {completion!r:.60}")
    if completion and all("type" in it and "content" not in it for it in completion):
        completion = [{"content": completion}]  # the parts of one message
    answers = [it for it in completion if it.get("role", "assistant") == "assistant"]
    if not answers:
        raise InputError("none of its messages is the assistant's")
    content = answers[-1].get("content") or ""  # one that only thinks or calls a tool has none
    if isinstance(content, str):
        return content
    if not all(isinstance(part, Mapping) for part in content):
        raise InputError(f"a message's content is text or a list of parts, not {content!r:.60}")
    return "".join(part.get("text") or "" for part in content if part.get("type") == "text")
