"""What the kernels need of Numba, and the versions that the package therefore asks for."""

import re
import tomllib

import numba
import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from sokoban_ladder.search.jit import trailing_zeros
from tests.support.data import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def test_trailing_zeros_are_counted_in_every_place_and_in_an_empty_word():
    count = numba.njit("u8(u8)")(lambda word: trailing_zeros(word))
    words = [(2**64 - 1 << place) % 2**64 for place in range(65)]
    assert [count(word) for word in words] == list(range(65))


def test_no_later_minor_version_of_numba_is_allowed_than_the_tested_one():
    requirements = map(Requirement, PROJECT["dependencies"])
    (allowed,) = (found.specifier for found in requirements if found.name == "numba")
    major, minor = numba.version_info.short
    assert numba.__version__ in allowed and f"{major}.{minor + 1}" not in allowed


def test_only_one_module_imports_from_inside_numba():
    inner_import = re.compile(r"^ *(from|import) (numba\.|llvmlite)", re.MULTILINE)
    files = (ROOT / "src").rglob("*.py")
    users = [file.name for file in files if inner_import.search(file.read_text(encoding="utf-8"))]
    assert users == ["jit.py"]


@pytest.mark.parametrize("name", ["README.md", "Makefile"])
def test_the_stated_python_versions_are_those_that_pip_accepts(name):
    allowed = SpecifierSet(PROJECT["requires-python"])
    oldest, *_, newest = allowed.filter(f"3.{minor}" for minor in range(30))
    assert f"Python {oldest} to {newest}" in (ROOT / name).read_text(encoding="utf-8")
