"""The commands that play a folder of tasks."""

from pathlib import Path

import typer

from sokoban_ladder.cli import flags
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.text import counted, printable
from sokoban_ladder.options import (
    EvalOptions,
    ExamOptions,
    ExperimentOptions,
    HorizonOptions,
    RepeatOptions,
    SkillsOptions,
)

_OF_THE_SET = {"seed", "hide", "board", "reply", "variant", "crates", "pushes"}
_IN_A_REQUEST = {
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
    dry_run: flags.DryRun = False,
    json: flags.AsJson = False,
) -> None:
    """Play many episodes, and report with error bars.

    The same command again plays what is missing, and reuses every answer already paid for.
    """
    _play("episodes", options, player, dry_run, json)


def exam(
    options: ExamOptions,
    player: flags.PlayerFlags,
    elsewhere: flags.ElsewhereFlags,
    dry_run: flags.DryRun = False,
    json: flags.AsJson = False,
) -> None:
    """Grade single turns, to rank players with few requests.

    The same command again plays what is missing, and reuses every answer already paid for.
    """
    _ask("exam", options, player, elsewhere, dry_run, json)


def skills(
    options: SkillsOptions,
    player: flags.PlayerFlags,
    elsewhere: flags.ElsewhereFlags,
    dry_run: flags.DryRun = False,
    json: flags.AsJson = False,
) -> None:
    """Find which skill fails: reading, following moves, or judging.

    The same command again plays what is missing, and reuses every answer already paid for.
    """
    _ask("skills", options, player, elsewhere, dry_run, json)


def horizon(
    options: HorizonOptions,
    player: flags.PlayerFlags,
    elsewhere: flags.ElsewhereFlags,
    dry_run: flags.DryRun = False,
    json: flags.AsJson = False,
) -> None:
    """Measure how many pushes ahead a player can plan.

    The same command again plays what is missing, and reuses every answer already paid for.
    """
    _ask("horizon", options, player, elsewhere, dry_run, json)


def _ask(
    task: str,
    options: RepeatOptions,
    player: flags.PlayerFlags,
    elsewhere: flags.ElsewhereFlags,
    dry_run: bool,
    json: bool,
) -> None:
    given = {*flags.given(options), *flags.given(player), *(["dry_run"] if dry_run else [])}
    if elsewhere.export:
        allowed = _OF_THE_SET | {"puzzles", "samples", "prompt", "prompt_file"}
        if player.model:
            allowed |= _IN_A_REQUEST
        elif needless := given & _IN_A_REQUEST:
            raise InputError(f"`{min(needless)}=` needs `model=`")
        _refuse_others("export", (given | {"from"} if elsewhere.from_ else given) - allowed)
        return _export(task, elsewhere.export, options, player)
    if options.out is None:
        raise InputError("give `out=` a folder for the results")
    if elsewhere.from_:
        _refuse_others("from", given - _OF_THE_SET - {"out", "label", "price", "effort"})
        return _grade(task, elsewhere.from_, options, player.effort, json)
    return _play(task, options, player, dry_run, json)


def _refuse_others(name: str, others: set[str]) -> None:
    if others:
        raise InputError(f"`{name}=` asks no player, and does not go with `{min(others)}=`")


def _export(task: str, path: Path, options: RepeatOptions, player: flags.PlayerFlags) -> None:
    from sokoban_ladder.cli.choices import choose_model
    from sokoban_ladder.outside_answers.export import export
    from sokoban_ladder.policies.model.prompt import read_strategy
    from sokoban_ladder.tasks.registry import TASKS

    model = choose_model(player) if player.model else None
    strategy = model.prompt if model else read_strategy(player.prompt, player.prompt_file)
    written = export(TASKS[task], options, path, strategy, model)
    what = f"{counted(len(written.keys), 'request')} for the {written.conditions.description}"
    print(printable(f"Wrote {what} to {path}."))


def _grade(task: str, path: Path, options: RepeatOptions, effort: str | None, json: bool) -> None:
    from sokoban_ladder.cli.compare import print_leaderboard
    from sokoban_ladder.cli.folders import EXIT_ERRORS, print_results
    from sokoban_ladder.experiments.folder import Folder
    from sokoban_ladder.experiments.snapshot import Snapshot
    from sokoban_ladder.outside_answers import grade_answers
    from sokoban_ladder.tasks.registry import TASKS

    out = Path(options.out or "")
    folders = grade_answers(TASKS[task], path, options, effort)
    if len(folders) > 1:
        print_leaderboard(folders, out, json, least=1)
        has_errors = any(Snapshot(Folder(folder)).errors for folder in folders)
    else:
        snapshot = Snapshot(Folder(out))
        print_results(snapshot, json)
        has_errors = bool(snapshot.errors)
    if has_errors:
        raise typer.Exit(EXIT_ERRORS)


def _play(
    task: str, options: ExperimentOptions, player: flags.PlayerFlags, dry_run: bool, json: bool
) -> None:
    from sokoban_ladder.cli.choices import chosen_agent
    from sokoban_ladder.cli.terminal import keep_stdout_for_json

    if json:
        keep_stdout_for_json()
    with chosen_agent(player, options, dry_run) as agent:
        from sokoban_ladder.cli.folders import play_folder
        from sokoban_ladder.tasks.registry import TASKS

        play_folder(TASKS[task], options, agent, dry_run, json)
