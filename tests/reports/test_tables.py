"""The CSVs agree with the summary and with the page."""

from pathlib import Path
from statistics import fmean

import pytest

from sokoban_ladder import evaluate, exam
from sokoban_ladder.reports.tables import tables_of
from sokoban_ladder.tasks.exam_puzzles import puzzle_of
from sokoban_ladder.tasks.registry import TASKS
from tests.support.data import ROOT, csv_rows


def test_a_collection_keeps_its_order_and_the_csvs_give_the_figures():
    Path("levels").write_text("".join(f"; {n}\n{puzzle_of(0, n)}\n\n" for n in range(8)))
    summary = evaluate("nudger", levels="levels", out="e").summary
    levels, episodes = csv_rows("e/levels.csv"), csv_rows("e/episodes.csv")
    assert [it["title"] for it in levels] == [it["title"] for it in episodes] == [*"01234567"]

    def total(*columns):
        return sum(float(it[column]) for it in levels for column in columns)

    assert summary.score.mean == total("points") / 8 == fmean(int(it["score"]) for it in episodes)
    assert summary.best_share_by_chance.mean == pytest.approx(
        total("bestByChance") / total("best", "slow", "fatal")
    )
    assert summary.baselines["pusher"].solve_rate.count == [
        it["pusherSolved"] for it in levels
    ].count("True")
    for finding in summary.diagnosis:
        count = sum(
            int(it["count"]) for it in csv_rows("e/mistakes.csv") if it["kind"] == finding.kind
        )
        assert finding.rate == count / sum(int(it[finding.unit]) for it in episodes)

    manual = (ROOT / "docs" / "files.md").read_text(encoding="utf-8")
    tables = (table for task in TASKS.values() for table in tables_of(task).values())
    columns = {it for table in tables for it in table if not it.startswith("unusable")}
    assert [it for it in columns if f"`{it}`" not in manual] == []


def test_the_table_of_mistakes_adds_up_to_the_page():
    replies = iter(["No.", "No.", "No."])
    summary = exam(lambda _: next(replies, "URDL"), puzzles=12, out="e").summary
    for finding in summary.diagnosis:
        rows = [row for row in csv_rows("e/mistakes.csv") if row["kind"] == finding.kind]
        assert sum(float(row["points"]) for row in rows) == pytest.approx(finding.points, abs=0.01)
    assert "unusable_reply" in {finding.kind for finding in summary.diagnosis}
