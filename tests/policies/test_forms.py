"""The forms of the board and of the reply, as a provider gets them."""

import json
import re
from base64 import b64decode
from io import BytesIO
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from PIL import Image

from sokoban_ladder import (
    Board,
    ModelSpec,
    evaluate,
    exam,
    grade,
    horizon,
    load_replay,
    puzzle_reward,
    run,
    skills,
    solution_reward,
    solve,
)
from sokoban_ladder.common.errors import AbortError, InputError
from sokoban_ladder.levels.pictures import pixels
from sokoban_ladder.reports.pages import page_for
from tests.support.data import json_lines
from tests.support.processes import sokoban
from tests.support.provider import Reply, failure, in_order

PNG = re.compile("iVBORw0KGgo[A-Za-z0-9+/=]+")
SIGNS = {"rows": r"#{10}", "lists": r"\[[0-9], [0-9]\]|x\W+[0-9]\W+y", "image": PNG.pattern}
PLAYS = {
    "run": lambda model, **form: run(model, seed=1, turns=1, **form),
    "exam": lambda model, **form: exam(model, puzzles=2, **form),
    "horizon": lambda model, **form: horizon(model, puzzles=2, **form),
}


def model_of(provider, protocol="openai", **more):
    return ModelSpec(f"{protocol}/x", base_url=provider.url, **more)


def forms_in(call):
    return [form for form, sign in SIGNS.items() if re.search(sign, json.dumps(call.body))]


def by_rows(call):
    board = Board.from_xsb(json.loads(call.messages[0]["content"])["board"])
    return Reply(f"<answer>{solve(board).lurd}</answer>")


@pytest.mark.parametrize("board", SIGNS)
@pytest.mark.parametrize("reply", ["plan", "moves"])
def test_no_form_leaks_another(provider, board, reply):
    provider.script = lambda _: Reply()
    for play in PLAYS.values():
        play(model_of(provider), board=board, reply=reply)
    for call in provider.calls:
        text = json.dumps(call.body)
        assert forms_in(call) == [board] and "dead_squares" not in text and "pushes_av" not in text
        assert ("<answer>" in text, "actions" in text) == (reply == "moves", reply == "plan")
        assert (board, reply) != ("rows", "moves") or len(text) < 1600


@pytest.mark.parametrize("protocol", ["openai", "anthropic", "openai-responses"])
def test_an_image_goes_through_and_is_stored_once(provider, protocol):
    provider.script = in_order(failure(500), then=lambda _: Reply("No."))
    model = model_of(provider, protocol)
    skills(model, puzzles=1, board="image", out="s", concurrency=1)
    assert {tuple(forms_in(it)) for it in provider.calls} == {("image",)}
    transcript = Path("s/puzzles/read-0/transcript.jsonl").read_text()
    assert len(transcript.splitlines()) == 3 and len(PNG.findall(transcript)) == 1

    (record := Path("s/puzzles/read-0/record.json")).rename("kept")
    skills(model, puzzles=1, board="image", out="s")
    assert len(provider.calls) == 7 and record.read_text() == Path("kept").read_text()
    page, is_private = page_for(record.parent)
    told = re.findall('"told":"(.{0,28})', page)
    assert is_private and [it[0] for it in told] == ['"', "Y"] and "not be used" in told[1]
    sent = np.array(Image.open(BytesIO(b64decode(PNG.search(transcript)[0]))))
    rows = json.loads(record.read_text())["rows"]
    assert (sent[72::48, 72::48] == pixels(rows)[8::16, 8::16]).all()


@pytest.mark.parametrize(
    ("status", "said"),
    [
        (400, "x is not a multimodal model"),
        (404, "No endpoints support image input"),
        (500, "image input is not supported"),
    ],
)
def test_a_model_that_takes_no_images_stops_the_run(provider, status, said):
    provider.script = lambda _: failure(status, said)
    with pytest.raises(AbortError, match="takes no images"):
        exam(model_of(provider), puzzles=20, board="image", concurrency=1)
    assert len(provider.calls) == 1


@pytest.mark.parametrize(
    "said", ["The model is provisioning", "No vision worker is free", "Cannot pull the image"]
)
def test_a_busy_server_is_asked_again_whatever_it_says_of_images(provider, said):
    provider.script = lambda call: Reply() if call.number else failure(503, said)
    assert exam(model_of(provider), puzzles=1, board="image").summary.puzzles == 1


def test_forms_are_recorded_bind_a_folder_and_pair_up(provider):
    provider.script = in_order(Reply("Up, I think."), then=by_rows)
    model, form = model_of(provider), {"board": "rows", "reply": "moves"}
    summary = evaluate(model, seeds=[1], variant="easy", out="rows", **form).summary
    assert summary.solve_rate.mean == 1 and (summary.board, summary.reply) == ("rows", "moves")
    assert "no <answer> tags" in provider.calls[1].messages[-1]["content"]
    assert load_replay("rows/episodes/seed-1").episode.config.forms == ((), "rows", "moves", None)
    with pytest.raises(InputError, match="board is 'rows' there"):
        evaluate(model, seeds=[1], variant="easy", out="rows", reply="moves")
    evaluate("pusher", seeds=[1], variant="easy", out="game")
    assert json.loads(sokoban("compare", "game", "rows", "--json").out)["shared"] == 1
    sokoban("verify", "rows/episodes/seed-1")


def test_the_league_and_scripts_keep_the_games_form(provider):
    with pytest.raises(InputError, match="the league has only"):
        exam(model_of(provider, league=True, system="Mine."), board="rows", out="e")
    with pytest.raises(InputError, match="not for pusher"):
        exam("pusher", board="image", out="e")
    assert not provider.calls and not Path("e").exists()


def test_datasets_in_other_forms_earn_their_own_rewards():
    form = "--board", "image", "--reply", "moves", "--concurrency", 1
    sokoban("dataset", "--puzzles", 3, *form, "--out", "p")
    sokoban("dataset", "--solutions", 3, "--pushes", 15, *form, "--out", "s")
    for name, reward in (("p", puzzle_reward), ("s", solution_reward)):
        for row in json_lines(Path(name).read_text()):
            assert row["completion"][0]["content"].startswith("<answer>") and PNG.search(str(row))
            assert reward([row["completion"]], [row["board"]]) == [row.get("points", 1)]

    row = json_lines(Path("p").read_text())[0]
    assert grade(row["board"], row["completion"][0]["content"]).points == row["points"]


def test_the_environment_takes_the_forms():
    env = gymnasium.make(
        "sokoban_ladder.gym:Ladder-v0", variant="easy", board="rows", reply="moves"
    )
    seen, info = env.reset(seed=1)
    assert "<answer>" in info["system_prompt"] and "boxes" not in seen
    assert env.step(f"<answer>{solve(json.loads(seen)['board']).lurd}</answer>")[1] > 1_000_000
