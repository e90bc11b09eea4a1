"""The pages of experiments/test_study.py."""

import json
import shutil
from contextlib import chdir
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from sokoban_ladder import ModelSpec, exam
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.experiments.leaderboard import leaderboard
from tests.support.data import csv_rows
from tests.support.pages import PHONE, nothing_is_cut_off
from tests.support.processes import sokoban
from tests.support.provider import Provider, Reply, like_pusher


def needs_the_hints(call):
    is_helped = '"board"' in call.messages[0]["content"] and "pushes_available" in call.system
    return like_pusher(call) if is_helped else Reply("Hm." if call.body["model"] == "m0" else "U")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Play thirty exams, and compare them by the form of the board into the folder `c`."""
    place = tmp_path_factory.mktemp("study")
    names = []
    with chdir(place), Provider(needs_the_hints) as provider:
        for model, effort, board in product(range(5), ["low", "high", None], ["rows", "game"]):
            names.append(f"runs/a-long-name-of-a-study/{model}-{effort}-{board}")
            spec = ModelSpec(f"openai/m{model}", "Go.", base_url=provider.url, effort=effort)
            exam(spec, puzzles=6, board=board, out=names[-1], price="1,10", label=names[-1])
        shutil.rmtree(f"{names[3]}/puzzles/puzzle-0")
        printed = sokoban("compare", *names, "--by", "board", "--out", "c").out
    return SimpleNamespace(place=place, folders=names, printed=printed)


@pytest.fixture(autouse=True)
def _beside_the_study(study, _in_scratch_folder, monkeypatch):
    monkeypatch.chdir(study.place)


def test_thirty_folders_are_one_table(study):
    said = study.printed
    assert len(said.splitlines()) <= 60 and said.count("openai/m") == 30
    assert said.startswith("None of the 30 players is shown to beat another.")
    assert ["Rank", "Player", "Model", "Effort", "Board"] in [
        line.split()[:5] for line in said.splitlines()
    ]
    assert "board game against rows: " in said and "over 15 pairs of folders" in said


def test_the_csvs_have_every_folder_with_its_settings_and_every_pair():
    rows = csv_rows("c/report-files/ranking.csv")
    assert [row["board"] for row in rows] == ["game"] * 15 + ["rows"] * 15
    assert {(row["prompt"], row["reply"], row["puzzleSet"]) for row in rows} == {
        ("Go.", "plan", "needs-a-plan v1")
    }
    assert {(row["model"], row["outputTokens"]) for row in rows if row["unusable"] == "1.0"} == {
        ("openai/m0", "20.0")
    }
    assert len(csv_rows("c/report-files/pairs.csv")) == 435


def test_each_value_of_a_setting_is_compared_with_the_first(study):
    found = json.loads(sokoban("compare", *study.folders[:6], "--by", "effort", "--json").out)
    assert [(it["baseline"], it["candidate"], it["groups"]) for it in found["effects"]] == [
        ("low", "high", 2),
        ("low", "unset", 2),
    ]
    assert [it["againstNext"] for it in found["ranking"]][-2:] == ["cannot tell", None]


def test_a_setting_that_no_pair_differs_in_is_refused(study):
    with pytest.raises(InputError, match="differ in reply and in nothing else"):
        leaderboard([*map(Path, study.folders)], by="reply")


def test_the_page_of_thirty_folders_fits_any_screen(open_page):
    for screen in ({}, PHONE):
        page = open_page(Path("c/report.html").resolve().as_uri(), **screen)
        expect(page.locator(".ranking tbody tr")).to_have_count(30)
        expect(page.locator(".pair").first).to_be_hidden()
        page.get_by_text("The first player against the next 5").click()
        assert nothing_is_cut_off(page)


def test_a_chart_of_thirty_folders_has_a_colour_for_a_model_and_a_panel_for_a_board(open_page):
    page = open_page(Path("c/report.html").resolve().as_uri())
    chart = page.locator(".chart[aria-label*='by dollars']")
    expect(chart.locator(".mark")).to_have_count(30)
    expect(chart.locator(".axes")).to_have_count(2)
    legend = chart.locator(".legend text").all_text_contents()
    assert sorted(legend[:5]) == [f"openai/m{number}" for number in range(5)]
    assert legend[5:] == ["effort unset", "effort low", "effort high"]


def test_thirty_folders_print_on_a_few_pages(open_page):
    pdf = open_page(Path("c/report.html").resolve().as_uri()).pdf()
    assert 0 < pdf.count(b"/Type /Page\n") <= 8
