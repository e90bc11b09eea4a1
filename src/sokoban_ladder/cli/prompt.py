from sokoban_ladder.cli import flags
from sokoban_ladder.options import LadderOptions, SeedOption


def prompt(
    *,
    seed: SeedOption = 0,
    ladder: LadderOptions,
    asking: flags.ModelFlags,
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

    player = ModelPlayer(spec := choices.choose_model(asking))
    config, own = Ladder.chosen(**vars(ladder)).episode(seed)
    request = player.prompt(PlanQuestion(config)).request(
        start_episode(config, player.info, own).observation()
    )
    if json:
        print_json(spec.body(request))
    else:
        user = "[an image]\n" * request.images + request.messages[0].text
        Terminal().say(f"[system]\n{request.system}\n\n[user]\n{user}")
