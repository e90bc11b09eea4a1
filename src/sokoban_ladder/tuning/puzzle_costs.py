"""This module estimates what a tuning's next puzzles will cost, from those already answered."""

from collections.abc import Sequence

from sokoban_ladder.models.budget import Account, Cost
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.tasks.exam import ExamRecord

_MARGIN = 1.1  # on the cost of the final test, since a puzzle's cost is only an estimate


def scaled(cost: Cost, factor: float) -> Cost:
    """Return a cost with its requests, tokens and dollars each multiplied by `factor`."""
    return Cost().plus(cost, factor)


def larger_of(first: Cost, second: Cost) -> Cost:
    """Return a cost that has the larger of two costs' values in each of its fields.

    The requests, the tokens and the dollars are each compared separately.
    """
    return Cost(
        requests=max(first.requests, second.requests),
        tokens=max(first.tokens, second.tokens),
        dollars=max(first.dollars, second.dollars),
    )


class PuzzleCosts:
    """This class remembers, for each prompt, the mean cost of a model's answer to one puzzle."""

    def __init__(self, account: Account, starting_prompt: str) -> None:
        self._account = account
        self._starting_prompt = starting_prompt
        self._by_prompt: dict[str, Cost] = {}

    def measure(self, prompt: str, records: Sequence[ExamRecord]) -> None:
        """Store the mean cost of `records`, which are puzzles that were answered with `prompt`.

        That mean becomes the estimate of what one more puzzle will cost with this prompt.
        """
        total = self._account.cost_of(Usage.total(record.usage for record in records))
        self._by_prompt[prompt] = scaled(total, 1 / max(len(records), 1))

    def is_measured(self, prompt: str) -> bool:
        return prompt in self._by_prompt

    def of_puzzle(self, prompt: str) -> Cost:
        """Return the likely cost of one puzzle with a prompt.

        A prompt that has not been measured is taken to cost as much as the starting prompt.
        """
        if self.is_measured(prompt):
            return self._by_prompt[prompt]
        return self._by_prompt.get(self._starting_prompt, Cost(requests=1))

    def of_final_test(self, puzzles: int, *, prompt: str, leading_prompt: str) -> Cost:
        """Return the budget to reserve for the test that ends a prompt-tuning run.

        That test compares the starting prompt with the best prompt found, and `puzzles` is how many
        puzzles it uses. The best may turn out to be `prompt`, which is being tried now, or
        `leading_prompt`, the best so far. The more expensive of those two is assumed.
        """
        finalist = larger_of(self.of_puzzle(prompt), self.of_puzzle(leading_prompt))
        pair = self.of_puzzle(self._starting_prompt).plus(finalist)
        return scaled(pair, puzzles * _MARGIN)
