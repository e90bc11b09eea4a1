"""This module is the `prompt` command, which shows what a model would be sent."""

from typing import Annotated

from sokoban_ladder.cli import flags
from sokoban_ladder.common.flag import Flag
from sokoban_ladder.options import LadderOptions


def prompt(
    *,
    seed: Annotated[int, Flag("N", "The seed that makes the levels.")] = 0,
    ladder: LadderOptions,
    model_flags: flags.ModelFlags,
    json: flags.AsJson = False,
) -> None:
    """Print the first request that `run` would send.

    Nothing is sent, and no key is needed. With --json it is the request's whole body.
    """
    from sokoban_ladder.cli import choices
    from sokoban_ladder.cli.terminal import Terminal, print_json
    from sokoban_ladder.ladder import Ladder, start_episode
    from sokoban_ladder.policies.model.model_player import ModelPlayer
    from sokoban_ladder.policies.questions import PlanQuestion

    spec = choices.choose_model(model_flags)
    player = ModelPlayer(spec)
    config, own_levels = Ladder.chosen(**vars(ladder)).episode(seed)
    model_prompt = player.prompt(PlanQuestion(config))
    episode = start_episode(config, player.info, own_levels)
    request = model_prompt.request(episode.observation())
    if json:
        print_json(spec.body(request))
    else:
        user_text = "[an image]\n" * request.images + request.messages[0].text
        Terminal().say(f"[system]\n{request.system}\n\n[user]\n{user_text}")
