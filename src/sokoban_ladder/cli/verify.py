from sokoban_ladder.cli import options as o


def verify(replay: o.ReplayFile) -> None:
    """Play a replay again, and name the first difference."""
    from sokoban_ladder.common.text import counted, printable
    from sokoban_ladder.replay.files import open_replay

    opened = open_replay(replay)
    checked = f"the hashes of {counted(len(opened.replay.hashes), 'tick')} and the results"
    if opened.replay.presentation is not None:
        from sokoban_ladder.viewer.check import check_with_solver

        check_with_solver(opened)
        checked = f"the levels, frames and verdicts, {checked}"
    print(printable(f"{replay}: OK, score {opened.episode.score.total:,}. Checked {checked}."))
