"""The `sokoban` command. Each module imports what it needs when it runs, so `--help` is quick."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable

import typer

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

app = typer.Typer(
    help="A Sokoban ladder for language models, with an exact solver's verdict on every push.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
_COMMANDS: dict[str, Callable[..., None]] = {
    "run": run.run,
    "analyze": analyze.analyze,
    "view": view.view,
    "verify": verify.verify,
    "eval": experiments.evaluate,
    "exam": experiments.exam,
    "horizon": experiments.horizon,
    "skills": experiments.skills,
    "compare": compare.compare,
    "tune": tune.tune,
    "prompt": prompt.prompt,
    "levels": levels.levels,
    "solve": solve.solve,
    "play": play.play,
    "dataset": dataset.dataset,
    "serve": serve.serve,
}
_WORKERS = "run", "eval", "exam", "horizon", "skills", "tune", "play", "serve", "dataset", "compare"
for name, command in _COMMANDS.items():
    app.command(name)(with_flags(command))


def _print_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    version: bool = typer.Option(
        False, "--version", callback=_print_version, is_eager=True, help="Print the version."
    ),
) -> None:
    # The others only print, so they end with their reader.
    if context.invoked_subcommand in _WORKERS:
        sys.stdout = process.outliving(sys.stdout)


def main() -> None:
    # Sweeping Numba's long-lived objects as they load, and again at exit, would
    # take a quarter of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Without this, NumPy's idle threads spin as it loads.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    sys.stderr = process.outliving(sys.stderr)
    process.show_notices()
    process.stop_as_on_ctrl_c()
    try:
        app(prog_name="sokoban")
    except (InputError, AbortError, OSError) as error:
        process.complain(error)
        sys.exit(2 if isinstance(error, InputError) else 1)
