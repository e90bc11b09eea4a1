"""The manual's Python examples, and those in the public names' docstrings, run as written."""

import doctest
import inspect
import re
import runpy
import shlex
from pathlib import Path

import pytest

import sokoban_ladder
from tests.support.data import ROOT
from tests.support.processes import sokoban

EXAMPLES = [
    pytest.param(*found, id=f"{page}-{number}")
    for page in ("README.md", "docs/python.md", "docs/training.md")
    for number, found in enumerate(
        re.findall(
            r"```python\n(.*?)```(?:\n\n```text\n(.*?)```)?",
            (ROOT / page).read_text(encoding="utf-8"),
            re.DOTALL,
        )
    )
]


def rounded(text):
    return re.sub(r"(\.\d{6})\d+", r"\1", text).split()


@pytest.mark.parametrize(("code", "output"), EXAMPLES)
def test_an_example_of_the_manual(code, output, capsys):
    exec(code, {"__name__": "__main__"})
    assert not output or rounded(capsys.readouterr().out) == rounded(output)


def test_the_guide_goes_from_a_study_to_a_figure(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    guide = (ROOT / "docs" / "comparing.md").read_text(encoding="utf-8")
    section = guide.partition("### A figure of your own")[2]
    command, code = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)[:2]
    sokoban(*shlex.split(command)[1:])
    names = {}
    exec(code, names)
    assert list(names["shares"]) == ["nudger", "pusher"]
    assert names["table"]["solved"].count() == 24
    assert Path("solved.png").read_bytes().startswith(b"\x89PNG")


def test_the_docstrings():
    runner = doctest.DocTestRunner()
    for name in sokoban_ladder.__all__:
        public = getattr(sokoban_ladder, name)
        for example in doctest.DocTestFinder().find(
            public, globs=dict(vars(inspect.getmodule(public)))
        ):
            runner.run(example)
    assert runner.failures == 0 and runner.tries > 10


def test_the_page_of_commands_is_current():
    made = runpy.run_path(str(ROOT / "tools" / "make_commands.py"))["page"]()
    assert (ROOT / "docs" / "commands.md").read_text(encoding="utf-8") == made + "\n", "make docs"


def anchors_of(page):
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_link_leads_somewhere():
    links = [
        (page, *link)
        for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))
        for link in re.findall(r"\]\(([\w./-]*)(?:#([^)]+))?\)", page.read_text(encoding="utf-8"))
    ]
    broken = [
        f"{page.name}: {path}#{anchor}"
        for page, path, anchor in links
        if not (target := page.parent / path if path else page).exists()
        or (anchor and anchors_of(target).count(anchor) != 1)
    ]
    assert len(links) > 100 and broken == []


def test_the_version_is_the_same_everywhere():
    version = sokoban_ladder.__version__
    assert anchors_of(ROOT / "CHANGELOG.md")[1] == version.replace(".", "")
    assert f"version: {version}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")
