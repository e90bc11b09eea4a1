"""Ranking folders."""

import json
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sokoban_ladder import ModelSpec, evaluate, exam
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.experiments.leaderboard import leaderboard
from sokoban_ladder.reports.leaderboard_page import write_leaderboard
from tests.support.data import read_json
from tests.support.pages import nothing_is_cut_off
from tests.support.processes import sokoban


def model(provider, prompt="", name="openai/fake"):
    return ModelSpec(name, prompt, base_url=provider.url)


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
        (2, "pusher"),
        (2, "first"),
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


def test_exams_are_ranked_by_points():
    for name in ("nudger", "pusher"):
        exam(name, puzzles=60, out=name)
    assert (
        "pusher is better than nudger in mean exam points"
        in sokoban("compare", "nudger", "pusher").out
    )
    exam("pusher", puzzles=60, seed=1, out="other")
    assert "exam of seed 1" in sokoban("compare", "nudger", "other", status=2).err

    exam("random", puzzles=3, out="begun")
    board = leaderboard([Path("begun"), Path("nudger"), Path("pusher")])
    assert len(board.shared) == 60 and [it.folder for it in board.left_out] == ["begun"]


def test_compare_leaves_out_what_is_no_folder_of_tasks_and_says_so_once(released):
    for name in ("nudger", "pusher"):
        exam(name, puzzles=5, out=f"runs/{name}")
    shutil.move("tuning", "runs")
    sokoban("compare", *Path("runs").iterdir())
    given = [*Path("runs").iterdir(), "runs/tuning", "./runs/pusher/", "runs/../runs/pusher"]
    board = json.loads(sokoban("compare", *given, "--json").out)
    assert len(board["ranking"]) == 2 and len(board["comparisons"]) == 1
    names = sorted(Path(it["folder"]).name for it in board["leftOut"])
    assert names[0].startswith("20") and names[1:] == ["pusher", "tuning"]
    with pytest.raises(InputError, match="given before"):
        leaderboard([Path("runs/pusher")] * 2)


def test_a_verdict_says_when_the_moves_were_the_fallbacks():
    evaluate(lambda _: "I pass.", seeds=range(8), fallback="pusher", out="mute")
    evaluate("random", seeds=range(8), out="random")
    (found,) = leaderboard([Path("random"), Path("mute")]).comparisons
    turns = read_json(Path("mute/summary.json"))["fallbackTurns"]["of"]
    assert f"In mute, pusher played {turns} of the {turns} turns" in found.sentence


def test_control_characters_in_a_label_break_no_chart_and_no_table():
    label = "a\x00b\x1b[31m\r\nc\x0b\uffff"
    for name in ("one", "two"):
        exam("pusher", puzzles=2, out=name, label=label)
    write_leaderboard(Path("both.html"), leaderboard([Path("one"), Path("two")]))
    for page in ("one/report.html", "both.html"):
        assert not re.search("[\x00-\x08\x0b-\x1f\uffff]", Path(page).read_bytes().decode())
    ranking = Path("both-files/ranking.csv").read_bytes().splitlines()
    assert len(ranking) == 3 and all(line.decode().isprintable() for line in ranking[1:])
