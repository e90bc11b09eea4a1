"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Seed = Annotated[
    int | None,
    Option(metavar="N", help="From 0 to 2^63 - 1. Without it, one is drawn and recorded."),
]
Seeds = Annotated[str, Option(metavar="LIST", help="7, 0..99 (both ends included) or 1,5,9.")]
Variant = Annotated[str | None, Option(metavar="NAME", help="ladder (the default) or hard.")]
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
Policy = Annotated[
    str | None, Option(metavar="NAME", help="pusher (the default), nudger, optimal or random.")
]
Model = Annotated[
    str | None, Option(metavar="PROVIDER/NAME", help="anthropic/NAME or openai/NAME.")
]
Prompt = Annotated[
    str | None,
    Option(
        metavar="TEXT",
        help="Your strategy, up to 4000 characters. Alone, it asks anthropic/claude-haiku-4-5.",
    ),
]
PromptFile = Annotated[Path | None, Option(metavar="FILE", help="Read the strategy from a file.")]
BaseUrl = Annotated[
    str | None, Option(metavar="URL", help="Another server. It gets no key unless you name one.")
]
ApiKeyEnv = Annotated[
    str | None, Option(metavar="NAME", help="The environment variable that holds the key to send.")
]
MaxTokens = Annotated[
    int | None,
    Option(
        min=1, metavar="N", help="Tokens for one answer: 64000 for Anthropic, else the server's."
    ),
]
Effort = Annotated[
    str | None,
    Option(
        metavar="LEVEL", help="Thinking: none, minimal (OpenAI), low, medium, high, xhigh or max."
    ),
]
League = Annotated[
    bool, Option("--league", help="Apply the league's model, token and time limits.")
]
RunFolder = Annotated[
    Path | None, Option(metavar="DIR", help="Where to write; by default a new folder under runs/.")
]
Ray = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on this Ray cluster (needs the ray extra).")
]
Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on stdout.")]
ReplayFile = Annotated[
    Path, Argument(metavar="REPLAY", help="A replay.json or a league replay, gzipped or not.")
]
