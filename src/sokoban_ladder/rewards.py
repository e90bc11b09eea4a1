"""The solver's grade as a reward function for training language models."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from sokoban_ladder.analysis.checking import check_solution
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.prose import ends_in_thinking, starts_in_thinking
from sokoban_ladder.game.solution import is_usable
from sokoban_ladder.levels.board import Board, GivenBoard, as_board
from sokoban_ladder.models.exchange import Request
from sokoban_ladder.models.saved import completion_in, without_echo
from sokoban_ladder.models.stops import broke_off, miss_of
from sokoban_ladder.rules.limits import past_the_limits

Generated: TypeAlias = str | Sequence[Mapping[str, Any]]


def puzzle_reward(
    completions: Sequence[object],
    board: Sequence[GivenBoard | None],
    prompts: Sequence[Generated] | None = None,
    **call: Any,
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
        completions, board, prompts, call, lambda *given: grade(*given).points, as_drawn=False
    )


def solution_reward(
    completions: Sequence[object],
    board: Sequence[GivenBoard | None],
    prompts: Sequence[Generated] | None = None,
    **call: Any,
) -> list[float | None]:
    r"""1 for each completion that solves its board strictly, and else 0. See `puzzle_reward`.

    >>> board = "######\n#@$ .#\n######"
    >>> solution_reward(["<answer>right, right</answer>", "<answer>R</answer>"], [board, board])
    [1.0, 0.0]
    """
    return _rewards(completions, board, prompts, call, _solves)


def progress_reward(
    completions: Sequence[object],
    board: Sequence[GivenBoard | None],
    prompts: Sequence[Generated] | None = None,
    **call: Any,
) -> list[float | None]:
    r"""The share of the fewest pushes that each gains before its first fault. See `puzzle_reward`.

    >>> board = "######\n#@$ .#\n######"
    >>> progress_reward(["<answer>RR</answer>", "<answer>RU</answer>", "Pass."], [board] * 3)
    [1.0, 0.5, 0.0]
    """
    return _rewards(completions, board, prompts, call, _progress)


def _progress(board: Board, reply: str) -> float:
    if error := past_the_limits(board.room):
        raise InputError(f"{error}, so only `solution_reward` can grade it")
    return check_solution(board, reply, strict=True).progress or 0


def _solves(board: Board, reply: str) -> bool:
    return check_solution(board, reply, strict=True).solved


def _rewards(
    completions: Sequence[object],
    board: Sequence[GivenBoard | None],
    prompts: Sequence[Generated] | None,
    call: Mapping[str, Any],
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
    replies = _Replies(completions, prompts or [None] * len(board), call)
    by_board: dict[str, list[int]] = {}  # so that each is read and searched once, in any order
    for number, given in enumerate(board):
        by_board.setdefault(repr(given), []).append(number)
    for numbers in by_board.values():
        if (given := board[number := numbers[0]]) is None:
            continue
        try:
            read = as_board(given, as_drawn)
            for number in numbers:
                rewards[number] = float(reward(read, replies.text(number)))
        except (InputError, TypeError) as error:
            raise InputError(f"completion {number}: {error}") from error
    return rewards


@dataclass
class _Replies:
    """The texts to grade. One is empty if its answer was cut off or refused."""

    completions: Sequence[object]
    prompts: Sequence[Generated | None]
    call: Mapping[str, Any]

    def text(self, number: int) -> str:
        generated, prompt = self.completions[number], self.prompts[number]
        if self._trainer and (ids := self.call["completion_ids"][number]):
            tokenizer = self._trainer.processing_class
            tokenizer = getattr(tokenizer, "tokenizer", tokenizer)
            ends = getattr(self._trainer, "eos_token_ids", [tokenizer.eos_token_id])
            if ids[-1] not in (*ends, tokenizer.pad_token_id):
                return ""
            if _is_chat(prompt) and self._template_opens_thinking:
                return f"<think>{tokenizer.decode(ids[:-1])}"
        text = without_echo(_text_of(generated), prompt)
        return f"<think>{text}" if self._opens_thinking(prompt) else text

    @cached_property
    def _trainer(self) -> Any:
        """TRL's. It passes neither its template nor a stop reason, but does pass its own method."""
        trainer = getattr(self.call.get("log_metric"), "__self__", None)
        has_all = hasattr(trainer, "processing_class") and "completion_ids" in self.call
        return trainer if has_all else None

    @cached_property
    def _template_opens_thinking(self) -> bool:
        prompt = self._trainer.processing_class.apply_chat_template(
            next(filter(_is_chat, self.prompts)),
            add_generation_prompt=True,
            tokenize=False,
            **getattr(self._trainer, "chat_template_kwargs", {}),
        )
        return ends_in_thinking(prompt)

    def _opens_thinking(self, prompt: Generated | None) -> bool:
        if _is_chat(prompt):
            return not self._trainer and self._any_starts_in_thinking
        return bool(prompt) and ends_in_thinking(completion_in(prompt).text)

    @cached_property
    def _any_starts_in_thinking(self) -> bool:
        """Then the chat template opened it, for this reply and for all the others."""
        return any(starts_in_thinking(_text_of(reply)) for reply in self.completions)


def _is_chat(prompt: Generated | None) -> bool:
    """Whether it is messages to which a template adds the start of the assistant's turn."""
    return bool(prompt and not isinstance(prompt, str) and prompt[-1].get("role") != "assistant")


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
