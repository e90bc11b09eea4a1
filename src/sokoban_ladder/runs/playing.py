"""Play one episode with any agent, and save it."""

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
from sokoban_ladder.runs.opening import Destination, EarlierWork, held, open_account
from sokoban_ladder.runs.run_folder import keep_seed, kept_seed, refuse_finished, run_folder


class RunJob(NamedTuple):
    """A run job is the checked options for one episode. With no seed, one is drawn."""

    ladder: Ladder
    seed: int | None
    destination: Destination


async def play_run(
    job: RunJob,
    player: Player,
    listener: Listener | None = None,
    on_end: Callable[[Run, bool], None] | None = None,
) -> Run:
    """Play one episode, write its files and return it. An episode that ends early raises.

    `on_end` gets the run before it is written, and whether Ctrl-C let it be analysed.
    """
    folder, resume = job.destination
    async with held(job.destination, player):
        if folder:
            refuse_finished(folder, resume)
        transcript = Transcript(folder and folder / TRANSCRIPT)
        config, levels = job.ladder.episode(_seed_to_play(job, transcript))
        episode = start_episode(config, player.info, levels)
        question = PlanQuestion(config)
        earlier = EarlierWork(transcript.usage, has_answers=bool(transcript.kept))
        account = open_account(job.destination, player, earlier, Spending())
        if folder and player.is_untrusted and not transcript.kept:
            keep_seed(folder, config.seed)
        fault: BaseException | None
        async with player.connected(account) as policies:
            try:
                with policies(transcript, question) as policy:
                    fault = await play_episode(episode, policy, listener)
            except asyncio.CancelledError as cancelled:
                fault = cancelled
                with suppress(asyncio.CancelledError):  # still due, if a search heard it first
                    await asyncio.sleep(0)
        if isinstance(fault, NoAnswerError) and not (fault.retryable or episode.turns):
            raise AbortError(str(fault))  # most likely the settings, so the folder stays free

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
    """Return the seed that was given, or else that of the run that is going on, if there is one."""
    folder, resume = job.destination
    if job.seed is not None:
        return job.seed
    if transcript.kept:
        return transcript.kept[0].seed
    return kept_seed(folder) if folder and resume else None


def _analyse(run: Run) -> BaseException | None:
    """Gives the Ctrl-C that ended it: a second one, or the first if the search is a long one."""
    try:
        _ = run.analysis, run.files
    except (asyncio.CancelledError, KeyboardInterrupt) as interrupt:
        return interrupt
    return None


def save_episode(episode: Episode, out: str | PathLike[str]) -> Run:
    """Write the files of `run` for an episode that you played with `new_episode`."""
    if not episode.done:
        raise InputError("the episode is not over; play until `episode.done`")
    with run_folder(expand_home(out)) as folder:
        finished = Run(episode, folder)
        finished.write(folder)
    return finished
