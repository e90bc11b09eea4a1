"""This module makes a horizon's samples from lines of answers that hold their own boards."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from functools import cache

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.progress import progress
from sokoban_ladder.levels.collection import Coverage, levels_of
from sokoban_ladder.levels.deep import MOST_FLOOR
from sokoban_ladder.levels.level_files import Faulty, read_one_board
from sokoban_ladder.outside_answers.answer_lines import AnswerLine
from sokoban_ladder.rules.level import Level
from sokoban_ladder.rules.room import LevelError
from sokoban_ladder.tasks.horizon import HorizonChoice, conditions_of, our_sample, sample_of
from sokoban_ladder.tasks.horizon.horizon_puzzles import (
    HORIZON_SET,
    MOST_PUZZLES,
    askable_level,
    cluster_of,
    horizon_puzzle,
    length_of,
    name_of_set,
)
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.task import Sample


class Boards:
    """This class turns the Sokoban boards in a file of model answers into samples to grade.

    `lines` are the file's lines. Each distinct board in them is read and solved once.

    `choice` holds the task's options, including the format of boards and the format of replies. The
    file does not say which formats the model was given. The board format is therefore recorded only
    if the user stated it (`knows_board`), and likewise the reply format (`knows_reply`).
    """

    def __init__(
        self, lines: list[AnswerLine], choice: HorizonChoice, knows_board: bool, knows_reply: bool
    ) -> None:
        # Both are keyed by the board's text.
        self._levels: dict[object, Level] = {}
        self._faults: dict[object, LevelError] = {}
        drawings = {}
        for board in dict.fromkeys(str(line.puzzle) for line in lines):
            try:
                drawings[board] = read_one_board(board, as_drawn=True)._replace(title="")
            except LevelError as error:
                self._faults[board] = error
        with (
            progress("Boards", len(drawings)) as advance,
            closing(levels_of(list(drawings.values()), askable_level)) as levels,
        ):
            for done, (board, level) in enumerate(zip(drawings, levels, strict=True), 1):
                if isinstance(level, LevelError):
                    self._faults[board] = level
                else:
                    self._levels[board] = level
                advance(done)
        if not self._levels:
            why = f"; line {lines[0].number}: {self._faults[lines[0].puzzle]}" if lines else ""
            raise InputError(f"it has no board that can be played{why}")
        self._first_lines = self._first_line_numbers(lines)
        self._choice = choice
        # A line does not say how its board was shown, so only the user can.
        self._forms = {
            "board": choice.forms.board if knows_board else None,
            "reply": choice.forms.reply if knows_reply else None,
        }
        self._puzzle = cache(
            horizon_puzzle
        )  # every model's lines are checked against the same ones
        self._numbers: dict[tuple[int, str], int] = {}  # of our puzzles, by their seed and board

    def _first_line_numbers(self, lines: list[AnswerLine]) -> dict[object, int]:
        """Return, by a playable board's text, the first line that has any drawing of that board."""
        clusters = {text: cluster_of(tuple(level.rows)) for text, level in self._levels.items()}
        first_lines: dict[str, int] = {}
        for line in lines:
            if line.puzzle in clusters:
                first_lines.setdefault(clusters[line.puzzle], line.number)
        return {text: first_lines[cluster] for text, cluster in clusters.items()}

    def conditions(self, lines: list[AnswerLine]) -> Conditions:
        """Return the task's settings, such as the puzzle set and seed, for one model's answers.

        The settings depend only on `lines`, and not on other models' answers in the same file.
        """
        playable = [line for line in lines if line.puzzle in self._levels]
        seed, puzzle_set = self._set_of(playable, self._choice.seed)
        conditions = conditions_of(seed, puzzle_set, self._choice)
        return conditions.model_copy(update=self._forms)

    def _set_of(self, lines: list[AnswerLine], default_seed: int) -> tuple[int | None, str]:
        """Return the seed and the puzzle set's name for the Sokoban boards in `lines`.

        `lines` come from a file of model answers. The returned seed is None unless this benchmark's
        generator makes all the boards from a single seed.

        Each line's own "seed" field is tried first. `default_seed` is tried too, because the user's
        tools may have dropped or overwritten that field.
        """
        by_seed = defaultdict[int, list[AnswerLine]](list)
        for line in lines:
            by_seed[default_seed if line.seed is None else line.seed].append(line)
        if lines and all(self._are_ours(seed, group) for seed, group in by_seed.items()):
            only_seed = min(by_seed) if len(by_seed) == 1 else None
            return only_seed, HORIZON_SET
        if by_seed.keys() - {default_seed} and self._are_ours(default_seed, lines):
            return default_seed, HORIZON_SET
        return None, name_of_set({self._levels[line.puzzle] for line in lines})

    def _are_ours(self, seed: int, lines: list[AnswerLine]) -> bool:
        """Return whether every board in `lines` is a puzzle that we generate from `seed`.

        `lines` come from a file of model answers. The check generates puzzles by number, and
        caches each board's number for later lookups.
        """
        by_length = defaultdict[int, set[str]](set)
        for level in (self._levels[line.puzzle] for line in lines):
            if not (level.room.is_ten_by_ten and level.room.floor.bit_count() <= MOST_FLOOR):
                return False
            by_length[level.opt_pushes].add(str(level))
        # Making a puzzle is slow, so the numbers that the lines give are tried first.
        given = {line.puzzle_number for line in lines}
        numbers = sorted(range(MOST_PUZZLES), key=lambda number: number not in given)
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
        """Return the sample for the board in one line of answers, or None if it is unplayable.

        A board that is one of this benchmark's own puzzles keeps its puzzle number. Any other board
        is numbered by the first line that has it, whichever model that line is from.
        """
        if not (level := self._levels.get(line.puzzle)):
            return None
        number = self._number_in_our_set(line, conditions)
        sample_id = SampleId("puzzle", self._first_lines[line.puzzle] if number is None else number)
        return sample_of(sample_id, level, conditions)

    def _number_in_our_set(self, line: AnswerLine, conditions: Conditions) -> int | None:
        if conditions.seed is None or line.puzzle not in self._levels:
            return None
        return self._numbers[conditions.seed, str(self._levels[line.puzzle])]

    def skipped(self, lines: list[AnswerLine], conditions: Conditions) -> list[Sample[Level]]:
        """Return the unanswered puzzles that lie between the first and last ones answered.

        `lines` come from a file of model answers. For example, if they answer puzzles 2 and 5, the
        result is puzzles 3 and 4.
        """
        numbers = (self._number_in_our_set(line, conditions) for line in lines)
        answered = {number for number in numbers if number is not None}
        between = range(min(answered, default=0), max(answered, default=0))
        return [our_sample(number, conditions) for number in between if number not in answered]

    def coverage(self, lines: Iterable[AnswerLine]) -> Coverage:
        """Return how many distinct boards `lines` are about, and why any cannot be played.

        `lines` come from a file of a model's answers.
        """
        first_lines: dict[object, int] = {}
        for line in lines:
            first_lines.setdefault(line.puzzle, line.number)
        faults = [
            Faulty.of(number=0, title="The board", line=number, error=self._faults[board])
            for board, number in first_lines.items()
            if board in self._faults
        ]
        return Coverage.of(len(first_lines), faults)
