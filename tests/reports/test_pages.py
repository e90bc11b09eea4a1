"""These tests read the reports' pages as text. Those in `browser` open them."""

import re
from pathlib import Path

import pytest

from sokoban_ladder import ModelSpec, exam
from sokoban_ladder.cli.compare import print_ranking
from sokoban_ladder.experiments.leaderboard import leaderboard
from sokoban_ladder.reports.leaderboard_page import write_leaderboard
from sokoban_ladder.reports.pages import page_for
from tests.support.provider import Reply, in_order


def test_a_puzzle_whose_answers_were_both_cut_off_shows_them(provider):
    provider.script = in_order(Reply(), then=lambda _: Reply("I was about to", stop="length"))
    limited = ModelSpec("openai/fake", base_url=provider.url, max_tokens=50)
    assert exam(limited, puzzles=2, concurrency=1, out="e").summary.puzzles == 2
    page, is_private = page_for(Path("e/puzzles/puzzle-1"))
    assert is_private and page.count("I was about to") == 2


def test_control_characters_in_a_label_break_no_chart_and_no_table():
    label = "a\x00b\x1b[31m\r\nc\x0b\uffff"
    for name in ("one", "two"):
        exam("pusher", puzzles=2, out=name, label=label)
    write_leaderboard(Path("both.html"), leaderboard([Path("one"), Path("two")]))
    for page in ("one/report.html", "both.html"):
        assert not re.search("[\x00-\x08\x0b-\x1f\uffff]", Path(page).read_bytes().decode())
    ranking = Path("both-files/ranking.csv").read_bytes().splitlines()
    assert len(ranking) == 3 and all(line.decode().isprintable() for line in ranking[1:])


def test_a_report_that_breaks_leaves_nothing_to_block_the_next(provider, monkeypatch):
    for name in ("a", "b"):
        exam(ModelSpec("openai/m", base_url=provider.url), puzzles=1, out=name)
    board = leaderboard([Path("a"), Path("b")])
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr(
            "sokoban_ladder.reports.leaderboard_page.write_page", lambda *_, **__: 1 / 0
        )
        write_leaderboard(Path("c.html"), board)
    assert sorted(path.name for path in Path().iterdir()) == ["a", "b"]


def test_a_very_long_name_leaves_the_terminals_table_in_view(capsys):
    for name in "ab":
        exam("pusher", puzzles=1, out=name, label="x" * 300 + name)
    print_ranking(leaderboard([Path("a"), Path("b")]), Path("report.html"))
    rows = [line for line in capsys.readouterr().out.splitlines() if "…" in line]
    assert len(rows) == 2 and max(map(len, rows)) < 200
