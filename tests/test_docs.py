"""The manual's Python examples, and those in the public names' docstrings, run as written."""

import doctest
import inspect
import re

import pytest

import sokoban_ladder
from tests.support.data import ROOT

EXAMPLES = [
    pytest.param(code, id=f"{page}-{number}")
    for page in ("README.md", "docs/python.md", "docs/training.md")
    for number, code in enumerate(
        re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    )
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_an_example_of_the_manual(code):
    exec(code, {"__name__": "__main__"})


def test_the_docstrings():
    runner = doctest.DocTestRunner()
    for name in sokoban_ladder.__all__:
        public = getattr(sokoban_ladder, name)
        for example in doctest.DocTestFinder().find(
            public, globs=dict(vars(inspect.getmodule(public)))
        ):
            runner.run(example)
    assert runner.failures == 0 and runner.tries > 10
