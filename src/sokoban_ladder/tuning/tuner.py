"""This module does a tuning's work: it learns what a puzzle costs, searches, and tests the best."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from typing import Any

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import write_whole
from sokoban_ladder.common.progress import Advance
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.models.budget import Account, Cost
from sokoban_ladder.policies.model.model_player import ModelPlayer
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.rules.level import Level
from sokoban_ladder.tasks.exam import EXAM, ExamRecord, exam_id, exam_sample
from sokoban_ladder.tasks.puzzle_series import Series
from sokoban_ladder.tasks.result_set import Result, ResultSet
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.task import Sample
from sokoban_ladder.tuning.coach import Coach
from sokoban_ladder.tuning.prompt_exam import OutOfBudgetError, PromptExam, UnansweredError
from sokoban_ladder.tuning.puzzle_costs import PuzzleCosts
from sokoban_ladder.tuning.search import search
from sokoban_ladder.tuning.sizes import MOST_FINAL_PUZZLES, PROBE_PUZZLES, Sizes
from sokoban_ladder.tuning.state import (
    CANDIDATES,
    EVERY_POINT,
    FINAL,
    OUT_OF_BUDGET,
    Candidate,
    TuningState,
    mean_points,
)

# The search ends after so many steps with no new prompt, or sooner if the answers were unusable.
_MOST_IDLE_STEPS = 8
_MOST_UNUSABLE_STEPS = 3
_PAIRS_AT_ONCE = 32  # a pair is one puzzle of the final test, given to both prompts
_MOST_SPARES = 3  # if so many spares for a puzzle fail too, the provider is at fault

log = logging.getLogger(__name__)


class _SearchOverError(Exception):
    """More steps of the search would be wasted. The message says why."""


class _ReplacedError(Exception):
    """A puzzle was replaced, so what other prompts earned on it no longer counts."""


@dataclass
class Tuner:
    """A tuner does one command's work on a tuning's folder, and saves the state at every change.

    It is also the search's `Evaluator`, through `play`, `feedback` and `rewrite`.
    """

    path: Path
    state: TuningState
    player: ModelSpec  # with the starting prompt
    coach: Coach
    account: Account  # the player's
    concurrency: int | None
    show: Advance  # is told what percentage of the budget is spent
    on_step: Callable[[], object] = lambda: None  # is called whenever the results may have changed

    def __post_init__(self) -> None:
        self.is_over = False
        self._step = 0
        self._idle_steps = 0
        self._unusable_steps = 0
        self._costs = PuzzleCosts(self.account, starting_prompt=self.player.prompt)
        self._activity = "the starting prompt"  # for the progress line

    def tune(self) -> None:
        """Run whatever is left of the search and of the final test."""
        self.state.write(self.path)
        self._candidate(self.player.prompt)
        self.on_step()
        if self.state.finalist is None:
            self._update(ending=self._search())
            leader = self.state.leader
            if leader and self.needed_budget is None:
                self._update(finalist=leader.number)
        if self.state.finalist is not None and self.state.pairs is None:
            self._final_test(self.state.candidates[self.state.finalist])
        self.is_over = True

    @property
    def needed_budget(self) -> Cost | None:
        """Return the total budget that would pay for the final test, or None if no more is needed.

        More is needed only if what is left cannot pay for half of the test.
        """
        leader = self.state.leader
        if not leader or self.state.pairs:
            return None
        test_cost = self._final_test_cost(leader.prompt)
        if self.account.budget.left.pays_for(test_cost) >= 0.5:
            return None
        return self.account.budget.spent.plus(test_cost)

    # The search

    def _search(self) -> str:
        """Run the search, and return the reason why it ended."""
        try:
            sizes = self.state.sizes or self._choose_sizes()
            while True:
                with suppress(_ReplacedError):  # the search then starts again, from saved answers
                    self._search_from_start(sizes)
                    return "every training puzzle was used"
        except OutOfBudgetError:
            return OUT_OF_BUDGET
        except _SearchOverError as reason:
            return str(reason)

    def _search_from_start(self, sizes: Sizes) -> None:
        """Bring the points of the judged candidates up to date, and search from the first step."""
        self._step = 0
        self._idle_steps = 0
        self._unusable_steps = 0
        judged = [candidate for candidate in self.state.candidates if candidate.points]
        with suppress(_SearchOverError):  # the search raises it again, at the step where it is due
            for candidate in judged:
                self.play(candidate.prompt, Series.CHOOSING, range(sizes.choosing))
        search(self, self.player.prompt, sizes, seed=self.state.player.seed or 0)

    def _choose_sizes(self) -> Sizes:
        """Share out the budget by what the starting prompt's first puzzles cost."""
        prompt = self.player.prompt
        records = self._play_with_spares(
            self._exam(prompt), Series.CHOOSING, range(PROBE_PUZZLES), reserved=Cost()
        )
        self._costs.measure(prompt, records)
        affordable = self.account.budget.limit.pays_for(self._costs.of_puzzle(prompt))
        if affordable == inf:
            raise InputError("these answers cost nothing, so give `max_requests=`")
        sizes = Sizes.for_budget(affordable)
        self._update(sizes=sizes)
        return sizes

    def play(self, prompt: str, series: Series, numbers: Sequence[int]) -> list[ExamRecord]:
        """Return a prompt's graded answers to these puzzles, and ask for any that are missing."""
        exam = self._exam(prompt)
        samples = self._samples(series, numbers)
        records = exam.graded(samples)
        missing = len(samples) - len(records)
        if missing:
            reserved = self._final_test_cost(prompt)
            available = self.account.budget.left.plus(reserved, times=-1)
            if available.pays_for(self._costs.of_puzzle(prompt)) < missing:
                raise OutOfBudgetError
            rejected_before = self.state.rejected
            records = self._play_with_spares(exam, series, numbers, reserved)
            if self.state.rejected != rejected_before:
                raise _ReplacedError
        if series is Series.CHOOSING or not self._costs.is_measured(prompt):
            self._costs.measure(prompt, records)
        if series is Series.CHOOSING:
            self._judge(self._candidate(prompt), records)
        return records

    def feedback(self, prompt: str, record: ExamRecord) -> Mapping[str, str]:
        """Return what the coach is shown of one puzzle that a prompt has answered."""
        return self._exam(prompt).feedback(record)

    def rewrite(self, prompt: str, feedback: Sequence[Mapping[str, Any]]) -> str:
        """Take one step, and return the coach's new version of a prompt, or "" if there is none."""
        self._step += 1
        self._activity = f"step {self._step}"
        self._show_progress()
        self.on_step()
        proposal = self.coach.rewrite(prompt, feedback, reserved=self._final_test_cost(prompt))
        shortened = set(self.state.shortened)
        if proposal.shortened:
            shortened.add(self._step)
        self._update(steps=max(self._step, self.state.steps), shortened=tuple(sorted(shortened)))
        if proposal.prompt:
            candidate = self._candidate(proposal.prompt, parent_prompt=prompt)
            if candidate.step == self._step:  # no earlier step wrote the same prompt
                self._idle_steps = 0
                self._unusable_steps = 0
                return proposal.prompt
        self._count_idle_step(proposal.problem)
        return proposal.prompt if proposal.prompt != prompt else ""

    def _count_idle_step(self, problem: str) -> None:
        """Count a step that gave no new prompt, and end the search if there were too many.

        `problem` says why the coach's answer was unusable. It is empty for a repeated prompt.
        """
        self._idle_steps += 1
        if problem:
            self._unusable_steps += 1
        if self._unusable_steps == _MOST_UNUSABLE_STEPS:
            raise _SearchOverError(
                f"{_MOST_UNUSABLE_STEPS} of the coach's answers could not be used ({problem})"
            )
        if self._idle_steps == _MOST_IDLE_STEPS:
            raise _SearchOverError(f"the coach wrote no new prompt in {_MOST_IDLE_STEPS} steps")

    def _judge(self, candidate: Candidate, records: list[ExamRecord]) -> None:
        """Save a candidate's points on the choosing puzzles. A perfect result ends the search."""
        points = EXAM.ranking.estimate(ResultSet(map(Result.of, records)))
        if candidate.points != points:
            judged = candidate.model_copy(update={"points": points})
            candidates = (
                judged if other is candidate else other for other in self.state.candidates
            )
            self._update(candidates=tuple(candidates))
            is_start = judged.number == 0
            if is_start or self.state.leader is judged:
                log.info(
                    "%s has %.2f points on the choosing puzzles (%s).",
                    "The starting prompt" if is_start else f"Candidate {judged.number}",
                    points.mean,
                    self.account.budget.in_words,
                )
        if all(record.analysis.points == record.analysis.most for record in records):
            raise _SearchOverError(EVERY_POINT)

    # The final test

    def _final_test(self, finalist: Candidate) -> None:
        """Give the starting prompt and the finalist as many new puzzles as the budget allows.

        The results so far never decide when to stop, since that would bias the verdict.
        """
        self._activity = "the final test"
        prompts = {"start": self.player.prompt, "best": finalist.prompt}
        exams = {
            prompt: self._exam(prompt, self.path / FINAL / name) for name, prompt in prompts.items()
        }
        probes = self._samples(Series.CHOOSING, range(PROBE_PUZZLES))
        for prompt in exams:
            self._costs.measure(prompt, self._exam(prompt).graded(probes))

        asked = 0
        while asked < MOST_FINAL_PUZZLES:
            numbers = self._next_pairs(exams, finalist, first=asked)
            if not numbers:
                break
            asked += len(numbers)
            try:
                self._play_pairs(exams, numbers)
            except OutOfBudgetError:
                break
            self.on_step()

        samples = self._samples(Series.FINAL_TEST, range(asked))
        before, after = ({record.key for record in exam.graded(samples)} for exam in exams.values())
        pairs = len(before & after)
        assert self.state.sizes
        if 2 * pairs >= self.state.sizes.final:  # with fewer, the test waits for a larger budget
            self._update(pairs=pairs)

    def _next_pairs(
        self, exams: Mapping[str, PromptExam], finalist: Candidate, first: int
    ) -> range:
        """Return the numbers of the puzzles that both prompts play next, from `first` on.

        Puzzles that an earlier command began are finished first. The range is empty once the
        budget is spent.
        """
        ahead = range(first, min(first + _PAIRS_AT_ONCE, MOST_FINAL_PUZZLES))
        asked = {
            SampleId.parse(name).number
            for exam in exams.values()
            for name in Folder(exam.path).asked.tasks
        }
        begun = len(asked.intersection(ahead))
        if begun:
            return ahead[:begun]
        start_cost = self._costs.of_puzzle(self.player.prompt)
        pair_cost = start_cost.plus(self._costs.of_puzzle(finalist.prompt))
        affordable = min(self.account.budget.left.pays_for(pair_cost), 2 * _PAIRS_AT_ONCE)
        # Only half are played at a time, so that dearer answers leave no pair half played.
        half = max(0, int(affordable + 1) // 2)
        return ahead[:half]

    def _play_pairs(self, exams: Mapping[str, PromptExam], numbers: Sequence[int]) -> None:
        """Give these puzzles to both prompts, and do so again if any of them was replaced."""
        while True:
            rejected_before = self.state.rejected
            for prompt, exam in exams.items():
                records = self._play_with_spares(exam, Series.FINAL_TEST, numbers, reserved=Cost())
                self._costs.measure(prompt, records)
            if self.state.rejected == rejected_before:
                return

    def _final_test_cost(self, prompt: str) -> Cost:
        """Return what the final test will cost, whether its finalist is `prompt` or the leader."""
        assert self.state.sizes
        leader = self.state.leader
        return self._costs.of_final_test(
            self.state.sizes.final,
            prompt=prompt,
            leading_prompt=leader.prompt if leader else prompt,
        )

    # The puzzles, and the spares for those that the provider rejects

    def _play_with_spares(
        self, exam: PromptExam, series: Series, numbers: Sequence[int], reserved: Cost
    ) -> list[ExamRecord]:
        """Return an exam's records for these puzzles, and replace any that the provider rejects.

        A spare takes the rejected puzzle's place for every prompt. If many puzzles fail, the fault
        is not in them, and the error is raised.
        """
        samples = self._samples(series, numbers)
        try:
            return exam.play(samples, reserved)
        except UnansweredError as error:
            if len(error.ids) > max(3, len(samples) / 2):
                raise
            failed = [sample for sample in samples if sample.id in error.ids]
        for sample in failed:
            self._replace_with_spare(exam, series, sample, reserved)
        return self._play_with_spares(exam, series, numbers, reserved)

    def _replace_with_spare(
        self, exam: PromptExam, series: Series, sample: Sample[Level], reserved: Cost
    ) -> None:
        """Try spares for a sample until one is answered, and mark those that failed as rejected."""
        failed_ids = [sample.id]
        while True:
            spare = self._sample(series, failed_ids[-1].replaced())
            try:
                exam.play([spare], reserved)
            except UnansweredError:
                if len(failed_ids) == _MOST_SPARES:
                    raise
                failed_ids.append(spare.id)
            else:
                self._update(rejected=(*self.state.rejected, *map(str, failed_ids)))
                Folder(exam.path).forget(failed_ids)
                return

    def _samples(self, series: Series, numbers: Sequence[int]) -> list[Sample[Level]]:
        """Return the samples with these numbers, with a spare for each that was rejected."""
        rejected = set(self.state.rejected)
        samples = []
        for number in numbers:
            sample_id = exam_id(number, series)
            while str(sample_id) in rejected:
                sample_id = sample_id.replaced()
            samples.append(self._sample(series, sample_id))
        return samples

    def _sample(self, series: Series, sample_id: SampleId) -> Sample[Level]:
        settings = self.state.player
        return exam_sample(settings.seed or 0, sample_id, settings.forms, series)

    # The folder, and the progress line

    def _candidate(self, prompt: str, parent_prompt: str | None = None) -> Candidate:
        """Return the candidate with this prompt, and first save it if it is new."""
        known = {candidate.prompt: candidate for candidate in self.state.candidates}
        if prompt in known:
            return known[prompt]
        parent = None if parent_prompt is None else known[parent_prompt].number
        candidate = Candidate(number=len(known), step=self._step, parent=parent, prompt=prompt)
        write_whole(self.path / candidate.file, prompt + "\n", replace=True)
        self._update(candidates=(*self.state.candidates, candidate))
        return candidate

    def _exam(self, prompt: str, path: Path | None = None) -> PromptExam:
        """Return a prompt's exam, which is kept at `path` or else in its candidate's folder."""
        return PromptExam(
            path=path or self.path / CANDIDATES / str(self._candidate(prompt).number),
            player=ModelPlayer(replace(self.player, prompt=prompt)),
            settings=self.state.player.model_copy(update={"prompt": prompt}),
            account=self.account,
            concurrency=self.concurrency,
            show=lambda done, note="": self._show_progress(),
        )

    def _update(self, **changes: Any) -> None:
        """Change these fields of the state, and save it."""
        self.state = self.state.model_copy(update=changes)
        self.state.write(self.path)

    def _show_progress(self) -> None:
        budget = self.account.budget
        note = f"{self._activity}; {budget.in_words}"
        means = [mean_points(candidate) for candidate in self.state.candidates if candidate.points]
        if means:
            note += f"; best {max(means):.2f} points, from {means[0]:.2f}"
        share_spent = 1 / (budget.limit.pays_for(budget.spent) or 1)
        self.show(min(100, round(100 * share_spent)), note)
