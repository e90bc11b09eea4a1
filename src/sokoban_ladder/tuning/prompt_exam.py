"""This module plays one prompt's puzzles in an exam's folder, so no answer is paid for twice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sokoban_ladder.analysis.grading import grade
from sokoban_ladder.common.blocking import wait_for
from sokoban_ladder.common.errors import AbortError
from sokoban_ladder.common.locks import sole_writer
from sokoban_ladder.common.progress import Advance
from sokoban_ladder.common.prose import without_thinking
from sokoban_ladder.experiments.claiming import claim, folder_for, forget_failed_starts
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.experiments.scheduling import Scheduler
from sokoban_ladder.game.config import ladder_config
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.levels.board import Board
from sokoban_ladder.models.budget import Account, Cost
from sokoban_ladder.policies.model.model_player import ModelPlayer
from sokoban_ladder.policies.model.policy import read_answer
from sokoban_ladder.policies.questions import PlanQuestion
from sokoban_ladder.rules.level import Level, Tier
from sokoban_ladder.tasks.exam import ExamRecord
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.sample_records import ErrorRecord
from sokoban_ladder.tasks.settings import Settings
from sokoban_ladder.tasks.task import Sample

_MOST_ROUNDS = 3  # each round asks again for the puzzles on which the provider failed
_QUOTED_CHARACTERS = 2000  # the coach sees this much of the end of a reply


class OutOfBudgetError(Exception):
    """A prompt-tuning run cannot afford its next requests.

    Part of the budget may remain, reserved for the final test of the best prompt on new puzzles.
    """


class UnansweredError(AbortError):
    """An `UnansweredError` says that every request for some puzzles failed, even on retries.

    `ids` lists those puzzles.
    """

    def __init__(self, errors: Mapping[SampleId, str]) -> None:
        first_error = next(iter(errors.values()))
        super().__init__(f"{first_error}; the same command goes on from here")
        self.ids = list(errors)


@dataclass
class PromptExam:
    """A `PromptExam` tests one prompt on puzzles, and saves the model's results in `path`."""

    path: Path
    player: ModelPlayer
    settings: Settings
    account: Account
    concurrency: int | None
    show: Advance

    def graded(self, samples: Sequence[Sample[Level]]) -> list[ExamRecord]:
        """Return the records of those samples that have been played already."""
        folder = Folder(self.path)
        folder.settings = self.settings
        records = (folder.played(sample.id) for sample in samples)
        return [record for record in records if record]

    def play(self, samples: Sequence[Sample[Level]], reserved: Cost) -> list[ExamRecord]:
        """Play the samples that have no score yet, and return the records of all of them.

        `reserved` is the part of the budget that must be left unspent. Raises UnansweredError if
        the provider keeps failing on a sample, and OutOfBudgetError if the budget runs out.
        """
        ids = [sample.id for sample in samples]
        with sole_writer(self.path):
            folder = folder_for(self.path, self.settings, ids, may_write=True)
            if not folder.holds_answers():
                forget_failed_starts(self.path)
            folder.expect(ids, price=self.account.price, listed_price=self.player.price())
            claim(folder, self.settings)
            unscored = self._play_rounds(folder, samples, reserved)
            errors = {}
            for sample in unscored:
                record = folder.record(sample.id)
                if isinstance(record, ErrorRecord):
                    errors[sample.id] = record.error
            if errors:
                raise UnansweredError(errors)
            if unscored:
                raise OutOfBudgetError
        return self.graded(samples)

    def _play_rounds(
        self, folder: Folder, samples: Sequence[Sample[Level]], reserved: Cost
    ) -> Sequence[Sample[Level]]:
        """Play the samples that have no score, retry failures, and return those still unscored.

        Each sample is tried a few times at most. `reserved` is the part of the budget that must be
        left unspent.
        """
        unscored = folder.unscored(samples)
        for _ in range(_MOST_ROUNDS):
            if not unscored:
                break
            with self.account.budget.keeping(reserved):
                scheduler = Scheduler(
                    folder, self.player, self.account, self.show, self.concurrency
                )
                wait_for(scheduler.run(unscored))
                unscored = folder.unscored(samples)
                if self.account.closed_because:
                    break
        return unscored

    def feedback(self, record: ExamRecord) -> dict[str, str]:
        """Return one answered puzzle as feedback for the model that rewrites the prompt.

        The dict maps headings to texts: the board, each reply with its grade, and the most points
        that could be earned.
        """
        board = Board.from_xsb(record.board)
        config = ladder_config(seed=0, tiers=[Tier.UNFILTERED], reply=self.settings.forms.reply)
        question = PlanQuestion(config)
        parts = {"Board": str(board)}
        for exchange in Folder(self.path).transcript(record.id).reusable_exchanges:
            assert exchange.answer
            reply = without_thinking(exchange.answer.text)
            if len(reply) > _QUOTED_CHARACTERS:
                reply = "… " + reply[-_QUOTED_CHARACTERS:]
            reading = read_answer(question, exchange.answer, self.player.spec.league)
            if isinstance(reading, Plan):
                verdict = str(grade(board, reading))
            else:
                verdict = f"The reply was unusable: {reading.problem or reading.miss.words}."
            suffix = " on the second try" if exchange.attempt > 1 else ""
            parts[f"Reply{suffix}"] = reply
            parts[f"Grade{suffix}"] = verdict
        parts["Most points that a turn can earn here"] = str(record.analysis.most)
        return parts
