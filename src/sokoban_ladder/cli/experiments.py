"""The commands that play a folder of tasks."""

from sokoban_ladder.cli import flags
from sokoban_ladder.options import EvalOptions, ExamOptions


def evaluate(
    options: EvalOptions,
    player: flags.PlayerFlags,
    dry_run: flags.DryRun = False,
    json: flags.Json = False,
) -> None:
    """Play many episodes, and report with error bars.

    The same command again plays what is missing, and reuses every answer already paid for.
    """
    from sokoban_ladder.cli.results import play_folder
    from sokoban_ladder.tasks.episodes import EPISODES

    play_folder(EPISODES, options, player, dry_run, json)


def exam(
    options: ExamOptions,
    player: flags.PlayerFlags,
    dry_run: flags.DryRun = False,
    json: flags.Json = False,
) -> None:
    """Grade single turns, to rank players with few requests.

    The same command again plays what is missing, and reuses every answer already paid for.
    """
    from sokoban_ladder.cli.results import play_folder
    from sokoban_ladder.tasks.exam import EXAM

    play_folder(EXAM, options, player, dry_run, json)
