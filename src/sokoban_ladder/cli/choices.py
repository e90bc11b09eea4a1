"""Turn the player's options into an agent, or say how they conflict."""

import json

from sokoban_ladder.cli import flags
from sokoban_ladder.cli.flags import ModelFlags, PlayerFlags
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.models.config import DEFAULT_MODEL
from sokoban_ladder.policies.agents import Agent
from sokoban_ladder.policies.model.prompt import read_prompt_file, read_strategy
from sokoban_ladder.policies.model.spec import ModelSpec


def choose_model(given: ModelFlags) -> ModelSpec:
    try:
        extra_body = None if given.extra_body is None else json.loads(given.extra_body)
    except (ValueError, RecursionError) as error:
        raise InputError(f"--extra-body is not JSON: {error}") from None
    return ModelSpec(
        DEFAULT_MODEL if given.model is None else given.model,
        read_strategy(given.prompt, given.prompt_file),
        system=read_prompt_file(given.system_file) if given.system_file else None,
        base_url=given.base_url,
        api_key_env=given.api_key_env,
        max_tokens=given.max_tokens,
        effort=given.effort,
        temperature=given.temperature,
        extra_body=extra_body,
        timeout=given.timeout,
        league=given.league,
    )


def choose_agent(given: PlayerFlags) -> Agent:
    named = flags.given(ModelFlags.taken_from(given))
    wants_model = {"model", "prompt", "prompt_file", "system_file", "league"}.intersection(named)
    if (given.policy is not None) + (given.agent is not None) + bool(wants_model) > 1:
        raise InputError(
            "give --policy, --agent or a model (--model, --prompt, --league), not both"
        )
    if wants_model:
        return choose_model(given)
    if named:
        raise InputError(f"`{named[0]}=` needs --model")
    if given.agent is not None:
        return given.agent if ":" in given.agent else f"{given.agent}:"
    if ":" in (given.policy or ""):
        raise InputError("--policy names a scripted policy; give your own code with --agent")
    return "pusher" if given.policy is None else given.policy
