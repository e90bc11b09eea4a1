"""One prompt's puzzles, in an exam's folder, so that no answer is paid for twice."""

from collections.abc import Iterator, Mapping, Sequence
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
from sokoban_ladder.models.transcript import Transcript
from sokoban_ladder.policies.model.model_player import ModelPlayer
from sokoban_ladder.policies.model.policy import read_answer
from sokoban_ladder.policies.questions import PlanQuestion
from sokoban_ladder.rules.level import Level, Tier
from sokoban_ladder.tasks.exam import ExamRecord
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.sample_records import ErrorRecord
from sokoban_ladder.tasks.settings import Settings
from sokoban_ladder.tasks.task import Sample

_ROUNDS = 3  # of asking again for the puzzles that the provider broke
_QUOTED = 2000  # characters from the end of a reply


class OutOfBudgetError(Exception):
    """What is left, less what is kept for the final test, does not pay for the next requests."""


class UnansweredError(AbortError):
    """The provider failed on some puzzles each time that they were asked."""

    def __init__(self, errors: Mapping[SampleId, str]) -> None:
        super().__init__(f"{next(iter(errors.values()))}; the same command goes on from here")
        self.ids = list(errors)


@dataclass
class PromptExam:
    """A prompt's folder, and the account that pays for it."""

    path: Path
    player: ModelPlayer
    settings: Settings
    account: Account
    concurrency: int | None
    show: Advance

    def graded(self, samples: Sequence[Sample[Level]]) -> list[ExamRecord]:
        """The records of those that have been played."""
        folder = Folder(self.path)
        folder.settings = self.settings
        return [*filter(None, (folder.played(sample.id) for sample in samples))]

    def play(self, samples: Sequence[Sample[Level]], kept: Cost) -> list[ExamRecord]:
        """Every task's record. A provider's failure is never a result: it raises an error."""
        ids = [sample.id for sample in samples]
        with sole_writer(self.path):
            folder = folder_for(self.path, self.settings, ids, may_write=True)
            if not folder.holds_answers():
                forget_failed_starts(self.path)
            folder.expect(ids, price=self.account.price, listed_price=self.player.price())
            claim(folder, self.settings)
            left = folder.unscored(samples)
            for _ in range(_ROUNDS):
                if not left:
                    break
                with self.account.budget.keeping(kept):
                    scheduler = Scheduler(
                        folder, self.player, self.account, self.show, self.concurrency
                    )
                    wait_for(scheduler.run(left))
                    left = folder.unscored(samples)
                    if self.account.budget.closed_because:
                        break
            records = {sample.id: folder.record(sample.id) for sample in left}
            errors = {
                sample_id: record.error
                for sample_id, record in records.items()
                if isinstance(record, ErrorRecord)
            }
            if errors:
                raise UnansweredError(errors)
            if left:
                raise OutOfBudgetError
        return self.graded(samples)

    def feedback(self, record: ExamRecord) -> dict[str, str]:
        """What the coach is told of a puzzle: the board, and each reply with its grade."""
        board, league = Board.from_xsb(record.board), self.player.spec.league
        question = PlanQuestion(
            ladder_config(0, [Tier.UNFILTERED], reply=self.settings.forms.reply)
        )

        def parts() -> Iterator[tuple[str, str]]:
            yield "Board", str(board)
            for exchange in self._transcript(record).kept:
                assert exchange.answer
                text, read = (
                    without_thinking(exchange.answer.text),
                    read_answer(question, exchange.answer, league),
                )
                again = " on the second try" * (exchange.attempt > 1)
                yield f"Reply{again}", "… " * (len(text) > _QUOTED) + text[-_QUOTED:]
                if isinstance(read, Plan):
                    yield f"Grade{again}", str(grade(board, read))
                else:
                    yield (
                        f"Grade{again}",
                        f"The reply was unusable: {read.problem or read.miss.words}.",
                    )
            yield "Most points that a turn can earn here", str(record.analysis.most)

        return dict(parts())

    def _transcript(self, record: ExamRecord) -> Transcript:
        return Folder(self.path).transcript(record.id)
