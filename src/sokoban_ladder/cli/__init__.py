"""The `sokoban` command. Each module imports what it needs when it runs, so `--help` is quick."""

import atexit
import gc
import io
import logging
import sys
from collections.abc import Callable

import typer

from sokoban_ladder.cli import (
    analyze,
    compare,
    dataset,
    evaluate,
    levels,
    play,
    prompt,
    run,
    serve,
    solve,
    verify,
    view,
)
from sokoban_ladder.common.errors import AbortError, InputError
from sokoban_ladder.common.text import printable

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
    "eval": evaluate.evaluate,
    "compare": compare.compare,
    "prompt": prompt.prompt,
    "levels": levels.levels,
    "solve": solve.solve,
    "play": play.play,
    "dataset": dataset.dataset,
    "serve": serve.serve,
}
for name, command in _COMMANDS.items():
    app.command(name)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("sokoban-ladder"))
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_print_version, is_eager=True, help="Print the version."
    ),
) -> None:
    pass


def main() -> None:
    # Sweeping Numba's long-lived objects as they load, and again at exit, would
    # take a quarter of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    log = logging.getLogger("sokoban_ladder")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(prog_name="sokoban")
    except (InputError, AbortError, OSError) as error:
        print(printable(f"sokoban: {error}"), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
