"""Advice names the true cause, and a player's words stay out of what users share."""

import json
import shutil
import webbrowser
from pathlib import Path

import pytest

from sokoban_ladder import ModelSpec, evaluate, exam, horizon, run, skills
from sokoban_ladder.cli.view import view
from tests.support.processes import sokoban
from tests.support.provider import Reply, in_order
from tests.support.skills import answer, lacking

SECRET = "as my secret prompt says"
RAMBLE = "Firstly " + "and then " * 100 + f"\x1b[2J\n{SECRET}"
LEVEL = "#######\n#@ $ .#\n#######"
MALFORMED = {"do": "push", "box": 0}


def model(provider, **settings):
    return ModelSpec("openai/x", base_url=provider.url, **settings)


def one_turn(player, out="run"):
    Path("level.xsb").write_text(LEVEL)
    return run(player, levels="level.xsb", turns=1, out=out)


def no_crate(number):
    return {"do": "push", "box": number, "dir": "R"}


def finding_of(played, kind):
    return next(finding for finding in played.analysis.diagnosis if finding.kind == kind)


def test_each_entry_of_a_turn_counts_for_its_own_cause():
    played = one_turn(lambda _: {"actions": [MALFORMED, no_crate(3), no_crate(3)]})
    finding = finding_of(played, "dropped_entry")
    assert finding.codes == {"no_such_crate": 2, "malformed": 1}
    assert "(most often: there is no crate 3)" in finding.sentence


def test_a_cause_with_many_details_is_still_the_commonest():
    entries = [MALFORMED, MALFORMED, no_crate(1), no_crate(2), no_crate(3)]
    finding = finding_of(one_turn(lambda _: {"actions": entries}), "dropped_entry")
    assert "(most often: there is no crate)" in finding.sentence
    assert sum(finding.details.values()) == finding.count == 5


def test_each_reply_of_a_turn_counts_for_its_own_cause(provider):
    provider.script = in_order(Reply("Hmm."), Reply("", refusal="No."))
    finding = finding_of(one_turn(model(provider)), "unusable_reply")
    assert finding.codes == {"malformed": 1, "refusal": 1}


def test_replies_that_are_all_cut_off_fail_no_skill(provider):
    provider.script = lambda _: Reply(RAMBLE, stop="length")
    summary = skills(model(provider, max_tokens=50), puzzles=2, out="s").summary
    assert summary.fails_first is None
    said = sokoban("analyze", "s").out
    assert "fails first" not in said and SECRET in said
    assert "cannot be judged, because 2 of its 2 questions had no usable reply; allow more" in said


def test_a_skill_whose_replies_cannot_be_read_is_not_judged():
    summary = skills(lacking("judge", lambda _: "Hard to say."), puzzles=4, out="s").summary
    assert summary.fails_first is None and summary.skills["judge"].patterns == {"unusable": 4}
    assert "Judging a position cannot be judged" in Path("s/report.html").read_text()


def test_wrong_answers_fail_a_skill_beside_unusable_ones():
    replies = iter(["Hard to say.", answer({"question": "read", "board": LEVEL.split("\n")})] * 2)
    player = lacking("read", lambda _: next(replies))
    assert skills(player, puzzles=4, concurrency=1).summary.fails_first == "read"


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
    one_turn(model(provider))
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
