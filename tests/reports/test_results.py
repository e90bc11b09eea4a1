"""`load_results` gives every sample of a folder or a study as one flat row."""

import json
import shutil
from pathlib import Path

import pytest

from sokoban_ladder import AgentReply, ModelSpec, exam, horizon, load_results
from tests.support.data import csv_rows, read_json
from tests.support.provider import Reply

PLAIN = {str, int, float, bool, type(None)}
WRONG = "<answer>U</answer>"


def files_under(folder):
    return {path: path.stat().st_mtime_ns for path in Path(folder).rglob("*")}


def column(results, name):
    return [row[name] for row in results.rows]


@pytest.mark.usefixtures("released")
@pytest.mark.parametrize(
    "folder",
    [
        "model-eval",
        "0.2.0/model-exam",
        "0.3.0/random-skills",
        "0.3.0/outside-horizon",
        "0.4.0/attempts-horizon",
    ],
)
def test_a_folder_of_an_earlier_release_gives_plain_rows_and_stays_as_it_was(folder):
    before = files_under(folder)
    results = load_results(folder)
    (summary,) = results.summaries.values()
    assert summary.policy == read_json(Path(folder, "summary.json"))["policy"]
    assert len(results.rows) == len(list(Path(folder).glob("*/*/record.json")))
    assert {type(value) for row in results.rows for value in row.values()} <= PLAIN
    assert len({tuple(row) for row in results.rows}) == 1
    assert {text is None for text in column(results, "text")} == {summary.player_kind == "scripted"}
    assert files_under(folder) == before


def test_a_studys_rows_are_those_of_its_csvs_with_the_settings(provider):
    provider.script = lambda _: Reply(WRONG)
    model = ModelSpec("openai/fake", base_url=provider.url, effort="low")
    horizon(model, board=["game", "rows"], puzzles=2, samples=2, out="study")
    results = load_results("study")
    in_csvs = [row for name in results.summaries for row in csv_rows(f"study/{name}/puzzles.csv")]
    assert len(in_csvs) == 8
    for row, in_csv in zip(results.rows, in_csvs, strict=True):
        assert {name: "" if row[name] is None else str(row[name]) for name in in_csv} == in_csv
        assert (row["model"], row["effort"], row["text"]) == ("openai/fake", "low", WRONG)
    assert column(results, "boardForm") == ["game"] * 4 + ["rows"] * 4
    assert len(set(column(results, "boardId"))) == 2
    assert results.notes == []


@pytest.mark.parametrize("protocol", ["openai", "anthropic"])
def test_a_providers_thinking_is_beside_the_text(provider, protocol):
    provider.script = lambda _: Reply(f"=1\n{WRONG}", reasoning="Up, I think.")
    horizon(ModelSpec(f"{protocol}/fake", base_url=provider.url), puzzles=1, out="h")
    (row,) = load_results("h").rows
    assert (row["text"], row["thinking"]) == (f"=1\n{WRONG}", "Up, I think.")


@pytest.mark.parametrize(
    "reply", [f"<think>\nUp.\n</think>{WRONG}", AgentReply(WRONG, thinking="Up.")]
)
def test_an_agents_thinking_is_beside_the_text(reply):
    horizon(lambda _: reply, puzzles=1, out="h")
    (row,) = load_results("h").rows
    assert (row["text"], row["thinking"]) == (WRONG, "Up.")


def two_attempts():
    """Play one puzzle in two attempts, and return the path of its transcript."""
    replies = iter([WRONG, "<answer>UU</answer>"])
    horizon(lambda _: next(replies), puzzles=1, attempts=2, out="h")
    return Path("h/puzzles/puzzle-0/transcript.jsonl")


def test_several_attempts_are_one_row_with_the_last_whole_answer():
    with two_attempts().open("a") as transcript:
        transcript.write('{"version": 4, "tu')
    (row,) = load_results("h").rows
    assert (row["attempt"], row["requests"], row["text"]) == (2, 2, "<answer>UU</answer>")


def test_a_damaged_answer_is_not_replaced_by_an_earlier_one():
    transcript = two_attempts()
    transcript.write_text(transcript.read_text().splitlines()[0] + "\nnonsense\n")
    assert column(load_results("h"), "text") == [None]


def test_samples_with_no_score_are_rows_and_are_warned_of(caplog):
    replies = iter([WRONG] * 3)  # so the fourth puzzle is an error
    horizon(lambda _: next(replies), puzzles=4, out="h")
    Path("h/puzzles/puzzle-1/record.json").write_text("{")
    Path("h/puzzles/puzzle-2/record.json").unlink()
    results = load_results("h")
    assert {row["puzzle"]: (row["status"], row["solved"] is None) for row in results.rows} == {
        0: ("graded", False),
        1: ("damaged", True),
        2: ("unfinished", True),
        3: ("error", True),
    }
    (note,) = results.notes
    assert 'no score in 3 of its 4 rows (status 1 "error", 1 "unfinished" and 1 "damaged")' in note
    assert note in caplog.text


def test_a_folder_can_be_read_while_it_is_played():
    seen = []

    def agent(_):
        seen.append(load_results("h"))
        return WRONG

    horizon(agent, puzzles=2, out="h")
    assert column(seen[-1], "status") == ["graded", "unfinished"]
    assert seen[-1].summaries["h"].unfinished == 1


def test_a_damaged_folder_of_a_study_is_named_and_left_out():
    exam("pusher", puzzles=1, out="study/whole")
    shutil.copytree("study/whole", "study/broken")
    Path("study/broken/eval.json").write_text(json.dumps([]))
    results = load_results("study")
    assert column(results, "folder") == ["whole"]
    assert results.notes[0].startswith("broken is left out: ")


def test_folders_with_different_puzzles_are_warned_of():
    exam("pusher", puzzles=1, out="study/one")
    exam("pusher", puzzles=2, out="study/two")
    (note,) = load_results("study").notes
    assert "not all begun the same puzzles" in note


@pytest.mark.parametrize(("path", "why"), [("absent", "no such folder"), (".", "no eval.json")])
def test_a_path_with_no_results_is_refused(path, why):
    with pytest.raises(ValueError, match=why):
        load_results(path)
