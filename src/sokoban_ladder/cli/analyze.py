from pathlib import Path
from typing import Annotated

import typer

from sokoban_ladder.cli import flags


def analyze(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", help="Replays, and folders of runs, evaluations, exams or puzzles."
        ),
    ],
    json: flags.AsJson = False,
) -> None:
    """Rank a player's mistakes by what they cost, and explain each loss."""
    from sokoban_ladder.cli.commentary import print_summary
    from sokoban_ladder.cli.findings import print_findings
    from sokoban_ladder.cli.results import print_failures, print_results
    from sokoban_ladder.cli.terminal import Terminal, print_json
    from sokoban_ladder.common.text import counted
    from sokoban_ladder.experiments.reading import diagnose_paths, puzzle_at, undiagnosed_at

    if len(paths) == 1 and (snapshot := undiagnosed_at(paths[0])):
        print_results(snapshot, json)
        return None if json else print_failures(snapshot)
    diagnosis, episodes, only = diagnose_paths(paths)
    findings, terminal = diagnosis.findings, Terminal()
    if json:
        shared = {
            "episodes": episodes,
            "diagnosis": [it.as_dict() for it in findings],
            "unexplained": diagnosis.unexplained,
        }
        return print_json((only.as_dict() if only else {}) | shared)
    if only:
        print_summary(terminal, only)
    elif len(paths) == 1 and (puzzle := puzzle_at(paths[0])):
        terminal.say(puzzle.in_words())
        episodes = len(findings)
    else:
        terminal.say(
            counted(episodes, "scored episode or puzzle", "scored episodes or puzzles"), "bold"
        )
    return print_findings(terminal, findings, diagnosis.unexplained) if episodes else None
