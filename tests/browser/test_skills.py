"""The pages of tasks/test_skills.py."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sokoban_ladder import ModelSpec, skills
from sokoban_ladder.common.errors import InputError
from tests.support.pages import PHONE, nothing_is_cut_off
from tests.support.processes import sokoban
from tests.support.provider import Reply
from tests.support.skill_players import answer, lacking


def test_a_wrong_answer_is_drawn_over_the_right_one_and_folders_compare(provider, open_page):
    flawed = lacking("follow", lambda it: answer(it, pushes=False))
    provider.script = lambda it: Reply(
        json.dumps(flawed(json.loads(it.messages[0]["content"].partition("\n\n")[0])))
    )
    skills(ModelSpec("openai/x", base_url=provider.url), puzzles=15, out="s")
    skills("optimal", puzzles=15, out="best", board="image")
    said = sokoban("compare", "s", "best").out
    assert "optimal is better than openai/x" in said and "Following moves: +100.0%" in said
    with pytest.raises(InputError, match="optimal or random"):
        skills("pusher", out="p")

    page = open_page(Path("s/report.html").resolve().as_uri(), **PHONE)
    expect(page.locator("main")).to_contain_text("most often with walking through a crate")
    assert nothing_is_cut_off(page)
    page.select_option(".filter select", "wrong")
    expect(page.locator(".sortable tbody tr:visible")).to_have_count(15)
    page.get_by_role("link", name="follow 3", exact=True).click()
    expect(page.locator(".side").first.locator(".said")).to_have_count(5)
    assert nothing_is_cut_off(page)
