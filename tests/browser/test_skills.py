"""The pages of tasks/test_skills.py."""

import json

import pytest
from playwright.sync_api import expect

from sokoban_ladder import ModelSpec, skills
from tests.support.data import csv_rows
from tests.support.pages import PHONE, nothing_is_cut_off
from tests.support.processes import sokoban
from tests.support.provider import Provider, Reply
from tests.support.skill_players import answer, lacking


@pytest.fixture(scope="module")
def walks_through_crates(tmp_path_factory):
    """Return the folder of a model that follows moves as if no crate were in the way."""
    flawed = lacking("follow", lambda seen: answer(seen, pushes=False))

    def script(call):
        question = json.loads(call.messages[0]["content"].partition("\n\n")[0])
        return Reply(json.dumps(flawed(question)))

    folder = tmp_path_factory.mktemp("skills") / "s"
    with Provider(script) as provider:
        skills(ModelSpec("openai/x", base_url=provider.url), puzzles=15, out=folder)
    return folder


def test_skills_are_compared_one_by_one(walks_through_crates):
    skills("optimal", puzzles=15, out="best", board="image")
    said = sokoban("compare", walks_through_crates, "best", "--out", "c").out
    (pair,) = csv_rows("c/report-files/pairs.csv")
    assert (pair["readVerdict"], pair["followVerdict"]) == ("cannot tell", "better")
    assert "on the 15 puzzles (45 questions)" in said
    assert (walks_through_crates / "charts/by-skill.pdf").is_file()
    assert "optimal is better than openai/x" in said and "Following moves: +100.0%" in said


def test_a_wrong_answer_is_drawn_over_the_right_one(walks_through_crates, open_page):
    page = open_page((walks_through_crates / "report.html").as_uri(), **PHONE)
    expect(page.locator("main")).to_contain_text("most often with walking through a crate")
    assert nothing_is_cut_off(page)
    page.select_option(".filter select", "wrong")
    expect(page.locator(".sortable tbody tr:visible")).to_have_count(15)
    page.select_option(".filter [name=group]", "read")
    expect(page.locator(".filter output")).to_have_text("0 of 45")
    page.select_option(".filter select", "right")
    expect(page.locator(".filter output")).to_have_text("15 of 45")
    page.select_option(".filter select", "wrong")
    page.select_option(".filter [name=group]", "follow")
    page.get_by_role("link", name="follow 3", exact=True).click()
    expect(page.locator(".side").first.locator(".said")).to_have_count(5)
    assert nothing_is_cut_off(page)
