"""The two lives of the server: a game on the platform, and a game for a person."""

import asyncio
import logging
import os
import secrets
from collections.abc import Callable, Sequence
from pathlib import Path

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.config import Config
from sokoban_ladder.rules.level import Level
from sokoban_ladder.runs.files import Run
from sokoban_ladder.server.artifacts import Artifacts
from sokoban_ladder.server.config import GameConfig, parse_config
from sokoban_ladder.server.failure import Failure, Inconclusive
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
                raise Inconclusive("the game was told to stop before the episode ended")
        except Failure as failure:
            try:
                await asyncio.to_thread(artifacts.declare, failure)
            finally:
                await match.close(None)
            log.info("No result (%s): %s", failure.kind, failure)
            await signals.unless_stopped(asyncio.sleep(config.grace_seconds))
            return

        run = Run(episode, folder)
        try:
            if folder:
                await asyncio.to_thread(run.write, folder)
                log.info("Results are in %s", folder)
            await asyncio.to_thread(artifacts.publish, run)
        finally:
            await match.close(run.presentation)
        log.info(
            "The episode ended (%s) with %d points", episode.settled().end_rule, episode.score.total
        )
        await signals.unless_stopped(asyncio.sleep(config.grace_seconds))


def _port() -> int:
    port = os.environ.get("COGAME_PORT") or "8080"
    if not port.isdecimal() or int(port) > 0xFFFF:
        raise InputError("COGAME_PORT is a number from 0 to 65535")
    return int(port)


async def host_person(
    game: Config, levels: Sequence[Level], folder: Path, invite: Callable[[str], None]
) -> Run | None:
    """Stopped early, it saves what was played; None if that is nothing."""
    signals = Signals()
    config = GameConfig(tokens=[secrets.token_urlsafe()])
    match = Match(config, game, levels, timed=False)
    async with serving(match, LOOPBACK, 0) as port:
        invite(f"http://{LOOPBACK}:{port}/client/player?slot=0&token={config.tokens[0]}")
        await signals.unless_stopped(match.play())
        if not match.episode or not match.episode.turns:
            return None
        run = Run(match.episode, folder)
        run.write(folder)
        await match.close(run.presentation)
        return run
