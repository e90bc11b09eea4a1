"""This module is the `analyze` command, which ranks and explains a player's mistakes."""

from pathlib import Path
from typing import Annotated

import typer

from sokoban_ladder.cli import flags


def analyze(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH..."),
    ],
    json: flags.AsJson = False,
) -> None:
    """Rank a player's mistakes by what they cost, and explain each loss.

    Each PATH is a replay, a folder of results, or the folder of one episode or puzzle.
    """
    from sokoban_ladder.analysis.mistakes import Mistake
    from sokoban_ladder.cli.commentary import print_summary
    from sokoban_ladder.cli.findings import print_findings
    from sokoban_ladder.cli.terminal import Terminal, print_json
    from sokoban_ladder.common.text import counted
    from sokoban_ladder.experiments.diagnosing import diagnose_paths, has_no_diagnosis
    from sokoban_ladder.experiments.folder import puzzle_at

    if len(paths) == 1 and has_no_diagnosis(paths[0]):
        _print_results_and_failures(paths[0], json)
        return

    diagnosis, samples, sole_analysis = diagnose_paths(paths)
    findings = diagnosis.findings
    if json:
        fields = sole_analysis.as_dict() if sole_analysis else {}
        totals = {
            "episodes": samples,
            "diagnosis": [finding.as_dict() for finding in findings],
            "unexplained": diagnosis.unexplained,
        }
        print_json(fields | totals)
        return

    terminal = Terminal()
    shows_findings = samples > 0
    if sole_analysis:
        print_summary(terminal, sole_analysis)
    elif len(paths) == 1 and (puzzle := puzzle_at(paths[0])):
        terminal.say(puzzle.in_words())
        shows_findings = bool(findings)
    else:
        heading = counted(samples, "scored episode or puzzle", "scored episodes or puzzles")
        terminal.say(heading, style="bold")
    if shows_findings:
        print_findings(terminal, findings, diagnosis.unexplained)
    # A puzzle of a horizon or of skills has no findings, whatever its replies were.
    if not findings or any(finding.kind is Mistake.UNUSABLE_REPLY for finding in findings):
        _quote_unusable_reply(paths)


def _print_results_and_failures(folder: Path, json: bool) -> None:
    """Print the results saved in `folder`, followed by some of the puzzles that the player failed.

    `sokoban analyze` normally ranks a player's mistakes by the points that they cost. Some
    benchmark tasks have no such ranking, and the command calls this function for those. With
    `json`, only the results are printed.
    """
    from sokoban_ladder.cli.folders import print_failures, print_results
    from sokoban_ladder.experiments.folder import Folder
    from sokoban_ladder.experiments.snapshot import Snapshot

    snapshot = Snapshot(Folder(folder))
    print_results(snapshot, json)
    if not json:
        print_failures(snapshot)
        if snapshot.summary.unusable_replies:
            _quote_unusable_reply([folder])


def _quote_unusable_reply(paths: list[Path]) -> None:
    """Print the end of one model reply that could not be used, as an example for the user.

    The reply is taken from the saved results at `paths`. Nothing is printed if there is none.
    """
    from sokoban_ladder.cli.findings import print_reply_end
    from sokoban_ladder.cli.terminal import Terminal
    from sokoban_ladder.experiments.unusable import unusable_reply_in

    if reply := unusable_reply_in(paths):
        heading = f"An unusable reply in {reply.folder} ({reply.cause.words})"
        print_reply_end(Terminal(), heading, reply.words)
