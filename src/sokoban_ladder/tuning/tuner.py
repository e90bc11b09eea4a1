"""A tuning from start to verdict: probe the cost, search, and test the best once."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import inf
from pathlib import Path
from typing import Any

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import write_whole
from sokoban_ladder.common.progress import Advance
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.models.budget import Account, Cost
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.policies.model.model_player import ModelPlayer
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.rules.level import Level
from sokoban_ladder.tasks.exam import EXAM, ExamRecord, exam_id, exam_sample
from sokoban_ladder.tasks.exam_puzzles import Series
from sokoban_ladder.tasks.result_set import Result, ResultSet
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.task import Sample
from sokoban_ladder.tuning.coach import Coach
from sokoban_ladder.tuning.prompt_exam import OutOfBudgetError, PromptExam, UnansweredError
from sokoban_ladder.tuning.search import search
from sokoban_ladder.tuning.sizes import MOST_FINAL, PROBE, Sizes
from sokoban_ladder.tuning.state import (
    CANDIDATES,
    EVERY_POINT,
    FINAL,
    OUT_OF_BUDGET,
    Candidate,
    TuningState,
)

MOST_IDLE_STEPS, MOST_UNUSABLE_STEPS = 8, 3  # since the coach last wrote something new
_MARGIN = 1.1  # on what is kept for the final test, since a puzzle's cost is an estimate
_PAIRS_AT_ONCE = 32
_SPARES = 3  # that are tried for a puzzle before the fault is taken for the provider's own

log = logging.getLogger(__name__)


class _SearchOverError(Exception):
    """Why more steps would be wasted."""


class _ReplacedError(Exception):
    """A puzzle was replaced, so what other prompts earned on it no longer counts."""


@dataclass
class Tuner:
    """One command's work on a tuning's folder. Its state is saved at every change."""

    path: Path
    state: TuningState
    player: ModelSpec
    coach: Coach
    account: Account
    concurrency: int | None
    show: Advance
    on_step: Callable[[], object] = lambda: None
    is_over: bool = False
    _step: int = 0
    _idle_steps: int = 0
    _unusable_steps: int = 0
    _each: dict[str, Cost] = field(default_factory=dict)  # what a puzzle costs, by prompt
    _doing: str = "the starting prompt"

    def tune(self) -> None:
        self._update()
        self._candidate(self.player.prompt, None)
        self.on_step()
        if self.state.finalist is None:
            self._update(ending=self._search())
            if (leader := self.state.leader) and not self.lacking:
                self._update(finalist=leader.number)
        if self.state.finalist is not None and self.state.pairs is None:
            self._final_test(self.state.candidates[self.state.finalist])
        self.is_over = True

    @property
    def lacking(self) -> Cost | None:
        """The budget that the final test needs, if this one cannot pay for half of it."""
        if not (leader := self.state.leader) or self.state.pairs:
            return None
        kept = self._kept(leader.prompt)
        return (
            None
            if self.account.budget.left.pays_for(kept) >= 0.5
            else self.account.budget.spent.plus(kept)
        )

    def _search(self) -> str:
        try:
            sizes = self.state.sizes or self._probe()
            while not self._searched(sizes):
                pass
        except OutOfBudgetError:
            return OUT_OF_BUDGET
        except _SearchOverError as over:
            return str(over)
        return "every training puzzle was used"

    def _searched(self, sizes: Sizes) -> bool:
        """False if a puzzle was replaced. The search then starts again, from its saved answers."""
        self._step = self._idle_steps = self._unusable_steps = 0
        try:
            with suppress(_SearchOverError):  # the search finds that again in its own time
                for judged in [it for it in self.state.candidates if it.points]:
                    self.play(judged.prompt, Series.CHOOSING, range(sizes.choosing))
            search(self, self.player.prompt, sizes, self.state.player.seed or 0)
        except _ReplacedError:
            return False
        return True

    def _probe(self) -> Sizes:
        """Share out the budget by what the starting prompt's first puzzles cost."""
        start = self.player.prompt
        records = self._play(self._exam(start), Series.CHOOSING, range(PROBE), Cost())
        self._measure(start, records)
        if (puzzles := self.account.budget.limit.pays_for(self._each[start])) == inf:
            raise InputError("these answers cost nothing, so give `max_requests=`")
        sizes = Sizes.for_budget(puzzles)
        self._update(sizes=sizes)
        return sizes

    def play(self, prompt: str, series: Series, numbers: Sequence[int]) -> list[ExamRecord]:
        exam, tasks = self._exam(prompt), self._tasks(series, numbers)
        if missing := len(tasks) - len(records := exam.graded(tasks)):
            kept = self._kept(prompt)
            if self.account.budget.left.plus(kept, -1).pays_for(self._cost_of(prompt)) < missing:
                raise OutOfBudgetError
            rejected, records = self.state.rejected, self._play(exam, series, numbers, kept)
            if self.state.rejected != rejected:
                raise _ReplacedError
        if series is Series.CHOOSING or prompt not in self._each:
            self._measure(prompt, records)
        if series is Series.CHOOSING:
            self._judge(self._candidate(prompt, None), records)
        return records

    def _play(
        self, exam: PromptExam, series: Series, numbers: Sequence[int], kept: Cost
    ) -> list[ExamRecord]:
        """A puzzle that fails while its spare is answered is replaced by it, for every prompt."""
        tasks = self._tasks(series, numbers)
        try:
            return exam.play(tasks, kept)
        except UnansweredError as error:
            if len(error.ids) > max(3, len(tasks) / 2):
                raise
            failed = [it for it in tasks if it.id in error.ids]
        for task in failed:
            self._replace(exam, series, task, kept)
        return self._play(exam, series, numbers, kept)

    def _replace(self, exam: PromptExam, series: Series, task: Sample[Level], kept: Cost) -> None:
        tried = [task]
        while True:
            spare = self._sample(series, tried[-1].id.replaced())
            try:
                exam.play([spare], kept)
            except UnansweredError:
                if len(tried) == _SPARES:
                    raise
                tried.append(spare)
            else:
                self._update(rejected=(*self.state.rejected, *(str(sample.id) for sample in tried)))
                Folder(exam.path).forget([sample.id for sample in tried])
                return

    def feedback(self, prompt: str, record: ExamRecord) -> Mapping[str, str]:
        return self._exam(prompt).feedback(record)

    def rewrite(self, prompt: str, feedback: Sequence[Mapping[str, Any]]) -> str:
        self._step += 1
        self._doing = f"step {self._step}"
        self._report()
        self.on_step()
        proposal = self.coach.rewrite(prompt, feedback, self._kept(prompt))
        shortened = {*self.state.shortened, *[self._step] * proposal.shortened}
        self._update(steps=max(self._step, self.state.steps), shortened=tuple(sorted(shortened)))
        if proposal.prompt and self._candidate(proposal.prompt, prompt).step == self._step:
            self._idle_steps = self._unusable_steps = 0
            return proposal.prompt
        self._idle_steps += 1
        self._unusable_steps += bool(proposal.problem)
        if self._unusable_steps == MOST_UNUSABLE_STEPS:
            raise _SearchOverError(
                f"{MOST_UNUSABLE_STEPS} of the coach's answers could not be used"
                f" ({proposal.problem})"
            )
        if self._idle_steps == MOST_IDLE_STEPS:
            raise _SearchOverError(f"the coach wrote no new prompt in {MOST_IDLE_STEPS} steps")
        return proposal.prompt if proposal.prompt != prompt else ""

    def _judge(self, candidate: Candidate, records: list[ExamRecord]) -> None:
        points = EXAM.ranking.estimate(ResultSet(map(Result.of, records)))
        if candidate.points != points:
            judged = candidate.model_copy(update={"points": points})
            self._update(
                candidates=tuple(judged if it is candidate else it for it in self.state.candidates)
            )
            if self.state.leader is judged or not judged.number:
                name = f"Candidate {judged.number}" if judged.number else "The starting prompt"
                log.info(
                    "%s has %.2f points on the choosing puzzles (%s).",
                    name,
                    points.mean,
                    self.account.budget.in_words,
                )
        if all(it.analysis.points == it.analysis.most for it in records):
            raise _SearchOverError(EVERY_POINT)

    def _final_test(self, finalist: Candidate) -> None:
        """Pairs are played until the budget or `MOST_FINAL` ends them, whatever they show."""
        self._doing, pairs = "the final test", 0
        prompts = {"start": self.player.prompt, "best": finalist.prompt}
        exams = {it: self._exam(it, self.path / FINAL / name) for name, it in prompts.items()}
        for prompt in exams:
            self._measure(
                prompt, self._exam(prompt).graded(self._tasks(Series.CHOOSING, range(PROBE)))
            )
        while pairs < MOST_FINAL:
            ahead = range(pairs, min(pairs + _PAIRS_AT_ONCE, MOST_FINAL))
            asked = (name for exam in exams.values() for name in Folder(exam.path).asked.tasks)
            begun = len({SampleId.parse(name).number for name in asked}.intersection(ahead))
            pair = Cost().plus(self._each[self.player.prompt]).plus(self._each[finalist.prompt])
            # Half of what is affordable at a time, so that dearer answers leave no half pairs.
            affordable = min(self.account.budget.left.pays_for(pair), 2 * _PAIRS_AT_ONCE)
            if not (numbers := ahead[: begun or max(0, int(affordable + 1) // 2)]):
                break
            pairs += len(numbers)
            try:
                self._play_pairs(exams, numbers)
            except OutOfBudgetError:
                break
            self.on_step()
        played = self._tasks(Series.FINAL_TEST, range(pairs))
        before, after = ({it.key for it in exam.graded(played)} for exam in exams.values())
        assert self.state.sizes
        if 2 * len(before & after) >= self.state.sizes.final:  # else it waits for more budget
            self._update(pairs=len(before & after))

    def _play_pairs(self, exams: Mapping[str, PromptExam], numbers: Sequence[int]) -> None:
        rejected = None
        while rejected != self.state.rejected:
            rejected = self.state.rejected
            for prompt, exam in exams.items():
                self._measure(prompt, self._play(exam, Series.FINAL_TEST, numbers, Cost()))

    def _candidate(self, prompt: str, parent: str | None) -> Candidate:
        known = {it.prompt: it for it in self.state.candidates}
        if prompt not in known:
            number = None if parent is None else known[parent].number
            new = Candidate(number=len(known), step=self._step, parent=number, prompt=prompt)
            write_whole(self.path / new.file, prompt + "\n", replace=True)
            self._update(candidates=(*self.state.candidates, new))
            return new
        return known[prompt]

    def _exam(self, prompt: str, path: Path | None = None) -> PromptExam:
        return PromptExam(
            path or self.path / CANDIDATES / str(self._candidate(prompt, None).number),
            ModelPlayer(replace(self.player, prompt=prompt)),
            self.state.player.model_copy(update={"prompt": prompt}),
            self.account,
            self.concurrency,
            lambda done, note="": self._report(),
        )

    def _sample(self, series: Series, sample_id: SampleId) -> Sample[Level]:
        settings = self.state.player
        return exam_sample(settings.seed or 0, sample_id, settings.forms, series)

    def _tasks(self, series: Series, numbers: Sequence[int]) -> list[Sample[Level]]:
        """Return the samples with these numbers, with a replacement for each that was rejected."""
        rejected = set(self.state.rejected)
        samples = []
        for number in numbers:
            sample_id = exam_id(number, series)
            while str(sample_id) in rejected:
                sample_id = sample_id.replaced()
            samples.append(self._sample(series, sample_id))
        return samples

    def _measure(self, prompt: str, records: Sequence[ExamRecord]) -> None:
        whole = self.account.cost_of(Usage.total(it.usage for it in records))
        self._each[prompt] = Cost().plus(whole, 1 / (len(records) or 1))

    def _cost_of(self, prompt: str) -> Cost:
        return self._each.get(prompt) or self._each.get(self.player.prompt) or Cost(1)

    def _kept(self, prompt: str) -> Cost:
        """What the final test will cost, be its finalist this prompt or the leader."""
        sizes, leader = self.state.sizes, self.state.leader
        assert sizes
        rivals = self._cost_of(prompt), self._cost_of(leader.prompt if leader else prompt)
        pair = self._cost_of(self.player.prompt).plus(Cost(*map(max, *rivals)))
        return Cost().plus(pair, sizes.final * _MARGIN)

    def _update(self, **changes: Any) -> None:
        self.state = self.state.model_copy(update=changes)
        self.state.write(self.path)

    def _report(self) -> None:
        means = [it.points.mean or 0 for it in self.state.candidates if it.points]
        best = f"; best {max(means):.2f} points, from {means[0]:.2f}" if means else ""
        share = 1 / (self.account.budget.limit.pays_for(self.account.budget.spent) or 1)
        self.show(
            min(100, round(100 * share)), f"{self._doing}; {self.account.budget.in_words}{best}"
        )
