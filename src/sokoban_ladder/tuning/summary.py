"""What a tuning found: `summary.json`, `best.txt` and the report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple, cast

from sokoban_ladder.common.files import write_whole
from sokoban_ladder.common.records import Record
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.experiments.leaderboard import compare
from sokoban_ladder.experiments.reading import Snapshot
from sokoban_ladder.models.budget import Budget
from sokoban_ladder.reports.diffs import diff_lines
from sokoban_ladder.reports.pages import REPORT, SUMMARY, write_page
from sokoban_ladder.stats.comparison import Conclusion
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.exam import ExamSummary
from sokoban_ladder.tuning.state import FINAL, Candidate, TuningState

BEST = "best.txt"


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
    requests: int
    total_tokens: int
    dollars: float | None
    candidates: tuple[Candidate, ...]
    before: ExamSummary | None
    after: ExamSummary | None
    confirm: list[str]


class CurvePoint(NamedTuple):
    """A judged candidate on the curve, with the most points of any so far."""

    candidate: Candidate
    best: float


def conclude(
    path: Path, state: TuningState, budget: Budget, confirm: Sequence[str], is_over: bool
) -> TuningSummary:
    """The summary, written to the folder. `is_over` is false if the tuning was stopped."""
    verdict: Conclusion | None = "cannot tell" if is_over and not state.leader else None
    difference, figures = Estimate(), list[ExamSummary | None]([None, None])
    if state.pairs:
        tested = [Snapshot(Folder(path / FINAL / name)) for name in ("start", "best")]
        found = compare(tested[0], tested[1])
        verdict, difference, figures = (
            found.verdict,
            found.difference,
            [cast(ExamSummary, it.summary) for it in tested],
        )
    summary = TuningSummary(
        model=state.player.policy,
        coach=state.coach.model,
        verdict=verdict,
        difference=difference,
        pairs=state.pairs or 0,
        sentence=_sentence(state, verdict, difference),
        finalist=state.finalist,
        best=(state.finalist or 0) if verdict == "better" else 0,
        steps=state.steps,
        ending=state.ending if is_over else "",
        requests=int(budget.spent.requests),
        total_tokens=int(budget.spent.tokens),
        dollars=budget.dollars,
        candidates=state.candidates,
        before=figures[0],
        after=figures[1],
        confirm=[*confirm] if verdict == "better" else [],
    )
    _write(path, summary, state, budget.in_words)
    return summary


def _sentence(state: TuningState, verdict: Conclusion | None, difference: Estimate) -> str:
    kept = f"{BEST} holds the starting prompt."
    if verdict is None:
        return f"The tuning is unfinished, and has no verdict. {kept}"
    if not state.pairs:
        return f"No candidate came through training and choosing, so none was tested. {kept}"
    size = f"{difference.mean:+.2f} points a puzzle"
    if difference.low is not None and difference.high is not None:
        size += f" ({difference.low:+.2f} to {difference.high:+.2f})"
    name, basis = f"candidate {state.finalist}", f"{size} on {state.pairs:,} new puzzles"
    if verdict == "cannot tell":
        return f"The final test cannot tell {name} from the starting prompt: {basis}. {kept}"
    holds = f"{BEST} holds it." if verdict == "better" else kept
    return f"{name.capitalize()} is {verdict} than the starting prompt: {basis}. {holds}"


def _write(path: Path, summary: TuningSummary, state: TuningState, spend: str) -> None:
    candidates, best = summary.candidates, path / BEST
    # A prompt that the user has edited there since is theirs.
    if not best.exists() or best.read_bytes() == (path / candidates[0].file).read_bytes():
        write_whole(best, candidates[summary.best].prompt + "\n", replace=True)
    judged = [(it, it.points.mean or 0) for it in candidates if it.points]
    shown = state.leader
    write_page(
        "tuning.html",
        path / REPORT,
        replace=True,
        summary=summary,
        spend=spend,
        curve=[
            CurvePoint(it, max(mean for _, mean in judged[: n + 1]))
            for n, (it, _) in enumerate(judged)
        ],
        shown=shown,
        diff=shown and diff_lines(candidates[0].prompt, shown.prompt),
    )
    write_whole(path / SUMMARY, summary.model_dump_json(indent=2) + "\n", replace=True)
