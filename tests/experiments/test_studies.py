"""A study: repeated flags, one budget, resuming, and combinations that are refused."""

import json
import re
import signal
import time
import zlib
from collections import Counter
from pathlib import Path

import pytest

from sokoban_ladder import AgentReply, ModelSpec, evaluate, exam, horizon, skills
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.reports import pages
from sokoban_ladder.tasks.horizon import horizon_puzzles
from tests.support.data import read_json
from tests.support.processes import finish, sokoban, start, wait_until
from tests.support.provider import Provider, Reply, counting, failure

TWO_BY_TWO = ("--model", "openai/a", "--model", "openai/b", "--effort", "low", "--effort", "high")
NAMES = [f"openai-{model}_effort-{effort}" for model in "ab" for effort in ("low", "high")]


def by_request(call, tokens=None, delay=0):
    """Return moves that depend on all of a request, so that a mix-up of folders would show."""
    number = zlib.crc32(json.dumps(call.body, sort_keys=True).encode())
    moves = "".join("UDLR"[number >> 2 * place & 3] for place in range(8))
    return Reply(f"<answer>{moves}</answer>", usage=counting(tokens or number % 500), delay=delay)


@pytest.fixture
def server(provider):
    provider.script = by_request
    return provider


def spec(server, name, **settings):
    return ModelSpec(f"openai/{name}", base_url=server.url, **settings)


def study(server, *flags, puzzles=3, out="study", **options):
    where = ("--base-url", server.url, "--puzzles", puzzles, "--out", out)
    return sokoban("exam", *flags, *where, **options)


def subfolders(out="study"):
    return sorted(path.parent.name for path in Path(out).glob("*/eval.json"))


def scored(result):
    return [len(evaluation.scores) for evaluation in result.evaluations.values()]


def figures(folder):
    summary = read_json(Path(folder, "summary.json"))
    return {key: summary[key] for key in ("policy", "points", "board", "reply", "puzzles")}


def test_repeated_flags_make_a_folder_for_each_combination_and_report_each_effect(server):
    printed = study(server, *TWO_BY_TWO).out
    assert subfolders() == sorted(NAMES)
    asked = Counter((call.body["model"], call.body["reasoning_effort"]) for call in server.calls)
    assert asked == {(model, effort): 3 for model in "ab" for effort in ("low", "high")}
    assert "model openai/b against openai/a" in printed and "effort high against low" in printed
    assert "12 requests" in printed
    assert "effort high against low" in Path("study/report.html").read_text()


def test_a_study_that_is_killed_again_and_again_ends_as_separate_commands_do(server):
    server.script = lambda call: by_request(call, delay=0.02)
    flags = ("exam", *TWO_BY_TWO, "--base-url", server.url, "--puzzles", 6, "--concurrency", 2)
    for calls, stop in ((3, signal.SIGKILL), (11, signal.SIGINT), (19, signal.SIGKILL)):
        process = start(*flags, "--out", "study")
        wait_until(lambda calls=calls: len(server.calls) >= calls)
        process.send_signal(stop)
        finish(process, 130 if stop == signal.SIGINT else -stop)
    sokoban(*flags, "--out", "study")
    assert len(server.calls) <= 24 + 3 * 2  # only the requests in flight were sent again
    for name in NAMES:
        alone = spec(server, name[7], effort=name.rpartition("-")[2])
        exam(alone, puzzles=6, out=name)
        assert figures(name) == figures(f"study/{name}")


def test_another_model_on_another_server_and_more_puzzles_extend_a_study(server):
    study(server, "--model", "openai/a", "--model", "openai/b")
    with Provider(by_request) as other:
        printed = study(other, "--model", "openai/c", "--json").out
        assert len(other.calls) == 3
    assert len(json.loads(printed)["ranking"]) == 3
    study(server, "--model", "openai/a", "--model", "openai/b", puzzles=4)
    assert len(server.calls) == 8
    assert subfolders() == ["openai-a", "openai-b", "openai-c"]


def test_a_renamed_subfolder_is_found_by_its_settings(server):
    agents = [spec(server, "a"), spec(server, "b")]
    exam(agents, puzzles=2, out="study")
    Path("study/openai-a").rename("study/mine")
    assert sorted(exam(agents, puzzles=2, out="study").evaluations) == ["mine", "openai-b"]
    assert len(server.calls) == 4


def test_one_players_folder_is_refused_but_can_be_moved_into_a_study(server):
    exam(spec(server, "a"), puzzles=2, out="alone")
    agents = [spec(server, "a"), spec(server, "b")]
    with pytest.raises(InputError, match=r"one player's results.* move alone into it"):
        exam(agents, puzzles=2, out="alone")
    Path("study").mkdir()
    Path("alone").rename("study/alone")
    exam(agents, puzzles=2, out="study")
    assert len(server.calls) == 4


def test_a_study_refuses_a_folder_of_other_files_or_of_another_seed():
    Path("notes").mkdir()
    Path("notes/report.html").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        exam(["pusher", "nudger"], puzzles=1, out="notes")
    exam(["pusher"], puzzles=1, out="study")
    with pytest.raises(InputError, match=r"seed 0.*seed 1"):
        exam(["nudger"], puzzles=1, seed=1, out="study")
    assert subfolders() == ["pusher"]


def test_a_changed_address_does_not_pay_for_the_same_answers_again(server):
    exam([spec(server, "a")], puzzles=1, out="study")
    with Provider(by_request) as other:
        with pytest.raises(InputError, match="base-url"):
            exam([spec(other, "a")], puzzles=1, out="study")
        assert not other.calls


def test_models_that_differ_in_any_setting_get_folders_of_their_own(server):
    agents = [spec(server, "a", max_tokens=limit) for limit in (1000, 2000, 1000)]
    assert scored(exam(agents, puzzles=1)) == [1, 1]


def test_a_scripted_policy_plays_once_whatever_the_forms(server):
    study(
        server, "--model", "openai/a", "--policy", "pusher", "--board", "rows", "--board", "lists"
    )
    assert subfolders() == ["openai-a_board-lists", "openai-a_board-rows", "pusher"]


def test_prompts_and_prompt_files_vary_together(server):
    Path("far.txt").write_text("Park the far crates first.\n")
    study(server, "--model", "openai/a", "--prompt", "", "--prompt-file", "far.txt", puzzles=1)
    assert subfolders() == ["openai-a", "openai-a_prompt-Park-the-far-crates-firs"]
    citations = re.findall(r'class="citation">(.*)', Path("study/report.html").read_text())
    assert sorted("prompt sha256:" in line for line in citations) == [False, True]


def test_a_list_of_forms_makes_a_study_of_one_agent():
    result = skills(lambda observation: "no idea", puzzles=1, board=["rows", "image"])
    assert [each.summary.board for each in result.evaluations.values()] == ["rows", "image"]
    assert result.folder is None


def test_two_agents_of_one_name_are_refused_and_a_dict_names_them():
    first, second = (lambda observation: "{}"), (lambda observation: "<answer>U</answer>")
    with pytest.raises(InputError, match="two agents are named"):
        exam([first, second], puzzles=1)
    assert list(exam({"idle": first, "up": second}, puzzles=1).evaluations) == ["idle", "up"]


def test_each_puzzle_is_made_once(server, monkeypatch):
    made = []
    make = horizon_puzzles.deep_puzzle
    monkeypatch.setattr(
        horizon_puzzles, "deep_puzzle", lambda key, pushes: made.append(key) or make(key, 2)
    )
    monkeypatch.setattr(
        "sokoban_ladder.tasks.horizon.horizon_puzzle", horizon_puzzles.horizon_puzzle.__wrapped__
    )
    horizon([spec(server, "a"), "pusher"], puzzles=3, board=["rows", "lists"])
    # The first is also looked at to estimate the cost, which only the removed cache spares.
    assert list(Counter(made).values())[1:] == [1, 1]


def test_a_combination_that_we_refuse_is_named_and_the_others_go_on(server):
    process = study(server, "--model", "openai/a", "--effort", "low", "--effort", "hgih", status=1)
    assert "could not play openai-a_effort-hgih: --effort: choose from" in process.err
    assert subfolders() == ["openai-a_effort-low"]


def test_a_combination_that_its_provider_refuses_is_named_and_the_others_go_on(server):
    server.script = lambda call: failure(404) if call.body["model"] == "b" else by_request(call)
    result = exam([spec(server, name) for name in "abc"], puzzles=12, concurrency=2, out="study")
    assert list(result.refused) == ["openai-b"] and scored(result) == [12, 12]
    assert sum(call.body["model"] == "b" for call in server.calls) <= 2
    assert subfolders() == ["openai-a", "openai-c"]


def test_a_study_with_nothing_to_play_says_why_once_and_leaves_no_folder(server):
    process = study(server, "--model", "openai/a", "--model", "openai/b", puzzles=0, status=2)
    assert process.err.count("--puzzles") == 1 and not Path("study").exists()


def test_a_slow_provider_does_not_hold_up_another(server):
    def slowly(call):
        wait_until(lambda: len(server.calls) == 20, seconds=30)
        return by_request(call)

    for limit in (None, 100_000_000):
        server.calls.clear()
        with Provider(slowly) as slow:
            agents = [spec(slow, "slow"), spec(server, "fast")]
            assert scored(exam(agents, puzzles=20, max_total_tokens=limit)) == [20, 20]


def test_a_server_gets_no_more_requests_at_once_than_one_folder_would_send(server):
    running = []

    def script(call):
        running.append(call)
        counts.append(len(running))
        time.sleep(0.01)
        running.remove(call)
        return by_request(call)

    counts = []
    server.script = script
    exam([spec(server, name) for name in "abcd"], puzzles=5, concurrency=3)
    assert max(counts) <= 3
    for asked in range(len(server.calls)):
        so_far = Counter(call.body["model"] for call in server.calls[:asked])
        assert max(so_far[name] for name in "abcd") - min(so_far[name] for name in "abcd") <= 3


@pytest.mark.parametrize("limit", [50, 2500, 30_000])
def test_one_budget_is_spent_evenly_and_passed_by_one_answer_at_most(server, limit):
    server.script = lambda call: by_request(call, tokens=900)
    with Provider(lambda call: by_request(call, tokens=900, delay=0.03)) as slow:
        agents = [spec(server, "a"), spec(server, "b"), spec(slow, "c"), spec(slow, "d")]
        result = exam(agents, puzzles=40, concurrency=2, max_total_tokens=limit)
        spent = 1000 * (len(server.calls) + len(slow.calls))
    assert "max_total_tokens" in result.stopped
    assert limit <= spent < limit + 1000
    assert max(scored(result)) - min(scored(result)) <= 2


def test_a_budget_is_not_stranded_in_episodes_that_it_cannot_finish(server):
    server.script = lambda call: Reply(usage=counting(900))
    agents = [spec(server, "a"), spec(server, "b")]
    result = evaluate(agents, seeds=range(10), turns=1, max_total_tokens=40_000)
    assert scored(result) == [3, 3]  # an episode takes six answers of 1,000 tokens


def test_an_effect_keeps_its_baseline_and_its_pairs_when_a_study_grows(server):
    def effects(*settings):
        agents = [spec(server, name, effort=effort) for name, effort in settings]
        found = exam(agents, puzzles=1, out="study").comparison["effects"]
        return {(each["baseline"], each["candidate"]): each["groups"] for each in found}

    before = effects(("b", "low"), ("b", "high"), ("a", "low"), ("a", "high"))
    assert before == {("openai/b", "openai/a"): 2, ("low", "high"): 2}
    assert effects(("a", "medium")) == before | {("low", "medium"): 1}


def test_a_finished_agent_stays_in_the_comparison_without_resume():
    agents = {"mine": lambda observation: "{}", "pusher": "pusher"}
    exam(agents, puzzles=1, out="study")
    again = exam(agents, puzzles=1, out="study")
    assert "resume" in again.refused["mine"] and len(again.comparison["ranking"]) == 2


def test_a_study_inside_a_study_is_refused():
    exam(["pusher"], puzzles=1, out="study")
    with pytest.raises(InputError, match="is inside the study"):
        exam(["pusher"], puzzles=1, out="study/push")


def test_a_models_setting_as_a_keyword_points_to_its_place():
    with pytest.raises(TypeError, match="give `effort` to a ModelSpec"):
        exam("pusher", effort=["low", "high"])


def test_the_budget_counts_the_folders_of_earlier_commands(server):
    server.script = lambda call: by_request(call, tokens=900)
    study(server, "--model", "openai/a", "--model", "openai/b")
    study(server, "--model", "openai/c", "--max-total-tokens", 7500, status=3)
    assert len(server.calls) == 8


def test_an_agent_whose_cost_is_unknown_is_left_out_of_a_budget():
    agents = {
        "silent": lambda observation: "{}",
        "honest": lambda observation: AgentReply("{}", input_tokens=5, output_tokens=5),
    }
    result = exam(agents, puzzles=3, max_total_tokens=10_000_000)
    assert "does not say what it uses" in result.refused["silent"] and scored(result) == [3]


def test_one_price_is_not_put_on_a_model_that_has_its_own(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "unused")
    agents = [spec(server, "a"), ModelSpec("anthropic/claude-haiku-4-5", base_url=server.url)]
    result = exam(agents, puzzles=1, price=(70, 70))
    assert [each.summary.price for each in result.evaluations.values()] == [(70, 70), (1, 5)]


def test_a_league_answer_is_not_late_because_of_another_folders_requests(server):
    running = []

    def script(call):
        running.append(call)
        time.sleep(0.05)
        counts.append(len(running))
        running.remove(call)
        return by_request(call)

    counts = []
    server.script = script
    exam([spec(server, "a", prompt=prompt, league=True) for prompt in "xyz"], puzzles=1)
    assert counts[0] == 1  # the first request runs alone, as it does in one folder


def test_a_dry_run_gives_each_folders_cost_and_the_total(server):
    flags = (*TWO_BY_TWO, "--price", "1,2", "--dry-run")
    forecast = json.loads(study(server, *flags, "--json").out)
    assert list(forecast["folders"]) == NAMES
    each = [folder["dollars"] for folder in forecast["folders"].values()]
    assert forecast["total"]["dollars"] == pytest.approx(sum(each)) and min(each) > 0
    assert "All 4 folders" in study(server, *flags).out
    assert not server.calls and not Path("study").exists()


def test_a_grid_of_over_200_folders_is_refused(server):
    models = [word for number in range(51) for word in ("--model", f"openai/{number}")]
    forms = [word for form in ("game", "rows", "lists", "image") for word in ("--board", form)]
    assert "204 folders, and the limit is 200" in study(server, *models, *forms, status=2).err


@pytest.mark.real_charts
def test_reports_that_worker_processes_write_are_the_same(monkeypatch):
    exam(["pusher", "nudger"], puzzles=2, out="study")
    reports = sorted(Path("study").glob("*/report.html"))
    before = [report.read_text() for report in reports]
    for report in reports:
        report.unlink()
    monkeypatch.setattr(pages, "_REPORTS_FOR_A_WORKER", 1)
    pages.write_every_report([Snapshot(Folder(report.parent)) for report in reports], workers=2)
    assert [report.read_text() for report in reports] == before


def test_compare_takes_a_study_for_its_folders():
    exam(["pusher", "nudger"], puzzles=2, out="study")
    assert len(json.loads(sokoban("compare", "study", "--json").out)["ranking"]) == 2


@pytest.mark.parametrize(
    "words",
    [
        ("horizon", "--seed", "1", "--seed=2"),
        ("horizon", "--rpm", "1", "--requests-per-minute", "2"),
        ("run", "--model", "openai/a", "--model", "openai/b"),
        ("solve", "-", "--json", "--json"),
        ("compare", "a", "b", "--by", "board", "--by", "reply"),
    ],
)
def test_any_other_flag_that_is_given_twice_is_refused(words):
    assert "is given 2 times; give it once" in sokoban(*words, status=2).err


@pytest.mark.parametrize("flags", [("--export", "x"), ("--from", "x"), ("--mcp", "stdio")])
def test_what_makes_no_study_refuses_a_repeated_flag(flags):
    process = sokoban("exam", "--board", "rows", "--board", "lists", *flags, "--out", "o", status=2)
    assert f"{flags[0]} makes no study, so give --board once" in process.err
