"""Play one episode with any agent, and save it."""

import asyncio
from collections.abc import Callable
from contextlib import nullcontext, suppress
from os import PathLike

from sokoban_ladder.common.errors import AbortError, FaultError, InputError
from sokoban_ladder.common.files import expanded
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.ladder import Ladder, start_episode
from sokoban_ladder.models.budget import Budget
from sokoban_ladder.models.exchange import NoAnswerError
from sokoban_ladder.models.transcript import TRANSCRIPT, Transcript
from sokoban_ladder.options import RunOptions
from sokoban_ladder.policies.agents import Agent, player_of
from sokoban_ladder.policies.interfaces import UNKNOWABLE
from sokoban_ladder.policies.own_code import refuse_unknown_agent
from sokoban_ladder.policies.questions import PlanQuestion
from sokoban_ladder.policies.relay import Relay
from sokoban_ladder.runner import Listener, play_episode
from sokoban_ladder.runs.finished_run import Run
from sokoban_ladder.runs.run_folder import keep_seed, kept_seed, run_folder


async def play_run(
    agent: Agent,
    options: RunOptions,
    listener: Listener | None = None,
    on_end: Callable[[Run, bool], None] | None = None,
) -> Run:
    """An episode that could not be finished raises.

    `on_end` hears of it before it is written, and whether Ctrl-C let it be analysed.
    """
    ladder, player = Ladder.chosen(options), player_of(agent, options.label)
    out, seed = options.out, options.seed
    with nullcontext() if out is None else run_folder(expanded(out), options.resume) as folder:
        transcript = Transcript(folder and folder / TRANSCRIPT)
        if seed is None and transcript.kept:
            seed = transcript.kept[0].seed
        if seed is None and folder and options.resume:
            seed = kept_seed(folder)
        config, levels = ladder.episode(seed)
        episode, question = start_episode(config, player.info, levels), PlanQuestion(config)
        if folder and transcript.kept and player.identity(question).player_kind in UNKNOWABLE:
            refuse_unknown_agent(folder, options.resume)
        if folder and isinstance(agent, Relay) and not transcript.kept:
            keep_seed(folder, config.seed)
        fault: BaseException | None
        account = Budget().account(usage=transcript.usage, answered=bool(transcript.kept))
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
                finished.write(folder, replace=options.resume, analysed=not interrupt)
            fault = fault or interrupt
    if fault:
        raise fault
    return finished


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
    with run_folder(expanded(out)) as folder:
        finished = Run(episode, folder)
        finished.write(folder)
    return finished
