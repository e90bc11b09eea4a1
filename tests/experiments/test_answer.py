"""What a comparison leads with: who is best, and which player to buy."""

from dataclasses import replace
from random import Random

import pytest

from sokoban_ladder import exam, skills
from sokoban_ladder.experiments.leaderboard import leaderboard
from sokoban_ladder.experiments.takeaway import best_buys, takeaway_of
from sokoban_ladder.reports.pages import charts_of
from sokoban_ladder.reports.ranking import result_columns
from sokoban_ladder.stats.difference import Difference, Gains
from sokoban_ladder.stats.intervals import ALPHA, Estimate


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    """Return a leaderboard of three exams of different sizes."""
    place = tmp_path_factory.mktemp("exams")
    sizes = {"random": 3, "nudger": 4, "pusher": 6}
    for name, puzzles in sizes.items():
        exam(name, puzzles=puzzles, out=place / name)
    return leaderboard([place / name for name in sizes])


def rigged(board, scores=(3, 2, 1), beats=("", "", ""), dollars=(None,) * 3, estimated=""):
    """Return `board` with the players a, b and c. `beats` names those that each one beats."""
    paths = {name: row.folder for name, row in zip("abc", board.ranking, strict=True)}
    ranking = []
    for place, name in enumerate("abc"):
        changes = {
            "name": name,
            "rank": 1 + sum(score > scores[place] for score in scores),
            "score": scores[place],
            "result": Estimate(mean=scores[place]),
            "better_than": [paths[beaten] for beaten in beats[place]],
            "dollars": dollars[place],
            "dollars_estimated": name in estimated,
        }
        ranking.append(board.ranking[place].model_copy(update=changes))
    return replace(board, ranking=ranking, shared=[*"0123456789"])


@pytest.mark.parametrize(
    ("scores", "beats", "headline"),
    [
        ((3, 2, 1), ("bc", "", ""), "a is best: it is shown to beat both others."),
        ((3, 2, 1), ("c", "", ""), "a ranks first, and is shown to beat 1 of the 2 others."),
        ((3, 3, 1), ("", "c", ""), "a shares first place with b, and is shown to beat none"),
        ((3, 2, 1), ("", "", ""), "None of the 3 players is shown to beat another."),
    ],
)
def test_the_headline_claims_only_what_the_verdicts_show(board, scores, beats, headline):
    assert takeaway_of(rigged(board, scores, beats)).headline.startswith(headline)


def test_the_best_result_is_named_with_the_cheapest_that_comes_near_it(board):
    buying = takeaway_of(rigged(board, (5, 4, 1), ("c", "", ""), dollars=(9, 2, 1))).buying
    assert "best result is mean exam points 5.00 at $9.00 for each puzzle, by a." in buying
    assert "80% as much is b: mean exam points 4.00 at $2.00" in buying


def test_a_weak_player_is_not_recommended_for_lack_of_a_verdict(board):
    buying = takeaway_of(rigged(board, (5, 2, 1), ("c", "", ""), dollars=(9, 2, 1))).buying
    assert buying.endswith("by a. No cheaper player scored 80% as much.")


def test_a_handful_of_puzzles_shows_no_best_buy(board):
    assert best_buys(replace(rigged(board, dollars=(9, 2, 1)), shared=board.shared)) == []


def test_unknown_prices_are_given_as_the_reason_for_no_best_buy(board):
    models = [row.model_copy(update={"player_kind": "model"}) for row in board.ranking]
    assert "no player's cost is known" in takeaway_of(replace(board, ranking=models)).buying


def test_with_no_verdict_no_player_is_recommended(board):
    assert takeaway_of(rigged(board, dollars=(9, 2, 1))).buying == ""


def test_an_estimate_of_no_dollars_is_shown_as_unknown(board):
    cells = result_columns(rigged(board, dollars=(0, 0, None), estimated="b"))[">Cost each"]
    assert cells == ["$0.00", "unknown", "unknown"]


def test_a_best_buy_has_an_exact_cost_and_no_player_is_as_good_for_less(board):
    luck = Random(0)
    for _ in range(300):
        scores = sorted(luck.choices(range(3), k=3), reverse=True)
        dollars = luck.choices([None, 0, 1, 2], k=3)
        case = rigged(board, scores, dollars=dollars, estimated=luck.choice("abc "))
        exact = [row for row in case.ranking if not (row.dollars is None or row.dollars_estimated)]
        for buy in best_buys(case):
            assert buy in exact
            assert all(
                row.result.mean < buy.result.mean for row in exact if row.dollars < buy.dollars
            )


def test_a_charts_baselines_do_not_depend_on_the_order_of_the_folders(board):
    def baselines(folders):
        (chart,) = charts_of(board.task, [(each.path.name, each.summary) for each in folders])
        return [curve for curve in chart.curves if isinstance(curve.style, str)]

    assert baselines(board.folders) == baselines(board.folders[::-1]) != []


def test_the_puzzles_that_would_settle_two_skills_are_counted_as_the_flag_counts(tmp_path):
    for name in ("one", "two"):
        skills("optimal", puzzles=2, out=tmp_path / name)
    (pair,) = leaderboard([tmp_path / "one", tmp_path / "two"]).comparisons
    ties = [0] * 6
    questions, _ = Difference.of(Gains(ties, ties, ties), widest=1, step=1, alpha=ALPHA).needed
    assert 0 <= 3 * pair.needed[0] - questions < 3
