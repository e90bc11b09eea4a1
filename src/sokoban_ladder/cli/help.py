"""This module lays out a command's `--help`: an example first, and then its flags by purpose."""

from typing import Any

from sokoban_ladder.cli.flags import OnceOnlyCommand
from sokoban_ladder.common.text import listed

EXAMPLES = {
    "horizon": "sokoban horizon --policy pusher --out runs/horizon",
    "skills": "sokoban skills --policy optimal --puzzles 10 --out runs/skills",
    "exam": "sokoban exam --policy pusher --puzzles 100 --out runs/exam",
    "eval": "sokoban eval --policy pusher --policy nudger --seeds 0..9 --out runs/eval",
    "run": "sokoban run --policy pusher --seed 42 --out runs/episode",
    "compare": "sokoban compare runs/eval/nudger runs/eval/pusher",
    "analyze": "sokoban analyze runs/exam",
    "view": "sokoban view runs/episode",
    "verify": "sokoban verify runs/episode",
    "prompt": 'sokoban prompt --prompt "Park the far crates first."',
    "tune": 'sokoban tune --prompt "Plan first." --max-dollars 20 --out runs/tuned --dry-run',
    "dataset": "sokoban dataset --solutions 100 --out solutions.jsonl",
    "levels": "sokoban levels --seeds 42 > ladder.xsb",
    "solve": "sokoban solve ladder.xsb",
    "play": "sokoban play --seed 42",
    "serve": "sokoban serve",
}

# Each flag stands under the first of these headings that names it. The rest are "Output".
_PURPOSES = {
    "Who plays": "--model --policy --agent --mcp --label",
    "What to write": "--solutions --shallow --explore --exclude-seeds",
    "Levels and puzzles": (
        "--puzzles --seed --seeds --samples --attempts --variant --crates --pushes --levels --pick"
        " --turns --fallback --metric"
    ),
    "What the player is told": "--prompt --prompt-file --system-file --board --reply --hide",
    "The model's settings": (
        "--effort --temperature --max-tokens --extra-body --league --base-url --api-key-env"
        " --timeout"
    ),
    "The coach, which rewrites the prompt": (
        "--coach --coach-base-url --coach-api-key-env --coach-price"
    ),
    "Cost and speed": (
        "--dry-run --max-dollars --max-total-tokens --max-requests --price --concurrency"
        " --requests-per-minute --ray"
    ),
    "Getting the answers elsewhere": "--export --from",
    "The server": "--host --port",
}


def flags_by_purpose(command: Any) -> dict[str, list[Any]]:
    """Return a Typer command's flags under their headings, in the order of its help.

    A command's docstring describes its arguments, so they are left out.
    """
    flags = {each.opts[0]: each for each in command.params if each.param_type_name == "option"}
    groups = {}
    for heading, names in _PURPOSES.items():
        groups[heading] = [flags.pop(name) for name in names.split() if name in flags]
    groups["Output"] = list(flags.values())
    return {heading: group for heading, group in groups.items() if group}


def study_sentence(command: Any) -> str:
    """Return a sentence that lists the flags which a command lets users repeat, or "" if none."""
    flags = (flag for group in flags_by_purpose(command).values() for flag in group)
    names = [flag.opts[0] for flag in flags if flag.multiple]
    return f"To play every combination as a study, you can repeat {listed(names)}." if names else ""


class CommandWithHelp(OnceOnlyCommand):
    """This Typer command's help opens with an example, and groups its flags by purpose."""

    def format_help_text(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Example"):
            formatter.write(f"  {EXAMPLES[str(self.name)]}\n")  # on one line, so that it can be run
        super().format_help_text(ctx, formatter)
        if sentence := study_sentence(self):
            formatter.write_paragraph()
            with formatter.indentation():
                formatter.write_text(sentence)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        for heading, group in flags_by_purpose(self).items():
            with formatter.section(heading):
                formatter.write_dl([flag.get_help_record(ctx) for flag in group])
