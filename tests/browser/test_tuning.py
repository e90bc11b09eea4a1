import json
import re
import shlex
from pathlib import Path

from playwright.sync_api import expect

from tests.support.data import read_json
from tests.support.pages import nothing_is_cut_off
from tests.support.processes import sokoban
from tests.support.pupil_and_coach import (
    FLAWS,
    classroom,
    is_coachs,
    task_of,
)


def boards(calls):
    return {tuple(it.observation["board"]) for it in calls if not is_coachs(it)}


def test_tuning_removes_the_flaws_and_the_gain_holds_in_episodes(provider, open_page):
    provider.script = classroom()
    Path("start.txt").write_text("Solve <b>it</b>.\r\n", encoding="utf-8-sig")
    flags = (
        "tune",
        *provider.flags("anthropic"),
        "--league",
        "--prompt-file",
        "start.txt",
        "--out",
        "t",
    )
    assert "Final test: 66 puzzles" in sokoban(*flags, "--max-requests", 400, "--dry-run").out
    assert not provider.calls and not Path("t").exists()

    done = sokoban(*flags, "--max-requests", 400)
    summary, best = read_json(Path("t/summary.json")), Path("t/best.txt").read_text()
    assert summary["verdict"] == "better" and summary["difference"]["low"] > 0
    assert all(cure in best for _, cure in FLAWS.values())
    assert summary["requests"] == len(provider.calls) <= 400 and summary["pairs"] >= 66
    assert [
        Path("t/candidates", f"{it['number']}.txt").read_text().strip()
        for it in summary["candidates"]
    ] == [it["prompt"] for it in summary["candidates"]]
    assert {(is_coachs(it), it.body["max_tokens"] == 900) for it in provider.calls} == {
        (True, False),
        (False, True),
    }

    rooms = {
        kind: {tuple(read_json(it)["rows"]) for it in Path("t").rglob(f"{kind}-*/record.json")}
        for kind in ("training", "choosing", "final_test")
    }
    assert (
        len(set.union(*rooms.values()))
        == sum(map(len, rooms.values()))
        == len(boards(provider.calls))
    )
    tasks = "".join(task_of(it) for it in provider.calls if is_coachs(it))
    assert {kind for kind in rooms for rows in rooms[kind] if "\n".join(rows) in tasks} == {
        "training"
    }
    compared = json.loads(sokoban("compare", "t/final/start", "t/final/best", "--json").out)
    assert compared["comparisons"][0]["difference"] == summary["difference"]

    page = open_page(Path("t/report.html").resolve().as_uri())
    expect(page.locator(".diff:not(.commands)")).to_contain_text("Solve <b>it</b>.")
    expect(page.locator(".chart .mark")).to_have_count(
        sum(bool(it["points"]) for it in summary["candidates"])
    )
    page.set_viewport_size({"width": 390, "height": 800})
    assert nothing_is_cut_off(page)

    asked = len(provider.calls)
    assert sokoban(*flags, "--max-requests", 4000).out == done.out and len(provider.calls) == asked
    for command in done.out.splitlines()[-3:]:
        last = sokoban(*shlex.split(command.replace("0..19", "0..5"))[1:])
    assert re.search(r" 1 .* t-best .* better", last.out) and "in mean score" in last.out
