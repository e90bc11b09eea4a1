"""Print docs/commands.md, from the commands themselves."""

from collections import defaultdict

from typer.main import get_command

from sokoban_ladder.cli import COMMANDS, application

INTRODUCTION = """# Commands

`sokoban --help` lists the commands, and `sokoban horizon --help` gives one command's flags.
This page is made from them by `make docs`."""


def cell(text):
    return " ".join(text.split()).replace("|", "\\|")


def flag_row(option):
    names = ", ".join(
        f"`{' '.join(filter(None, (name, value_of(option))))}`" for name in option.opts
    )
    is_worth_saying = option.default and not option.is_flag and not option.required
    default = f" The default is {getattr(option.default, 'value', option.default)}."
    return f"| {cell(names)} | {cell(option.help or '')}{default if is_worth_saying else ''} |"


def value_of(option):
    choices = "|".join(getattr(option.type, "choices", ()))
    return "" if option.is_flag else option.metavar or choices or option.type.name.upper()


def page():
    commands, lines, takers = get_command(application()).commands, [INTRODUCTION], defaultdict(list)
    for job, names in COMMANDS.items():
        lines += ["", f"## {job}", "", "| command | what it does |", "|---|---|"]
        for name in names:
            words = [name]
            for option in commands[name].params:
                if option.param_type_name == "argument":
                    words.append(option.metavar or option.name.upper())
                else:
                    takers[flag_row(option)].append(name)
            lines.append(f"| `{' '.join(words)}` | {commands[name].get_short_help_str(200)} |")
    groups = defaultdict(list)
    for row, names in takers.items():
        groups[tuple(names)].append(row)
    lines += ["", "## Flags", "", "Each flag stands once, under the commands that take it."]
    for names in sorted(groups, key=len, reverse=True):
        lines += [
            "",
            f"### {', '.join(names)}",
            "",
            "| flag | meaning |",
            "|---|---|",
            *groups[names],
        ]
    return "\n".join(lines)


if __name__ == "__main__":
    print(page())
