"""Several samples, several attempts, and a study of many folders in one table."""

from pathlib import Path
from random import Random
from statistics import fmean

import pytest

from sokoban_ladder import ModelSpec, check_solution, horizon, solve
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.reports.pages import page_for
from sokoban_ladder.tasks.metrics import PassAtK, Ranking
from sokoban_ladder.tasks.pairing import Pair
from sokoban_ladder.tasks.result_set import Result, ResultSet
from tests.support.provider import Reply

RUNS, NO_USAGE = 300, Usage()
BOARD = "#######\n#     #\n#@$  .#\n#     #\n#######"


def results_of(rights):
    return ResultSet(
        Result("", str(puzzle), "", right, NO_USAGE, {}, (0, 1), "", None, [])
        for puzzle, samples in enumerate(rights)
        for right in samples
    )


@pytest.mark.parametrize(
    "chances",
    [[0, 1], [0] * 9 + [1], [0.3], [0.02], [0.95], [0.05, 0.5, 0.9], [0] * 5 + [0.1]],
    ids=str,
)
@pytest.mark.parametrize("puzzles", [10, 60])
def test_the_interval_of_pass_at_k_covers_the_truth(chances, puzzles):
    luck, metric = Random(0), PassAtK("", bool)
    found = [
        metric.figure(
            results_of(
                [luck.random() < p for _ in range(4)] for p in luck.choices(chances, k=puzzles)
            )
        )
        for _ in range(RUNS)
    ]
    for k in (1, 2, 4):
        truth = fmean(1 - (1 - chance) ** k for chance in chances)
        assert fmean(run[str(k)].low <= truth <= run[str(k)].high for run in found) >= 0.93
        assert fmean(run[str(k)].mean for run in found) == pytest.approx(truth, abs=0.025)


@pytest.mark.parametrize("samples_agree", [False, True])
@pytest.mark.parametrize("gain", [0, 0.03, 0.2])
def test_the_interval_of_a_pooled_effect_covers_the_truth(gain, samples_agree):
    """The gain falls on the same puzzles for every player, so the pairs are not independent."""
    luck, mean, covered = Random(1), Ranking("", "", bool, words=""), 0

    def folder(chances):
        draws = ([luck.random() < chance for _ in range(3)] for chance in chances)
        return results_of([drawn[0]] * 3 if samples_agree else drawn for drawn in draws)

    for _ in range(RUNS):
        gains = [luck.choice([0, 0, 3 * gain]) for _ in range(30)]
        pairs = [
            Pair(folder([base] * 30), folder(base + more for more in gains))
            for base in (0.05, 0.2, 0.4)
        ]
        effect = mean.difference(pairs, 0.05).estimate
        covered += effect.low <= gain <= effect.high
    assert covered / RUNS >= 0.93


def test_a_model_goes_on_in_the_same_conversation_with_its_first_fault(provider):
    Path("own").write_text(BOARD)
    replies = ["So. <answer>RUU</answer>", "Hm.", "No.", "<answer>RRR</answer>"]
    provider.script = lambda call: Reply(replies[call.number])
    model = ModelSpec("openai/x", base_url=provider.url)
    summary = horizon(model, levels="own", attempts=4, out="h").summary
    assert [share.mean for share in summary.by_attempt] == [0, 0, 1, 1]
    first, *later = (message["content"] for message in provider.calls[-1].messages)
    assert first == provider.calls[0].messages[0]["content"] and later[::2] == [replies[0], "No."]
    assert str(check_solution(BOARD, replies[0])) in later[1] and "unusable" in later[3]
    assert "by the last of 4 attempts" in Path("h/report.html").read_text()
    page, _ = page_for(next(Path("h/puzzles").iterdir()))
    assert "Attempt 2" in page and "Hm." in page
    with pytest.raises(InputError, match="attempts is 4 there"):
        horizon(model, levels="own", out="h")


@pytest.mark.parametrize("form", ["game", "rows"])
def test_an_agents_feedback_tells_nothing_that_needs_the_solver(form):
    """After the push the cog has no way round the crate, but none of the game's tests shows it."""
    board = "#########\n#    ####\n# ## ####\n#.@$    #\n#########"
    Path("own").write_text(board)
    told = []

    def agent(observation):
        told.append(observation.get("feedback"))
        return solve(board).lurd if told[1:] else "R"

    assert horizon(agent, levels="own", attempts=3, board=form).summary.solve_rate.mean == 1
    assert check_solution(board, "R").failure == "fatal_push"
    assert told == [None, "The reply ends after 1 move, with 0 of 1 crate on marks."]
