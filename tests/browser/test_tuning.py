import json
import re
import shlex
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.data import read_json
from tests.support.pages import nothing_is_cut_off
from tests.support.processes import sokoban
from tests.support.provider import Provider
from tests.support.pupil_and_coach import (
    FLAWS,
    classroom,
    is_coachs,
    task_of,
)


def boards(calls):
    return {tuple(it.observation["board"]) for it in calls if not is_coachs(it)}


def tune(provider, *more):
    Path("start.txt").write_text("Solve <b>it</b>.\r\n", encoding="utf-8-sig")
    player = *provider.flags("anthropic"), "--league", "--prompt-file", "start.txt"
    return sokoban("tune", *player, "--out", "t", *more)


@pytest.fixture(scope="module")
def finished_tuning(tmp_path_factory):
    place = tmp_path_factory.mktemp("tuning")
    with Provider(classroom()) as provider:
        with chdir(place):
            printed = tune(provider, "--max-requests", 400).out
        yield SimpleNamespace(
            place=place,
            provider=provider,
            calls=list(provider.calls),
            printed=printed,
            summary=read_json(place / "t/summary.json"),
        )


@pytest.fixture
def tuned(finished_tuning, monkeypatch):
    """Run the test beside the finished tuning, whose folder is `t`."""
    monkeypatch.chdir(finished_tuning.place)
    return finished_tuning


def test_a_dry_run_gives_the_size_of_the_final_test_and_asks_nothing(provider):
    assert "Final test: 66 puzzles" in tune(provider, "--max-requests", 400, "--dry-run").out
    assert not provider.calls and not Path("t").exists()


def test_tuning_removes_the_flaws(tuned):
    summary, best = tuned.summary, Path("t/best.txt").read_text()
    assert summary["verdict"] == "better" and summary["difference"]["low"] > 0
    assert all(cure in best for _, cure in FLAWS.values())


def test_the_summary_counts_every_request_within_the_limit(tuned):
    summary = tuned.summary
    assert summary["requests"] == len(tuned.calls) <= 400 and summary["pairs"] >= 66


def test_each_candidate_has_its_file(tuned):
    summary = tuned.summary
    assert [
        Path("t/candidates", f"{it['number']}.txt").read_text().strip()
        for it in summary["candidates"]
    ] == [it["prompt"] for it in summary["candidates"]]


def test_the_leagues_token_limit_binds_the_player_and_not_the_coach(tuned):
    assert {(is_coachs(it), it.body["max_tokens"] == 900) for it in tuned.calls} == {
        (True, False),
        (False, True),
    }


def test_no_room_is_used_twice_and_the_coach_sees_only_the_training_rooms(tuned):
    rooms = {
        kind: {tuple(read_json(it)["rows"]) for it in Path("t").rglob(f"{kind}-*/record.json")}
        for kind in ("training", "choosing", "final_test")
    }
    assert (
        len(set.union(*rooms.values())) == sum(map(len, rooms.values())) == len(boards(tuned.calls))
    )
    tasks = "".join(task_of(it) for it in tuned.calls if is_coachs(it))
    assert {kind for kind in rooms for rows in rooms[kind] if "\n".join(rows) in tasks} == {
        "training"
    }


def test_compare_finds_the_same_gain_in_the_final_test(tuned):
    summary = tuned.summary
    compared = json.loads(sokoban("compare", "t/final/start", "t/final/best", "--json").out)
    assert compared["comparisons"][0]["difference"] == summary["difference"]


def test_the_page_shows_the_prompt_as_text_and_marks_each_candidate(tuned, open_page):
    summary = tuned.summary
    page = open_page(Path("t/report.html").resolve().as_uri())
    expect(page.locator(".diff:not(.commands)")).to_contain_text("Solve <b>it</b>.")
    expect(page.locator(".chart .mark")).to_have_count(
        sum(bool(it["points"]) for it in summary["candidates"])
    )
    page.set_viewport_size({"width": 390, "height": 800})
    assert nothing_is_cut_off(page)


def test_a_finished_tuning_asks_nothing_more(tuned):
    provider = tuned.provider
    asked = len(provider.calls)
    assert (
        tune(provider, "--max-requests", 4000).out == tuned.printed and len(provider.calls) == asked
    )


def test_the_suggested_commands_confirm_the_gain_in_episodes(tuned):
    for command in tuned.printed.splitlines()[-3:]:
        last = sokoban(*shlex.split(command.replace("0..19", "0..5"))[1:])
    assert re.search(r" 1 .* t-best ", last.out)
    assert re.match(r".* is better than .* in mean score", last.out)
