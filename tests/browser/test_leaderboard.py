"""The pages of experiments/test_leaderboard.py."""

import json
import shutil
from pathlib import Path

from playwright.sync_api import expect

from sokoban_ladder import evaluate, exam
from tests.support.model_play import model
from tests.support.pages import nothing_is_cut_off
from tests.support.processes import sokoban


def test_a_leaderboard_of_six(provider, open_page):
    names = ["random", "nudger", "pusher", "optimal"]
    for name in names:
        evaluate(name, seeds=range(38, 44), out=name)
    for name in ("first", "second"):
        evaluate(
            model(provider, f"Look.\n<b>Go</b> {name}."), seeds=range(38, 43), out=name, label=name
        )
    evaluate("pusher", seeds=[7], out="apart")
    exam("pusher", puzzles=2, out="exam")

    folders = "apart", *names, "first", "second", "exam"
    board = json.loads(sokoban("compare", *folders, "--out", "board", "--json").out)
    assert [(it["rank"], it["folder"]) for it in board["ranking"]] == [
        (1, "optimal"),
        (2, "first"),
        (2, "pusher"),
        (2, "second"),
        (5, "nudger"),
        (6, "random"),
    ]
    assert len(board["comparisons"]) == 15 and {it["figure"] for it in board["comparisons"]} == {
        "score"
    }
    assert board["comparisons"][-1]["needed"][1] is None and board["shared"] == 5
    assert [it["folder"] for it in board["leftOut"] if "Not ranked" in it["why"]] == [
        "apart",
        "exam",
    ]
    assert "exists already" in sokoban("compare", *names, "--out", "board", status=2).err

    for folder in folders:
        shutil.move(folder, f"gone-{folder}")
    shutil.move("board", "sent")
    for report in ("gone-exam", "gone-first", "sent"):
        page = open_page(Path(report, "report.html").resolve().as_uri())
        for width, media in ((390, "screen"), (718, "print"), (1280, "screen")):
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(media=media)
            assert nothing_is_cut_off(page), (report, width)
    assert page.locator(".diff [data-sign='+']").all_text_contents() == ["+ <b>Go</b> second."]
    assert page.locator(".diff mark").all_text_contents() == ["first.", "second."]
    expect(page.locator(".pair").last).to_contain_text("An exam needs")
    page.get_by_text("Every pair").click()
    page.locator(".chip").first.click()
    expect(page.locator(".policy")).to_have_text("random")
