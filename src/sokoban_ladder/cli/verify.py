"""This module is the `verify` command, which checks a replay by playing it again."""

from sokoban_ladder.cli import flags


def verify(replay: flags.ReplayFile) -> None:
    """Play a replay again, and name the first difference.

    REPLAY is a replay.json, a league replay, or the folder of one episode.
    """
    from sokoban_ladder.common.text import counted, printable
    from sokoban_ladder.runs import loading

    run, has_checked_verdicts = loading.verify(replay)
    checked = "the levels, "
    if has_checked_verdicts:
        checked += "frames and verdicts, "
    checked += f"the hashes of {counted(len(run.episode.hashes), 'tick')} and the results"
    print(printable(f"{replay}: OK, score {run.score:,}. Checked {checked}."))
