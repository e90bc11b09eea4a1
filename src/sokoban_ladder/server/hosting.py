"""This module runs the server from start to end, for the platform or for a person who plays."""

import asyncio
import logging
import os
import secrets
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import mkdtemp

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.listening import url_of
from sokoban_ladder.game.config import Config
from sokoban_ladder.rules.level import Level
from sokoban_ladder.runs.finished_run import Run
from sokoban_ladder.server.artifacts import Artifacts
from sokoban_ladder.server.failure import HostingError, Inconclusive
from sokoban_ladder.server.hosted_config import GameConfig, parse_config
from sokoban_ladder.server.interrupts import Interrupts
from sokoban_ladder.server.match import Match
from sokoban_ladder.server.uris import ArtifactUri
from sokoban_ladder.server.web import serving

LOOPBACK = "127.0.0.1"

log = logging.getLogger(__name__)


async def host_game(artifacts: Artifacts, folder: Path | None) -> None:
    """Serve one episode on Softmax's Coworld platform, which hosts the Sokoban league.

    The settings come from the platform's environment variables. The outputs go to the URIs in
    `artifacts`, and also to `folder` if one is given. The log is public, so it never has the seed,
    the player's prompt or notes, or the platform's token.
    """
    interrupts = Interrupts()
    config_uri = ArtifactUri.from_variable("COGAME_CONFIG_URI")
    if config_uri:
        config = parse_config(config_uri.read())
    else:
        config = GameConfig(tokens=[secrets.token_urlsafe()])
    match = Match(config, config.game())
    host = os.environ.get("COGAME_HOST") or LOOPBACK
    async with serving(match, host, _port()) as port:
        log.info("Watch at http://%s:%d/client/global", host, port)
        if not config_uri:
            log.info("The seat is ws://%s:%d/player?slot=0&token=%s", host, port, config.tokens[0])
        try:
            episode = await interrupts.unless_stopped(match.play())
            if episode is None:
                raise Inconclusive("the game was told to stop before its end")
        except HostingError as failure:
            try:
                await asyncio.to_thread(artifacts.declare, failure)
            except Exception:  # tell the pages first, and then exit with the error
                await match.abandon(failure)
                await interrupts.unless_stopped(asyncio.sleep(config.grace_seconds))
                raise
            await match.abandon(failure)
            log.info("No result and no replay (%s): %s", failure.kind, failure)
        else:
            await _publish(match, Run(episode, folder), artifacts)
        await interrupts.unless_stopped(asyncio.sleep(config.grace_seconds))


async def _publish(match: Match, run: Run, artifacts: Artifacts) -> None:
    """Save a finished episode's files, and then send its result to the player and spectators."""
    try:
        await asyncio.to_thread(artifacts.publish, run)
        if run.folder:
            await asyncio.to_thread(run.write, run.folder)
            log.info("Results are in %s", run.folder)
    except InputError as error:
        _save_elsewhere(run, error)
        raise
    finally:
        await match.close(run)
    log.info("The episode ended (%s) with %d points", run.episode.settled().end_rule, run.score)


def _save_elsewhere(run: Run, error: InputError) -> Run:
    """Save `run` in a temporary folder, after saving it in its proper place failed with `error`.

    Return the run with its new folder. Raise `error` if this fails too.
    """
    try:
        folder = Path(mkdtemp(prefix="sokoban-"))
        run.write(folder)
    except (InputError, OSError):
        raise error from None
    log.warning("The episode could not be saved in its place, so it is in %s", folder)
    return Run(run.episode, folder)


def _port() -> int:
    """Return the port that COGAME_PORT names, or 8080."""
    port = os.environ.get("COGAME_PORT") or "8080"
    if not port.isdecimal() or int(port) > 0xFFFF:
        raise InputError("COGAME_PORT must be a number from 0 to 65535")
    return int(port)


async def host_person(
    game: Config,
    levels: Sequence[Level],
    folder: Path,
    address: tuple[str, int],
    invite: Callable[[str], None],
    on_end: Callable[[Run | None, bool], None],
) -> None:
    """Serve one untimed episode for a person to play in a browser, and save it in `folder`.

    `address` is the host and port to listen on. `invite` is called with the link to the game.
    `on_end` is called with the saved episode (None if no move was made), and with whether the
    server keeps running afterwards.
    """
    interrupts = Interrupts()
    host, wanted_port = address
    config = GameConfig(tokens=[secrets.token_urlsafe()])
    match = Match(config, game, levels, timed=False)
    async with serving(match, host, wanted_port) as port:
        # A link that names the episode takes the seat without asking.
        seat = f"slot=0&token={config.tokens[0]}#episode={match.broadcast.episode_id}"
        invite(f"{url_of(host, port)}/client/player?{seat}")
        finished_episode = await interrupts.unless_stopped(match.play())
        if not match.episode or not match.episode.turns:
            await match.abandon(Inconclusive("it was stopped before the first move"))
            on_end(None, False)
            return
        run = Run(match.episode, folder)
        try:
            # Writing takes a thread, so that the page's health checks are answered meanwhile.
            await asyncio.to_thread(run.write, folder)
        except InputError as error:
            log.warning("%s", error)
            run = _save_elsewhere(run, error)
        await match.close(run, saved_in=run.folder)
        # Another device cannot open the saved replay, so there a reload needs the server.
        keeps_serving = finished_episode is not None and host != LOOPBACK
        on_end(run, keeps_serving)
        if keeps_serving:
            await interrupts.unless_stopped(asyncio.Event().wait())
