"""The flags that only commands have, and the making of flags from the library's options."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, Option

from sokoban_ladder.common.files import expanded
from sokoban_ladder.options import Flag, Options

_ALIASES = {"requests_per_minute": ["--rpm"]}

AsJson = Annotated[bool, Flag(None, "Print JSON, and nothing else, on stdout.")]
DryRun = Annotated[bool, Flag(None, "Estimate the cost; send and write nothing.")]
ReplayFile = Annotated[
    Path, Argument(metavar="REPLAY", help="A run's folder, a replay.json or a league replay.")
]


@dataclass(frozen=True, kw_only=True)
class StrategyFlags(Options):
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
class ElsewhereFlags(Options):
    """Answers that are got without us."""

    export: Annotated[
        Path | None, Flag("FILE", "Only write the requests; with --model, as its batch.")
    ] = None
    from_: Annotated[
        Path | None, Flag("FILE", "Only grade these answers, or a batch's results.")
    ] = None


def flag_name(argument: str) -> str:
    return f"--{argument.rstrip('_').replace('_', '-')}"


def given(options: Options) -> list[str]:
    """The names of those that are not at their defaults."""
    return [it.name for it in fields(options) if getattr(options, it.name) != it.default]


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer reads one, with each parameter of `Options` spread into its flags."""
    own = inspect.signature(command).parameters
    groups = {
        name: it.annotation
        for name, it in own.items()
        if inspect.isclass(it.annotation) and issubclass(it.annotation, Options)
    }

    @wraps(command)
    def gathered(**given: Any) -> None:
        given = {name: _with_home(value) for name, value in given.items()}
        for name, group in groups.items():
            given[name] = group(**{it.name: given.pop(it.name) for it in fields(group)})
        command(**given)

    spread = [
        _for_typer(option)
        for name, it in own.items()
        for option in (
            inspect.signature(groups[name]).parameters.values() if name in groups else [it]
        )
    ]
    gathered.__signature__ = inspect.Signature(spread)  # type: ignore[attr-defined]
    gathered.__annotations__ = {it.name: it.annotation for it in spread}
    return gathered


def _with_home(value: object) -> object:
    if isinstance(value, list):
        return [*map(_with_home, value)]
    return expanded(value) if isinstance(value, Path) else value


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
