"""This module declares the flags that only commands have, and turns options into Typer's flags."""

import inspect
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from types import GenericAlias
from typing import Annotated, Any, get_args

from typer import Argument, Context, Option
from typer.core import TyperCommand

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import expand_home
from sokoban_ladder.common.flag import Flag

_ALIASES = {"requests_per_minute": ["--rpm"]}
# A study plays every combination of the values of these flags.
REPEATABLE = (
    "model",
    "policy",
    "agent",
    "effort",
    "temperature",
    "prompt",
    "prompt_file",
    "board",
    "reply",
)

AsJson = Annotated[bool, Flag(None, "Print JSON, and nothing else, on stdout.")]
DryRun = Annotated[bool, Flag(None, "Estimate the cost, and send and write nothing.")]
ReplayFile = Annotated[Path, Argument(metavar="REPLAY")]


@dataclass(frozen=True, kw_only=True)
class StrategyFlags:
    """These command-line flags let a user add a playing strategy to a model's prompt."""

    prompt: Annotated[
        str | None,
        Flag(
            "TEXT", "Your advice on how to play, up to 4000 characters. It is added to the rules."
        ),
    ] = None
    prompt_file: Annotated[Path | None, Flag("FILE", "Read that advice from a file.")] = None


@dataclass(frozen=True, kw_only=True)
class ModelFlags(StrategyFlags):
    """These flags say which model is asked, and how."""

    model: Annotated[
        str | None,
        Flag(
            "PROVIDER/NAME",
            "A language model: anthropic/NAME, openai/NAME or openai-responses/NAME."
            " A prompt alone chooses anthropic/claude-haiku-4-5.",
        ),
    ] = None
    system_file: Annotated[
        Path | None, Flag("FILE", "Send this file's text in place of our rules.")
    ] = None
    base_url: Annotated[
        str | None,
        Flag(
            "URL", "The address of another server. It is sent no key unless you give --api-key-env."
        ),
    ] = None
    api_key_env: Annotated[
        str | None, Flag("NAME", "The environment variable that holds the key.")
    ] = None
    max_tokens: Annotated[
        int | None,
        Flag(
            "N",
            "The most tokens in one answer. The default is Claude's maximum, or else the"
            " server's own limit.",
        ),
    ] = None
    effort: Annotated[
        str | None,
        Flag(
            "LEVEL",
            "How hard the model thinks: none, minimal (OpenAI only), low, medium, high,"
            " xhigh or max.",
        ),
    ] = None
    temperature: Annotated[
        float | None, Flag("T", "The sampling temperature. The default is the server's own.")
    ] = None
    extra_body: Annotated[
        str | None,
        Flag("JSON", "A JSON object to merge into each request. Its fields replace ours."),
    ] = None
    timeout: Annotated[
        float | None, Flag("SECONDS", "How long to wait while the server sends nothing.")
    ] = None
    league: Annotated[bool, Flag(None, "Apply the league's model, token and time limits.")] = False


@dataclass(frozen=True, kw_only=True)
class PlayerFlags(ModelFlags):
    """These flags say who plays: a model, a scripted policy, a user's code or an outside agent."""

    policy: Annotated[
        str | None,
        Flag(
            "NAME", "A scripted policy: pusher (the default), nudger, straight, optimal or random."
        ),
    ] = None
    agent: Annotated[str | None, Flag("MODULE:NAME", "Your own Python function or class.")] = None
    mcp: Annotated[
        str | None, Flag("stdio|[HOST:]PORT", "An outside agent, which connects through MCP.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class BatchFlags:
    """These flags, `--export` and `--from`, write requests to a file and grade a file of answers.

    They let a user get the answers elsewhere, such as through a provider's batch API.
    """

    export: Annotated[
        Path | None,
        Flag(
            "FILE",
            "Write the requests to this file, and send none. With --model, it is a batch"
            " for that provider.",
        ),
    ] = None
    from_: Annotated[
        Path | None,
        Flag(
            "FILE",
            "Grade the answers in this file, such as the results of a provider's batch API,"
            " and send no requests.",
        ),
    ] = None


def flag_name(argument: str) -> str:
    """Return the flag for a Python argument, such as --base-url for `base_url`."""
    return f"--{argument.rstrip('_').replace('_', '-')}"


class Typed(frozenset[str]):
    """A `Typed` is the set of the names of the options that the user typed on the command line.

    An option is included even if the value typed equals its default.
    """


class Repeated(dict[str, list[Any]]):
    """A `Repeated` holds all the values of each flag in `REPEATABLE`, by the flag's name.

    A command that has a parameter of this type lets users give those flags several times.
    """

    @property
    def several(self) -> list[str]:
        """Return the names of the flags that were given more than once."""
        return [name for name, values in self.items() if len(values) > 1]


class OnceOnlyCommand(TyperCommand):
    """This Typer command refuses a flag that is given twice, where Typer would keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(args=list(args))
        for flag, times in Counter(given).items():
            if times > 1 and not flag.multiple and flag.name != "help":
                raise InputError(f"{flag.opts[0]} is given {times} times; give it once")
        return super().parse_args(ctx, args)


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap the function `command` so that Typer can make command-line flags of its parameters.

    A parameter that is a dataclass becomes one flag for each of its fields, and the dataclass is
    rebuilt for the call. A parameter of the type `Typed` receives the names of the flags that the
    user typed, and one of the type `Repeated` receives every value of the repeatable flags. The
    dataclasses then get only the first value of each.
    """
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: parameter.annotation
        for name, parameter in parameters.items()
        if is_dataclass(parameter.annotation)
    }
    typed_parameters = [
        name for name, parameter in parameters.items() if parameter.annotation is Typed
    ]
    repeated_parameters = [
        name for name, parameter in parameters.items() if parameter.annotation is Repeated
    ]
    repeatable = REPEATABLE if repeated_parameters else ()

    @wraps(command)
    def wrapper(context: Context, **values: Any) -> None:
        typed = Typed(name for name in values if _was_typed(context, name))
        values = {name: _with_home_expanded(value) for name, value in values.items()}
        repeated = Repeated({name: values[name] or [] for name in repeatable if name in values})
        values |= {name: next(iter(given), None) for name, given in repeated.items()}
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        for name in typed_parameters:
            values[name] = typed
        for name in repeated_parameters:
            values[name] = repeated
        command(**values)

    flags = [inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=Context)]
    for name, parameter in parameters.items():
        if name in groups:
            for field in inspect.signature(groups[name]).parameters.values():
                flags.append(_for_typer(field, is_repeatable=field.name in repeatable))
        elif name not in (*typed_parameters, *repeated_parameters):
            flags.append(_for_typer(parameter))
    wrapper.__signature__ = inspect.Signature(flags)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {flag.name: flag.annotation for flag in flags}
    return wrapper


def _was_typed(context: Context, name: str) -> bool:
    source = context.get_parameter_source(name)
    return source is not None and source.name == "COMMANDLINE"


def _with_home_expanded(value: object) -> object:
    """Return a flag's value, with the home folder in place of a leading ~ in any path."""
    if isinstance(value, list):
        return [_with_home_expanded(item) for item in value]
    return expand_home(value) if isinstance(value, Path) else value


def _for_typer(parameter: inspect.Parameter, is_repeatable: bool = False) -> inspect.Parameter:
    """Return a copy of a command's `parameter` in the form that Typer needs to make a flag of it.

    The copy is keyword-only. If its annotation holds this package's `Flag`, which gives the help
    text, that is replaced by an equivalent `typer.Option`.
    """
    parameter = parameter.replace(kind=parameter.KEYWORD_ONLY)
    value_type, flag = get_args(parameter.annotation)
    if not isinstance(flag, Flag):
        return parameter
    names = [flag_name(parameter.name), *_ALIASES.get(parameter.name, ())]
    option = Option(*names, metavar=flag.metavar, help=flag.help)
    # Typer takes a single type, so the first member of a union stands for it.
    if members := get_args(value_type):
        value_type = members[0]
    if is_repeatable:
        value_type = GenericAlias(list, value_type)
    default = parameter.empty if flag.required else parameter.default
    return parameter.replace(annotation=Annotated[value_type, option], default=default)
