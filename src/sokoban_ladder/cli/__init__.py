"""The `sokoban` command. Each module imports what it needs when it runs, so `--help` is quick."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

import typer
from typer.core import TyperGroup

from sokoban_ladder import __version__
from sokoban_ladder.cli import (
    analyze,
    compare,
    dataset,
    experiments,
    levels,
    play,
    process,
    prompt,
    run,
    serve,
    solve,
    tune,
    verify,
    view,
)
from sokoban_ladder.cli.flags import with_flags
from sokoban_ladder.common.errors import AbortError, InputError

COMMANDS: dict[str, dict[str, Callable[..., None]]] = {
    "Measure a player": {
        "horizon": experiments.horizon,
        "skills": experiments.skills,
        "exam": experiments.exam,
        "eval": experiments.evaluate,
        "run": run.run,
    },
    "Read the results": {
        "compare": compare.compare,
        "analyze": analyze.analyze,
        "view": view.view,
        "verify": verify.verify,
    },
    "Improve a player": {"prompt": prompt.prompt, "tune": tune.tune, "dataset": dataset.dataset},
    "Levels and the game": {
        "levels": levels.levels,
        "solve": solve.solve,
        "play": play.play,
        "serve": serve.serve,
    },
}
_WORKERS = "run", "eval", "exam", "horizon", "skills", "tune", "play", "serve", "dataset", "compare"


class _ByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for job, names in COMMANDS.items():
            with formatter.section(job):
                formatter.write_dl(
                    [(name.ljust(7), self.commands[name].get_short_help_str(99)) for name in names]
                )


def application(called: Sequence[str] = ()) -> typer.Typer:
    """If a command is `called`, it alone is made, as making them all would delay it."""
    app = typer.Typer(
        cls=_ByJob,
        help="A Sokoban ladder for language models, with an exact solver's verdict on every push.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    app.callback()(_options)
    every = {name: command for job in COMMANDS.values() for name, command in job.items()}
    for name in [name for name in called if name in every] or every:
        app.command(name)(with_flags(every[name]))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


def _options(
    context: typer.Context,
    version: bool = typer.Option(
        False, "--version", callback=_print_version, is_eager=True, help="Print the version."
    ),
) -> None:
    # The others only print, so they end with their reader.
    if context.invoked_subcommand in _WORKERS:
        sys.stdout = process.ignore_broken_pipe(sys.stdout)


def main() -> None:
    # Sweeping Numba's long-lived objects as they load, and again at exit, would
    # take a quarter of a short run.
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
        application(sys.argv[1:2])(prog_name="sokoban")
    except (InputError, AbortError, OSError) as error:
        process.complain(error)
        sys.exit(2 if isinstance(error, InputError) else 1)
