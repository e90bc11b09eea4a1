"""The pages of tasks/test_horizon.py."""

import json
from pathlib import Path

from playwright.sync_api import expect

from sokoban_ladder import AgentReply, horizon
from tests.support.chance_players import logistic, player
from tests.support.pages import PHONE, nothing_is_cut_off
from tests.support.processes import sokoban


def test_the_report_and_the_comparison(open_page):
    def costing(truth):
        play = player(logistic(truth, 4))
        return lambda it: AgentReply(play(it), output_tokens=100 * truth, dollars=truth / 100)

    for puzzles, truth in ((48, 3), (56, 12)):
        horizon(costing(truth), puzzles=puzzles, out=f"h{truth}", label="one")
    horizon(lambda _: "No.", puzzles=48, out="none", label="none")
    board = json.loads(sokoban("compare", "none", "h3", "h12", "--out", "c", "--json").out)
    assert [it["folder"] for it in board["ranking"]] == ["h12", "h3", "none"]
    assert [it["verdict"] for it in board["comparisons"]] == ["better"] * 3
    assert "For none, 100% of the replies were unusable" in board["comparisons"][0]["sentence"]

    page = open_page(Path("h12/report.html").resolve().as_uri(), **PHONE)
    expect(page.locator(".chart").first).to_contain_text("looks 4 ahead")
    assert nothing_is_cut_off(page)
    page.locator(".wall .solved a").first.click()
    expect(page.locator(".side").first).to_contain_text("Played: solved")
    page.go_back()
    page.select_option(".filter select", "stopped short")
    page.locator(".sortable tr:visible a").first.click()
    expect(page.locator(".side").first).to_contain_text("of 4 crates on marks.")
