"""What a tuning found: `summary.json`, `best.txt` and the report."""

from pathlib import Path
from typing import Literal, NamedTuple

from sokoban_ladder.common.files import write_whole
from sokoban_ladder.common.records import Record
from sokoban_ladder.evals.comparison import Verdict, compare
from sokoban_ladder.evals.diffs import diff_lines
from sokoban_ladder.evals.figures import ExamFigures, exam_figures_of
from sokoban_ladder.evals.folder import Folder
from sokoban_ladder.evals.intervals import Estimate
from sokoban_ladder.evals.metrics import sample_of
from sokoban_ladder.evals.report import write_page
from sokoban_ladder.evals.session import REPORT, SUMMARY
from sokoban_ladder.models.budget import Budget
from sokoban_ladder.tuning.notebook import FINAL, Candidate, Notebook

BEST = "best.txt"


class Outcome(Record):
    """`summary.json`. The `verdict` is null while the tuning is unfinished."""

    format: Literal["sokoban-ladder/tuning-summary"] = "sokoban-ladder/tuning-summary"
    version: Literal[1] = 1
    model: str
    coach: str
    verdict: Verdict | None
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
    before: ExamFigures | None
    after: ExamFigures | None
    confirm: list[str]


class Point(NamedTuple):
    """A judged candidate on the curve, with the most points of any so far."""

    candidate: Candidate
    best: float


def conclude(
    path: Path, notebook: Notebook, budget: Budget, confirm: list[str], is_over: bool
) -> Outcome:
    """The outcome, written to the folder. `is_over` is false if the tuning was stopped."""
    verdict: Verdict | None = "cannot tell" if is_over and not notebook.leader else None
    difference, figures = Estimate(), list[ExamFigures | None]([None, None])
    if notebook.pairs:
        samples = [sample_of(Folder(path / FINAL / name)) for name in ("start", "best")]
        found = compare(samples[0], samples[1])
        verdict, difference, figures = (
            found.verdict,
            found.difference,
            [*map(exam_figures_of, samples)],
        )
    outcome = Outcome(
        model=notebook.player.policy,
        coach=notebook.coach.policy,
        verdict=verdict,
        difference=difference,
        pairs=notebook.pairs or 0,
        sentence=_sentence(notebook, verdict, difference),
        finalist=notebook.finalist,
        best=(notebook.finalist or 0) if verdict == "better" else 0,
        steps=notebook.steps,
        ending=notebook.ending if is_over else "",
        requests=int(budget.spent.requests),
        total_tokens=int(budget.spent.tokens),
        dollars=budget.dollars,
        candidates=notebook.candidates,
        before=figures[0],
        after=figures[1],
        confirm=confirm if verdict == "better" else [],
    )
    _write(path, outcome, notebook, budget.in_words)
    return outcome


def _sentence(notebook: Notebook, verdict: Verdict | None, difference: Estimate) -> str:
    kept = f"{BEST} holds the starting prompt."
    if verdict is None:
        return f"The tuning is unfinished, and has no verdict. {kept}"
    if not notebook.pairs:
        return f"No candidate came through training and choosing, so none was tested. {kept}"
    size = f"{difference.mean:+.2f} points a puzzle"
    if difference.low is not None and difference.high is not None:
        size += f" ({difference.low:+.2f} to {difference.high:+.2f})"
    name, basis = f"candidate {notebook.finalist}", f"{size} on {notebook.pairs:,} new puzzles"
    if verdict == "cannot tell":
        return f"The final test cannot tell {name} from the starting prompt: {basis}. {kept}"
    holds = f"{BEST} holds it." if verdict == "better" else kept
    return f"{name.capitalize()} is {verdict} than the starting prompt: {basis}. {holds}"


def _write(path: Path, outcome: Outcome, notebook: Notebook, spend: str) -> None:
    candidates, best = outcome.candidates, path / BEST
    # A prompt that the user has edited there since is theirs.
    if not best.exists() or best.read_bytes() == (path / candidates[0].file).read_bytes():
        write_whole(best, candidates[outcome.best].prompt + "\n", replace=True)
    judged = [(it, it.points.mean or 0) for it in candidates if it.points]
    shown = notebook.leader
    write_page(
        "tuning.html",
        path / REPORT,
        replace=True,
        outcome=outcome,
        spend=spend,
        curve=[
            Point(it, max(mean for _, mean in judged[: n + 1])) for n, (it, _) in enumerate(judged)
        ],
        shown=shown,
        diff=shown and diff_lines(candidates[0].prompt, shown.prompt),
    )
    write_whole(path / SUMMARY, outcome.model_dump_json(indent=2) + "\n", replace=True)
