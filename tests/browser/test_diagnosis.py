"""The pages of analysis/test_diagnosis.py."""

import json
from pathlib import Path

from playwright.sync_api import expect

from sokoban_ladder import Board, ModelSpec, evaluate, grade, load_replay, run
from tests.support.flawed_players import moves
from tests.support.games import open_room, plan
from tests.support.pages import cells, tick_of
from tests.support.processes import sokoban
from tests.support.provider import Reply, in_order


def test_analyze_takes_runs_evaluations_and_replays():
    summary = evaluate("pusher", seeds=[1, 42], out="e").summary
    run("pusher", seed=42, out="one")

    def counts(*paths):
        found = json.loads(sokoban("analyze", *paths, "--json").out)
        return found["episodes"], [(it["kind"], it["count"], it["of"]) for it in found["diagnosis"]]

    expected = 2, [(it.kind, it.count, it.of) for it in summary.diagnosis]
    assert (
        counts("e") == counts("one", "e/episodes/seed-1/replay.json", "one/replay.json") == expected
    )
    printed = sokoban("analyze", "one").out
    assert "Why: the crate" in printed and "one/replay.html#tick=395" in printed


def test_a_findings_link_opens_its_example_with_the_stuck_crates(open_page):
    summary = evaluate("pusher", seeds=[1, 42], out="e").summary
    page = open_page(Path("e/report.html").resolve().as_uri())
    assert page.locator(".findings > li").count() == len(summary.diagnosis)
    fatal = next(it for it in summary.diagnosis if it.kind.startswith("fatal")).examples[0]
    page.locator(".findings [data-kind^=fatal] a").first.click()
    expect(page.locator("#card")).to_contain_text(fatal.note)
    assert tick_of(page) == fatal.tick
    assert sorted(cells(page, ".stuck")) == sorted(10 * y + x for x, y in fatal.stuck_crates)


def test_the_models_own_words_are_only_on_the_page_that_says_so(provider, open_page):
    hostile = "my secret plan </script><img src=x onerror='window.hacked=1'>"
    flawed = json.dumps(moves({"do": "push", "box": 0, "direction": "U"}, "UUUUUUUUU"))
    provider.script = in_order(Reply(hostile, reasoning="I wonder"), Reply(flawed))
    run(ModelSpec("openai/x", "my secret plan", base_url=provider.url), seed=42, out="out")
    assert "reveal the prompt" in sokoban("view", "out", "--out", "words.html").err
    sokoban("view", "out/replay.json", "--out", "plain.html")
    for public in ("plain.html", "out/replay.html", "out/replay.json"):
        assert "my secret plan" not in Path(public).read_text()

    page = open_page(Path("words.html").resolve().as_uri())
    expect(page.locator(".caveats")).to_contain_text("may reveal the prompt")
    first = page.locator(".turn").first
    assert first.locator("pre").all_text_contents() == ["I wonder", hostile, flawed]
    expect(first).to_contain_text("We said: Your reply could not be used")
    expect(first.locator("[data-fate=dropped]")).to_contain_text('it has "direction"')
    assert first.locator(".blocked").count() > 0 and page.evaluate("window.hacked") is None


def test_an_old_replay_says_what_it_lacks(released, open_page):
    sokoban("view", "model-run", "--out", "page.html")
    page = open_page(Path("page.html").resolve().as_uri())
    expect(page.locator(".caveats")).to_contain_text("does not record why an entry was dropped")
    expect(page.locator(".reply pre").first).to_contain_text('"actions"')

    old = plan("RR", "x").model_copy(update={"remarks": (), "written": ()})
    found = grade(Board.from_xsb(open_room().rows), old).entries
    assert [(it.fate, it.why) for it in found] == [
        ("played", ""),
        ("dropped", "this replay does not record why"),
    ]
    assert not json.loads(load_replay("model-run").files["replay.json"])["hasRemarks"]
