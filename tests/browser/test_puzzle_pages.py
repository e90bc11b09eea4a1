"""From an exam's report to a puzzle and back, and a puzzle on the command line."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sokoban_ladder import ModelSpec, exam
from tests.support.pages import PHONE, nothing_is_cut_off
from tests.support.processes import sokoban
from tests.support.provider import Reply, failure, in_order, like_pusher

HOSTILE = "my secret </script><img src=x onerror='window.hacked=1'>"


@pytest.fixture
def folder(provider):
    provider.script = in_order(Reply(HOSTILE), Reply(), failure(400), then=like_pusher)
    exam(ModelSpec("openai/x", base_url=provider.url), puzzles=12, out="e", concurrency=1)
    return Path("e").resolve()


@pytest.mark.parametrize("screen", [{}, PHONE], ids=["wide", "phone"])
def test_from_the_report_to_a_puzzle_and_back(folder, open_page, screen):
    page = open_page((folder / "report.html").as_uri(), **screen)
    rows = page.locator(".sortable tbody tr:visible")
    expect(rows).to_have_count(12)
    page.select_option(".filter select", "Error")
    expect(rows).to_have_text(["puzzle 1 Error: the provider gave no answer (HTTP 400)"])
    page.select_option(".filter select", "Unusable replies")
    expect(rows.locator("a")).to_have_text(["puzzle 0"])
    page.select_option(".filter select", "")
    page.get_by_role("button", name="Points").click()
    points = [int(it) for it in rows.locator("[data-label=points]").all_text_contents()]
    assert len(set(points)) > 1 and points in (sorted(points), sorted(points, reverse=True))
    assert nothing_is_cut_off(page)

    page.get_by_role("link", name="puzzle 5", exact=True).click()
    found = json.loads((folder / "puzzles/puzzle-5/record.json").read_text())["analysis"]
    expect(page.locator(".side h2")).to_contain_text(
        [f"Played: {found['points']} point", f"Best: {found['most']} points"]
    )
    first_fault = min(finding["examples"][0]["tick"] for finding in found["diagnosis"])
    expect(page.locator("output")).to_contain_text(f"Move {first_fault} of")
    page.keyboard.press("Home")
    page.get_by_role("button", name="Next").click()
    expect(page.locator("output")).to_contain_text("Move 1 of")
    assert nothing_is_cut_off(page)
    page.get_by_role("link", name="The report").click()
    expect(page.locator("#puzzle-5")).to_be_in_viewport()
    assert [int(it) for it in rows.locator("[data-label=points]").all_text_contents()] == points

    page.locator(".examples a").first.click()
    expect(page.locator(".side")).to_have_count(2)
    page.goto((folder / "puzzle.html").as_uri() + "?task=../../x")
    expect(page.locator("body")).to_contain_text("no such puzzle")


def test_view_and_analyze_take_a_puzzle(folder, open_page):
    assert "The best turn earns" in sokoban("analyze", "e/puzzles/puzzle-3").out
    assert "was not played" in sokoban("view", "e/puzzles/puzzle-1", status=2).err
    assert "reveal the prompt" in sokoban("view", "e/puzzles/puzzle-0", "--out", "p.html").err
    page = open_page(Path("p.html").resolve().as_uri())
    expect(page.locator(".side").first).to_contain_text(HOSTILE)
    assert page.evaluate("window.hacked") is None
    for script in folder.glob("puzzles/*/puzzle.js"):
        assert script.stat().st_size < 6000 and "my secret" not in script.read_text()
