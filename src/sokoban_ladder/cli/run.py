from typing import TYPE_CHECKING, Annotated

import typer

from sokoban_ladder.cli import options as o

if TYPE_CHECKING:
    from sokoban_ladder.cli.commentary import Commentary
    from sokoban_ladder.game.episode import Episode
    from sokoban_ladder.policies.entrant import Entrant
    from sokoban_ladder.policies.model.transcript import Transcript


def run(
    *,
    seed: o.Seed = None,
    ladder: o.LadderOptions,
    player: o.PlayerOptions,
    out: o.RunFolder = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the episode that ended early in --out.")
    ] = False,
    json: o.Json = False,
) -> None:
    """Play one episode, and judge every push."""
    import asyncio

    from sokoban_ladder.cli import choices, run_folder
    from sokoban_ladder.cli.commentary import Commentary
    from sokoban_ladder.cli.process import complain
    from sokoban_ladder.cli.terminal import Terminal, print_json
    from sokoban_ladder.common.errors import AbortError, FaultError
    from sokoban_ladder.ladder import start_episode
    from sokoban_ladder.policies.model.exchange import NoAnswerError
    from sokoban_ladder.policies.model.transcript import TRANSCRIPT, Transcript
    from sokoban_ladder.viewer.outputs import outputs_of

    entrant = choices.choose_entrant(player)
    terminal = Terminal(stderr=json)
    with run_folder.run_folder(out, resume) as folder:
        transcript = Transcript(folder / TRANSCRIPT)
        if seed is None and transcript.kept:
            seed = transcript.kept[0].seed
        config, own = choices.choose_ladder(seed, ladder)
        episode = start_episode(config, entrant.player, own)
        fault: BaseException | None
        try:
            fault = asyncio.run(_play(episode, entrant, transcript, Commentary(terminal)))
        except KeyboardInterrupt as interrupt:
            if not episode.done:
                raise
            fault = interrupt
        if isinstance(fault, NoAnswerError) and not (fault.retryable or episode.turns):
            raise AbortError(str(fault))  # most likely the settings, so the folder stays free
        run_folder.ignore_interrupts()
        outputs = outputs_of(episode)
        outputs.save(folder, replace=resume)

    run_folder.print_closing(terminal, outputs, folder)
    results = episode.settled()
    if json:
        print_json(results.as_dict())
    if results.reason != "complete":
        why = str(fault) if isinstance(fault, FaultError) else results.stop_detail
        complain(f"the episode ended early ({results.reason}): {why}")
    if isinstance(fault, Exception) and not isinstance(fault, FaultError):
        raise fault  # a bug of ours, whose traceback is wanted
    if results.reason == "fault":
        raise typer.Exit(130 if isinstance(fault, KeyboardInterrupt) else 1)


async def _play(
    episode: "Episode", entrant: "Entrant", transcript: "Transcript", listener: "Commentary"
) -> Exception | None:
    from sokoban_ladder.policies.scripted import scripted_policy
    from sokoban_ladder.runner import play_episode

    if isinstance(entrant.who, str):
        transcript.refuse_other(None)
        return await play_episode(
            episode, scripted_policy(entrant.who, episode.config.seed), listener
        )

    from sokoban_ladder.policies.model.budget import Budget
    from sokoban_ladder.policies.model.connection import Connection

    async with Connection(entrant.who, Budget(), bool(transcript.kept)) as connection:
        return await play_episode(episode, connection.policy(episode.config, transcript), listener)
