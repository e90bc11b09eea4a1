"""A player's own words stay out of what users share."""

import json
import shutil
import webbrowser
from pathlib import Path

import pytest

from sokoban_ladder import ModelSpec, evaluate, exam, horizon, skills
from sokoban_ladder.cli.view import view
from tests.support.private_words import RAMBLE, SECRET, one_turn
from tests.support.processes import sokoban
from tests.support.provider import Reply, in_order


@pytest.mark.parametrize(
    ("play", "inside"),
    [
        (one_turn, ""),
        (lambda player, out: evaluate(player, seeds=[0], turns=1, variant="easy", out=out), ""),
        (lambda player, out: exam(player, puzzles=1, out=out), ""),
        (lambda player, out: exam(player, puzzles=1, out=out), "puzzles/puzzle-0"),
        (lambda player, out: horizon(player, puzzles=1, attempts=2, out=out), ""),
        (lambda player, out: skills(player, puzzles=1, out=out), "puzzles/read-0"),
    ],
)
def test_analyze_quotes_an_unusable_reply_only_in_the_terminal(play, inside):
    play(lambda _: RAMBLE, out="out")
    said = sokoban("analyze", Path("out", inside)).out
    assert said.endswith(f"and then {SECRET}\n") and "Firstly" not in said and "\x1b" not in said
    assert SECRET not in sokoban("analyze", Path("out", inside), "--json").out
    holders = {
        path.name for path in Path("out").rglob("*.*") if SECRET.encode() in path.read_bytes()
    }
    assert holders == {"transcript.jsonl"}


def test_the_quoted_reply_is_the_unusable_one_and_not_its_retry(provider):
    provider.script = in_order(Reply("", reasoning=SECRET), Reply())
    one_turn(ModelSpec("openai/x", base_url=provider.url))
    assert sokoban("analyze", "run").out.endswith(f"> {SECRET}\n")


def test_a_folder_without_its_transcripts_is_analyzed_with_no_quote():
    exam(lambda _: RAMBLE, puzzles=1, out="out")
    Path("out/puzzles/puzzle-0/transcript.jsonl").unlink()
    said = sokoban("analyze", "out").out
    assert "Unusable replies" in said and "An unusable reply" not in said


def test_the_private_page_is_not_named_as_the_one_to_share(monkeypatch, capsys):
    one_turn(lambda _: RAMBLE)
    monkeypatch.setattr(webbrowser, "open", lambda _: True)
    view(Path("run"))
    page = Path(capsys.readouterr().out.strip())
    assert page.name == "private.html" and SECRET in page.read_text()
    shutil.rmtree(page.parent)


def test_the_private_page_never_takes_the_place_of_a_runs_own():
    one_turn(lambda _: json.dumps({"actions": []}))
    Path("run/replay.html").unlink()
    assert "another name" in sokoban("view", "run", "--out", "run/replay.html", status=2).err
    assert not Path("run/replay.html").exists()
