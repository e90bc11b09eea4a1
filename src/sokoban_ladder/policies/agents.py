"""Whatever a user names as the player, made into a player."""

import os
import sys
import traceback
from collections.abc import Callable
from functools import reduce
from importlib import import_module
from typing import Any, TypeAlias

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.policies.interfaces import Player, given_label
from sokoban_ladder.policies.mcp_player import McpPlayer
from sokoban_ladder.policies.model.model_player import ModelPlayer
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.policies.own_code import CodePlayer
from sokoban_ladder.policies.relay import Relay
from sokoban_ladder.policies.scripted import ScriptedPlayer

Agent: TypeAlias = str | ModelSpec | Relay | Callable[..., Any]


def player_of(agent: Agent, label: str | None = None) -> Player:
    """A player for a model, a function or class, `module:name`, or a scripted policy's name."""
    label = given_label(label)
    if isinstance(agent, ModelSpec):
        return ModelPlayer(agent, label)
    if isinstance(agent, Relay):
        return McpPlayer(agent, label)
    if isinstance(agent, str):
        if ":" not in agent:
            return ScriptedPlayer(agent, label)
        return CodePlayer(_load_agent(agent), label or ":".join(_parts_of(agent)))
    if not callable(agent):
        raise InputError(
            f"an agent is a function, a class, a ModelSpec or a name, not {agent!r:.60}"
        )
    return CodePlayer(agent, label)


def _parts_of(address: str) -> tuple[str, str]:
    module_name, _, name = address.replace("\\", "/").partition(":")
    return module_name.removesuffix(".py").removeprefix("./").replace("/", "."), name


def _load_agent(address: str) -> Callable[..., Any]:
    """The function or class at `module:name`. The current folder is searched first."""
    module_name, name = _parts_of(address)
    if not all(part.isidentifier() for part in f"{module_name}.{name}".split(".")):
        raise InputError(
            f"`agent=` {address.removesuffix(':')!r}: write module:name, such as my_agent:play"
        )
    if (here := os.getcwd()) not in sys.path:  # noqa: PTH109
        sys.path.insert(0, here)
    try:
        module = import_module(module_name)
    except (Exception, SystemExit) as error:
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        if missing and f"{module_name}.".startswith(f"{missing}."):
            raise InputError(f"`agent=`: no module {module_name!r}, here or installed") from None
        frames = traceback.extract_tb(error.__traceback__)
        own = [it for it in frames[1:] if "importlib" not in it.filename]
        place = f"{own[-1].filename}, line {own[-1].lineno}: " if own else ""
        raise InputError(f"`agent=`: importing {module_name} failed: {place}{error!r}") from error
    try:
        found = reduce(getattr, name.split("."), module)
    except AttributeError:
        raise InputError(f"`agent=`: {module!r} has no {name!r}") from None
    if not callable(found):
        raise InputError(f"`agent=`: {address} is not a function or a class")
    return found
