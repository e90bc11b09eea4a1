"""This package is the `sokoban` command.

Each command imports what it needs only when it runs, so that `--help` is quick. A command's
docstring is its help.
"""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from sokoban_ladder import __version__
from sokoban_ladder.cli import process
from sokoban_ladder.cli.flags import with_flags
from sokoban_ladder.cli.help import CommandWithHelp
from sokoban_ladder.common.errors import AbortError, InputError

# The commands, under the headings that `--help` gives them. Each is named by its module and
# function, so that a command need not import the others.
COMMANDS: dict[str, dict[str, str]] = {
    "Measure a player": {
        "horizon": "experiments.horizon",
        "skills": "experiments.skills",
        "exam": "experiments.exam",
        "eval": "experiments.evaluate",
        "run": "run.run",
    },
    "Read the results": {
        "compare": "compare.compare",
        "analyze": "analyze.analyze",
        "view": "view.view",
        "verify": "verify.verify",
    },
    "Improve a player": {
        "prompt": "prompt.prompt",
        "tune": "tune.tune",
        "dataset": "dataset.dataset",
    },
    "Solve, play or host": {
        "levels": "levels.levels",
        "solve": "solve.solve",
        "play": "play.play",
        "serve": "serve.serve",
    },
}
# These commands write files, so they go on if the reader of their output leaves, as `head` does.
# The others only print, so they end with their reader.
_OUTLIVE_THEIR_READER = {
    "run",
    "eval",
    "exam",
    "horizon",
    "skills",
    "tune",
    "play",
    "serve",
    "dataset",
    "compare",
}


class _GroupWithHeadings(TyperGroup):
    """This Typer group's help lists the subcommands in sections, as `COMMANDS` arranges them."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, names in COMMANDS.items():
            rows = [
                (name.ljust(7), self.commands[name].get_short_help_str(limit=99)) for name in names
            ]
            with formatter.section(heading):
                formatter.write_dl(rows)


def application(called: Sequence[str] = ()) -> typer.Typer:
    """Return the Typer application for the `sokoban` command.

    If a word in `called` is the name of a subcommand, only that one is added, since adding them all
    would slow the start.
    """
    app = typer.Typer(
        cls=_GroupWithHeadings,
        help="A Sokoban ladder for language models, with an exact solver's verdict on every push.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    app.callback()(_before_command)
    commands = {name: command for group in COMMANDS.values() for name, command in group.items()}
    wanted = [name for name in called if name in commands]
    for name in wanted or commands:
        module, function = commands[name].split(".")
        command = getattr(import_module(f"{__name__}.{module}"), function)
        app.command(name, cls=CommandWithHelp)(with_flags(command))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


def _before_command(
    context: typer.Context,
    version: bool = typer.Option(
        False, "--version", callback=_print_version, is_eager=True, help="Print the version."
    ),
) -> None:
    if context.invoked_subcommand in _OUTLIVE_THEIR_READER:
        sys.stdout = process.ignore_broken_pipe(sys.stdout)


def main() -> None:
    """Run the command in `sys.argv`. Bad input ends it with a short message and status 2."""
    # The garbage collector would spend a quarter of a short run on Numba's long-lived objects,
    # as they load and again at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Without this, NumPy's idle threads spin as it loads.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    sys.stderr = process.ignore_broken_pipe(sys.stderr)
    process.show_notices()
    process.stop_as_on_ctrl_c()
    try:
        application(called=sys.argv[1:2])(prog_name="sokoban")
    except (InputError, AbortError, OSError) as error:
        process.complain(error)
        sys.exit(process.EXIT_BAD_INPUT if isinstance(error, InputError) else process.EXIT_ERRORS)
