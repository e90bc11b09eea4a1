"""The planning horizon: its puzzles, its rounds, its figure, and its pages."""

import csv
import json
import re
from hashlib import sha256
from pathlib import Path
from statistics import fmean, median
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from sokoban_ladder import AgentReply, Board, ModelSpec, horizon, pushes_left, solution_reward
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.policies.shortcuts import straight
from sokoban_ladder.stats.comparison import conclusion_on
from sokoban_ladder.tasks.horizon.puzzles import horizon_puzzle
from tests.support.curves import covers, fit_of, logistic, player
from tests.support.pages import PHONE, nothing_is_cut_off
from tests.support.processes import sokoban
from tests.support.provider import Reply, failure


def rows_of(folder):
    with Path(folder, "puzzles.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def asked(folder):
    return [(it["pushes"], it["board"], it["solved"]) for it in rows_of(folder)]


def test_a_puzzle_has_its_length_a_room_of_its_own_and_no_shortcut():
    lengths = [*range(1, 13)] * 3 + [20, 35, 44]
    puzzles = [horizon_puzzle(0, number, pushes) for number, pushes in enumerate(lengths)]
    assert len({it.room for it in puzzles}) == len(lengths)
    for puzzle, pushes in zip(puzzles, lengths, strict=True):
        board = Board(puzzle.room, puzzle.start)
        assert (pushes_left(board), len(board.crates)) == (pushes, 4)
        reply = json.dumps(straight({"board": board.rows}).as_dict())
        assert pushes < 3 or solution_reward([reply], [board]) == [0]
    # Other puzzles need a new version of the set.
    assert sha256("".join(map(str, puzzles)).encode()).hexdigest()[:16] == "f9603b167ef6843f"


@pytest.mark.parametrize(("truth", "slope"), [(1.5, 2), (8, 1.5), (35, 4)])
def test_the_interval_covers_the_truth_and_is_narrow(truth, slope):
    found = [fit_of(logistic(truth, slope), run).horizon for run in range(100)]
    assert fmean(covers(it, truth) for it in found) >= 0.9  # the benchmark has more runs
    assert slope < 2 or median(it.high / it.low for it in found) <= 1.6


def test_a_bound_on_one_side_is_open_and_still_gives_verdicts():
    none, middling, every = (fit_of(it, 0) for it in (lambda _: 0, logistic(8), lambda _: 1))
    assert none.horizon.as_dict() == {"mean": None, "low": None, "high": 1}
    assert every.horizon.as_dict() == {"mean": None, "low": 44, "high": None}
    pairs = (every, middling), (none, middling), (every, none), (every, every), (none, none)
    verdicts = [conclusion_on(one.less(other, 0.05)) for one, other in pairs]
    assert every.less(middling, 0.05).low <= 44 - middling.horizon.high
    assert verdicts == ["better", "worse", "better", "cannot tell", "cannot tell"]


def test_the_result_is_the_same_however_it_is_come_to(provider):
    def answer(call):
        return Reply(json.dumps(player(logistic(6))(call.observation)), delay=call.number % 3 / 50)

    provider.script = answer
    model = ModelSpec("openai/x", base_url=provider.url)
    whole = horizon(model, puzzles=28, out="whole", concurrency=1).summary
    assert covers(whole.horizon.estimate, 6) and len(provider.calls) == 28
    told = json.dumps(provider.calls[0].messages) + provider.calls[0].system
    assert "10,000 moves" in told and not re.search("opt_pushes|turn|level|score|tier", told)

    assert horizon(model, puzzles=5, out="parts").summary.puzzles == 5
    provider.script = lambda it: failure(400) if it.number == 28 + 10 else answer(it)
    broken = horizon(model, puzzles=28, out="parts").summary
    assert (broken.puzzles, broken.errors, broken.unfinished) == (27, 1, 0)
    lengths = [row["pushes"] for row in rows_of("parts")]
    assert horizon(model, puzzles=28, out="parts").summary.errors == 0
    assert asked("parts")[:16] == asked("whole")[:16] and len(provider.calls) == 2 * 28 + 1
    assert all(
        old in ("", row["pushes"]) for old, row in zip(lengths, rows_of("parts"), strict=True)
    )


def test_a_puzzle_that_is_always_rejected_holds_up_no_other(provider):
    provider.script = lambda it: (
        failure(400) if pushes_left(it.observation["board"]) == 28 else Reply()
    )
    flags = "horizon", *provider.flags(), "--puzzles", 20, "--out", "h", "--json"
    found = [json.loads(sokoban(*flags, status=1).out) for _ in range(2)]
    assert [(it["puzzles"], it["errors"]) for it in found] == [(19, 1), (19, 1)]
    assert found[1]["horizon"]["pushes"] is found[1]["horizon"]["low"] is None


def test_cut_off_answers_are_in_the_headline(provider):
    provider.script = lambda it: Reply("Hm", stop="length") if it.number % 3 else Reply()
    flags = "horizon", *provider.flags(), "--max-tokens", 9, "--puzzles", 8, "--concurrency", 1
    said = sokoban(*flags, "--out", "h").out
    assert "Its horizon is below" in said and "so the figure measures that too" in said
    assert {it["failure"] for it in rows_of("h")} == {"cut_off", "stopped_short"}
    assert "First wrong: cut off" in sokoban("analyze", "h").out
    with pytest.raises(InputError, match="league"):
        horizon(ModelSpec("openai/x", base_url=provider.url, league=True))


def test_scripted_players_lie_in_order():
    found = [horizon(it, puzzles=24).summary.horizon for it in ("random", "straight", "pusher")]
    assert found[0].estimate.place < found[1].pushes < 3 < found[2].pushes < 9


def test_the_report_and_the_comparison(open_page):
    def costing(truth):
        play = player(logistic(truth, 4))
        return lambda it: AgentReply(play(it), output_tokens=100 * truth, dollars=truth / 100)

    for seed, truth in enumerate((3, 12)):
        horizon(costing(truth), puzzles=32 + 8 * seed, seed=seed, out=f"h{truth}", label="one")
    horizon(lambda _: "No.", puzzles=16, out="none")
    board = json.loads(sokoban("compare", "none", "h3", "h12", "--out", "c", "--json").out)
    assert [it["folder"] for it in board["ranking"]] == ["h12", "h3", "none"]
    assert [it["verdict"] for it in board["comparisons"]] == ["better"] * 3
    assert "In none, 100% of the replies were unusable" in board["comparisons"][0]["sentence"]

    page = open_page(Path("c/report.html").resolve().as_uri())
    for name in ("dollars", "output tokens"):
        figure = page.locator(f"figure:has([aria-label*='by {name}'])")
        expect(figure.locator(".chart .dot")).to_have_count(2)
        with page.expect_download() as saving:
            figure.get_by_role("button", name="Save as SVG").click()
        text = Path(saving.value.path()).read_text()
        words = [it.text for it in ElementTree.fromstring(text).iterfind(".//{*}text")]
        assert {"planning horizon", f"{name} for each puzzle", "one", "h12"} <= set(words)
        assert 'stroke="rgb(' in text

    page = open_page(Path("h12/report.html").resolve().as_uri(), **PHONE)
    expect(page.locator(".key")).to_contain_text("straight (baseline)")
    assert nothing_is_cut_off(page)
    page.select_option(".filter select", "stopped short")
    page.locator(".sortable tr:visible a").first.click()
    expect(page.locator(".side").first).to_contain_text("with 3 of 4 crates on marks.")
