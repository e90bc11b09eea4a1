"""Play one episode with any agent, and save it."""

import asyncio
from collections.abc import Callable
from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from typing import Unpack

from sokoban_ladder.common.blocking import wait_for
from sokoban_ladder.common.errors import AbortError, FaultError, InputError
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.ladder import Ladder, LadderChoice, start_episode
from sokoban_ladder.models.budget import Budget
from sokoban_ladder.models.exchange import NoAnswerError
from sokoban_ladder.models.transcript import TRANSCRIPT, Transcript
from sokoban_ladder.policies.agents import Agent, entrant_of
from sokoban_ladder.runner import Listener, play_episode
from sokoban_ladder.runs.files import Run
from sokoban_ladder.runs.folder import run_folder


class RunOptions(LadderChoice, total=False):
    """What `run` takes beside its agent."""

    seed: int | None
    fallback: str | None
    out: str | PathLike[str] | None
    label: str | None
    resume: bool
    listener: Listener
    on_end: Callable[[Run], None]  # told of the run before its files are written, however it ended


def run(agent: Agent, **options: Unpack[RunOptions]) -> Run:
    """Play one episode, and with `out` write its files. It works inside a running loop too.

    >>> run("pusher", seed=42).score
    2170275
    """
    return wait_for(run_async(agent, **options))


async def run_async(agent: Agent, **options: Unpack[RunOptions]) -> Run:
    """`run`, for async code. An episode that could not be finished raises, and has no score."""
    ladder = Ladder.chosen(options, RunOptions)
    entrant, resume = entrant_of(agent, options.get("label")), options.get("resume", False)
    out = options.get("out")
    with nullcontext() if out is None else run_folder(Path(out), resume) as folder:
        transcript, seed = Transcript(folder and folder / TRANSCRIPT), options.get("seed")
        if seed is None and transcript.kept:
            seed = transcript.kept[0].seed
        config, levels = ladder.episode(seed)
        transcript.bind_to_code(entrant.identity(config).get("code_sha256"))
        episode = start_episode(config, entrant.player, levels)
        fault: BaseException | None
        async with entrant.connected(
            Budget().account(answered=bool(transcript.kept))
        ) as policy_for:
            try:
                policy = policy_for(config, transcript)
                fault = await play_episode(episode, policy, options.get("listener"))
            except asyncio.CancelledError as interrupt:
                fault = interrupt
        if isinstance(fault, NoAnswerError) and not (fault.retryable or episode.turns):
            raise AbortError(str(fault))  # most likely the settings, so the folder stays free

        finished = Run(episode, folder)
        # Only a provider or the user can leave an episode half played and worth a look.
        if isinstance(fault, FaultError | asyncio.CancelledError | None):
            if on_end := options.get("on_end"):
                on_end(finished)
            if folder:
                finished.write(folder, replace=resume)
    if fault:
        raise fault
    return finished


def save_episode(episode: Episode, out: str | PathLike[str]) -> Run:
    """Write the files of `run` for an episode that you played with `new_episode`."""
    if not episode.done:
        raise InputError("the episode is not over; play until `episode.done`")
    with run_folder(Path(out)) as folder:
        finished = Run(episode, folder)
        finished.write(folder)
    return finished
