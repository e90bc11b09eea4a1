"""A user's function draws the board, for a model or an agent."""

import json
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest

from sokoban_ladder import AgentReply, ModelSpec, evaluate, exam, horizon, load_replay, run, skills
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.levels.own_drawing import OwnDrawing
from sokoban_ladder.reports.pages import page_for
from tests.support.processes import sokoban
from tests.support.provider import Reply

SMALL = "#######\n#@$  .#\n#######"
RIGHT = "<answer>RRR</answer>"


@pytest.fixture(autouse=True)
def _level_file(_in_scratch_folder):
    Path("small.xsb").write_text(SMALL)


def indented(board):
    return "\n".join(f"  <{row}>" for row in board.rows)


def solver(observation):
    return RIGHT


@pytest.mark.parametrize(
    ("play", "options"),
    [
        (horizon, {"levels": "small.xsb"}),
        (exam, {"puzzles": 1}),
        (skills, {"puzzles": 1}),
        (evaluate, {"levels": "small.xsb", "reply": "moves"}),
        (run, {"levels": "small.xsb"}),
    ],
)
def test_a_model_sees_the_drawing_and_is_told_of_no_other_form(provider, play, options):
    provider.script = lambda call: Reply(RIGHT)
    play(ModelSpec("openai/fake", base_url=provider.url), board=indented, **options)
    assert provider.calls
    for call in provider.calls:
        assert call.messages[0]["content"].startswith("  <#######")
        assert '"board"' not in call.messages[0]["content"]
        for words in ("list of rows", '"#" wall', "picture", '"walls"', "- the position"):
            assert words not in call.system


def test_a_study_pairs_a_drawing_with_a_built_in_form():
    @dataclass
    class Unhashable:
        def __call__(self, board):
            return str(board)

    def reads_only_drawings(observation):
        return RIGHT if "drawing" in observation else "<answer>L</answer>"

    boards = ["rows", indented, Unhashable(), indented]
    study = horizon({"mine": reads_only_drawings}, board=boards, levels="small.xsb")
    assert {name: sum(each.scores.values()) for name, each in study.evaluations.items()} == {
        "mine_board-rows": 0,
        "mine_board-indented": 1,
        "mine_board-Unhashable": 1,
    }
    effect = study.comparison["effects"][0]
    assert (effect["setting"], effect["baseline"]) == ("board", "rows")
    assert effect["candidate"].startswith("indented #")


def test_two_drawings_that_cannot_be_told_apart_are_refused():
    with pytest.raises(InputError, match="two drawings are named lambda"):
        exam(solver, board=[lambda board: str(board), lambda board: f"{board}"], puzzles=1)


def test_the_hash_of_a_drawing_never_changes():
    assert OwnDrawing(str).fingerprint()[:16] == "a38e726bd1dc9cef"


def with_suffix(suffix, only_if=lambda board: True):
    def drawing(board):
        return f"{board}{suffix if only_if(board) else ''}"

    return drawing


def has_one_crate(board):
    return len(board.crates) == 1


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        (with_suffix("!"), "board is 'drawing #.*' there, 'drawing #.*' here"),
        (with_suffix("!", only_if=has_one_crate), "the drawing drawing has changed"),
    ],
)
def test_a_changed_drawing_is_not_mixed_into_a_folder(changed, message):
    options = {"levels": "small.xsb", "out": "out", "resume": True}
    horizon(solver, board=with_suffix(""), **options)
    with pytest.raises(InputError, match=message):
        horizon(solver, board=changed, samples=2, **options)
    assert len(horizon(solver, board=with_suffix(""), samples=2, **options).scores) == 2


def numbered(board, numbers=count()):  # noqa: B008
    return f"{board}{next(numbers)}"


async def awaited(board):
    return str(board)


@pytest.mark.parametrize(
    ("drawing", "message"),
    [
        (lambda board: 1 / 0, "raised ZeroDivisionError: division by zero"),
        (lambda: "", "raised TypeError"),
        (lambda board: board.rows, "returned list in place of text"),
        (awaited, "returned coroutine in place of text"),
        (lambda board: " \n", "returned no text"),
        (lambda board: "#" * 100_001, "over the limit of 100,000"),
        (numbered, "gave two different texts"),
    ],
)
def test_a_faulty_drawing_is_refused_before_anything_is_written(drawing, message):
    with pytest.raises(InputError, match=message):
        exam(solver, board=drawing, puzzles=1, out="out")
    assert not Path("out").exists()


def fails_on_small_boards(board):
    return None if has_one_crate(board) else str(board)


@pytest.mark.parametrize("play", [horizon, evaluate])
def test_a_drawing_that_fails_in_play_leaves_no_score(play):
    with pytest.raises(InputError, match="returned NoneType"):
        play(solver, board=fails_on_small_boards, levels="small.xsb", out="out")
    snapshot = Snapshot(Folder(Path("out")))
    assert not snapshot.results
    assert not snapshot.errors


def test_a_study_goes_on_without_a_drawing_that_fails():
    study = horizon({"mine": solver}, board=["rows", fails_on_small_boards], levels="small.xsb")
    assert list(study.refused) == ["mine_board-fails-on-small-boards"]
    assert sum(study.evaluations["mine_board-rows"].scores.values()) == 1


def test_a_drawing_that_leaves_something_out_gets_a_warning(caplog):
    OwnDrawing(lambda board: str(board).replace("+", "@").replace(".", " ")).fingerprint()
    assert "gives different boards the same text" in caplog.text


def test_a_scripted_policy_takes_no_drawing():
    with pytest.raises(InputError, match="not for optimal"):
        skills("optimal", board=indented, puzzles=1)


@pytest.mark.parametrize("play", [horizon, evaluate])
def test_the_pages_show_the_drawing_and_the_thinking_without_the_function(play):
    def thinker(observation):
        return AgentReply(RIGHT, thinking="Three to the right.")

    summary = play(thinker, board=indented, levels="small.xsb", out="out").summary
    assert (summary.dollars, summary.unreported_requests) == (None, 1)
    assert "\n  &lt;#######" in Path("out/report.html").read_text()
    (transcript,) = Path("out").glob("*/*/transcript.jsonl")
    page, _ = page_for(transcript.parent)
    assert json.loads(transcript.read_text())["drawn"]["text"].startswith("  <#######")
    assert '"drawing":"  ' in page.replace('": "', '":"')
    assert "Three to the right." in page


def test_a_run_verifies_without_the_function():
    played = run(solver, board=indented, levels="small.xsb", out="out")
    assert load_replay("out").score == played.score
    sokoban("verify", "out")
