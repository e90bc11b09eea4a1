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
    """The search for a better prompt should end, since more steps would be wasted.

    The exception's message says why.
    """


class _ReplacedError(Exception):
    """This error restarts the search for a better prompt, after one of its puzzles is replaced.

    A puzzle is replaced if the model's provider keeps rejecting it. Any prompt's score that
    included the old puzzle is then out of date.
    """


@dataclass
class Tuner:
    """A `Tuner` searches for a better prompt, and then tests the best one on new puzzles.

    It saves its `state` in the folder `path` at every change, so that a run can be resumed. The
    search calls back its `play`, `feedback` and `rewrite` methods, which make it an `Evaluator`.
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
        """Search for a better prompt, and then test the best one against the starting prompt.

        A phase that an earlier run finished is skipped.
        """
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
        """Return the total budget that this prompt-tuning run needs, or None if it has enough.

        A run ends with a final test, which compares its best prompt with the starting prompt. The
        total is that test's cost plus what is already spent.

        The run has enough if it can still pay for at least half of the test, or needs no test.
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
        """Search for a better prompt, and return the reason why the search ended."""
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
        """Run the search for a better prompt from its first step, reusing any saved answers.

        The prompts that already have a score are first scored again. Their scores may be out of
        date, because a puzzle that the model's provider keeps rejecting is replaced by another.
        """
        self._step = 0
        self._idle_steps = 0
        self._unusable_steps = 0
        judged = [candidate for candidate in self.state.candidates if candidate.points]
        with suppress(_SearchOverError):  # the search raises it again, at the step where it is due
            for candidate in judged:
                self.play(candidate.prompt, Series.CHOOSING, range(sizes.choosing))
        search(self, self.player.prompt, sizes, seed=self.state.player.seed or 0)

    def _choose_sizes(self) -> Sizes:
        """Decide how many puzzles each phase of prompt tuning can afford, and save the result.

        A few puzzles are first played with the starting prompt, to learn what one costs.
        """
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
        """Test `prompt` on some puzzles, and return the player's graded answers.

        `series` chooses a set of puzzles, such as those for training, and `numbers` picks from it.
        Saved answers are reused, and only the missing ones are requested.
        """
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
        """Return feedback on one graded answer, for the model that rewrites prompts.

        `record` holds the answer, which a player gave when it was instructed with `prompt`.
        """
        return self._exam(prompt).feedback(record)

    def rewrite(self, prompt: str, feedback: Sequence[Mapping[str, Any]]) -> str:
        """Return the coaching model's rewrite of `prompt`, or "" if it is unusable or unchanged.

        `feedback` holds graded replies to some puzzles. Each call counts as one step of the search
        for a better prompt.
        """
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
        """Count an attempt at rewriting that gave no new prompt, and stop after too many in a row.

        `problem` says why the rewriting model's answer was unusable. It is empty if the model only
        repeated an earlier prompt. The search is stopped by raising `_SearchOverError`.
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
        """Save a prompt's mean points on the puzzles that are used to choose the best prompt.

        `records` are its graded answers to them. If every answer is perfect, this raises
        `_SearchOverError` to end the search.
        """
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
        """Test `finalist`, the best prompt found, against the starting prompt on new puzzles.

        Both get as many puzzles as the budget allows, up to a fixed limit. The scores so far never
        decide when to stop, since that would bias the comparison.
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
        """Return the numbers of the next puzzles on which to compare two prompts.

        Prompt tuning ends by comparing `finalist`, the best prompt found, with the starting prompt.
        `exams` gives the saved answers for each of the two. The batch starts at puzzle `first`.

        If an interrupted run already began this batch, it is returned so that it can be finished.
        A new batch is limited by the remaining budget, and is empty if that is spent.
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
        """Test the starting prompt and the best prompt found on the same puzzles.

        `exams` maps each prompt to the object that plays puzzles with it. `numbers` picks from the
        puzzles reserved for this final test of prompt tuning. If a puzzle is replaced because the
        provider keeps rejecting it, both prompts get the replacement.
        """
        while True:
            rejected_before = self.state.rejected
            for prompt, exam in exams.items():
                records = self._play_with_spares(exam, Series.FINAL_TEST, numbers, reserved=Cost())
                self._costs.measure(prompt, records)
            if self.state.rejected == rejected_before:
                return

    def _final_test_cost(self, prompt: str) -> Cost:
        """Return the budget to reserve for testing the best prompt against the starting prompt.

        It is not yet known which prompt will be best. It may be `prompt`, which is being tried now,
        or the highest scorer so far. The more expensive of those two is assumed.
        """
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
        """Return graded answers to some puzzles, swapping in spares for unanswered puzzles.

        `exam` plays the puzzles with one prompt. `series` chooses a set of puzzles, such as those
        for training, and `numbers` picks from it. `reserved` is the budget to leave unspent.

        A puzzle is replaced if the provider keeps rejecting its requests. All other prompts then
        get the same spare. If many puzzles fail, the fault is unlikely to lie with the puzzles, so
        UnansweredError is raised instead.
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
        """Replace `sample`, a puzzle that the model's provider keeps rejecting, with a new one.

        Spare puzzles of the same `series` are asked until one is answered. Those that the provider
        rejected are then saved as such. Raises UnansweredError if a few replacements
        fail too. `reserved` is the part of the budget to leave unspent.
        """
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
        """Return the puzzle to play for each of `numbers`, during prompt tuning.

        `series` says which set of puzzles the numbers refer to, such as those for training. If the
        model's provider kept rejecting a puzzle earlier, its replacement is returned instead.
        """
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
        """Return the `Candidate` that tracks `prompt`, and create and save one if it is new.

        `parent_prompt` is the prompt that it was rewritten from, if any.
        """
        known = {candidate.prompt: candidate for candidate in self.state.candidates}
        if prompt in known:
            return known[prompt]
        parent = None if parent_prompt is None else known[parent_prompt].number
        candidate = Candidate(number=len(known), step=self._step, parent=parent, prompt=prompt)
        write_whole(self.path / candidate.file, prompt + "\n", replace=True)
        self._update(candidates=(*self.state.candidates, candidate))
        return candidate

    def _exam(self, prompt: str, path: Path | None = None) -> PromptExam:
        """Return a `PromptExam`, which has the player answer puzzles with `prompt`.

        It saves the answers in `path`, or by default in that prompt's own numbered subfolder.
        """
        return PromptExam(
            path=path or self.path / CANDIDATES / str(self._candidate(prompt).number),
            player=ModelPlayer(replace(self.player, prompt=prompt)),
            settings=self.state.player.model_copy(update={"prompt": prompt}),
            account=self.account,
            concurrency=self.concurrency,
            show=lambda done, note="": self._show_progress(),
        )

    def _update(self, **changes: Any) -> None:
        """Apply `changes` to the fields of this prompt-tuning run's state, and save it to disk."""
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
