"""Each command's help: its example, its groups and the flags that it mentions."""

import re
import shlex

import pytest
from typer.main import get_command

from sokoban_ladder.cli import application
from sokoban_ladder.cli.help import EXAMPLES

COMMANDS = get_command(application()).commands


def help_of(name):
    command = COMMANDS[name]
    return command.get_help(command.context_class(command, info_name=name, terminal_width=1000))


@pytest.mark.parametrize("name", COMMANDS)
def test_the_help_names_all_of_its_own_flags_and_no_others(name):
    own = {word for flag in COMMANDS[name].params for word in flag.opts if word.startswith("--")}
    assert set(re.findall(r"--[a-z][a-z-]+", help_of(name))) == own


@pytest.mark.parametrize("name", COMMANDS)
def test_the_help_opens_with_an_example_that_parses(name):
    assert help_of(name).split("\n\n")[1] == f"Example:\n  {EXAMPLES[name]}"
    program, command, *words = shlex.split(EXAMPLES[name].partition(" > ")[0])
    assert (program, command) == ("sokoban", name)
    COMMANDS[name].make_context(name, words)  # raises for an unknown or a missing flag


def test_a_long_help_groups_its_flags_by_purpose():
    groups = dict(re.findall(r"^(\S.*):\n((?:  .*\n?)+)", help_of("horizon"), re.MULTILINE))
    assert "--policy" in groups["Who plays"] and "--max-dollars" in groups["Cost and speed"]
    assert re.findall(r"^  (--\S+)", groups["Output"], re.MULTILINE) == [
        "--out",
        "--resume",
        "--json",
    ]
