"""Lines that bring their own boards, as the samples of a horizon."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.progress import progress
from sokoban_ladder.levels.collection import Coverage, any_level
from sokoban_ladder.levels.deep import MOST_FLOOR
from sokoban_ladder.levels.level_files import Faulty, read_one_board
from sokoban_ladder.outside_answers.answer_lines import AnswerLine
from sokoban_ladder.rules.level import Level
from sokoban_ladder.rules.room import LevelError
from sokoban_ladder.tasks.horizon import HorizonChoice, conditions_of, our_sample, sample_of
from sokoban_ladder.tasks.horizon.horizon_puzzles import (
    HORIZON_SET,
    MOST_PUZZLES,
    horizon_puzzle,
    length_of,
    name_of_set,
)
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.task import Sample


class Boards:
    """A file's boards, each read and searched once."""

    def __init__(
        self, lines: list[AnswerLine], choice: HorizonChoice, knows_board: bool, knows_reply: bool
    ) -> None:
        self._levels, self._faults = dict[object, Level](), dict[object, LevelError]()
        boards = dict.fromkeys(str(line.puzzle) for line in lines)
        with progress("Boards", len(boards)) as advance:
            for done, board in enumerate(boards, 1):
                try:
                    self._levels[board] = any_level(*read_one_board(board, as_drawn=True)[2:])
                except LevelError as error:
                    self._faults[board] = error
                advance(done)
        if not self._levels:
            why = f"; line {lines[0].number}: {self._faults[lines[0].puzzle]}" if lines else ""
            raise InputError(f"it has no board that can be played{why}")
        self._choice = choice
        # A line does not say how its board was shown, so only the user can.
        self._forms = {
            "board": choice.forms.board if knows_board else None,
            "reply": choice.forms.reply if knows_reply else None,
        }
        self._puzzle = cache(horizon_puzzle)  # every model's lines are held against the same ones
        self._numbers: dict[tuple[int, str], int] = {}  # of our puzzles, by their seed and board

    def conditions(self, lines: list[AnswerLine]) -> Conditions:
        """Return the conditions of one model's answers, as if they had a file of their own."""
        playable = [line for line in lines if line.puzzle in self._levels]
        seed, puzzle_set = self._set_of(playable, self._choice.seed)
        conditions = conditions_of(seed, puzzle_set, self._choice)
        return conditions.model_copy(update=self._forms)

    def _set_of(self, lines: list[AnswerLine], seed: int) -> tuple[int | None, str]:
        """An exported line notes its seed, but may have lost it, or have a sampler's."""
        by_seed = defaultdict[int, list[AnswerLine]](list)
        for line in lines:
            by_seed[seed if line.seed is None else line.seed].append(line)
        if lines and all(self._are_ours(*group) for group in by_seed.items()):
            return min(by_seed) if len(by_seed) == 1 else None, HORIZON_SET
        if by_seed.keys() - {seed} and self._are_ours(seed, lines):
            return seed, HORIZON_SET
        return None, name_of_set({self._levels[line.puzzle] for line in lines})

    def _are_ours(self, seed: int, lines: list[AnswerLine]) -> bool:
        by_length = defaultdict[int, set[str]](set)
        for level in (self._levels[line.puzzle] for line in lines):
            if not (level.room.is_ten_by_ten and level.room.floor.bit_count() <= MOST_FLOOR):
                return False
            by_length[level.opt_pushes].add(str(level))
        likely = {line.puzzle_number for line in lines}
        numbers = sorted(range(MOST_PUZZLES), key=lambda number: number not in likely)
        for pushes, boards in sorted(by_length.items()):
            candidates = (number for number in numbers if length_of(number) == pushes)
            while boards and (number := next(candidates, None)) is not None:
                puzzle = str(self._puzzle(seed, number))
                self._numbers.setdefault((seed, puzzle), number)
                boards.discard(puzzle)
            if boards:
                return False
        return True

    def sample(self, line: AnswerLine, conditions: Conditions) -> Sample[Level] | None:
        """Return a line's sample, which is numbered as in our set, or else by its line."""
        if not (level := self._levels.get(line.puzzle)):
            return None
        number = self._number_in_our_set(line, conditions)
        sample_id = SampleId("puzzle", line.number if number is None else number)
        return sample_of(sample_id, level, conditions)

    def _number_in_our_set(self, line: AnswerLine, conditions: Conditions) -> int | None:
        if conditions.seed is None or line.puzzle not in self._levels:
            return None
        return self._numbers[conditions.seed, str(self._levels[line.puzzle])]

    def skipped(self, lines: list[AnswerLine], conditions: Conditions) -> list[Sample[Level]]:
        """Return our puzzles with no line, between the first and the last that have one."""
        numbers = (self._number_in_our_set(line, conditions) for line in lines)
        answered = {number for number in numbers if number is not None}
        between = range(min(answered, default=0), max(answered, default=0))
        return [our_sample(number, conditions) for number in between if number not in answered]

    def coverage(self, lines: Iterable[AnswerLine]) -> Coverage:
        first_lines: dict[object, int] = {}
        for line in lines:
            first_lines.setdefault(line.puzzle, line.number)
        faults = [
            Faulty.of(0, "The board", number, self._faults[board])
            for board, number in first_lines.items()
            if board in self._faults
        ]
        return Coverage.of(len(first_lines), faults)
