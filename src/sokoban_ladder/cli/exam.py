from typing import Annotated

import typer

from sokoban_ladder.cli import options as o


def exam(
    *,
    out: o.SessionFolder,
    puzzles: Annotated[int, typer.Option(metavar="N", help="How many; one request each.")] = 300,
    seed: Annotated[int, typer.Option(metavar="N", help="Exams of one seed pair up.")] = 0,
    difficulty: o.DifficultyOptions,
    hide: o.Hide = "",
    player: o.PlayerOptions,
    session: o.SessionOptions,
) -> None:
    """Grade single turns, to rank players with few requests.

    The same command again plays what is missing, and reuses every answer already paid for.
    """
    from sokoban_ladder.cli.sessions import run_session
    from sokoban_ladder.evals.exams import exam_session

    run_session(
        exam_session,
        player,
        session,
        out=out,
        puzzles=puzzles,
        seed=seed,
        hide=hide,
        **vars(difficulty),
    )
