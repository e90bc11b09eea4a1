from sokoban_ladder.cli import flags


def verify(replay: flags.ReplayFile) -> None:
    """Play a replay again, and name the first difference."""
    from sokoban_ladder.common.text import counted, printable
    from sokoban_ladder.runs import loading

    run, judged = loading.verify(replay)
    checked = f"the hashes of {counted(len(run.episode.hashes), 'tick')} and the results"
    checked = f"the levels, {'frames and verdicts, ' if judged else ''}{checked}"
    print(printable(f"{replay}: OK, score {run.score:,}. Checked {checked}."))
