"""The CSVs agree with the summary and with the page."""

from contextlib import chdir
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import pytest

from sokoban_ladder import evaluate, exam
from sokoban_ladder.reports.tables import tables_of
from sokoban_ladder.tasks.puzzle_series import puzzle_of
from sokoban_ladder.tasks.registry import TASKS
from tests.support.data import ROOT, csv_rows


@pytest.fixture(scope="module")
def evaluation(tmp_path_factory):
    """Return the summary and the tables of `nudger` on a collection of eight levels."""
    with chdir(tmp_path_factory.mktemp("tables")):
        Path("levels").write_text("".join(f"; {n}\n{puzzle_of(0, n)}\n\n" for n in range(8)))
        return SimpleNamespace(
            summary=evaluate("nudger", levels="levels", out="e").summary,
            levels=csv_rows("e/levels.csv"),
            episodes=csv_rows("e/episodes.csv"),
            mistakes=csv_rows("e/mistakes.csv"),
        )


def test_a_collection_keeps_its_order(evaluation):
    levels, episodes = evaluation.levels, evaluation.episodes
    assert [it["title"] for it in levels] == [it["title"] for it in episodes] == [*"01234567"]


def test_the_table_of_levels_gives_the_summarys_figures(evaluation):
    summary, levels, episodes = evaluation.summary, evaluation.levels, evaluation.episodes

    def total(*columns):
        return sum(float(it[column]) for it in levels for column in columns)

    assert summary.score.mean == total("points") / 8 == fmean(int(it["score"]) for it in episodes)
    assert summary.best_share_by_chance.mean == pytest.approx(
        total("bestByChance") / total("best", "slow", "fatal")
    )
    assert summary.baselines["pusher"].solve_rate.count == [
        it["pusherSolved"] for it in levels
    ].count("True")


def test_the_table_of_mistakes_gives_each_findings_rate(evaluation):
    summary, episodes = evaluation.summary, evaluation.episodes
    for finding in summary.diagnosis:
        count = sum(int(it["count"]) for it in evaluation.mistakes if it["kind"] == finding.kind)
        assert finding.rate == count / sum(int(it[finding.unit]) for it in episodes)


def test_the_manual_names_every_column():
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
