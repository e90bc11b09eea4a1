"""This module writes a tuning's report, with its chart of the search."""

from math import inf
from pathlib import Path

from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.reports.charts import write_charts
from sokoban_ladder.reports.diffs import diff_lines
from sokoban_ladder.reports.pages import CHARTS, REPORT, write_page
from sokoban_ladder.tasks.display import Axis, Chart, Curve, Point
from sokoban_ladder.tuning.state import Candidate, mean_points
from sokoban_ladder.tuning.tuning_summary import TuningSummary


def write_tuning_page(
    folder: Path,
    summary: TuningSummary,
    *,
    leader: Candidate | None,
    spent: str,
    final_exams: list[Snapshot],
) -> None:
    """Write the HTML report of the prompt-tuning run in `folder`.

    The page shows how `leader`, the best rewritten prompt, differs from the starting prompt.
    `spent` is the cost in words. `final_exams` holds those two prompts' results in the final test,
    if it has been run.
    """
    charts = [] if summary.stale else [_search_chart(summary)]
    write_page(
        "tuning.html",
        folder / REPORT,
        replace=True,
        summary=summary,
        spend=spent,
        tested=final_exams,
        charts=write_charts(charts, folder / CHARTS, folder / REPORT),
        shown=leader,
        diff=diff_lines(summary.candidates[0].prompt, leader.prompt) if leader else None,
    )


def _search_chart(summary: TuningSummary) -> Chart:
    """Return a chart of the prompts' scores over the steps of a prompt-tuning run.

    Each scored prompt is a dot, and a line follows the best score so far.
    """
    judged = [candidate for candidate in summary.candidates if candidate.points]
    dots = []
    line: list[tuple[float, float]] = []
    best = -inf
    for candidate in sorted(judged, key=lambda candidate: candidate.step):
        assert candidate.points
        dots.append(Point(candidate.step, candidate.points, f"candidate {candidate.number}"))
        if line:  # it stays level up to this step, like a stair
            line.append((candidate.step, best))
        best = max(best, mean_points(candidate))
        line.append((candidate.step, best))
    curves = []
    if judged:
        line.append((summary.steps, best))
        curves.append(Curve("each judged candidate, and the best so far", 0, dots, line))
    return Chart("search", Axis("step", (0, 1), "{x:.0f}"), Axis("points a puzzle", (0, 1)), curves)
