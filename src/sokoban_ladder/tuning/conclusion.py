"""What a tuning found: `summary.json`, `best.txt` and the report."""

from collections.abc import Iterator
from math import inf
from pathlib import Path
from typing import Literal, NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import write_whole
from sokoban_ladder.common.record import Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.experiments.folder import SUMMARY, Folder
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.models.budget import Budget, BudgetClosedError, Cost
from sokoban_ladder.reports.charts import write_charts
from sokoban_ladder.reports.diffs import diff_lines
from sokoban_ladder.reports.pages import CHARTS, REPORT, write_page, write_reports
from sokoban_ladder.stats.difference import Conclusion
from sokoban_ladder.stats.intervals import ALPHA, Estimate
from sokoban_ladder.tasks.display import Axis, Chart, Curve, Point
from sokoban_ladder.tasks.exam import EXAM, ExamSummary
from sokoban_ladder.tasks.pairing import Pair
from sokoban_ladder.tuning.coach import CoachError
from sokoban_ladder.tuning.next_steps import NextStep, NextSteps
from sokoban_ladder.tuning.state import (
    COACH,
    EVERY_POINT,
    FINAL,
    OUT_OF_BUDGET,
    Candidate,
    TuningState,
    holds_answers,
)

BEST = "best.txt"
_AMPLE = 1.1  # on a budget that is advised


class TuningSummary(Record):
    """`summary.json`. The `verdict` is null while the tuning is unfinished."""

    format: Literal["sokoban-ladder/tuning-summary"] = "sokoban-ladder/tuning-summary"
    version: Literal[1] = 1
    model: str
    coach: str
    verdict: Conclusion | None
    difference: Estimate
    pairs: int
    sentence: str
    finalist: int | None
    best: int
    steps: int
    ending: str
    stopped: str
    stale: bool
    replaced_puzzles: int
    shortened_requests: int
    requests: int
    total_tokens: int
    dollars: float | None
    candidates: tuple[Candidate, ...]
    before: ExamSummary | None
    after: ExamSummary | None
    confirm: list[str]
    advice: str
    next_commands: list[str]

    def notes(self) -> Iterator[str]:
        """Why it stands as it does."""
        if self.stale:
            yield (
                "Stale: this was written during a command that is still running or was killed,"
                " so more may have been spent."
            )
        if self.stopped:
            yield f"It stopped early: {self.stopped}."
        if self.ending:
            yield f"The search ended because {self.ending}."
        if self.replaced_puzzles:
            replaced = counted(self.replaced_puzzles, "puzzle")
            yield f"Replaced for every prompt alike: {replaced} that the provider kept rejecting."
        if self.shortened_requests:
            shortened = counted(self.shortened_requests, "request")
            yield f"Asked again with fewer or shorter examples: {shortened} to the coach."


class Stage(NamedTuple):
    """Where a command has got to. It is running if it is neither over nor `stopped`."""

    state: TuningState
    budget: Budget
    is_over: bool
    stopped: str = ""
    lacking: Cost | None = None  # the budget that the final test needs
    error: BaseException | None = None  # that stopped it


def conclude(stage: Stage, steps: NextSteps) -> TuningSummary:
    """The summary, written to the folder."""
    path, state, budget, is_over = steps.out, stage.state, stage.budget, stage.is_over
    verdict: Conclusion | None = "cannot tell" if is_over and not state.leader else None
    difference, tested = Estimate(), list[Snapshot]()
    if state.pairs:
        tested = [Snapshot(Folder(path / FINAL / name)) for name in ("start", "best")]
        for results in tested:
            write_reports(results)
        found = EXAM.ranking.difference([Pair(tested[0].results, tested[1].results)], ALPHA)
        verdict, difference = found.verdict, found.estimate
    best = state.candidates[(state.finalist or 0) if verdict == "better" else 0]
    is_edited = not _keep_best(path, state.candidates[0], best)
    holder = best.file if is_edited else BEST
    holds = f"{holder} holds {'it' if best.number else 'the starting prompt'}"
    holds += f"; {BEST} has been edited since, and is untested." if is_edited else "."
    step = _next_step(stage, steps, verdict, holder)
    summary = TuningSummary(
        model=state.player.policy,
        coach=state.coach.model,
        verdict=verdict,
        difference=difference,
        pairs=state.pairs or 0,
        sentence=f"{_finding(state, verdict, difference)} {holds}",
        finalist=state.finalist,
        best=best.number,
        steps=state.steps,
        ending=state.ending if is_over else "",
        stopped=stage.stopped,
        stale=not (is_over or stage.stopped),
        replaced_puzzles=len(state.rejected),
        shortened_requests=len(state.shortened),
        requests=int(budget.spent.requests),
        total_tokens=int(budget.spent.tokens),
        dollars=budget.dollars,
        candidates=state.candidates,
        before=tested[0].summary if tested else None,
        after=tested[1].summary if tested else None,
        confirm=[*step.commands] if verdict == "better" else [],
        advice=step.advice,
        next_commands=[*step.commands],
    )
    _write(path, summary, state, budget.in_words, tested)
    return summary


def _keep_best(path: Path, start: Candidate, best: Candidate) -> bool:
    """Write `best.txt`, unless the user has edited it."""
    file, ours = path / BEST, [f"{it.prompt}\n".encode() for it in (start, best)]
    if is_ours := not file.exists() or file.read_bytes() in ours:
        write_whole(file, best.prompt + "\n", replace=True)
    return is_ours


def _next_step(stage: Stage, steps: NextSteps, verdict: Conclusion | None, holder: str) -> NextStep:
    state, limit = stage.state, stage.budget.limit
    if verdict == "better":
        return steps.confirm(state, holder)
    if verdict == "worse":
        return steps.start_again(state, "This tuning is finished. To try other puzzles:", limit)
    if state.pairs:
        return steps.test_further(state, state.candidates[state.finalist or 0].file)
    if lacking := stage.lacking:
        enough = Cost(*map(max, limit, Cost().plus(lacking, _AMPLE)))
        return steps.go_on(state, "A larger budget pays for the final test:", enough)
    if (
        verdict is None
        and isinstance(stage.error, BudgetClosedError)
        and min(stage.budget.left) < 1e-9
    ):
        return steps.go_on(state, "A larger budget lets it go on:", limit.plus(limit, 2))
    if verdict is None and isinstance(stage.error, BudgetClosedError | InputError):
        return NextStep("Give the same command with the flag that is named above, and it goes on.")
    if verdict is None and isinstance(stage.error, CoachError):
        advice = (
            "The same command goes on once that cause is mended. Or add another --coach to this:"
        )
        if holds_answers(steps.out / COACH):  # a folder keeps the coach that has answered in it
            return steps.without_coach().start_again(state, advice, limit)
        return steps.without_coach().go_on(state, advice, limit)
    if verdict is None and isinstance(stage.error, Exception):
        advice = "This fails again until that cause is mended. It then pays for no answer twice:"
        return steps.go_on(state, advice, limit)
    if verdict is None:
        return steps.go_on(state, "This goes on from here, and pays for no answer twice:", limit)
    if state.ending == OUT_OF_BUDGET:
        return steps.go_on(state, "A larger budget lets the search go on:", limit.plus(limit, 2))
    if state.ending == EVERY_POINT:
        return NextStep("These puzzles leave nothing to gain. With --hide, they are harder.")
    advice = "A larger budget sends nothing more from this folder. Add another --coach to this:"
    return steps.without_coach().start_again(state, advice, limit)


def _finding(state: TuningState, verdict: Conclusion | None, difference: Estimate) -> str:
    if verdict is None:
        return "The tuning is unfinished, and has no verdict."
    if not state.pairs:
        return "No candidate came through training and choosing, so none was tested."
    size = f"{difference.mean:+.2f} points a puzzle"
    if difference.low is not None and difference.high is not None:
        size += f" ({difference.low:+.2f} to {difference.high:+.2f})"
    name, basis = f"candidate {state.finalist}", f"{size} on {state.pairs:,} new puzzles"
    if verdict == "cannot tell":
        return f"The final test cannot tell {name} from the starting prompt: {basis}."
    return f"{name.capitalize()} is {verdict} than the starting prompt: {basis}."


def _chart(summary: TuningSummary) -> Chart:
    judged = sorted((it for it in summary.candidates if it.points), key=lambda it: it.step)
    points, line, best = [], list[tuple[float, float]](), -inf
    for candidate in judged:
        assert candidate.points
        points.append(Point(candidate.step, candidate.points, f"candidate {candidate.number}"))
        line += [(candidate.step, best)] * bool(line)
        line.append((candidate.step, best := max(best, candidate.points.mean or 0)))
    name = "each judged candidate, and the best so far"
    curves = [Curve(name, 0, points, [*line, (summary.steps, best)])] * bool(judged)
    return Chart("search", Axis("step", (0, 1), "{x:.0f}"), Axis("points a puzzle", (0, 1)), curves)


def _write(
    path: Path, summary: TuningSummary, state: TuningState, spend: str, tested: list[Snapshot]
) -> None:
    candidates = summary.candidates
    shown = state.leader
    write_page(
        "tuning.html",
        path / REPORT,
        replace=True,
        summary=summary,
        spend=spend,
        tested=tested,
        charts=write_charts(
            [] if summary.stale else [_chart(summary)], path / CHARTS, path / REPORT
        ),
        shown=shown,
        diff=shown and diff_lines(candidates[0].prompt, shown.prompt),
    )
    write_whole(path / SUMMARY, summary.model_dump_json(indent=2) + "\n", replace=True)
