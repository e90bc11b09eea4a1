"""Print docs/commands.md, from the commands themselves."""

from inspect import cleandoc

from typer.main import get_command

from sokoban_ladder.cli import COMMANDS, application
from sokoban_ladder.cli.help import EXAMPLES, flags_by_purpose, study_sentence

INTRODUCTION = """# Commands

This page has a section for each command, with the same words as its `--help`.
The examples run in order."""


def on_one_line(text):
    return " ".join(text.split())


def cell(text):
    return on_one_line(text).replace("|", "\\|").replace("<", "&lt;")


def value_of(flag):
    choices = "|".join(getattr(flag.type, "choices", ()))
    return "" if flag.is_flag else flag.metavar or choices or flag.type.name.upper()


def row(flag):
    names = ", ".join(f"`{name} {value_of(flag)}`".replace(" `", "`") for name in flag.opts)
    words = flag.help
    if flag.required:
        words += " It is required."
    elif not flag.is_flag and flag.default not in (None, ""):
        words += f" The default is {getattr(flag.default, 'value', flag.default)}."
    return f"| {cell(names)} | {cell(words)} |"


def section(name, command):
    paragraphs = [*cleandoc(command.help).split("\n\n"), study_sentence(command)]
    lines = ["", f"## {name}", "", "```sh", EXAMPLES[name], "```", ""]
    lines.append(on_one_line(" ".join(paragraphs)))
    groups = flags_by_purpose(command)
    if groups:
        lines += ["", "| flag | meaning |", "|---|---|"]
    for heading, flags in groups.items():
        if len(groups) > 2:
            lines.append(f"| **{heading}** | |")
        lines += map(row, flags)
    return lines


def page():
    commands = get_command(application()).commands
    lines = [INTRODUCTION, "", "| to | use |", "|---|---|"]
    for purpose, names in COMMANDS.items():
        lines.append(f"| {purpose} | {', '.join(f'[`{name}`](#{name})' for name in names)} |")
    for names in COMMANDS.values():
        for name in names:
            lines += section(name, commands[name])
    return "\n".join(lines)


if __name__ == "__main__":
    print(page())
