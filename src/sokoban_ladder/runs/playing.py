"""This module plays one episode with any player, and saves it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from os import PathLike
from typing import NamedTuple

from sokoban_ladder.common.errors import AbortError, FaultError, InputError
from sokoban_ladder.common.files import expand_home
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.ladder import Ladder, start_episode
from sokoban_ladder.models.budget import Spending
from sokoban_ladder.models.exchange import NoAnswerError
from sokoban_ladder.models.transcript import TRANSCRIPT, Transcript
from sokoban_ladder.policies.interfaces import Player
from sokoban_ladder.policies.questions import PlanQuestion
from sokoban_ladder.runner import Listener, play_episode
from sokoban_ladder.runs.finished_run import Run
from sokoban_ladder.runs.opening import Destination, EarlierWork, locked_folder, open_account
from sokoban_ladder.runs.run_folder import keep_seed, kept_seed, refuse_finished, run_folder


class RunJob(NamedTuple):
    """A `RunJob` holds the checked options for playing one episode.

    `ladder` holds the settings that choose the episode's levels, and `destination` says where the
    results go. If `seed` is None, a random one is used.
    """

    ladder: Ladder
    seed: int | None
    destination: Destination


async def play_run(
    job: RunJob,
    player: Player,
    listener: Listener | None = None,
    on_end: Callable[[Run, bool], None] | None = None,
) -> Run:
    """Run the episode that `job` describes with `player`, save its files, and return the `Run`.

    After play, a solver analyses the moves. Then `on_end` is called, before the files are written.
    It gets the `Run` and a flag that is false if Ctrl-C interrupted the analysis. An exception that
    ends the episode early is raised again.
    """
    folder, resume = job.destination
    async with locked_folder(job.destination, player):
        if folder:
            refuse_finished(folder, resume)
        transcript = Transcript(folder / TRANSCRIPT if folder else None)
        config, levels = job.ladder.episode(_seed_to_play(job, transcript))
        episode = start_episode(config, player.info, levels)
        question = PlanQuestion(config)
        earlier = EarlierWork(transcript.usage, has_answers=bool(transcript.reusable_exchanges))
        account = open_account(job.destination, player, earlier, Spending())
        if folder and player.is_untrusted and not transcript.reusable_exchanges:
            keep_seed(folder, config.seed)
        fault: BaseException | None
        async with player.connected(account) as make_policy:
            try:
                with make_policy(transcript, question) as policy:
                    fault = await play_episode(episode, policy, listener)
            except asyncio.CancelledError as cancelled:
                fault = cancelled
                # If a search noticed Ctrl-C first, the task's own cancellation is still to come.
                with suppress(asyncio.CancelledError):
                    await asyncio.sleep(0)
        if isinstance(fault, NoAnswerError) and not (fault.retryable or episode.turns):
            raise AbortError(str(fault))  # the settings are most likely wrong, so write no files

        finished = Run(episode, folder)
        # Only a provider or the user can leave an episode half played and worth a look.
        if isinstance(fault, FaultError | asyncio.CancelledError | None):
            interrupt = _analyse(finished) if folder else None
            if on_end:
                on_end(finished, not interrupt)
            if folder:
                finished.write(folder, replace=resume, analysed=not interrupt)
            fault = fault or interrupt
    if fault:
        raise fault
    return finished


def _seed_to_play(job: RunJob, transcript: Transcript) -> int | None:
    """Return the seed for an episode: `job.seed`, or else that of the episode being resumed.

    None means that there is neither, so a random seed is to be used.
    """
    folder, resume = job.destination
    if job.seed is not None:
        return job.seed
    if transcript.reusable_exchanges:
        return transcript.reusable_exchanges[0].seed
    return kept_seed(folder) if folder and resume else None


def _analyse(run: Run) -> BaseException | None:
    """Compute and cache the solver's analysis of a finished episode, and the text of its files.

    Return None, or the exception if Ctrl-C interrupts the computation.
    """
    try:
        _ = run.analysis, run.files  # both are cached
    except (asyncio.CancelledError, KeyboardInterrupt) as interrupt:
        return interrupt
    return None


def save_episode(episode: Episode, out: str | PathLike[str]) -> Run:
    """Save a finished episode from `new_episode` in the folder `out`, and return it as a `Run`.

    The replay, the HTML viewer page and the results are written, as `sokoban run` writes them.
    """
    if not episode.done:
        raise InputError("the episode is not over; play until `episode.done`")
    with run_folder(expand_home(out)) as folder:
        finished = Run(episode, folder)
        finished.write(folder)
    return finished
