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
    from sokoban_ladder.analysis.mistakes import Mistake
    from sokoban_ladder.cli.commentary import print_summary
    from sokoban_ladder.cli.findings import print_findings
    from sokoban_ladder.cli.folders import print_failures, print_results
    from sokoban_ladder.cli.terminal import Terminal, print_json
    from sokoban_ladder.common.text import counted
    from sokoban_ladder.experiments.diagnosing import diagnose_paths, has_no_diagnosis
    from sokoban_ladder.experiments.folder import Folder, puzzle_at
    from sokoban_ladder.experiments.snapshot import Snapshot

    if len(paths) == 1 and has_no_diagnosis(paths[0]):
        snapshot = Snapshot(Folder(paths[0]))
        print_results(snapshot, json)
        if not json:
            print_failures(snapshot)
            if snapshot.summary.unusable_replies:
                _quote_unusable_reply(paths)
        return None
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
    if episodes:
        print_findings(terminal, findings, diagnosis.unexplained)
    # A puzzle of a horizon or of skills has no findings, whatever its replies were.
    if not findings or any(finding.kind is Mistake.UNUSABLE_REPLY for finding in findings):
        _quote_unusable_reply(paths)
    return None


def _quote_unusable_reply(paths: list[Path]) -> None:
    from sokoban_ladder.cli.findings import print_reply_end
    from sokoban_ladder.cli.terminal import Terminal
    from sokoban_ladder.experiments.unusable import unusable_reply_in

    if reply := unusable_reply_in(paths):
        heading = f"An unusable reply in {reply.folder} ({reply.cause.words})"
        print_reply_end(Terminal(), heading, reply.words)
