"""These tests check the top of a folder's report: its figure, its scale and its boards."""

import re
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

from sokoban_ladder import exam, horizon, skills
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.experiments.folder_words import FolderWords
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.reports.reference_scale import scale_of
from sokoban_ladder.reports.small_boards import board_svg, puzzle_wall
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.display import Axis, Line
from sokoban_ladder.tasks.lead import Lead
from tests.support.chance_players import player, sharp_edge

TWO_PUSHES = "######\n#@$ .#\n######\n"
TWO_PUSHES_LEFT = "######\n#. $@#\n######\n"


def words_of(folder):
    return FolderWords(Snapshot(Folder(Path(folder))))


def page():
    return Path("h/report.html").read_text()


def test_the_horizon_stands_between_the_solved_boards_and_the_failed():
    horizon(player(sharp_edge(4)), puzzles=8, out="h")
    tiles = re.findall(r'<li class="(solved|failed|horizon)"', page())
    solved = tiles.count("solved")
    assert tiles == ["solved"] * solved + ["horizon"] + ["failed"] * (8 - solved) and solved


@pytest.mark.parametrize(
    ("boards", "reply", "figure"),
    [
        ([TWO_PUSHES], "R", "2 or less"),
        ([TWO_PUSHES], "RR", "2 or more"),
        ([TWO_PUSHES, TWO_PUSHES_LEFT], "RR", "2.0"),
    ],
)
def test_one_length_gives_no_interval(boards, reply, figure):
    Path("own").write_text("\n".join(boards))
    horizon(lambda _: reply, levels="own", out="h")
    line = words_of("h").lead.line
    assert (line.mean, line.interval) == (figure, "") and "2.0 to 2.0" not in page()


def test_the_page_says_which_attempt_solved_a_puzzle():
    Path("own").write_text(TWO_PUSHES)
    replies = iter(["R", "RR"])
    horizon(lambda _: next(replies), levels="own", attempts=3, out="h")
    assert [bar.amount for bar in words_of("h").lead.attempts] == ["0.0%", "100.0%", "100.0%"]
    assert "<small>attempt 2</small>" in page() and "solved, on attempt 2" in page()


@pytest.mark.parametrize("task", [horizon, skills, exam])
def test_a_scripted_policy_gets_no_advice_on_a_prompt(task):
    task("random", puzzles=3, out="h")
    assert "Why it fails" in page() and not re.search("; (have|tell|remind) it", page())


def test_every_mark_of_a_scale_lies_on_it():
    luck = Random(0)
    for _ in range(200):
        is_logarithmic = luck.random() < 0.5
        least = 1 if is_logarithmic else -1
        size = 10 ** luck.randrange(1, 8)
        low, mean, high, other = sorted(luck.uniform(least, size) for _ in range(4))
        lead = Lead(
            line=Line("", ""),
            meaning="",
            estimate=Estimate(mean=mean, low=low, high=high),
            style=".1f",
            axis=Axis("", span=(1,), is_logarithmic=is_logarithmic),
            references={"other": Estimate(mean=other)},
            failings=[],
        )
        (reference, own), ticks = scale_of(lead)
        places = [own.place, *own.interval, reference.place, *ticks.values()]
        assert all(0 <= place <= 1 for place in places) and len(ticks) > 1


def test_many_answers_are_sampled_evenly():
    rows = (SimpleNamespace(pushes=1 + number % 64, solved=True) for number in range(2048))
    wall = puzzle_wall([SimpleNamespace(row=row) for row in rows], horizon=8.5)
    assert [result.row.pushes for result in wall.results] == sorted([*range(1, 65)] * 2)
    assert wall.within_horizon == 16


def test_the_busiest_large_board_is_a_small_image():
    luck = Random(0)
    rows = ["".join(luck.choices("#  $.", k=128)) for _ in range(128)]
    assert len(board_svg(rows)) < 9000


def test_a_forgiven_blocked_move_is_not_given_as_the_whole_cause():
    Path("own").write_text(TWO_PUSHES)
    horizon(lambda _: "UR", levels="own", out="h")
    assert "the first thing that went wrong in each" in page() and "that was skipped, but" in page()


def test_the_skills_headline_names_a_failing_skill_after_one_that_cannot_be_judged():
    wrong = {"player": [0, 0], "boxes": [[0, 0]], "winnable": True}
    skills(lambda seen: "No." if seen["question"] == "read" else wrong, puzzles=2, out="h")
    headline = words_of("h").headline
    assert "cannot be judged" in headline and "Following moves fails, with 0 of 2" in headline
    assert "`" not in headline and "no plan" not in page()
