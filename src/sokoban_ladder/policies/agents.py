"""This module makes a player of whatever a user gives as the agent."""

import os
import sys
import traceback
from collections.abc import Callable
from functools import reduce
from importlib import import_module
from types import ModuleType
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
    """Return the `Player` object that wraps whatever a user passed as `agent`.

    That may be a `ModelSpec`, a `Relay` to an MCP client, a function or a class. It may also be a
    string: the `module:name` of a function or a class, or the name of a built-in policy, such as
    "pusher". `label` names the player in reports.
    """
    label = given_label(label)
    if isinstance(agent, ModelSpec):
        return ModelPlayer(agent, label)
    if isinstance(agent, Relay):
        return McpPlayer(agent, label)
    if isinstance(agent, str):
        if ":" not in agent:
            return ScriptedPlayer(agent, label)
        return CodePlayer(_load_agent(agent), label or ":".join(_module_and_name(agent)))
    if not callable(agent):
        raise InputError(
            f"an agent must be a function, a class, a ModelSpec or a name, not {agent!r:.60}"
        )
    return CodePlayer(agent, label)


def _module_and_name(address: str) -> tuple[str, str]:
    """Return the two parts of `module:name`. The module may be written as a file's path."""
    module_name, _, name = address.replace("\\", "/").partition(":")
    return module_name.removesuffix(".py").removeprefix("./").replace("/", "."), name


def _load_agent(address: str) -> Callable[..., Any]:
    """Return the function or class at `module:name`, or raise InputError."""
    module_name, name = _module_and_name(address)
    if not all(part.isidentifier() for part in f"{module_name}.{name}".split(".")):
        raise InputError(
            f"`agent=` {address.removesuffix(':')!r}: write module:name, such as my_agent:play"
        )
    module = _import_users_module(module_name)
    try:
        agent = reduce(getattr, name.split("."), module)
    except AttributeError:
        raise InputError(f"`agent=`: {module!r} has no {name!r}") from None
    if not callable(agent):
        raise InputError(f"`agent=`: {address} is not a function or a class")
    return agent


def _import_users_module(module_name: str) -> ModuleType:
    """Import a module from the current folder or the installed packages, or raise InputError."""
    if (current_folder := os.getcwd()) not in sys.path:  # noqa: PTH109
        sys.path.insert(0, current_folder)
    try:
        return import_module(module_name)
    except (Exception, SystemExit) as error:
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        # What is missing may be the module itself, a package above it, or one of its own imports.
        if missing and f"{module_name}.".startswith(f"{missing}."):
            raise InputError(f"`agent=`: no module {module_name!r}, here or installed") from None
        frames = traceback.extract_tb(error.__traceback__)
        users_frames = [frame for frame in frames[1:] if "importlib" not in frame.filename]
        place = ""
        if users_frames:
            place = f"{users_frames[-1].filename}, line {users_frames[-1].lineno}: "
        raise InputError(f"`agent=`: importing {module_name} failed: {place}{error!r}") from error
