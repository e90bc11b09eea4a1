"""This module offers the solver's grades as reward functions for training language models."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from sokoban_ladder.analysis.checking import check_strictly
from sokoban_ladder.common.arrays import without_arrays
from sokoban_ladder.common.errors import InputError, UndecidedError
from sokoban_ladder.common.prose import ends_in_thinking
from sokoban_ladder.game.plan import LongPlan, Plan
from sokoban_ladder.game.plan_reading import ReplyError
from sokoban_ladder.game.reply import read_final_answer
from sokoban_ladder.game.solution import is_usable
from sokoban_ladder.levels.board import Board, GivenBoard, as_board
from sokoban_ladder.models.exchange import Request
from sokoban_ladder.models.saved import completion_in, without_echo
from sokoban_ladder.models.stops import how_it_broke_off, miss_of

Generated: TypeAlias = str | Sequence[Mapping[str, Any]]


def puzzle_reward(
    completions: Sequence[object],
    board: Sequence[GivenBoard | None],
    prompts: Sequence[Generated] | None = None,
    **_columns: Any,
) -> list[float | None]:
    r"""Return a training reward for each completion, which is played as one turn on its board.

    The reward is the drop, over that turn, in the number of pushes needed to solve the board. It is
    0 if there is no drop or the reply is unusable, and -1 if the board becomes unsolvable.

    The arguments are those that `GRPOTrainer`, in the training library TRL, passes to a reward
    function. A completion is a model's output: text, a list of chat messages, or a provider's
    response. In a list, the assistant's last message is the reply. To be rewarded, the answer must
    come at the end of the completion.

    A board of None marks a dataset row from another task, and its reward is None. Invalid arguments
    raise InputError.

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
    r"""Return 1 for each completion that solves its board with no illegal move, and otherwise 0.

    `completions` holds a model's outputs, and `board` holds the starting board for each. The
    arguments are described in full in `puzzle_reward`.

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
    r"""Return how far each completion gets towards solving its board, from 0 to 1.

    A completion's moves are played up to the first one that is illegal or makes the board
    unsolvable. The reward is the fraction by which they reduce the pushes needed to solve the
    board. For example, going from 4 pushes needed to 1 earns 0.75.

    On a large board the solver may give up. If the reward depends on such a search, this raises
    UndecidedError, and never guesses. A completion that solves its board needs no search.

    `completions` holds a model's outputs, and `board` holds the starting board for each. The
    arguments are described in full in `puzzle_reward`.

    >>> board = "######\n#@$ .#\n######"
    >>> progress_reward(["<answer>RR</answer>", "<answer>RU</answer>", "Pass."], [board] * 3)
    [1.0, 0.5, 0.0]
    """
    return _rewards(completions, board, prompts, _progress)


def _progress(board: Board, answer: Plan | str) -> float:
    check = check_strictly(board, answer)
    if check.progress is None:
        assert check.outlook.doubt
        raise check.outlook.doubt.as_error()
    return check.progress


def _solves(board: Board, answer: Plan | str) -> bool:
    return check_strictly(board, answer).solved


def _rewards(
    completions: Sequence[object],
    boards: Sequence[GivenBoard | None],
    prompts: Sequence[Generated] | None,
    reward: Callable[[Board, Plan | str], float],
    form: type[Plan] = LongPlan,
    as_drawn: bool = True,
) -> list[float | None]:
    """Return `reward(board, answer)` for the answer in each completion and its matching board.

    A completion whose board is None gets None. `form` is the class of plan that answers are parsed
    into. With `as_drawn`, a board keeps its own size and coordinates instead of being placed on the
    game's standard grid.
    """
    completions, boards, prompts = map(without_arrays, (completions, boards, prompts))
    _check_columns(completions, boards, prompts)

    # The rows are grouped so that each board is read and searched once, whatever their order.
    rows_by_board: dict[str, list[int]] = {}
    for row, given in enumerate(boards):
        rows_by_board.setdefault(repr(given), []).append(row)

    rewards: list[float | None] = [None] * len(boards)
    for rows in rows_by_board.values():
        row = rows[0]  # a faulty board is reported at its first row
        given = boards[row]
        if given is None:
            continue
        try:
            board = as_board(given, as_drawn=as_drawn)
            for row in rows:
                prompt = prompts[row] if prompts else None
                answer = _answer_in(completions[row], prompt, form)
                rewards[row] = float(reward(board, answer))
        except UndecidedError as error:
            place = f"completion {row}, {error.place}"
            raise UndecidedError(error.at_least, place=place) from error
        except (InputError, TypeError) as error:
            raise InputError(f"completion {row}: {error}") from error
    return rewards


def _check_columns(
    completions: Sequence[object],
    boards: Sequence[GivenBoard | None],
    prompts: Sequence[Generated] | None,
) -> None:
    """Raise InputError unless the arguments are lists of the same length."""
    if isinstance(completions, str) or isinstance(boards, str | Board):
        raise InputError(
            "`completions=` and `board=` must be lists, with a board for each completion"
        )
    if len(completions) != len(boards):
        raise InputError(
            f"`completions=` has {len(completions)} and `board=` {len(boards)};"
            " give a board for each completion"
        )
    if prompts is not None and len(prompts) != len(completions):
        raise InputError("`prompts=` must have one prompt for each completion")


def _answer_in(generated: object, prompt: Generated | None, form: type[Plan]) -> Plan | str:
    """Return the plan or moves at the end of the model's output `generated`, or "" if none.

    `form` is the class to parse a plan into. `prompt` is needed because the output may repeat it,
    or may continue a `<think>` block that it opened.
    """
    text = without_echo(_text_of(generated), prompt)
    if _opens_thinking(prompt):
        text = f"<think>{text}"
    try:
        return read_final_answer(text, form)
    except ReplyError:
        return ""


def _opens_thinking(prompt: Generated | None) -> bool:
    """Return whether the text of `prompt` ends inside an unclosed `<think>` block.

    A model's chat template may open such a block later, which this function cannot detect.
    """
    if not prompt:
        return False
    if isinstance(prompt, str):
        return ends_in_thinking(prompt)
    return prompt[-1].get("role") == "assistant" and ends_in_thinking(completion_in(prompt).text)


def _text_of(generated: object) -> str:
    """Return a completion's text, or "" if it was cut off, refused or otherwise unusable.

    Raise InputError if its request failed, since that says nothing about the model.
    """
    match generated:
        case str(text):
            return text
        case [{"role": "assistant", "content": str(text), **more}] if not more:
            return text  # a fast path for the form that TRL passes
    completion = completion_in(generated)
    if completion.error or how_it_broke_off(completion, Request(is_whole=is_usable)):
        raise InputError("its request failed, so it has no reward")
    return "" if miss_of(completion) else completion.text
