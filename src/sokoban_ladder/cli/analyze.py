from sokoban_ladder.cli import options as o


def analyze(replay: o.ReplayFile, json: o.Json = False) -> None:
    """Judge a replay's pushes, and explain each loss."""
    from sokoban_ladder.cli.commentary import print_summary
    from sokoban_ladder.cli.terminal import Terminal, print_json
    from sokoban_ladder.runs.loading import load_replay

    summary = load_replay(replay).analysis
    if json:
        print_json(summary.as_dict())
    else:
        print_summary(Terminal(), summary)
