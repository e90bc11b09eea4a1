"""The solver's grade as a reward function for training language models."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from sokoban_ladder.analysis.grading import grade
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.levels.board import Board, as_board

Completion: TypeAlias = str | Sequence[Mapping[str, Any]]


def puzzle_reward(
    completions: Sequence[Completion], board: Sequence[Board | str | Sequence[str]], **_: Any
) -> list[float]:
    r"""The points of each completion on its board, called as TRL's `GRPOTrainer` calls a reward.

    A completion is text, or chat messages whose last from the assistant is the reply. Whatever is
    wrong with a reply earns 0; whatever is wrong with the call raises, and is never a reward.

    >>> board = "######\n#@$ .#\n######"
    >>> puzzle_reward(['{"actions": [{"do": "moves", "seq": "RR"}]}', "Pass."], [board, board])
    [2.0, 0.0]
    """
    if isinstance(completions, str) or isinstance(board, str | Board):
        raise InputError("`completions=` and `board=` are lists, with a board for each completion")
    if len(completions) != len(board):
        raise InputError(
            f"`completions=` has {len(completions)} and `board=` {len(board)};"
            " give a board for each completion"
        )
    rewards = []
    for number, (completion, given) in enumerate(zip(completions, board, strict=True)):
        try:
            rewards.append(float(grade(as_board(given), _reply_in(completion)).points))
        except (InputError, TypeError) as error:
            raise InputError(f"completion {number}: {error}") from error
    return rewards


def _reply_in(completion: Any) -> str:
    if isinstance(completion, str):
        return completion
    if not isinstance(completion, Sequence) or not all(
        isinstance(message, Mapping) for message in completion
    ):
        raise InputError(f"it is text or a list of chat messages, not {completion!r:.60}")
    answers = [it for it in completion if it.get("role", "assistant") == "assistant"]
    if not answers:
        raise InputError("none of its messages is the assistant's")
    content = answers[-1].get("content") or ""  # one that only thinks or calls a tool has none
    if isinstance(content, str):
        return content
    if not all(isinstance(part, Mapping) for part in content):
        raise InputError(f"a message's content is text or a list of parts, not {content!r:.60}")
    return "".join(part.get("text", "") for part in content if part.get("type") == "text")
