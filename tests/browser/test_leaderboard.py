"""The pages of experiments/test_leaderboard.py."""

import json
import shutil
from contextlib import chdir
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sokoban_ladder import ModelSpec, evaluate, exam
from tests.support.model_play import model
from tests.support.pages import follow_every_link, nothing_is_cut_off
from tests.support.processes import sokoban
from tests.support.provider import Provider, Reply

SCRIPTED = ["random", "nudger", "pusher", "optimal"]
FOLDERS = ["apart", *SCRIPTED, "first", "second", "exam"]


@pytest.fixture(scope="module")
def comparison(tmp_path_factory):
    """Return the place of eight folders, and the JSON of their comparison into `board`."""
    place = tmp_path_factory.mktemp("leaderboard")
    with chdir(place), Provider() as provider:
        for name in SCRIPTED:
            evaluate(name, seeds=range(38, 44), out=name)
        for name in ("first", "second"):
            player = model(provider, f"Look.\n<b>Go</b> {name}.")
            evaluate(player, seeds=range(38, 43), out=name, label=name)
        evaluate("pusher", seeds=[7], out="apart")
        exam("pusher", puzzles=2, out="exam")
        return place, json.loads(sokoban("compare", *FOLDERS, "--out", "board", "--json").out)


@pytest.fixture
def board(comparison, monkeypatch):
    """Run the test beside the folders, and return the JSON of their comparison."""
    place, printed = comparison
    monkeypatch.chdir(place)
    return printed


@pytest.fixture
def moved(board):
    """Give every folder another name for the length of the test."""
    new_names = {folder: f"gone-{folder}" for folder in FOLDERS} | {"board": "sent"}
    for old, new in new_names.items():
        shutil.move(old, new)
    yield
    for old, new in new_names.items():
        shutil.move(new, old)


def test_six_players_are_ranked_and_equal_ones_share_a_rank(board):
    assert [(it["rank"], it["folder"]) for it in board["ranking"]] == [
        (1, "optimal"),
        (2, "first"),
        (2, "pusher"),
        (2, "second"),
        (5, "nudger"),
        (6, "random"),
    ]


def test_every_pair_is_compared_on_the_seeds_that_all_share(board):
    assert len(board["comparisons"]) == 15 and {it["figure"] for it in board["comparisons"]} == {
        "score"
    }
    assert board["comparisons"][-1]["needed"][1] is None and board["shared"] == 5


def test_folders_of_other_seeds_or_another_task_are_not_ranked(board):
    assert [it["folder"] for it in board["leftOut"] if "Not ranked" in it["why"]] == [
        "apart",
        "exam",
    ]


def test_a_comparison_is_never_overwritten(board):
    assert "exists already" in sokoban("compare", *SCRIPTED, "--out", "board", status=2).err


def test_the_reports_fit_every_medium_after_their_folders_have_moved(moved, open_page):
    for report in ("gone-exam", "gone-first", "sent"):
        page = open_page(Path(report, "report.html").resolve().as_uri())
        for width, media in ((390, "screen"), (718, "print"), (1280, "screen")):
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(media=media)
            assert nothing_is_cut_off(page), (report, width)


def test_no_link_is_dead_after_the_folders_have_moved(moved, open_page):
    page = open_page(Path("sent/report.html").resolve().as_uri())
    assert any("#tick=" in link for link in follow_every_link(page))


def test_eight_settings_fit_in_the_ranking(provider, open_page):
    provider.script = lambda _: Reply("No.")
    for number, (effort, board, reply) in enumerate(
        [("low", "game", "plan"), ("high", "rows", "moves")]
    ):
        spec = ModelSpec(
            f"openai/a-model-with-a-long-name-{number}",
            f"Plan the whole level in {number} steps, and check each push.",
            base_url=provider.url,
            effort=effort,
            temperature=number,
            max_tokens=5000 + number,
            extra_body={"seed": number},
        )
        exam(spec, puzzles=1, board=board, reply=reply, out=f"f{number}", label=f"run {number}")
    sokoban("compare", "f0", "f1", "--out", "c")
    page = open_page(Path("c/report.html").resolve().as_uri())
    assert page.locator(".settings").first.locator("span").count() >= 8
    for width, media in ((390, "screen"), (718, "print"), (1000, "screen")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(media=media)
        assert nothing_is_cut_off(page), width


def test_the_page_marks_where_two_prompts_differ(moved, open_page):
    page = open_page(Path("sent/report.html").resolve().as_uri())
    assert page.locator(".diff [data-sign='+']").all_text_contents() == ["+ <b>Go</b> second."]
    assert page.locator(".diff mark").all_text_contents() == ["first.", "second."]


def test_a_pair_says_what_would_settle_it_and_leads_to_a_replay(moved, open_page):
    page = open_page(Path("sent/report.html").resolve().as_uri())
    expect(page.locator(".pair").last).to_contain_text("An exam needs")
    page.get_by_role("heading", name="Every pair").click()
    page.locator(".chip").first.click()
    expect(page.locator(".policy")).to_have_text("random")
