from sokoban_ladder.cli import options as o


def analyze(replay: o.ReplayFile, json: o.Json = False) -> None:
    """Judge a replay's pushes, and explain each loss."""
    from sokoban_ladder.replay.files import open_replay

    opened = open_replay(replay)

    from sokoban_ladder.analysis.review import review_replay
    from sokoban_ladder.analysis.summary import summarize
    from sokoban_ladder.cli.commentary import print_summary
    from sokoban_ladder.cli.terminal import Terminal, print_json

    summary = summarize(review_replay(opened))
    if json:
        print_json(summary.as_dict())
    else:
        print_summary(Terminal(), summary)
