"""Turn the shared options into a ladder and a player, or say how they conflict."""

from pathlib import Path
from typing import Any

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.seeds import parse_numbers, seed_or_secret
from sokoban_ladder.game.config import (
    HINTS,
    MAX_LEVELS,
    STEP_BUDGET,
    Config,
    Hint,
    ladder_config,
    variant_tiers,
)
from sokoban_ladder.levels.collection import playable_levels
from sokoban_ladder.policies.entrant import Entrant
from sokoban_ladder.policies.model.prompt import read_strategy
from sokoban_ladder.policies.model.spec import DEFAULT_MODEL, ModelSpec
from sokoban_ladder.rules.level import Level


def choose_hints(hide: str) -> tuple[Hint, ...]:
    names = {name.strip() for name in hide.split(",")} - {""}
    if unknown := sorted(names.difference(HINTS)):
        raise InputError(f"--hide: unknown hint {unknown[0]!r}; choose from {', '.join(HINTS)}")
    return tuple(hint for hint in HINTS if hint in names)


def choose_variant(variant: str | None) -> str:
    name = "ladder" if variant is None else variant
    variant_tiers(name)
    return name


def choose_levels(
    file: Path | None, pick: str | None, variant: str | None, most: int | None = None
) -> list[Level]:
    if file is None:
        if pick is not None:
            raise InputError("--pick chooses among the levels of --levels FILE")
        return []
    if variant is not None:
        raise InputError("give --variant or --levels, not both")
    picked = None if pick is None else parse_numbers(pick, "--pick")
    return playable_levels(file, STEP_BUDGET, picked, most)


def choose_ladder(
    seed: int | None, variant: str | None, file: Path | None, pick: str | None, **settings: Any
) -> tuple[Config, list[Level]]:
    seed = seed_or_secret(seed)
    if levels := choose_levels(file, pick, variant, MAX_LEVELS):
        tiers = [level.tier for level in levels]
        return ladder_config(seed, tiers, levels_from="file", **settings), levels
    return ladder_config(seed, variant_tiers(choose_variant(variant)), **settings), []


def choose_model(
    model: str | None, prompt: str | None, prompt_file: Path | None, **asking: Any
) -> ModelSpec:
    """`asking` holds the other fields of a ModelSpec."""
    strategy = read_strategy(prompt, prompt_file)
    return ModelSpec(DEFAULT_MODEL if model is None else model, strategy, **asking)


def choose_entrant(
    policy: str | None,
    model: str | None,
    prompt: str | None,
    prompt_file: Path | None,
    **asking: Any,
) -> Entrant:
    wants_model = (model, prompt, prompt_file) != (None, None, None) or asking.get("league")
    if policy is not None and wants_model:
        raise InputError("give --policy or a model (--model, --prompt, --league), not both")
    if wants_model:
        return Entrant(choose_model(model, prompt, prompt_file, **asking))
    if given := [name for name, value in asking.items() if value]:
        raise InputError(f"--{given[0].replace('_', '-')} needs --model")
    return Entrant("pusher" if policy is None else policy)
