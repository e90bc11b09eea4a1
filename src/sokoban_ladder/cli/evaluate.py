from typing import Annotated

import typer

from sokoban_ladder.cli import options as o


def evaluate(
    *,
    out: o.SessionFolder,
    seeds: Annotated[str | None, typer.Option(metavar="LIST", help="7, 0..99 or 1,5,9.")] = None,
    ladder: o.LadderOptions,
    player: o.PlayerOptions,
    fallback: o.Fallback = None,
    session: o.SessionOptions,
) -> None:
    """Play many episodes, and report with error bars.

    The same command again plays what is missing, and reuses every answer already paid for.
    """
    from sokoban_ladder.cli.sessions import run_session
    from sokoban_ladder.evals.evaluation import evaluation_session

    run_session(
        evaluation_session, player, session, out=out, seeds=seeds, fallback=fallback, **vars(ladder)
    )
