"""This module turns a command's flags into a player, or says how they conflict."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from importlib.util import find_spec
from itertools import product
from math import prod
from pathlib import Path
from typing import TYPE_CHECKING

from sokoban_ladder.cli.flags import ModelFlags, PlayerFlags, Repeated, Typed
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.models.model_config import DEFAULT_MODEL
from sokoban_ladder.options import AnyPath
from sokoban_ladder.policies.model.prompt import read_prompt_file, read_strategy
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.policies.relay import Relay

if TYPE_CHECKING:
    from sokoban_ladder.policies.agents import Agent
    from sokoban_ladder.policies.interfaces import Player

_DEFAULT_POLICY = "pusher"
_ONE_PLAYER = "give --policy, --agent or a model (--model, --prompt, --league), not both"
_MODEL_FLAGS = [field.name for field in fields(ModelFlags)]
# Any of these says that a model is to play. The other model flags only adjust one.
_FLAGS_THAT_CHOOSE_A_MODEL = {"model", "prompt", "prompt_file", "system_file", "league"}
_FLAGS_NOT_FOR_MCP = {
    *_MODEL_FLAGS,
    "policy",
    "agent",
    "concurrency",
    "max_dollars",
    "max_total_tokens",
    "price",
    "ray",
}


def choose_model(given: ModelFlags) -> ModelSpec:
    """Return the model that the flags describe, with any prompt files read."""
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


@contextmanager
def chosen_player(
    given: PlayerFlags, typed: Typed, label: str | None, out: AnyPath | None, dry_run: bool = False
) -> Iterator["Player"]:
    """Yield the `Player` that the command-line flags `given` choose, for use in a `with` block.

    With `--mcp`, an MCP server for the outside agent runs until the block ends, except in a dry
    run. `typed` names the flags that the user typed, `label` is the player's name in reports, and
    `out` is the results folder.
    """
    with _chosen_agent(given, typed, out, dry_run) as agent:
        from sokoban_ladder.policies.agents import player_of

        yield player_of(agent, label)


def chosen_players(
    given: PlayerFlags, typed: Typed, repeated: Repeated, label: str | None
) -> tuple[list["Player"], dict[str, str]]:
    """Return the players of a study, and by name why any other that was asked for cannot play.

    Each model plays with every effort, temperature and prompt that was given.
    """
    from sokoban_ladder.experiments.grid import check_size, name_for, unused_name
    from sokoban_ladder.policies.agents import player_of

    names = [*map(_policy_named, repeated["policy"]), *map(_code_at, repeated["agent"])]
    has_model = _wants_model(typed, has_other_player=bool(names and not repeated["model"]))
    if not (has_model or names):
        names = [_DEFAULT_POLICY]
    others = [player_of(name, label) for name in dict.fromkeys(names)]
    if not has_model:
        return others, {}

    prompts = [read_strategy(text, file=None) for text in repeated["prompt"]]
    prompts += [read_strategy(None, file) for file in repeated["prompt_file"]]
    settings = [repeated["model"], repeated["effort"], repeated["temperature"], prompts]
    choices = [list(dict.fromkeys(values)) or [None] for values in settings]
    check_size(prod(map(len, choices)))
    players = []
    refused: dict[str, str] = {}
    for model, effort, temperature, prompt in product(*choices):
        varied = {"effort": effort, "temperature": temperature, "prompt": prompt}
        try:
            spec = choose_model(replace(given, model=model, prompt_file=None, **varied))
            players.append(player_of(spec, label))
        except InputError as error:
            refused[unused_name(name_for(model or DEFAULT_MODEL, **varied), refused)] = str(error)
    return [*players, *others], refused


@contextmanager
def _chosen_agent(
    given: PlayerFlags, typed: Typed, out: AnyPath | None, dry_run: bool
) -> Iterator["Agent"]:
    if given.mcp is None:
        yield _agent_of(given, typed)
        return
    if conflicting := typed & _FLAGS_NOT_FOR_MCP:
        raise InputError(
            f"`{min(conflicting)}=` does not go with `mcp=`, since that agent runs outside sokoban"
        )
    if dry_run:
        yield Relay()
        return
    if not find_spec("mcp"):
        raise InputError(
            """`mcp=` needs its extra: pip install ".[mcp]" in this project's folder"""
        )
    from sokoban_ladder.mcp_server import serving

    with serving(given.mcp, Path(out) if out else None) as relay:
        yield relay


def _agent_of(given: PlayerFlags, typed: Typed) -> "Agent":
    """Return the model, the user's own code or the scripted policy that the flags choose."""
    if given.policy is not None and given.agent is not None:
        raise InputError(_ONE_PLAYER)
    if _wants_model(typed, has_other_player=given.policy is not None or given.agent is not None):
        return choose_model(given)
    if given.agent is not None:
        return _code_at(given.agent)
    return _DEFAULT_POLICY if given.policy is None else _policy_named(given.policy)


def _wants_model(typed: Typed, has_other_player: bool) -> bool:
    """Return whether the typed flags choose a model.

    Raise InputError if they do so beside another player, or if they only adjust a model.
    """
    model_flags = [name for name in _MODEL_FLAGS if name in typed]
    wants_model = any(name in _FLAGS_THAT_CHOOSE_A_MODEL for name in model_flags)
    if wants_model and has_other_player:
        raise InputError(_ONE_PLAYER)
    if model_flags and not wants_model:
        raise InputError(f"`{model_flags[0]}=` needs --model")
    return wants_model


def _code_at(address: str) -> str:
    """Return the value of `--agent` with a colon, which tells it from a scripted policy's name."""
    return address if ":" in address else f"{address}:"


def _policy_named(name: str) -> str:
    """Return the value of `--policy`, or raise InputError if it looks like a user's own code."""
    if ":" in name:
        raise InputError("--policy names a scripted policy; give your own code with --agent")
    return name
