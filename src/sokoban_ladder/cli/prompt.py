from sokoban_ladder.cli import options as o


def prompt(
    seed: o.Seed = 0,
    variant: o.Variant = None,
    levels: o.LevelFile = None,
    pick: o.Pick = None,
    hide: o.Hide = "",
    model: o.Model = None,
    prompt: o.Prompt = None,
    prompt_file: o.PromptFile = None,
    base_url: o.BaseUrl = None,
    api_key_env: o.ApiKeyEnv = None,
    max_tokens: o.MaxTokens = None,
    effort: o.Effort = None,
    league: o.League = False,
    json: o.Json = False,
) -> None:
    """Print the first request that `run` would send.

    Nothing is sent, and no key is needed. With --json it is the request's whole body.
    """
    from sokoban_ladder.cli import choices
    from sokoban_ladder.cli.terminal import Terminal, print_json
    from sokoban_ladder.game.config import Player
    from sokoban_ladder.ladder import start_episode
    from sokoban_ladder.policies.model.prompt import first_request, system_prompt
    from sokoban_ladder.policies.model.wire import request_body

    spec = choices.choose_model(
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
    observation = start_episode(config, Player(), own).observation()
    request = first_request(system_prompt(config, spec.strategy), observation)
    if json:
        print_json(request_body(spec, request))
    else:
        Terminal().say(f"[system]\n{request.system}\n\n[user]\n{request.messages[0].content}")
