from contextlib import nullcontext


def serve() -> None:
    """Host one episode as a Coworld game.

    The COGAME_* variables say where the config is, where to listen and where to write. Without
    them it plays the default ladder on 127.0.0.1:8080, and writes to a new folder under runs/.
    """
    import asyncio

    from sokoban_ladder.runs.run_folder import given_or_new
    from sokoban_ladder.server.artifacts import Artifacts
    from sokoban_ladder.server.hosting import host_game

    artifacts = Artifacts.from_environment()
    with nullcontext() if artifacts.results else given_or_new(None) as folder:
        asyncio.run(host_game(artifacts, folder))
