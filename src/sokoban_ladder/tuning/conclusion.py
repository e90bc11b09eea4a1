"""This module draws a tuning's verdict and advice, and writes them to its folder."""

from pathlib import Path
from typing import NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import write_whole
from sokoban_ladder.experiments.folder import SUMMARY, Folder
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.models.budget import Budget, BudgetClosedError, Cost
from sokoban_ladder.reports.pages import write_reports
from sokoban_ladder.stats.difference import Conclusion
from sokoban_ladder.stats.intervals import ALPHA, Estimate
from sokoban_ladder.tasks.exam import EXAM
from sokoban_ladder.tasks.pairing import Pair
from sokoban_ladder.tuning.coach import CoachError
from sokoban_ladder.tuning.next_steps import NextStep, NextSteps
from sokoban_ladder.tuning.puzzle_costs import larger_of, scaled
from sokoban_ladder.tuning.state import (
    BEST,
    COACH,
    EVERY_POINT,
    FINAL,
    OUT_OF_BUDGET,
    Candidate,
    TuningState,
    holds_answers,
)
from sokoban_ladder.tuning.tuning_page import write_tuning_page
from sokoban_ladder.tuning.tuning_summary import TuningSummary

_ADVICE_MARGIN = 1.1  # on the budget that is advised for the final test
_BUDGET_GROWTH = 3  # when the budget runs out, so many times as much is advised
_ROUNDING = 1e-9  # a budget with less than this left is spent


class Stage(NamedTuple):
    """A `Stage` says how far a prompt-tuning run has got, and what it has spent.

    The run is still going if `is_over` is false and `stopped` is empty.
    """

    state: TuningState
    budget: Budget
    is_over: bool
    stopped: str = ""  # why it stopped early, in words
    needed_budget: Cost | None = None  # set if the budget is too small for the final test
    error: BaseException | None = None  # what stopped it


def conclude(stage: Stage, steps: NextSteps) -> TuningSummary:
    """Write a prompt-tuning run's `best.txt`, report and `summary.json`, and return the summary.

    `stage` holds the run's progress. The files go in the folder `steps.out`. `steps` also builds
    the commands that the user is advised to run next.
    """
    folder = steps.out
    state = stage.state
    budget = stage.budget

    verdict: Conclusion | None = None
    difference = Estimate()
    final_exams = []
    if state.pairs:
        before = Snapshot(Folder(folder / FINAL / "start"))
        after = Snapshot(Folder(folder / FINAL / "best"))
        final_exams = [before, after]
        for exam in final_exams:
            write_reports(exam)
        comparison = EXAM.ranking.difference([Pair(before.results, after.results)], ALPHA)
        verdict = comparison.verdict
        difference = comparison.estimate
    elif stage.is_over and not state.leader:
        verdict = "cannot tell"

    start = state.candidates[0]
    best = state.candidates[state.finalist or 0] if verdict == "better" else start
    is_edited = _is_edited(folder / BEST, start=start, best=best)
    if not is_edited:
        write_whole(folder / BEST, best.prompt + "\n", replace=True)
    best_file = best.file if is_edited else BEST
    whereabouts = f"{best_file} holds {'it' if best.number else 'the starting prompt'}"
    if is_edited:
        whereabouts += f"; {BEST} has been edited since, and is untested"

    step = _next_step(stage, steps, verdict, best_file)
    summary = TuningSummary(
        model=state.player.policy,
        coach=state.coach.model,
        verdict=verdict,
        difference=difference,
        pairs=state.pairs or 0,
        sentence=f"{_verdict_in_words(state, verdict, difference)} {whereabouts}.",
        finalist=state.finalist,
        best=best.number,
        steps=state.steps,
        ending=state.ending if stage.is_over else "",
        stopped=stage.stopped,
        stale=not (stage.is_over or stage.stopped),
        replaced_puzzles=len(state.rejected),
        shortened_requests=len(state.shortened),
        requests=int(budget.spent.requests),
        total_tokens=int(budget.spent.tokens),
        dollars=budget.dollars,
        candidates=state.candidates,
        before=final_exams[0].summary if final_exams else None,
        after=final_exams[1].summary if final_exams else None,
        confirm=list(step.commands) if verdict == "better" else [],
        advice=step.advice,
        next_commands=list(step.commands),
    )
    write_tuning_page(
        folder, summary, leader=state.leader, spent=budget.in_words, final_exams=final_exams
    )
    write_whole(folder / SUMMARY, summary.model_dump_json(indent=2) + "\n", replace=True)
    return summary


def _is_edited(file: Path, *, start: Candidate, best: Candidate) -> bool:
    """Return whether the user has edited `file`, the `best.txt` that prompt tuning writes.

    It counts as edited if it holds neither the starting prompt nor the best one.
    """
    our_texts = [f"{candidate.prompt}\n".encode() for candidate in (start, best)]
    return file.exists() and file.read_bytes() not in our_texts


def _next_step(
    stage: Stage, steps: NextSteps, verdict: Conclusion | None, best_file: str
) -> NextStep:
    """Return advice on what the user should do after a prompt-tuning run.

    `verdict` says how the tuned prompt compared with the starting prompt, or is None if the run is
    unfinished. `best_file` is the file that holds the prompt to use.
    """
    state = stage.state
    limit = stage.budget.limit
    if verdict == "better":
        return steps.confirm(state, best_file)
    if verdict == "worse":
        return steps.start_again(state, "This tuning is finished. To try other puzzles:", limit)
    if state.pairs:
        return steps.test_further(state, state.candidates[state.finalist or 0].file)
    if stage.needed_budget:
        enough = larger_of(limit, scaled(stage.needed_budget, _ADVICE_MARGIN))
        return steps.go_on(state, "A larger budget pays for the final test:", enough)
    if verdict is None:
        return _step_after_stop(stage, steps)

    # The search is over, and it found no candidate to test.
    if state.ending == OUT_OF_BUDGET:
        larger = scaled(limit, _BUDGET_GROWTH)
        return steps.go_on(state, "A larger budget lets the search go on:", larger)
    if state.ending == EVERY_POINT:
        return NextStep("These puzzles leave nothing to gain. With --hide, they are harder.")
    advice = "A larger budget sends nothing more from this folder. Add another --coach to this:"
    return steps.without_coach().start_again(state, advice, limit)


def _step_after_stop(stage: Stage, steps: NextSteps) -> NextStep:
    """Return advice on how to continue a prompt-tuning run, according to what stopped it early."""
    state = stage.state
    limit = stage.budget.limit
    if isinstance(stage.error, BudgetClosedError) and min(stage.budget.left) < _ROUNDING:
        return steps.go_on(state, "A larger budget lets it go on:", scaled(limit, _BUDGET_GROWTH))
    if isinstance(stage.error, BudgetClosedError | InputError):
        return NextStep("Give the same command with the flag that is named above, and it goes on.")
    if isinstance(stage.error, CoachError):
        advice = "The same command goes on once that is fixed. Or add another --coach to this:"
        if holds_answers(steps.out / COACH):  # a folder keeps the coach that has answered in it
            return steps.without_coach().start_again(state, advice, limit)
        return steps.without_coach().go_on(state, advice, limit)
    if isinstance(stage.error, Exception):
        advice = "This fails again until that cause is fixed. It then pays for no answer twice:"
        return steps.go_on(state, advice, limit)
    return steps.go_on(state, "This goes on from here, and pays for no answer twice:", limit)


def _verdict_in_words(state: TuningState, verdict: Conclusion | None, difference: Estimate) -> str:
    if verdict is None:
        return "The tuning is unfinished, and has no verdict."
    if not state.pairs:
        return "No candidate came through training and choosing, so none was tested."
    size = f"{difference.mean:+.2f} points a puzzle"
    if difference.low is not None and difference.high is not None:
        size += f" ({difference.low:+.2f} to {difference.high:+.2f})"
    name = f"candidate {state.finalist}"
    evidence = f"{size} on {state.pairs:,} new puzzles"
    if verdict == "cannot tell":
        return f"The final test cannot tell {name} from the starting prompt: {evidence}."
    return f"{name.capitalize()} is {verdict} than the starting prompt: {evidence}."
