"""Options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Seed = Annotated[
    int | None,
    Option(metavar="N", help="From 0 to 2^63 - 1. Without it, one is drawn and recorded."),
]
Seeds = Annotated[str, Option(metavar="LIST", help="7, 0..99 (both ends included) or 1,5,9.")]
Variant = Annotated[
    str | None, Option(metavar="NAME", help="easy, ladder (the default), hard or expert.")
]
LevelFile = Annotated[
    Path | None, Option("--levels", metavar="FILE", help="Play this file's levels, not a seed's.")
]
Pick = Annotated[
    str | None, Option(metavar="LIST", help="Which of the file's levels, from 0: 0..5 or 1,5,9.")
]
Hide = Annotated[
    str,
    Option(metavar="HINTS", help="Withhold dead_squares, pushes_available, or both with a comma."),
]
PromptFile = Annotated[Path | None, Option(metavar="FILE", help="Read the strategy from a file.")]
Fallback = Annotated[
    str | None,
    Option(metavar="pusher", help="Who plays a turn with no usable reply, as in the league."),
]
RunFolder = Annotated[
    Path | None, Option(metavar="DIR", help="Where to write; by default a new folder under runs/.")
]
Ray = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on this Ray cluster (needs the ray extra).")
]
Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on stdout.")]
ReplayFile = Annotated[
    Path, Argument(metavar="REPLAY", help="A run's folder, a replay.json or a league replay.")
]


@dataclass(frozen=True)
class DifficultyOptions:
    """How hard generated levels are."""

    variant: Variant = None
    crates: Annotated[int | None, Option(metavar="N", help="Crates in a level, 1 to 6.")] = None
    pushes: Annotated[
        str | None, Option(metavar="A..B", help="The fewest pushes that solve a level.")
    ] = None


@dataclass(frozen=True)
class LevelOptions(DifficultyOptions):
    """Which levels are played, and for how long."""

    levels: LevelFile = None
    pick: Pick = None
    turns: Annotated[
        int | None, Option(metavar="N", help="Turns of 20 moves for a level: 10, or up to 40.")
    ] = None


@dataclass(frozen=True)
class LadderOptions(LevelOptions):
    """The levels, and what is shown of them."""

    hide: Hide = ""


def _option(metavar: str, help: str, **limits: Any) -> Any:
    return Option(metavar=metavar, help=help, **limits)


@dataclass(frozen=True)
class ModelOptions:
    """Which model is asked, and how."""

    model: Annotated[
        str | None,
        _option("PROVIDER/NAME", "anthropic/NAME, openai/NAME or openai-responses/NAME."),
    ] = None
    prompt: Annotated[
        str | None,
        _option(
            "TEXT",
            "Your strategy, up to 4000 characters. Alone, it asks anthropic/claude-haiku-4-5.",
        ),
    ] = None
    prompt_file: PromptFile = None
    system_file: Annotated[
        Path | None, _option("FILE", "A system prompt in place of our text of the rules.")
    ] = None
    base_url: Annotated[
        str | None, _option("URL", "Another server. It gets no key unless you name one.")
    ] = None
    api_key_env: Annotated[
        str | None, _option("NAME", "The environment variable that holds the key to send.")
    ] = None
    max_tokens: Annotated[
        int | None,
        _option("N", "Tokens for one answer; by default the model's or the server's most.", min=1),
    ] = None
    effort: Annotated[
        str | None,
        _option("LEVEL", "Thinking: none, minimal (OpenAI), low, medium, high, xhigh or max."),
    ] = None
    temperature: Annotated[float | None, _option("T", "By default, the server's own.")] = None
    extra_body: Annotated[
        str | None, _option("JSON", "Merged into each request last; a null removes a key.")
    ] = None
    timeout: Annotated[
        float | None,
        _option(
            "SECONDS", "How long a server may be silent: 600 (anthropic/), 3600, or 30 (--league)."
        ),
    ] = None
    league: Annotated[
        bool, Option("--league", help="Apply the league's model, token and time limits.")
    ] = False


@dataclass(frozen=True)
class PlayerOptions(ModelOptions):
    """Who plays: a model, a scripted policy, or a user's code."""

    policy: Annotated[
        str | None, _option("NAME", "pusher (the default), nudger, optimal or random.")
    ] = None
    agent: Annotated[
        str | None, _option("MODULE:NAME", "Your own function or class, from observation to reply.")
    ] = None
    label: Annotated[str | None, _option("TEXT", "The player's name in results and reports.")] = (
        None
    )


SessionFolder = Annotated[Path, Option(metavar="DIR", help="Its folder, new or to resume.")]
Concurrency = Annotated[
    int | None,
    _option("N", "At once: 8 for a model, 1 for an agent, else one a core.", min=1, max=512),
]
RequestsPerMinute = Annotated[
    int | None,
    Option("--requests-per-minute", "--rpm", min=1, metavar="N", help="For all lanes together."),
]
MaxDollars = Annotated[
    float | None, _option("D", "Stop when the folder's requests have cost this.")
]
Price = Annotated[
    str | None, _option("IN,OUT", "Dollars a million tokens, in place of the listed price.")
]
DryRun = Annotated[bool, Option("--dry-run", help="Estimate the cost; send and write nothing.")]


@dataclass(frozen=True)
class SessionOptions:
    """How many tasks are played, at what pace and cost. None of it changes a result."""

    concurrency: Concurrency = None
    requests_per_minute: RequestsPerMinute = None
    max_total_tokens: Annotated[
        int | None, _option("N", "Stop when the folder's requests have used this many.", min=1)
    ] = None
    max_dollars: MaxDollars = None
    price: Price = None
    dry_run: DryRun = False
    ray: Ray = None
    json: Json = False


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command with each dataclass parameter spread into options, as Typer reads them."""
    own = inspect.signature(command).parameters
    kinds: dict[str, Any] = {name: it.annotation for name, it in own.items()}
    groups = {name: kinds[name] for name in kinds if is_dataclass(kinds[name])}

    @wraps(command)
    def gathered(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{it.name: given.pop(it.name) for it in fields(group)})
        command(**given)

    spread = [
        option.replace(kind=option.KEYWORD_ONLY)
        for name, it in own.items()
        for option in (
            inspect.signature(groups[name]).parameters.values() if name in groups else [it]
        )
    ]
    gathered.__signature__ = inspect.Signature(spread)  # type: ignore[attr-defined]
    gathered.__annotations__ = {it.name: it.annotation for it in spread}
    return gathered
