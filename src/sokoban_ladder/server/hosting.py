"""The two lives of the server: a game on the platform, and a game for a person."""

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
from sokoban_ladder.server.match import Match
from sokoban_ladder.server.uris import ArtifactUri
from sokoban_ladder.server.web import Signals, serving

LOOPBACK = "127.0.0.1"

log = logging.getLogger(__name__)


async def host_game(artifacts: Artifacts, folder: Path | None) -> None:
    """The log is public, so it has no seed, prompt, notes or token of the platform's."""
    signals = Signals()
    source = ArtifactUri.of("COGAME_CONFIG_URI")
    config = parse_config(source.read()) if source else GameConfig(tokens=[secrets.token_urlsafe()])
    match = Match(config, config.game())
    host = os.environ.get("COGAME_HOST") or LOOPBACK
    async with serving(match, host, _port()) as port:
        log.info("Watch at http://%s:%d/client/global", host, port)
        if not source:
            log.info("The seat is ws://%s:%d/player?slot=0&token=%s", host, port, config.tokens[0])
        try:
            episode = await signals.unless_stopped(match.play())
            if episode is None:
                raise Inconclusive("the game was told to stop before its end")
        except HostingError as failure:
            try:
                await asyncio.to_thread(artifacts.declare, failure)
            except Exception:  # the exit will tell of it, once the pages have
                await match.abandon(failure)
                await signals.unless_stopped(asyncio.sleep(config.grace_seconds))
                raise
            await match.abandon(failure)
            log.info("No result and no replay (%s): %s", failure.kind, failure)
        else:
            await _publish(match, Run(episode, folder), artifacts)
        await signals.unless_stopped(asyncio.sleep(config.grace_seconds))


async def _publish(match: Match, run: Run, artifacts: Artifacts) -> None:
    try:
        await asyncio.to_thread(artifacts.publish, run)
        if run.folder:
            await asyncio.to_thread(run.write, run.folder)
            log.info("Results are in %s", run.folder)
    except InputError as error:
        _rescue(run, error)
        raise
    finally:
        await match.close(run)
    log.info("The episode ended (%s) with %d points", run.episode.settled().end_rule, run.score)


def _rescue(run: Run, error: InputError) -> Run:
    """The run in a temporary folder, since its own place failed after it was played."""
    try:
        folder = Path(mkdtemp(prefix="sokoban-"))
        run.write(folder)
    except (InputError, OSError):
        raise error from None
    log.warning("The episode could not be saved in its place, so it is in %s", folder)
    return Run(run.episode, folder)


def _port() -> int:
    port = os.environ.get("COGAME_PORT") or "8080"
    if not port.isdecimal() or int(port) > 0xFFFF:
        raise InputError("COGAME_PORT is a number from 0 to 65535")
    return int(port)


async def host_person(
    game: Config,
    levels: Sequence[Level],
    folder: Path,
    address: tuple[str, int],
    invite: Callable[[str], None],
    on_end: Callable[[Run | None, bool], None],
) -> None:
    """`on_end` hears of the run, unless no move was made, and whether its page is still served."""
    signals = Signals()
    config = GameConfig(tokens=[secrets.token_urlsafe()])
    match = Match(config, game, levels, timed=False)
    async with serving(match, *address) as port:
        # A link that names the episode takes the seat without asking.
        seat = f"slot=0&token={config.tokens[0]}#episode={match.broadcast.episode_id}"
        invite(f"{url_of(address[0], port)}/client/player?{seat}")
        is_played_out = await signals.unless_stopped(match.play())
        if not match.episode or not match.episode.turns:
            await match.abandon(Inconclusive("it was stopped before the first move"))
            return on_end(None, False)
        run = Run(match.episode, folder)
        try:
            await asyncio.to_thread(run.write, folder)  # the page must hear that we are alive
        except InputError as error:
            log.warning("%s", error)
            run = _rescue(run, error)
        await match.close(run, run.folder)
        # Another device cannot open the saved replay, so there a reload needs the server.
        on_end(run, stays := bool(is_played_out) and address[0] != LOOPBACK)
        if stays:
            await signals.unless_stopped(asyncio.Event().wait())
    return None
