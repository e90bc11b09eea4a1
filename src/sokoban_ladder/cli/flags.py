"""The flags that only commands have, and the making of flags from the library's options."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, Context, Option

from sokoban_ladder.common.files import expand_home
from sokoban_ladder.options import Flag

_ALIASES = {"requests_per_minute": ["--rpm"]}

AsJson = Annotated[bool, Flag(None, "Print JSON, and nothing else, on stdout.")]
DryRun = Annotated[bool, Flag(None, "Estimate the cost; send and write nothing.")]
ReplayFile = Annotated[
    Path, Argument(metavar="REPLAY", help="A run's folder, a replay.json or a league replay.")
]


@dataclass(frozen=True, kw_only=True)
class StrategyFlags:
    prompt: Annotated[str | None, Flag("TEXT", "Your strategy, up to 4000 characters.")] = None
    prompt_file: Annotated[Path | None, Flag("FILE", "Read the strategy from a file.")] = None


@dataclass(frozen=True, kw_only=True)
class ModelFlags(StrategyFlags):
    """Which model is asked, and how."""

    model: Annotated[
        str | None,
        Flag(
            "PROVIDER/NAME",
            "anthropic/NAME, openai/NAME or openai-responses/NAME."
            " With only a prompt, anthropic/claude-haiku-4-5.",
        ),
    ] = None
    system_file: Annotated[Path | None, Flag("FILE", "A text in place of our rules.")] = None
    base_url: Annotated[str | None, Flag("URL", "Another server. It gets only a named key.")] = None
    api_key_env: Annotated[str | None, Flag("NAME", "The variable that holds the key.")] = None
    max_tokens: Annotated[
        int | None, Flag("N", "For one answer. By default Claude's maximum, or else the server's.")
    ] = None
    effort: Annotated[
        str | None,
        Flag("LEVEL", "Thinking: none, minimal (OpenAI), low, medium, high, xhigh or max."),
    ] = None
    temperature: Annotated[float | None, Flag("T", "By default, the server's own.")] = None
    extra_body: Annotated[str | None, Flag("JSON", "Merged into each request last.")] = None
    timeout: Annotated[float | None, Flag("SECONDS", "How long a server may be silent.")] = None
    league: Annotated[bool, Flag(None, "Apply the league's model, token and time limits.")] = False


@dataclass(frozen=True, kw_only=True)
class PlayerFlags(ModelFlags):
    """Who plays: a model, a scripted policy, a user's code, or an outside agent."""

    policy: Annotated[
        str | None, Flag("NAME", "pusher (default), nudger, straight, optimal or random.")
    ] = None
    agent: Annotated[str | None, Flag("MODULE:NAME", "Your own function or class.")] = None
    mcp: Annotated[
        str | None, Flag("stdio|[HOST:]PORT", "Serve an outside agent, through MCP.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class BatchFlags:
    """Answers that are got without us."""

    export: Annotated[
        Path | None, Flag("FILE", "Only write the requests; with --model, as its batch.")
    ] = None
    from_: Annotated[
        Path | None, Flag("FILE", "Only grade these answers, or a batch's results.")
    ] = None


def flag_name(argument: str) -> str:
    return f"--{argument.rstrip('_').replace('_', '-')}"


class Typed(frozenset[str]):
    """A `Typed` is the names of the options that the user typed, even at their default values."""


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Return a command in the form that Typer reads.

    A parameter that is a dataclass of options is spread into one flag for each of its fields, and
    is gathered again for the call. A parameter of the type `Typed` is filled in.
    """
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: parameter.annotation
        for name, parameter in parameters.items()
        if is_dataclass(parameter.annotation)
    }
    wants_typed = [name for name, parameter in parameters.items() if parameter.annotation is Typed]

    @wraps(command)
    def gathered(context: Context, **values: Any) -> None:
        typed = Typed(name for name in values if _was_typed(context, name))
        values = {name: _with_home(value) for name, value in values.items()}
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values, **dict.fromkeys(wants_typed, typed))

    spread = [inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=Context)]
    for name, parameter in parameters.items():
        if name in groups:
            spread += map(_for_typer, inspect.signature(groups[name]).parameters.values())
        elif name not in wants_typed:
            spread.append(_for_typer(parameter))
    gathered.__signature__ = inspect.Signature(spread)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
    return gathered


def _was_typed(context: Context, name: str) -> bool:
    source = context.get_parameter_source(name)
    return source is not None and source.name == "COMMANDLINE"


def _with_home(value: object) -> object:
    if isinstance(value, list):
        return [*map(_with_home, value)]
    return expand_home(value) if isinstance(value, Path) else value


def _for_typer(option: inspect.Parameter) -> inspect.Parameter:
    option = option.replace(kind=option.KEYWORD_ONLY)
    kind, flag = get_args(option.annotation)
    if not isinstance(flag, Flag):
        return option
    names = flag_name(option.name), *_ALIASES.get(option.name, ())
    typed = Option(*names, metavar=flag.metavar, help=flag.help)
    first = (*get_args(kind), kind)[0]
    default = option.empty if flag.required else option.default
    return option.replace(annotation=Annotated[first, typed], default=default)
