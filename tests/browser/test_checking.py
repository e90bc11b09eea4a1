"""The pages of analysis/test_checking.py."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from sokoban_ladder import (
    ModelSpec,
    horizon,
    run,
)
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.experiments.folder_words import FolderWords
from sokoban_ladder.experiments.snapshot import Snapshot
from tests.support.boards import BOARD, hall
from tests.support.data import csv_rows
from tests.support.pages import PHONE, nothing_is_cut_off
from tests.support.provider import Reply
from tests.support.undecided import ASTRAY, EASY, work_limit


def test_a_push_that_the_solver_gave_up_on_is_shown_without_a_verdict(open_page):
    Path("own").write_text("\n".join(EASY))
    with work_limit():
        horizon(lambda _: ASTRAY, levels="own", out="h")
    page = open_page(Path("h/report.html").resolve().as_uri())
    page.locator("a[href^='puzzle.html']").first.click()
    played = page.locator(".side").first
    expect(played.locator("h2").first).to_have_text("Played: undecided")
    last_push = played.locator(".move.push").last
    expect(last_push).to_have_attribute("title", "push that the solver could not judge")


def test_anyones_levels_are_asked_as_they_were_drawn(provider, open_page):
    large, solution = hall(12)
    lost = "#####\n#@ $#\n#.  #\n#####"
    Path("own").write_text(f"; Small\n{BOARD}\n\n; Hall\n{large}\n\n; Lost\n{lost}\n")
    provider.script = lambda call: Reply(solution if len(call.observation["boxes"]) > 1 else "RR")
    model = ModelSpec("openai/x", base_url=provider.url)
    summary = horizon(model, levels="own", out="h", concurrency=1).summary
    assert [call.observation["board"] for call in provider.calls] == [
        BOARD.split("\n"),
        large.split("\n"),
    ]
    said = FolderWords(Snapshot(Folder(Path("h")))).headline
    assert summary.fitted_boards == 2 and "It solved 1 of 2 boards." in said
    assert [(it["title"], it["pushes"], it["failure"]) for it in csv_rows("h/puzzles.csv")] == [
        ("Small", "3", "stopped_short"),
        ("Hall", "12", ""),
    ]
    Path("own").write_text(f"; Hall\n{large}\n\n; Small\n{BOARD}")
    assert horizon(model, levels="own", out="h").summary.puzzles == len(provider.calls) == 2
    Path("own").write_text(BOARD)
    with pytest.raises(InputError, match="the levels differ"):
        horizon(model, levels="own", out="h")

    for title, size in (("Small", "700 500"), ("Hall", "2500 500")):
        page = open_page(Path("h/report.html").resolve().as_uri(), **PHONE)
        page.get_by_role("link", name=title).click()
        expect(page.locator(".side")).to_have_count(2)
        expect(page.locator(".board").first).to_have_attribute("viewBox", f"0 0 {size}")
        assert nothing_is_cut_off(page)
    run("optimal", levels="own", out="r")
    page = open_page(Path("r/replay.html").resolve().as_uri())
    expect(page.locator("svg.board").first).to_have_attribute("viewBox", "0 0 700 500")
