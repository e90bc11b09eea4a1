"""This module finds the samples for lines of answers that name their puzzles by `custom_id`."""

from typing import Any

from sokoban_ladder.levels.collection import Coverage
from sokoban_ladder.outside_answers.answer_lines import AnswerLine
from sokoban_ladder.outside_answers.export import CustomId, Export
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.task import Sample, SampleSet


class ExportedPuzzles:
    """An `ExportedPuzzles` finds the exported sample that each line of answers names.

    `Boards` has the same methods, for lines that hold their own boards.
    """

    def __init__(self, exported: SampleSet[Any]) -> None:
        self._conditions = exported.conditions
        self._samples: dict[object, Sample[Any]] = {
            CustomId(sample.id, Export.of(exported.conditions)): sample
            for sample in exported.samples
        }

    def conditions(self, lines: list[AnswerLine]) -> Conditions:
        """Return the settings of the export, which are the same for any of its lines."""
        return self._conditions

    def sample(self, line: AnswerLine, conditions: Conditions) -> Sample[Any]:
        """Return the sample that a line answers."""
        return self._samples[line.puzzle]

    def skipped(self, lines: list[AnswerLine], conditions: Conditions) -> list[Sample[Any]]:
        """Return the puzzles that no line answers, between the first and the last answered."""
        names = list(self._samples)
        answered = {line.puzzle for line in lines}
        places = [place for place, name in enumerate(names) if name in answered]
        between = names[places[0] : places[-1]]
        return [self._samples[name] for name in between if name not in answered]

    def coverage(self, lines: list[AnswerLine]) -> Coverage | None:
        """Return None, since an export has no unplayable boards to report."""
        return None
