"""The dataset and the Inspect task."""

import json
from itertools import groupby
from pathlib import Path

import pytest

from sokoban_ladder import ModelSpec, exam, generate_level, new_episode, parse_reply, solve
from sokoban_ladder.dataset.exclusion import room_shape
from sokoban_ladder.game.macros import expand
from sokoban_ladder.rules.board import read_board
from sokoban_ladder.rules.moves import step
from sokoban_ladder.search.solver import fewest_pushes, pushes_in
from tests.support.data import json_lines, read_json
from tests.support.processes import finish, sokoban, start
from tests.support.provider import Reply, like_pusher


def dataset(*flags):
    Path("data").unlink(missing_ok=True)
    sokoban("dataset", "--out", "data", *flags)
    return json_lines(Path("data").read_text())


def test_the_replies_solve_every_level_in_its_fewest_pushes():
    examples = dataset("--seeds", "0..9", "--variant", "hard")
    request = json.loads(
        sokoban("prompt", "--seed", 0, "--variant", "hard", "--model", "openai/x", "--json").out
    )
    assert examples[0]["messages"][:2] == request["messages"]
    for seed, turns in groupby(examples, lambda it: it["seed"]):
        episode = new_episode(seed, "hard")
        for example in turns:
            _, question, reply = (it["content"] for it in example["messages"])
            assert json.loads(question) == episode.observation()
            assert {action.do for action in parse_reply(reply).actions} == {"push"}
            episode.play(parse_reply(reply))
        results = episode.results()
        assert (results["levelsSolved"], results["levelPushes"]) == (6, results["levelOptPushes"])
    assert seed == 9


def test_exploring_shows_recoveries_and_the_labels_stay_optimal():
    strayed = 0
    for example in dataset("--seeds", "0..3", "--explore", 0.5):
        seen, plan = (
            json.loads(example["messages"][1]["content"]),
            parse_reply(example["messages"][2]["content"]),
        )
        room, position = read_board(seen["board"])
        left = example["pushesLeft"]
        assert left == pushes_in(fewest_pushes(room, position))
        strayed += left + seen["level"]["pushes_made"] > seen["level"]["opt_pushes"]
        for move in "".join(it.moves for it in expand(room, position, plan))[:20]:
            before, position = position, step(room, position, move)
            left -= before.crates != position.crates
        assert left == pushes_in(fewest_pushes(room, position)) < example["pushesLeft"]
    assert strayed > 20


def test_excluded_seeds_and_their_images():
    assert {it["seed"] for it in dataset("--seeds", "0..2", "--exclude-seeds", "1,7")} == {0, 2}
    rows, rooms = generate_level(1, 0, "medium").rows, set()
    for _ in range(4):
        rows = ["".join(column) for column in zip(*reversed(rows), strict=True)]
        rooms |= {read_board(rows)[0], read_board(rows[::-1])[0]}
    assert len(rooms) == 8 and len(set(map(room_shape, rooms))) == 1


@pytest.mark.parametrize(
    ("seeds", "expected"), [("42", [42]), ("3,42", [3, 42]), ("41..42", [41, 42])]
)
def test_inspect_reads_seeds_in_every_form(seeds, expected):
    pytest.importorskip("inspect_ai")
    from inspect_ai._cli.util import parse_cli_args

    from sokoban_ladder.inspect_task import ladder

    task = ladder(**parse_cli_args([f"seeds={seeds}"]))
    assert [sample.id for sample in task.dataset] == [f"seed-{seed}" for seed in expected]


def test_inspect_scores_the_same_as_run(provider):
    pytest.importorskip("inspect_ai")

    def flaky(call):
        turn, is_retry = call.observation["turn"], len(call.body["messages"]) > 2
        if turn == 2 or (turn % 5 == 0 and not is_retry):
            return Reply("Let me think.") if turn % 2 else Reply('{"actions": []}', stop="length")
        return like_pusher(call)

    provider.script = flaky
    sokoban("run", "--seed", 42, *provider.flags(), "--prompt", "plan, then push", "--out", "out")
    analysis = json.loads(sokoban("analyze", "out/replay.json", "--json").out)
    ours = [call.body["messages"] for call in provider.calls]
    provider.calls.clear()

    metrics, _ = inspect_eval(provider, "-T", "seeds=42", "-T", "prompt=plan, then push")
    assert metrics["mean"] == analysis["score"]
    assert metrics["best_pushes"] == pytest.approx(analysis["bestShare"])
    assert [call.body["messages"] for call in provider.calls] == ours


def test_inspect_counts_the_pushes_of_every_epoch(provider):
    pytest.importorskip("inspect_ai")

    def worse_the_second_time(call):
        seen = call.observation
        if sum(it.observation["turn"] == 1 for it in provider.calls) == 1:
            return like_pusher(call)
        pushes = [{"do": "push", **it} for it in seen["pushes_available"][:1]]
        return Reply(json.dumps({"actions": pushes}))

    provider.script = worse_the_second_time
    metrics, epochs = inspect_eval(provider, "-T", "seeds=42", "--epochs", 2, "--max-samples", 1)
    best = [it["metadata"]["best"] for it in epochs]
    judged = [sum(it["metadata"][name] for name in ("best", "slow", "fatal")) for it in epochs]
    assert best[0] / judged[0] > metrics["best_pushes"] == sum(best) / sum(judged)
    assert metrics["mean"] == sum(it["value"] for it in epochs) / 2


def test_inspects_exam_asks_and_scores_as_ours_in_any_form(provider):
    pytest.importorskip("inspect_ai")
    model = ModelSpec("openai/fake", base_url=provider.url)
    choice = {"puzzles": 6, "variant": "easy", "board": "image", "reply": "moves"}
    provider.script = lambda _: Reply("<answer>UULLDDDRRRUU</answer>")
    ours = exam(model, **choice).summary.points.mean
    flags = [word for name, it in choice.items() for word in ("-T", f"{name}={it}")]
    metrics, _ = inspect_eval(provider, *flags, name="exam")
    images = [it.messages[0]["content"][0]["image_url"]["url"] for it in provider.calls]
    assert metrics["mean"] == pytest.approx(ours) and sorted(images[:6]) == sorted(images[6:])


def inspect_eval(provider, *flags, name="ladder"):
    """The metrics by name, and each sample's score."""
    task = "eval", f"sokoban_ladder/{name}", "--model", "openai-api/local/fake"
    env = {"LOCAL_BASE_URL": provider.url, "LOCAL_API_KEY": "none", "XDG_DATA_HOME": Path.cwd()}
    finish(start(*task, "--log-format", "json", *flags, program="inspect", env=env))
    (log,) = map(read_json, Path("logs").glob(f"*{name}*.json"))
    metrics = {
        name: it["value"]
        for score in log["results"]["scores"]
        for name, it in score["metrics"].items()
    }
    score = {"ladder": "score", "exam": "points", "horizon": "solved", "skills": "right"}[name]
    return metrics, [sample["scores"][f"{name}_{score}"] for sample in log["samples"]]


@pytest.mark.parametrize(("name", "figure"), [("horizon", "solved"), ("skills", "right_answers")])
def test_inspect_has_the_horizon_and_the_skills(provider, name, figure):
    pytest.importorskip("inspect_ai")

    def script(call):
        if name == "skills":
            return Reply('{"player": [0, 0], "boxes": [], "targets": [], "winnable": true}')
        moves, pushes, _ = solve(call.observation["board"])
        return Reply(moves if pushes < 6 else "U")

    provider.script = script
    metrics, scores = inspect_eval(provider, "-T", "puzzles=8", name=name)
    assert metrics["mean"] == pytest.approx(metrics[figure]) and 0 < metrics["mean"] < 1
    assert len(scores) == (8 if name == "horizon" else 24)
    assert name == "skills" or 3 < metrics["horizon"] < 12
