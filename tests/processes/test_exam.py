"""What only a real process shows of tasks/test_exam.py."""

from pathlib import Path

from sokoban_ladder import evaluate
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.experiments.folder_words import FolderWords
from sokoban_ladder.experiments.snapshot import Snapshot
from tests.support.data import read_json
from tests.support.model_play import model
from tests.support.processes import start, wait_until
from tests.support.provider import Reply


def test_a_killed_command_leaves_findings_that_say_they_are_stale(provider):
    evaluate(model(provider), seeds=[42], out="e")
    provider.script = lambda _: Reply(delay=600)
    process = start("eval", "--seeds", "41..42", "--out", "e", *provider.flags())
    wait_until(lambda: len(provider.calls) > 25)
    process.kill()
    process.communicate()
    summary = read_json(Path("e/summary.json"))
    assert (summary["stale"], summary["episodes"], summary["unfinished"]) == (True, 1, 1)
    assert "Stale" in Path("e/report.html").read_text()
    assert FolderWords(Snapshot(Folder(Path("e")))).stop.startswith("The run was killed")
