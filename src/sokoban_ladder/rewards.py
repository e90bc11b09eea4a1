"""The solver's grade as a reward function for training language models."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from sokoban_ladder.analysis.checking import check_strictly
from sokoban_ladder.common.arrays import without_arrays
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.prose import ends_in_thinking
from sokoban_ladder.game.plan import LongPlan, Plan
from sokoban_ladder.game.plan_reading import ReplyError
from sokoban_ladder.game.reply import read_final_answer
from sokoban_ladder.game.solution import is_usable
from sokoban_ladder.levels.board import Board, GivenBoard, as_board
from sokoban_ladder.models.exchange import Request
from sokoban_ladder.models.saved import completion_in, without_echo
from sokoban_ladder.models.stops import broke_off, miss_of
from sokoban_ladder.rules.solver_limits import past_the_limits

Generated: TypeAlias = str | Sequence[Mapping[str, Any]]


def puzzle_reward(
    completions: Sequence[object],
    board: Sequence[GivenBoard | None],
    prompts: Sequence[Generated] | None = None,
    **_columns: Any,
) -> list[float | None]:
    r"""The points of each completion on its board, called as TRL's `GRPOTrainer` calls a reward.

    A completion is text, chat messages whose last from the assistant is the reply, or a provider's
    response. Only an answer that ends its completion is paid. Whatever is wrong with a reply
    earns 0; whatever is wrong with the call raises. A row with no board is another task's, and
    gets None.

    >>> board = "######\n#@$ .#\n######"
    >>> puzzle_reward(['{"actions": [{"do": "moves", "seq": "RR"}]}', "Pass."], [board, board])
    [2.0, 0.0]
    """
    from sokoban_ladder.analysis.grading import grade  # loads Numba

    def points(board: Board, answer: Plan | str) -> int:
        return grade(board, answer).points

    return _rewards(completions, board, prompts, points, form=Plan, as_drawn=False)


def solution_reward(
    completions: Sequence[object],
    board: Sequence[GivenBoard | None],
    prompts: Sequence[Generated] | None = None,
    **_columns: Any,
) -> list[float | None]:
    r"""1 for each completion that solves its board strictly, and else 0. See `puzzle_reward`.

    >>> board = "######\n#@$ .#\n######"
    >>> solution_reward(["<answer>right, right</answer>", "<answer>R</answer>"], [board, board])
    [1.0, 0.0]
    """
    return _rewards(completions, board, prompts, _solves)


def progress_reward(
    completions: Sequence[object],
    board: Sequence[GivenBoard | None],
    prompts: Sequence[Generated] | None = None,
    **_columns: Any,
) -> list[float | None]:
    r"""The share of the fewest pushes that each gains before its first fault. See `puzzle_reward`.

    >>> board = "######\n#@$ .#\n######"
    >>> progress_reward(["<answer>RR</answer>", "<answer>RU</answer>", "Pass."], [board] * 3)
    [1.0, 0.5, 0.0]
    """
    return _rewards(completions, board, prompts, _progress)


def _progress(board: Board, answer: Plan | str) -> float:
    if error := past_the_limits(board.room):
        raise InputError(f"{error}, so only `solution_reward` can grade it")
    return check_strictly(board, answer).progress or 0


def _solves(board: Board, answer: Plan | str) -> bool:
    return check_strictly(board, answer).solved


def _rewards(
    completions: Sequence[object],
    board: Sequence[GivenBoard | None],
    prompts: Sequence[Generated] | None,
    reward: Callable[[Board, Plan | str], float],
    form: type[Plan] = LongPlan,
    as_drawn: bool = True,
) -> list[float | None]:
    completions, board, prompts = map(without_arrays, (completions, board, prompts))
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
                answer = _answer_in(completions[number], prompts[number] if prompts else None, form)
                rewards[number] = float(reward(read, answer))
        except (InputError, TypeError) as error:
            raise InputError(f"completion {number}: {error}") from error
    return rewards


def _answer_in(generated: object, prompt: Generated | None, form: type[Plan]) -> Plan | str:
    """Return the answer that ends a completion, or an empty text if there is none to pay."""
    text = without_echo(_text_of(generated), prompt)
    if _opens_thinking(prompt):
        text = f"<think>{text}"
    try:
        return read_final_answer(text, form)
    except ReplyError:
        return ""


def _opens_thinking(prompt: Generated | None) -> bool:
    """Return whether the completion starts inside thinking. A chat's template is not seen here."""
    if not prompt:
        return False
    if isinstance(prompt, str):
        return ends_in_thinking(prompt)
    return prompt[-1].get("role") == "assistant" and ends_in_thinking(completion_in(prompt).text)


def _text_of(generated: object) -> str:
    match generated:
        case str(text):
            return text
        case [{"role": "assistant", "content": str(text), **more}] if not more:  # TRL's, quickly
            return text
    completion = completion_in(generated)
    if completion.error or broke_off(completion, Request(is_whole=is_usable)):
        raise InputError("its request failed, so it has no reward")
    return "" if miss_of(completion) else completion.text
