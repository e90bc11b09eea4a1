"""This module is the `serve` command, which hosts an episode for the Coworld platform."""


def serve() -> None:
    """Host one episode as a Coworld game.

    The COGAME_* variables say where the config is, where to listen and where to write. Without
    them it plays the default ladder on 127.0.0.1:8080, and writes to a new folder under runs/.
    """
    import asyncio

    from sokoban_ladder.runs.run_folder import given_or_new_folder
    from sokoban_ladder.server.artifacts import Artifacts
    from sokoban_ladder.server.hosting import host_game

    artifacts = Artifacts.from_environment()
    if artifacts.results:  # the environment says where to write
        asyncio.run(host_game(artifacts, None))
    else:
        with given_or_new_folder(None) as folder:
            asyncio.run(host_game(artifacts, folder))
