"""This module holds the commands that measure a player: `eval`, `exam`, `skills`, `horizon`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import typer

from sokoban_ladder.cli import flags
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.text import counted, printable
from sokoban_ladder.options import (
    EvalOptions,
    ExamOptions,
    HorizonOptions,
    PuzzleOptions,
    SkillsOptions,
    TaskOptions,
)

# The flags that `--export` and `--from` accept.
_PUZZLE_FLAGS = {"seed", "hide", "board", "reply", "variant", "crates", "pushes"}
_EXPORT_FLAGS = _PUZZLE_FLAGS | {"export", "puzzles", "samples", "prompt", "prompt_file"}
_GRADING_FLAGS = _PUZZLE_FLAGS | {"from_", "out", "label", "price", "effort"}
_REQUEST_FLAGS = {
    "model",
    "base_url",
    "system_file",
    "max_tokens",
    "effort",
    "temperature",
    "extra_body",
}


def evaluate(
    options: EvalOptions,
    player: flags.PlayerFlags,
    typed: flags.Typed,
    repeated: flags.Repeated,
    dry_run: flags.DryRun = False,
    json: flags.AsJson = False,
) -> None:
    """Play many episodes, and report with error bars.

    If you run the same command again, it plays only what is missing, and pays for nothing twice.
    """
    _measure(options, player, typed, repeated, dry_run, json)


def exam(
    options: ExamOptions,
    player: flags.PlayerFlags,
    batch: flags.BatchFlags,
    typed: flags.Typed,
    repeated: flags.Repeated,
    dry_run: flags.DryRun = False,
    json: flags.AsJson = False,
) -> None:
    """Grade single turns, to rank players with few requests.

    If you run the same command again, it plays only what is missing, and pays for nothing twice.
    """
    _export_grade_or_measure(options, player, batch, typed, repeated, dry_run, json)


def skills(
    options: SkillsOptions,
    player: flags.PlayerFlags,
    batch: flags.BatchFlags,
    typed: flags.Typed,
    repeated: flags.Repeated,
    dry_run: flags.DryRun = False,
    json: flags.AsJson = False,
) -> None:
    """Find which skill fails: reading, following moves, or judging.

    If you run the same command again, it plays only what is missing, and pays for nothing twice.
    """
    _export_grade_or_measure(options, player, batch, typed, repeated, dry_run, json)


def horizon(
    options: HorizonOptions,
    player: flags.PlayerFlags,
    batch: flags.BatchFlags,
    typed: flags.Typed,
    repeated: flags.Repeated,
    dry_run: flags.DryRun = False,
    json: flags.AsJson = False,
) -> None:
    """Measure how many pushes ahead a player can plan.

    If you run the same command again, it plays only what is missing, and pays for nothing twice.
    """
    _export_grade_or_measure(options, player, batch, typed, repeated, dry_run, json)


def _export_grade_or_measure(
    options: PuzzleOptions,
    player: flags.PlayerFlags,
    batch: flags.BatchFlags,
    typed: flags.Typed,
    repeated: flags.Repeated,
    dry_run: bool,
    json: bool,
) -> None:
    """Carry out `sokoban exam`, `skills` or `horizon` in the way that its flags choose.

    `--export` only writes the requests to a file, and `--from` only grades a file of answers. With
    neither flag, the player is asked the puzzles.
    """
    if repeated.several and (batch.export or batch.from_):
        other = "export" if batch.export else "from"
        raise InputError(f"`{other}=` makes no study, so give `{repeated.several[0]}=` once")
    if batch.export:
        request_flags = typed & _REQUEST_FLAGS
        if request_flags and not player.model:
            raise InputError(f"`{min(request_flags)}=` needs `model=`")
        _refuse_other_flags("export", typed, allowed=_EXPORT_FLAGS | _REQUEST_FLAGS)
        _export(batch.export, options, player)
    elif options.out is None:
        raise InputError("give `out=` a folder for the results")
    elif batch.from_:
        _refuse_other_flags("from", typed, allowed=_GRADING_FLAGS)
        _grade(batch.from_, options, player.effort, typed, json)
    else:
        _measure(options, player, typed, repeated, dry_run, json)


def _refuse_other_flags(name: str, typed: flags.Typed, allowed: set[str]) -> None:
    """Raise InputError if the user combined the flag `name` with a flag that is not in `allowed`.

    `typed` names all the flags that the user gave. `--json` is always allowed.
    """
    if others := typed - allowed - {"json"}:
        other = min(others).rstrip("_")
        raise InputError(f"`{name}=` sends no requests, so it does not go with `{other}=`")


def _export(path: Path, options: PuzzleOptions, player: flags.PlayerFlags) -> None:
    """Write the model request for each puzzle to the file `path`, without sending any.

    The user can then get them answered elsewhere, such as through a provider's batch API.
    """
    from sokoban_ladder.checked_options import task_job
    from sokoban_ladder.cli.choices import choose_model
    from sokoban_ladder.outside_answers.export import export
    from sokoban_ladder.policies.model.prompt import read_strategy

    model = choose_model(player) if player.model else None
    strategy = model.prompt if model else read_strategy(player.prompt, player.prompt_file)
    written = export(task_job(options), path, strategy, model)
    requests = counted(len(written.samples), "request")
    print(printable(f"Wrote {requests} for the {written.conditions.description} to {path}."))


def _grade(
    path: Path, options: PuzzleOptions, effort: str | None, typed: flags.Typed, json: bool
) -> None:
    """Grade the model answers in the file at `path`, and print the results.

    If the file holds answers from several models, a ranking of those models is printed.
    """
    from sokoban_ladder.checked_options import task_job
    from sokoban_ladder.cli.compare import print_leaderboard
    from sokoban_ladder.cli.folders import print_results
    from sokoban_ladder.cli.process import EXIT_ERRORS
    from sokoban_ladder.experiments.folder import Folder
    from sokoban_ladder.experiments.snapshot import Snapshot
    from sokoban_ladder.outside_answers import Provenance, grade_answers

    job = task_job(options)
    provenance = Provenance(
        label=options.label,
        effort=effort,
        knows_board="board" in typed,
        knows_reply="reply" in typed,
    )
    folders = grade_answers(job, path, provenance)
    snapshots = (Snapshot(Folder(folder)) for folder in folders)
    if len(folders) > 1:
        print_leaderboard(folders, job.destination.path, json, least=1)
        has_errors = any(snapshot.errors for snapshot in snapshots)
    else:
        snapshot = next(snapshots)
        print_results(snapshot, json)
        has_errors = bool(snapshot.errors)
    if has_errors:
        raise typer.Exit(EXIT_ERRORS)


def _measure(
    options: TaskOptions,
    player: flags.PlayerFlags,
    typed: flags.Typed,
    repeated: flags.Repeated,
    dry_run: bool,
    json: bool,
) -> None:
    """Measure the player on the task that `options` describe, and print the results.

    With `dry_run`, nothing is played, and only the likely cost is printed.
    """
    from sokoban_ladder.cli.choices import chosen_player
    from sokoban_ladder.cli.terminal import keep_stdout_for_json

    if json:
        keep_stdout_for_json()
    if player.mcp is None and _is_study(options, repeated):
        _study(options, player, typed, repeated, dry_run, json)
        return
    if repeated.several:
        raise InputError(f"`mcp=` makes no study, so give `{repeated.several[0]}=` once")
    # An outside agent is served before the game's slow imports, so that its host does not give up.
    with chosen_player(player, typed, options.label, options.out, dry_run) as chosen:
        from sokoban_ladder.checked_options import task_job
        from sokoban_ladder.cli.folders import print_forecast, run_and_print

        if dry_run:
            print_forecast(task_job(options), chosen, json)
        else:
            run_and_print(task_job(options), chosen, json)


def _is_study(options: TaskOptions, repeated: flags.Repeated) -> bool:
    """Return whether the flags ask for several folders, or for one more in an existing study."""
    from sokoban_ladder.checked_study import wants_study

    players = repeated["model"] + repeated["policy"] + repeated["agent"]
    prompts = repeated["prompt"] + repeated["prompt_file"]
    return bool(repeated.several) or max(len(players), len(prompts)) > 1 or wants_study(options)


def _study(
    options: TaskOptions,
    player: flags.PlayerFlags,
    typed: flags.Typed,
    repeated: flags.Repeated,
    dry_run: bool,
    json: bool,
) -> None:
    """Play every combination of the repeated flags, or with `dry_run` print their likely cost."""
    from sokoban_ladder.checked_study import study_job
    from sokoban_ladder.cli.choices import chosen_players
    from sokoban_ladder.cli.studies import print_study_forecast, run_and_print_study

    players, refused = chosen_players(player, typed, repeated, options.label)
    forms: dict[str, Any] = {name: repeated[name] for name in ("board", "reply") if name in typed}
    job = study_job(replace(options, **forms), players, refused)
    if dry_run:
        print_study_forecast(job, json)
    else:
        run_and_print_study(job, json)
