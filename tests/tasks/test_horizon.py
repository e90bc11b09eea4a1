"""The planning horizon: its one set of puzzles, its figures, and how it ranks players."""

import json
import re
from itertools import count
from pathlib import Path
from threading import Event

import pytest

from sokoban_ladder import AgentReply, ModelSpec, horizon, pushes_left
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.experiments.leaderboard import leaderboard
from sokoban_ladder.experiments.takeaway import best_buys
from sokoban_ladder.tasks.horizon.figures import references
from sokoban_ladder.tasks.horizon.horizon_puzzles import horizon_puzzle, length_of
from tests.support.chance_players import flat, logistic, player, sharp_edge
from tests.support.data import csv_rows, json_lines, rows_of
from tests.support.processes import sokoban
from tests.support.provider import Reply, failure

perfect = player(flat(1))


def asked(folder):
    return [(row["puzzle"], row["pushes"], row["board"], row["solved"]) for row in rows_of(folder)]


def compared(*folders, **options):
    return leaderboard([*map(Path, folders)], **options)


def order_of(board):
    return [(standing.rank, standing.folder) for standing in board.ranking]


def thinker(tokens_a_push, chance=lambda _: 1):
    def answer(observation):
        tokens = tokens_a_push * pushes_left(observation["board"])
        return AgentReply(player(chance)(observation), output_tokens=tokens, dollars=tokens / 1e5)

    return answer


def raising_past(longest, agent=perfect):
    def answer(observation):
        if pushes_left(observation["board"]) > longest:
            raise TimeoutError
        return agent(observation)

    return answer


def serving(agent):
    return lambda call: Reply(json.dumps(agent(call.observation)))


def test_every_player_is_asked_the_puzzles_that_are_exported():
    sokoban("horizon", "--export", "set.jsonl", "--puzzles", 20, "--seed", 3)
    exported = [
        (str(line["number"]), line["board"]) for line in json_lines(Path("set.jsonl").read_text())
    ]
    for name, agent in (("strong", perfect), ("weak", "random")):
        horizon(agent, puzzles=20, seed=3, out=name)
        assert [
            (row["puzzle"], row["board"].replace("|", "\n")) for row in rows_of(name)
        ] == exported


def test_no_request_waits_for_anothers_answer(provider):
    first, all_others_came = horizon_puzzle(0, 0).rows, Event()

    def script(call):
        if len(provider.calls) == 20:
            all_others_came.set()
        return Reply() if call.observation["board"] != first or all_others_came.wait(60) else None

    provider.script = script
    summary = horizon(ModelSpec("openai/x", base_url=provider.url), puzzles=20).summary
    assert all_others_came.is_set() and (summary.puzzles, summary.requests) == (20, 20)


def test_a_model_is_told_nothing_of_a_puzzles_length(provider):
    horizon(ModelSpec("openai/x", base_url=provider.url), puzzles=1)
    told = json.dumps(provider.calls[0].messages) + provider.calls[0].system
    assert "10,000 moves" in told and not re.search("opt_pushes|turn|level|score|tier", told)


def test_a_run_in_parts_with_an_error_ends_as_a_whole_one_does(provider):
    provider.script = answer = serving(player(logistic(6)))
    model = ModelSpec("openai/x", base_url=provider.url)
    whole = horizon(model, puzzles=28, out="whole", concurrency=1).summary

    assert horizon(model, puzzles=5, out="parts").summary.puzzles == 5
    provider.script = lambda call: failure(400) if call.number == 28 + 10 else answer(call)
    broken = horizon(model, puzzles=28, out="parts").summary
    assert (broken.puzzles, broken.errors, broken.unfinished) == (27, 1, 0)
    assert all(row["pushes"] == str(length_of(int(row["puzzle"]))) for row in rows_of("parts"))

    mended = horizon(model, puzzles=28, out="parts").summary
    assert (mended.horizon, asked("parts")) == (whole.horizon, asked("whole"))
    assert len(provider.calls) == 2 * 28 + 1 and not [*Path("parts").rglob("begun.json")]


@pytest.mark.parametrize(
    ("chance", "pushes", "words"),
    [(0, 1, "1 push or less"), (1, 35, "35 pushes or more")],
)
def test_solving_none_or_all_gives_a_figure_and_says_so(chance, pushes, words):
    found = horizon(player(flat(chance)), puzzles=8, out="h").summary.horizon
    assert found.low <= found.pushes == pushes <= found.high and found.low < found.high
    assert words in Path("h/report.html").read_text()


def test_the_reference_players_give_the_scale():
    scale = [reference.horizon.pushes for reference in references().values()]
    assert scale == pytest.approx([2.5, 5.4, 10], rel=0.05)


def test_a_folders_interval_allows_for_whatever_its_errors_would_have_been():
    summary = horizon(raising_past(10), puzzles=32, out="h").summary
    failing = horizon(player(sharp_edge(10)), puzzles=32).summary
    assert summary.errors == 13 and summary.solve_rate.mean == 1
    assert summary.horizon.low <= failing.horizon.low
    assert summary.horizon.high == max(map(length_of, range(32)))
    assert summary.solve_rate.low == pytest.approx(failing.solve_rate.low)
    assert (
        "errors left 13 answers missing, at 12 pushes or more" in Path("h/report.html").read_text()
    )


def test_a_small_folder_is_ranked_on_the_puzzles_that_it_has():
    horizon(player(sharp_edge(1)), puzzles=8, out="begun")
    horizon(player(sharp_edge(18)), puzzles=32, out="whole")
    board = compared("begun", "whole")
    assert order_of(board) == [(1, "whole"), (2, "begun")]
    assert [(row.solved.count, row.solved.of) for row in board.ranking] == [(6, 8), (2, 8)]


def test_answering_only_the_short_puzzles_earns_no_place_over_solving_them_all():
    horizon(raising_past(10, thinker(1)), puzzles=32, out="short")
    horizon(thinker(100), puzzles=32, out="all")
    board = compared("short", "all")
    assert order_of(board) == [(1, "all"), (2, "short")]
    (pair,) = board.comparisons
    assert (pair.verdict, pair.tokens.verdict) == ("cannot tell", "cannot tell")


def test_one_folders_errors_change_nobody_elses_figure_and_earn_it_no_rank():
    horizon(player(lambda pushes: pushes != 4), puzzles=32, out="good")
    horizon(player(sharp_edge(12)), puzzles=32, out="honest")
    horizon(raising_past(12), puzzles=32, out="erring")
    board = compared("erring", "honest", "good")
    assert {row.folder: (row.rank, row.missing) for row in board.ranking} == {
        "good": (1, 0),
        "honest": (2, 0),
        "erring": (2, 12),
    }
    assert board.ranking[0].result == compared("honest", "good").ranking[0].result


def test_samples_that_were_errors_widen_pass_at_k():
    calls = count()

    def answers_once(observation):
        if next(calls) >= 8:
            raise TimeoutError
        return perfect(observation)

    summary = horizon(answers_once, puzzles=8, samples=2).summary
    assert summary.pass_at_k["1"].mean == 1 and summary.pass_at_k["1"].low < 0.5


def test_an_agents_thinking_counts_even_if_it_is_given_apart_from_the_output():
    reply = AgentReply("U", output_tokens=20, thinking_tokens=9000)
    assert horizon(lambda _: reply, puzzles=1).summary.output_tokens == 9020


def test_an_agent_that_counts_only_its_input_has_estimated_dollars():
    summary = horizon(lambda _: AgentReply("U", input_tokens=900), puzzles=1, price="1,5").summary
    assert summary.dollars_estimated


def test_a_lead_that_no_error_could_undo_gets_its_verdict():
    horizon(player(sharp_edge(1)), puzzles=32, out="weak", label="weak")
    horizon(raising_past(7), puzzles=32, out="flaky", label="flaky")
    assert compared("weak", "flaky").comparisons[0].verdict == "better"  # even if it fails them


def test_errors_that_could_undo_a_lead_leave_no_verdict_and_say_how_to_finish():
    horizon(raising_past(7), puzzles=32, out="flaky", label="flaky")
    horizon(player(lambda pushes: pushes > 7), puzzles=32, out="odd", label="odd")
    (pair,) = compared("odd", "flaky").comparisons
    assert (pair.verdict, pair.needed) == ("cannot tell", None)
    assert "flaky has 16 missing answers, which could change that" in pair.sentence
    assert "To finish flaky, run the command that asked for them, with --resume" in pair.sentence


def test_the_horizon_within_a_budget_never_falls_and_the_least_budget_reaches_sixteen():
    summary = horizon(thinker(250, sharp_edge(40)), out="h").summary
    within = {budget.tokens: budget.pushes for budget in summary.horizon_by_tokens}
    assert list(within) == [1024, 2048, 4096, 8192, 16384]
    assert [*within.values()] == sorted(within.values()) and within[16384] == summary.horizon.pushes
    assert within[4096] == pytest.approx(16.4, abs=0.5)
    needed = summary.tokens_needed
    assert needed.low < needed.mean == 16 * 250 < needed.high
    assert "model was not told" in Path("h/report.html").read_text()


def test_a_player_that_never_reaches_sixteen_needs_no_number_of_tokens():
    assert horizon(thinker(250, sharp_edge(12)), puzzles=32).summary.tokens_needed.mean is None


def test_tokens_order_a_shared_rank_and_have_a_verdict_of_their_own():
    for name, agent in {
        "slow": thinker(1000),
        "quick": thinker(250),
        "silent": perfect,
        "quitter": thinker(1, sharp_edge(30)),
    }.items():
        horizon(agent, puzzles=24, out=name, label=name)
    board = compared("quitter", "silent", "slow", "quick")
    assert order_of(board) == [(1, "quick"), (1, "slow"), (1, "silent"), (4, "quitter")]
    assert {pair.verdict for pair in board.comparisons} == {"cannot tell"}
    assert [row.tokens_against_next for row in board.ranking] == ["better", None, None, None]
    assert board.ranking[2].tokens_needed is board.ranking[2].output_tokens is None
    against_quitter = compared("quitter", "quick").comparisons[0].tokens
    assert (against_quitter.cheaper, against_quitter.dearer) == (4, 20)


def test_a_server_that_counts_no_tokens_gets_no_token_figure_and_estimated_dollars(provider):
    model = ModelSpec("openai/x", base_url=provider.url)
    summaries = []
    for name, usage in (("counted", {}), ("uncounted", {"usage": {"prompt_tokens": 100}})):
        provider.script = lambda call, usage=usage: Reply(
            json.dumps(perfect(call.observation)), **usage
        )
        summaries.append(horizon(model, puzzles=12, out=name, label=name, price="1,5").summary)
    counted, uncounted = summaries
    assert counted.horizon == uncounted.horizon
    assert counted.tokens_needed.mean == 10 and not counted.dollars_estimated
    assert (uncounted.horizon_by_tokens, uncounted.tokens_needed.mean) == ([], None)
    marks = {row["dollarsEstimated"] for row in rows_of("uncounted")}
    assert uncounted.dollars_estimated and marks == {"True"}
    said = sokoban("compare", "uncounted", "counted", "--out", "c").out
    assert "in few tokens" not in said and said.count("(estimated)") == 1
    ranking = csv_rows("c/report-files/ranking.csv")
    assert [(row["name"], row["outputTokens"], row["dollarsEstimated"]) for row in ranking] == [
        ("counted", "10.0", "False"),
        ("uncounted", "", "True"),
    ]


def test_cost_is_compared_on_the_puzzles_that_both_answered():
    horizon(thinker(12), puzzles=3, out="dearer")
    horizon(thinker(10), puzzles=16, out="cheaper")
    dollars = {row.folder: row.dollars for row in compared("dearer", "cheaper").ranking}
    assert dollars["dearer"] == pytest.approx(1.2 * dollars["cheaper"])


def test_a_settings_effect_is_what_the_table_says_in_puzzles_and_as_a_ratio(provider):
    for effort, longest in (("low", 4), ("high", 16)):
        provider.script = serving(player(sharp_edge(longest)))
        horizon(ModelSpec("openai/x", base_url=provider.url, effort=effort), puzzles=32, out=effort)
    board = compared("low", "high", by="effort")
    (pair,), (effect,), (high, low) = board.comparisons, board.effects, board.ranking
    assert effect.verdict == pair.verdict == "better" and effect.difference == pair.difference
    assert pair.difference.mean == high.solved.count - low.solved.count
    assert pair.ratio.mean == pytest.approx(high.result.mean / low.result.mean)
    assert 1 < pair.ratio.low < pair.ratio.mean < pair.ratio.high and effect.ratio == pair.ratio


def test_a_tie_has_no_commonest_failure():
    replies = iter(["No.", {}] * 4)
    horizon(lambda _: next(replies), puzzles=8, out="h", concurrency=1)
    assert "commonest" not in Path("h/report.html").read_text()


def test_analyze_shows_the_board_of_a_failed_puzzle():
    horizon(lambda _: "No.", puzzles=1, out="h")
    assert rows_of("h")[0]["board"].split("|")[4] in sokoban("analyze", "h").out


def test_cut_off_answers_are_in_the_headline(provider):
    provider.script = lambda it: Reply("Hm", stop="length") if it.number % 3 else Reply()
    flags = "horizon", *provider.flags(), "--max-tokens", 9, "--puzzles", 8, "--concurrency", 1
    said = sokoban(*flags, "--out", "h").out
    assert "Its horizon is 1 push or less" in said and "so the figure measures that too" in said
    assert {it["failure"] for it in rows_of("h")} == {"cut_off", "stopped_short"}
    assert "cut off" in sokoban("analyze", "h").out


def test_a_horizon_refuses_the_leagues_limits(provider):
    with pytest.raises(InputError, match="league"):
        horizon(ModelSpec("openai/x", base_url=provider.url, league=True))


def test_scripted_players_lie_in_order():
    found = [horizon(it, puzzles=24).summary.horizon for it in ("random", "straight", "pusher")]
    assert found[0].pushes < found[1].pushes <= found[2].pushes < 6


def test_an_error_changes_no_other_cost_and_makes_its_own_folder_no_best_buy():
    horizon(thinker(10), puzzles=10, out="whole")
    horizon(thinker(20), puzzles=10, out="dearer")
    horizon(raising_past(10, thinker(10)), puzzles=10, out="erring")
    board = compared("whole", "dearer", "erring")
    whole, _, erring = board.ranking
    assert whole.dollars == compared("whole", "dearer").ranking[0].dollars
    assert erring.dollars_estimated and best_buys(board) == [whole]


def test_a_missing_answer_costs_as_much_as_the_costliest():
    horizon(thinker(10), puzzles=4, out="whole")  # of 1, 13, 3 and 35 pushes
    horizon(raising_past(20, thinker(10)), puzzles=4, out="erring")
    assert compared("whole", "erring").ranking[1].output_tokens == 10 * (1 + 13 + 3 + 13) / 4


def test_unusable_replies_are_counted_on_the_shared_puzzles():
    horizon(perfect, puzzles=2, out="few")
    replies = iter([perfect, perfect, lambda _: "No."])
    horizon(lambda seen: next(replies)(seen), puzzles=3, concurrency=1, out="more")
    assert [row.unusable for row in compared("few", "more").ranking] == [0, 0]


def test_a_bound_on_an_unfinished_run_is_of_the_puzzles_that_it_answered():
    horizon(raising_past(20), puzzles=4, out="h")
    page = Path("h/report.html").read_text()
    assert "longest puzzle that it answered" in page and "95% interval: 1.0 to 35.0" in page


@pytest.mark.parametrize(("failures", "is_advised"), [(1, False), (3, True)])
def test_advice_needs_several_failures(failures, is_advised):
    horizon(lambda _: "No.", puzzles=failures, out="h")
    assert ("commonest" in Path("h/report.html").read_text()) == is_advised


def test_the_verdict_on_two_models_gives_the_setting_in_which_they_differ(provider):
    provider.script = serving(perfect)
    for name, limit in (("x", 500), ("y", 900)):
        horizon(
            ModelSpec(f"openai/{name}", base_url=provider.url, max_tokens=limit),
            puzzles=1,
            out=name,
        )
    (pair,) = compared("x", "y").comparisons
    assert pair.sentence.startswith("“openai/y, max-tokens 900” against “openai/x, max-tokens 500”")
