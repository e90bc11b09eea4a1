"""The reports' charts and links, in a real browser."""

import json
import shutil
from contextlib import chdir
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from sokoban_ladder import AgentReply, ModelSpec, evaluate, exam, horizon, skills
from sokoban_ladder.experiments.leaderboard import leaderboard
from sokoban_ladder.reports.leaderboard_page import write_leaderboard
from sokoban_ladder.reports.pages import page_for
from tests.support.chance_players import logistic, player
from tests.support.data import read_json
from tests.support.pages import PHONE, follow_every_link, nothing_is_cut_off
from tests.support.provider import Reply, failure

LONG = "a-maker/" + "a-very-long-name-" * 4
LABELS = {"a": f"{LONG}$1$", "b": f"{LONG}<b>\u68cb", "none": "_mute"}
MARKS = """chart => [...chart.querySelectorAll(".mark")].map((mark) => {
  const use = mark.querySelector("use");
  const at = new DOMPoint(use.x.baseVal.value, use.y.baseVal.value);
  const { x, y } = at.matrixTransform(use.parentNode.getScreenCTM());
  const look = use.getAttribute("href") && getComputedStyle(use).stroke;
  const shape = chart.querySelector(use.getAttribute("href")).getAttribute("d");
  const sides = shape.match(/[LC]/g).length;
  return { words: mark.querySelector("title").textContent, x, y, look: `${look} ${sides}` };
})"""
TICKS = """(chart, side) => [...chart.querySelectorAll(`.${side}tick`)].map((tick) => {
  const box = tick.querySelector("use").getBoundingClientRect();
  return [tick.textContent.trim(), box[side] + box[side === "x" ? "width" : "height"] / 2];
})"""


def uri(path):
    return Path(path).resolve().as_uri()


def reading(chart, side, pixel, scale=lambda value: value):
    """What a reader takes from the ticks, on the axis's own scale."""
    words, pixels = zip(*chart.evaluate(TICKS, side), strict=True)
    values = [
        scale(float(word.strip("$%").replace(",", "").replace("\u2212", "-"))) for word in words
    ]
    return np.polyval(np.polyfit(pixels, values, 1), pixel)


def compared(*folders, out="c"):
    write_leaderboard(Path(out, "report.html"), board := leaderboard([*map(Path, folders)]))
    return board


def costing(truth, dollars):
    play = player(logistic(truth, 4))
    return lambda seen: AgentReply(play(seen), output_tokens=100 * truth, dollars=dollars)


@pytest.fixture(scope="module")
def three_horizons(tmp_path_factory):
    """Return the place of three horizons that are compared in `c`, and each label's result."""
    place = tmp_path_factory.mktemp("horizons")
    with chdir(place):
        horizon(costing(3, 0.02), puzzles=24, out="a", label=LABELS["a"])
        horizon(costing(9, None), puzzles=24, out="b", label=LABELS["b"])
        horizon(lambda _: "No.", puzzles=8, out="none", label=LABELS["none"])
        return place, {LABELS[row.folder]: row.result for row in compared(*LABELS).ranking}


@pytest.fixture
def results(three_horizons, monkeypatch):
    """Run the test beside the three horizons, and return each label's result."""
    place, by_label = three_horizons
    monkeypatch.chdir(place)
    return by_label


def opened_for_print(open_page):
    page = open_page(uri("c/report.html"), viewport={"width": 718, "height": 800})
    page.emulate_media(media="print", color_scheme="dark")
    return page


def test_each_player_keeps_one_look_of_its_own_in_every_medium(results, open_page):
    for width, media, theme in (
        (1280, "screen", "light"),
        (390, "screen", "dark"),
        (718, "print", "dark"),
    ):
        page = open_page(uri("c/report.html"), viewport={"width": width, "height": 800})
        page.emulate_media(media=media, color_scheme=theme)
        assert nothing_is_cut_off(page)
        charts = page.locator(".chart").all()
        looks = [
            {
                mark["look"]
                for chart in charts
                for mark in chart.evaluate(MARKS)
                if name in mark["words"]
            }
            for name in LABELS.values()
        ]
        assert [*map(len, looks)] == [1, 1, 1] and len(set.union(*looks)) == 3
        ink = charts[0].locator("text").first.evaluate("text => getComputedStyle(text).fill")
        assert ink == ("rgb(233, 229, 222)" if width == 390 else "rgb(38, 35, 31)")


def test_each_players_own_horizon_is_marked_at_its_length(results, open_page):
    page = opened_for_print(open_page)
    by_length = page.locator(".chart[aria-label*='fewest pushes']")
    own_horizons = {
        label: read_json(Path(folder, "summary.json"))["horizon"]["pushes"]
        for folder, label in LABELS.items()
    }
    for mark in by_length.evaluate(MARKS):
        if found := own_horizons.get(mark["words"].partition(", horizon")[0]):
            at = np.exp(reading(by_length, "x", mark["x"], np.log))
            assert at == pytest.approx(found, rel=0.02)


def test_the_chart_by_dollars_marks_a_known_cost_and_names_an_unknown_one(results, open_page):
    page = opened_for_print(open_page)
    dollars = page.locator("figure:has([aria-label*='by dollars'])")
    (mark,) = dollars.locator(".chart").evaluate(MARKS)
    horizon_read = np.exp(reading(dollars.locator(".chart"), "y", mark["y"], np.log))
    assert horizon_read == pytest.approx(results[LABELS["a"]].mean, abs=0.05)
    expect(dollars).to_contain_text(f"with no dollars known: {LABELS['b']}")


def test_the_ranking_warns_of_a_player_whose_replies_were_unusable(results, open_page):
    page = opened_for_print(open_page)
    expect(page.locator(".ranking tr").last).to_contain_text("100% of the replies were unusable")


def test_a_horizon_that_is_only_a_bound_is_shown_as_one(results, open_page):
    last = opened_for_print(open_page).locator(".ranking tr").last
    expect(last).to_contain_text("1.0 or less")
    expect(last.locator("circle.bound")).to_have_count(1)


def test_one_folders_chart_marks_its_own_horizon(results, open_page):
    chart = open_page(uri("b/report.html")).locator(".chart[aria-label*='fewest pushes']")
    pushes = read_json(Path("b/summary.json"))["horizon"]["pushes"]
    x = chart.locator(".rule").evaluate("rule => rule.getBoundingClientRect().x")
    assert np.exp(reading(chart, "x", x, np.log)) == pytest.approx(pushes, rel=0.02)
    expect(chart).to_contain_text(f"horizon {pushes:.1f}")


def test_every_link_of_a_page_that_was_sent_away_leads_somewhere(results, tmp_path, open_page):
    sent = shutil.copytree("c", tmp_path / "sent")
    page = open_page(uri(sent / "report.html"))
    assert len(follow_every_link(page)) > 15


def test_the_charts_files_are_the_same_every_time(results):
    compared(*LABELS, out="again")
    files = sorted(Path("c/report-files").glob("*.[sp][vd][gf]"))
    assert len(files) == 10
    assert all(
        file.read_bytes() == Path("again/report-files", file.name).read_bytes() for file in files
    )


def test_a_charts_file_has_a_long_name_whole_as_text(results):
    texts = ElementTree.parse("c/report-files/ranking.svg").iterfind(".//{*}text")
    assert LABELS["a"] in "".join(text.text for text in texts)


def test_a_cost_is_that_of_the_answers_that_were_scored(provider):
    provider.script = lambda _: Reply("No.")
    model = ModelSpec("openai/x", base_url=provider.url, effort="high")
    exam(model, puzzles=2, out="whole", price="1,10")
    provider.script = lambda call: (
        failure(400) if call.number > 6 and call.number % 2 else Reply("No.")
    )
    exam(model, puzzles=6, out="broken", price="1,10", concurrency=1)
    whole, broken = sorted(compared("whole", "broken").ranking, key=lambda row: -row.tasks)
    assert broken.dollars == pytest.approx(whole.dollars)
    assert "effort high" in Path("whole/report.html").read_text()


def test_a_comparison_leads_to_its_folders_and_their_puzzles(open_page):
    for name in ("random", "pusher"):
        exam(name, puzzles=6, out=f"a b/{name}")
    compared("a b/random", "a b/pusher")
    page = open_page(uri("c/report.html"), **PHONE)
    row = page.locator(".pair .apart tbody tr").first
    name, points = (
        row.locator("td").first.inner_text(),
        row.locator("a").last.inner_text().split()[-1],
    )
    row.locator("a").last.click()
    expect(page.locator("h1")).to_have_text(f"{name.capitalize()}: pusher")
    expect(page.locator(".side h2").first).to_contain_text(f"Played: {points} point")
    page.go_back()
    page.locator(".ranking a").last.click()
    page.get_by_role("link", name="Its report").click()
    expect(page.locator("h1")).to_have_text("random")


def test_a_mistakes_link_marks_its_own_turn(open_page):
    def second_is_unusable(seen):
        return "No." if seen["turn"] == 2 else {}

    evaluate(second_is_unusable, seeds=[0], turns=2, variant="easy", out="e")
    page = open_page(uri("e/report.html"))
    finding = page.locator("[data-kind=unusable_reply]")
    expect(finding).to_contain_text("sokoban view episodes/seed-0")
    finding.locator("a").first.click()
    expect(page.locator(".turn[aria-current]")).to_contain_text("No usable reply")
    assert page.locator("#board").get_attribute("data-tick") == "20"


def test_a_failed_puzzle_opens_at_its_fault_with_no_storage(open_page):
    Path("own").write_text("######\n#@$ .#\n######\n")
    horizon(lambda _: "RUL", levels="own", out="h")
    page = open_page("about:blank")
    page.add_init_script(
        "Object.defineProperty(window, 'sessionStorage', {get() { throw Error() }})"
    )
    page.goto(uri("h/report.html"))
    page.locator(".sortable tbody td").last.click()
    expect(page.locator("output")).to_have_text("Move 2 of 3: blocked by the wall at (2,0)")


def test_the_view_has_the_picture_and_the_reply(provider, open_page):
    answer = {"player": [0, 0], "boxes": [], "targets": [], "winnable": True}
    provider.script = lambda _: Reply(f"As I see it: {json.dumps(answer)}")
    model = ModelSpec("openai/x", base_url=provider.url)
    skills(model, puzzles=1, board="image", out="s", concurrency=1)
    evaluate(model, seeds=[0], turns=1, board="image", out="e", concurrency=1)
    sent = [json.dumps(call.messages) for call in provider.calls]
    for place in (next(Path("s/puzzles").glob("read*")), Path("e/episodes/seed-0")):
        Path("view.html").write_text(page_for(place)[0])
        page = open_page(uri("view.html"))
        expect(page.locator(".reply pre").first).to_be_visible()
        picture = page.locator(".picture").first.get_attribute("src")
        assert any(picture in request for request in sent)
    assert "What the player saw" in Path("s/report.html").read_text()
    assert read_json(Path("s/summary.json"))["board"] == "image"
