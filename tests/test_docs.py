"""The manual's Python examples, and those in the public names' docstrings, run as written."""

import doctest
import inspect
import re

import pytest

import sokoban_ladder
from tests.support.data import ROOT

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


def test_the_docstrings():
    runner = doctest.DocTestRunner()
    for name in sokoban_ladder.__all__:
        public = getattr(sokoban_ladder, name)
        for example in doctest.DocTestFinder().find(
            public, globs=dict(vars(inspect.getmodule(public)))
        ):
            runner.run(example)
    assert runner.failures == 0 and runner.tries > 10
