"""A folder records which versions, days and models its answers came from."""

import json
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from sokoban_ladder import ModelSpec, __version__, exam, horizon
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.experiments.folder_words import FolderWords
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.reports.pages import write_reports
from tests.support.processes import sokoban
from tests.support.provider import Reply, failure, in_order

SMALL = "#######\n#@$  .#\n#######"
RIGHT = "<answer>RRR</answer>"


@pytest.fixture(autouse=True)
def _level_file(_in_scratch_folder):
    Path("small.xsb").write_text(SMALL)


def words_of(path):
    return FolderWords(Snapshot(Folder(Path(path))))


@pytest.mark.parametrize("streams", [True, False])
@pytest.mark.parametrize("protocol", ["openai", "openai-responses", "anthropic"])
def test_the_name_that_the_server_reports_is_recorded(provider, protocol, streams):
    provider.script = lambda call: Reply(RIGHT, model="fake-0613", streams=streams)
    before = datetime.now(UTC).date()
    model = ModelSpec(f"{protocol}/fake", base_url=provider.url)
    origin = horizon(model, levels="small.xsb").summary.origin
    assert origin.reported_models == {"fake-0613": 1}
    assert origin.releases == {__version__: 1}
    assert before <= origin.first_day <= origin.last_day <= datetime.now(UTC).date()


def test_a_change_of_name_is_said_in_the_terminal_and_on_the_page(provider, no_backoff):
    later = Reply(RIGHT, model="new")
    provider.script = in_order(Reply(RIGHT, model="old"), failure(500), then=lambda call: later)
    model = ModelSpec("openai/fake", base_url=provider.url)
    horizon(model, levels="small.xsb", samples=3, out="out", concurrency=1)
    change = "the server named the model old (1 answer) and new (2 answers)"
    assert change in Path("out/report.html").read_text()
    assert words_of("out").citation in Path("out/report.html").read_text()
    assert any(change in note for note in words_of("out").notes)
    assert change in words_of("out").caveat


def test_a_folder_that_several_versions_added_to_says_so(monkeypatch):
    exam("pusher", puzzles=1, out="out")
    monkeypatch.setattr("sokoban_ladder.experiments.scheduling.__version__", "9.0.0")
    exam("pusher", puzzles=3, out="out")
    words = words_of("out")
    assert f"{__version__} (1 answer) and 9.0.0 (2 answers)" in words.notes[-1]
    assert words.citation.startswith(f"sokoban-ladder {__version__} and 9.0.0; exam of seed 0")


def test_answers_from_a_file_have_only_the_name_and_date_of_their_responses():
    choice = {"message": {"content": RIGHT}, "finish_reason": "stop"}
    response = {"model": "served", "created": 1_700_000_000, "choices": [choice]}
    lines = [{"board": SMALL, "model": "label", "reply": reply} for reply in (response, RIGHT)]
    Path("answers.jsonl").write_text("\n".join(map(json.dumps, lines)))
    sokoban("horizon", "--from", "answers.jsonl", "--out", "out")
    assert json.loads(Path("out/summary.json").read_text())["origin"] == {
        "answers": 2,
        "releases": {__version__: 2},
        "reportedModels": {"served": 1},
        "firstDay": "2023-11-14",
        "lastDay": "2023-11-14",
        "undated": 1,
    }


def test_a_new_report_does_not_stamp_an_earlier_releases_answers(released):
    paths = [file.parent for file in Path("0.4.0").glob("**/eval.json")]
    exams = [path for path in paths if Folder(path).settings.kind == "exam"]
    assert exams
    for path in exams[:2]:
        write_reports(Snapshot(Folder(path, may_write=True)))
        origin = Snapshot(Folder(path)).summary.origin
        assert not origin.releases
        assert (origin.last_day or date.min) < datetime.now(UTC).date()
        assert words_of(path).citation.startswith("sokoban-ladder (version not recorded)")
