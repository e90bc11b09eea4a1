from pathlib import Path
from typing import TYPE_CHECKING

import typer

from sokoban_ladder.cli import options as o

if TYPE_CHECKING:
    from sokoban_ladder.cli.commentary import Commentary
    from sokoban_ladder.game.episode import Episode
    from sokoban_ladder.policies.entrant import Entrant


def run(
    seed: o.Seed = None,
    variant: o.Variant = None,
    levels: o.LevelFile = None,
    pick: o.Pick = None,
    hide: o.Hide = "",
    policy: o.Policy = None,
    model: o.Model = None,
    prompt: o.Prompt = None,
    prompt_file: o.PromptFile = None,
    base_url: o.BaseUrl = None,
    api_key_env: o.ApiKeyEnv = None,
    max_tokens: o.MaxTokens = None,
    effort: o.Effort = None,
    league: o.League = False,
    out: o.RunFolder = None,
    json: o.Json = False,
) -> None:
    """Play one episode, and judge every push."""
    import asyncio

    from sokoban_ladder.cli import choices, run_folder
    from sokoban_ladder.cli.commentary import Commentary
    from sokoban_ladder.cli.terminal import Terminal, print_json
    from sokoban_ladder.common.errors import FaultError
    from sokoban_ladder.ladder import start_episode
    from sokoban_ladder.viewer.outputs import outputs_of

    entrant = choices.choose_entrant(
        policy,
        model,
        prompt,
        prompt_file,
        base_url=base_url,
        api_key_env=api_key_env,
        max_tokens=max_tokens,
        effort=effort,
        league=league,
    )
    config, own = choices.choose_ladder(
        seed, variant, levels, pick, hide=choices.choose_hints(hide)
    )
    episode = start_episode(config, entrant.player, own)
    terminal = Terminal(stderr=json)
    run_folder.stop_on_sigterm_too()
    with run_folder.run_folder(out) as folder:
        fault: BaseException | None
        try:
            fault = asyncio.run(_play(episode, entrant, folder, Commentary(terminal)))
        except KeyboardInterrupt as interrupt:
            if not episode.done:
                raise
            fault = interrupt
        run_folder.ignore_interrupts()
        outputs = outputs_of(episode)
        outputs.save(folder)

    run_folder.print_closing(terminal, outputs, folder)
    results = episode.settled()
    if json:
        print_json(results.as_dict())
    if results.reason != "complete":
        why = str(fault) if isinstance(fault, FaultError) else results.stop_detail
        Terminal(stderr=True).say(f"sokoban: the episode ended early ({results.reason}): {why}")
    if isinstance(fault, Exception) and not isinstance(fault, FaultError):
        raise fault  # a bug of ours, whose traceback is wanted
    if results.reason == "fault":
        raise typer.Exit(130 if isinstance(fault, KeyboardInterrupt) else 1)


async def _play(
    episode: "Episode", entrant: "Entrant", folder: Path, listener: "Commentary"
) -> Exception | None:
    import asyncio

    from sokoban_ladder.policies.scripted import scripted_policy
    from sokoban_ladder.runner import play_episode

    if isinstance(entrant.who, str):
        return await play_episode(
            episode, scripted_policy(entrant.who, episode.config.seed), listener
        )

    from sokoban_ladder.policies.model.connection import Connection
    from sokoban_ladder.policies.model.policy import ModelPolicy
    from sokoban_ladder.policies.model.prompt import system_prompt
    from sokoban_ladder.policies.model.timing import LEAGUE_WALL_CLOCK_SECONDS
    from sokoban_ladder.policies.model.transcript import TRANSCRIPT

    spec = entrant.who
    async with Connection(spec) as connection:
        model = connection.for_episode(folder / TRANSCRIPT)
        policy = ModelPolicy(model, system_prompt(episode.config, spec.strategy))
        seconds = LEAGUE_WALL_CLOCK_SECONDS if spec.league else None
        waits = asyncio.create_task(listener.report_waits(episode))
        try:
            return await play_episode(episode, policy, listener, seconds)
        finally:
            waits.cancel()
