"""The viewer names the right crate, keeps the focus, and fits a phone."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sokoban_ladder import Board, ModelSpec, load_replay, run, solve
from sokoban_ladder.runs.finished_run import Run
from sokoban_ladder.runs.transcript_replies import page_with_replies
from tests.support.data import SHARED
from tests.support.games import scripted_episode
from tests.support.pages import PHONE, at_tick, cells, go_to, tick_of, touch
from tests.support.provider import Reply, like_pusher

TURNED = {"viewport": {"width": 640, "height": 360}, "has_touch": True}
WIDE = "#" * 24 + "\n#@ $" + " " * 18 + ".#\n#" + " " * 22 + "#\n" + "#" * 24


@pytest.fixture(scope="module", autouse=True)
def pushers():
    return Run(scripted_episode("pusher", 42))


@pytest.fixture
def show(open_page):
    def shown(played, **options):
        Path("page.html").write_text(page_with_replies(played)[0], encoding="utf-8")
        page = open_page(Path("page.html").resolve().as_uri() + "#tick=0", **options)
        at_tick(page, 0)
        return page

    return shown


def fatal_ticks(played):
    return [it.fatal_tick for it in played.analysis.levels if it.fatal_tick]


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared data")
def test_best_pushes_has_the_numbers_that_the_card_uses(show):
    page = show(load_replay(SHARED / "league" / "replays" / "pusher-7-relaxed.replay"))
    go_to(page, 426)
    named = re.findall(r"crate (\d)", page.inner_text(".detail").partition("Best was")[2])
    page.get_by_role("button", name="Best pushes").click()
    under = [page.text_content(f'.crate[data-cell="{it}"] text') for it in cells(page, ".arrow")]
    assert named and under == named


def test_a_fallbacks_turn_says_why_and_its_loss_is_marked(provider, show, pushers):
    provider.script = lambda _: Reply("No.")
    page = show(run(ModelSpec("openai/x", base_url=provider.url), seed=42, fallback="pusher"))
    go_to(page, 1)
    expect(page.locator(".detail")).to_contain_text("No plan could be read; the fallback solver")
    page.locator(".marker[data-kind=fatal]").first.click()
    assert tick_of(page) == fatal_ticks(pushers)[0]
    expect(page.locator(".detail")).to_contain_text("The fallback's push was fatal")
    expect(page.locator("#scoreboard")).to_contain_text("the fallback's fatal push at")


def test_the_winning_line_wins_in_the_moves_that_were_left(show):
    Path("level").write_text(
        "##########|# #      #|# . #. # #|#    .$ ##|#  #  #  #|"
        "# #@$ #  #|## $     #|# $   #. #|#   #    #|##########"
    )
    board = Board.from_xsb(Path("level").read_text())
    by_pushes, by_moves = (solve(board, it).moves for it in ("pushes", "moves"))
    assert by_moves <= 60 < by_pushes
    played = run(lambda _: {"actions": [{"do": "moves", "seq": "D"}]}, levels="level", turns=3)
    page = show(played)
    page.keyboard.press("w")
    page.keyboard.press("End")
    expect(page.locator("#card")).to_contain_text(f"{by_moves} moves, the fewest")
    expect(page.locator(".headline")).to_have_text("Solved")


def test_a_scroll_from_the_scrubber_keeps_the_tick_and_a_drag_moves_it(show, pushers):
    page = show(pushers, **PHONE)
    page.locator(".segments").scroll_into_view_if_needed()
    box, top = page.locator(".segments").bounding_box(), page.evaluate("scrollY")
    touch(page, box["x"] + 200, box["y"] + 20, 3, -120)
    page.wait_for_function(f"scrollY > {top}")
    assert tick_of(page) == 0
    page.evaluate("scrollTo(0, 0)")
    page.locator(".segments").scroll_into_view_if_needed()
    box = page.locator(".segments").bounding_box()
    touch(page, box["x"] + 100, box["y"] + 20, 80, 2)
    page.wait_for_function("board.dataset.tick > 0")


@pytest.mark.parametrize("screen", [PHONE, TURNED], ids=["upright", "turned"])
def test_play_and_a_whole_fatal_card_are_on_the_first_screen(provider, show, screen):
    provider.script = lambda call: like_pusher(call, say="I think that this will do. " * 5)
    played = run(ModelSpec("openai/x", base_url=provider.url), seed=42, out="out")
    page = show(played, **screen)
    for tick in fatal_ticks(played):
        go_to(page, tick)
        for part in ("#board", "#card", ".transport .primary"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    sizes = page.eval_on_selector_all(
        "#viewer button",
        "all => all.map(it => Math.min(it.offsetWidth, it.offsetHeight))",
    )
    assert min(sizes) >= 44


@pytest.mark.parametrize("screen", [PHONE, TURNED], ids=["upright", "turned"])
def test_a_wide_level_uses_the_screen_and_has_labels_that_can_be_read(show, screen):
    Path("level").write_text(WIDE)
    page = show(run("pusher", levels="level", seed=1), **screen)
    assert page.locator(".ground").bounding_box()["width"] > 0.94 * screen["viewport"]["width"]
    for label in (".coordinate", ".crate text"):
        assert page.locator(label).first.bounding_box()["height"] >= 10


def test_keys_keep_to_what_has_the_focus(provider, show):
    provider.script = lambda call: Reply(like_pusher(call).text, reasoning="Hm.")
    played = run(ModelSpec("openai/x", base_url=provider.url), seed=42, out="out")
    page = show(played)
    page.get_by_text("Thinking").first.press(" ")
    expect(page.locator("details").first).to_have_attribute("open", "")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()

    go_to(page, fatal := fatal_ticks(played)[0])
    page.get_by_role("button", name="Best pushes").press("Enter")
    expect(page.locator("#card button:focus")).to_have_count(1)
    page.keyboard.press("Enter")
    at_tick(page, fatal)
    for key in ("w", "End"):
        page.keyboard.press(key)
    expect(page.locator(".headline")).to_have_text("Solved")
    page.keyboard.press("Escape")
    at_tick(page, fatal)


def test_a_mark_shows_under_the_cog(show):
    Path("level").write_text("######\n#+   #\n# $  #\n#    #\n######")
    page = show(run("optimal", levels="level", seed=1))
    mark, cog = (page.locator(it).bounding_box() for it in (".under-cog", ".cog .body"))
    assert mark["width"] > 1.25 * cog["width"]
    go_to(page, 1)
    expect(page.locator(".under-cog")).to_have_count(0)
