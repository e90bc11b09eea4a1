"""This module finds the samples for lines of answers that name their puzzles by `custom_id`."""

from typing import Any

from sokoban_ladder.levels.collection import Coverage
from sokoban_ladder.outside_answers.answer_lines import AnswerLine
from sokoban_ladder.outside_answers.export import CustomId, Export
from sokoban_ladder.tasks.settings import Conditions
from sokoban_ladder.tasks.task import Sample, SampleSet


class ExportedPuzzles:
    """This class matches answers obtained outside this program to the puzzles that they answer.

    A user can export puzzles as requests, send them to a model, and bring back the answers. Each
    answer has its request's id, in the field `custom_id`, and that id identifies the puzzle.
    `exported` holds the puzzles that were exported.
    """

    def __init__(self, exported: SampleSet[Any]) -> None:
        self._conditions = exported.conditions
        self._samples: dict[object, Sample[Any]] = {
            CustomId(sample.id, Export.of(exported.conditions)): sample
            for sample in exported.samples
        }

    def conditions(self, lines: list[AnswerLine]) -> Conditions:
        """Return the settings, such as the seed, that were used to export the puzzles.

        `lines` is ignored.
        """
        return self._conditions

    def sample(self, line: AnswerLine, conditions: Conditions) -> Sample[Any]:
        """Return the exported puzzle that `line` answers. The line's id says which it is."""
        return self._samples[line.puzzle]

    def skipped(self, lines: list[AnswerLine], conditions: Conditions) -> list[Sample[Any]]:
        """Return the exported puzzles that the answers in `lines` skip over.

        For example, if puzzles 2 and 5 are answered, these are puzzles 3 and 4.
        """
        names = list(self._samples)
        answered = {line.puzzle for line in lines}
        places = [place for place, name in enumerate(names) if name in answered]
        between = names[places[0] : places[-1]]
        return [self._samples[name] for name in between if name not in answered]

    def coverage(self, lines: list[AnswerLine]) -> Coverage | None:
        """Return None, which means that there are no unplayable boards to report.

        This benchmark generated the exported puzzles itself, so all of them can be played.
        """
        return None
