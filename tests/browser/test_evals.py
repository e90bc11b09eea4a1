import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.data import csv_rows
from tests.support.eval_command import scores, summary
from tests.support.pages import tick_of
from tests.support.processes import sokoban


def test_a_collection_is_paired_by_content_and_its_titles_stay_text(open_page):
    a, b = "#####\n#@$.#\n#####\n", "######\n#@ $.#\n######\n"
    Path("one").write_text(f"=1+1 <img src=x>\n{a}\nCafé\n{b}\nAgain\n{a}", encoding="utf-8")
    Path("two").write_text(f"{b}\n{a.replace('#' * 5, '5#')}")
    for name in ("one", "two"):
        assert summary("--levels", name, "--out", f"e-{name}")["episodes"] == 2
    assert {it["title"] for it in csv_rows("e-one/levels.csv")} == {"'=1+1 <img src=x>", "Café"}
    (found,) = json.loads(sokoban("compare", "e-one", "e-two", "--json").out)["comparisons"]
    assert (found["pairs"], found["verdict"], found["score"]["mean"]) == (2, "cannot tell", 0)
    expect(
        open_page(Path("e-one/report.html").resolve().as_uri()).locator(".sortable")
    ).to_contain_text("<img src=x>")


@pytest.fixture(scope="module")
def two_evaluations(tmp_path_factory):
    """Return the place of `pusher`'s folder and `optimal`'s, and the summary of `optimal`."""
    place = tmp_path_factory.mktemp("evaluations")
    summary("--seeds", "38..43", "--out", "a", cwd=place)
    return place, summary("--seeds", "38..44", "--out", "b #1", "--policy", "optimal", cwd=place)


@pytest.fixture
def best(two_evaluations, monkeypatch):
    """Run the test beside the two folders, and return the summary of `optimal`."""
    place, optimals_summary = two_evaluations
    monkeypatch.chdir(place)
    return optimals_summary


def test_optimal_scores_its_own_baseline(best):
    assert best["score"]["mean"] == best["baselines"]["optimal"]["score"]["mean"]
    assert best["perfectShare"]["mean"] == 1


def test_a_comparison_gives_a_verdict_and_leads_to_the_winners_replay(best, open_page):
    report = json.loads(sokoban("compare", "a", "b #1", "--json").out)
    assert [(it["verdict"], it["unpaired"]) for it in report["comparisons"]] == [("better", 1)]
    assert "pusher is worse than optimal" in sokoban("compare", "b #1", "a").out

    page = open_page(Path(report["report"]).resolve().as_uri())
    page.locator(".chip.solved").first.click()
    expect(page.locator(".policy")).to_have_text("optimal")


def test_the_table_of_episodes_sorts_and_opens_a_replay_at_its_fatal_push(best, open_page):
    page = open_page(Path("a/report.html").resolve().as_uri())
    page.get_by_role("button", name="Score").click()
    shown = page.locator(".sortable td:nth-child(2)").all_text_contents()
    assert shown == [f"{score:,}" for score in sorted(scores("a").values())]
    page.locator("tr", has_text="seed 42").locator("td").nth(1).click()
    expect(page.locator(".policy")).to_have_text("pusher")
    assert tick_of(page) == 161
