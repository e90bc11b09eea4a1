"""Turn the shared options into a ladder and a player, or say how they conflict."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

from sokoban_ladder.cli.options import LadderOptions, ModelOptions, PlayerOptions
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
from sokoban_ladder.policies.model.prompt import read_prompt_file, read_strategy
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
    seed: int | None, ladder: LadderOptions, **settings: Any
) -> tuple[Config, list[Level]]:
    seed, settings["hide"] = seed_or_secret(seed), choose_hints(ladder.hide)
    if levels := choose_levels(ladder.levels, ladder.pick, ladder.variant, MAX_LEVELS):
        tiers = [level.tier for level in levels]
        return ladder_config(seed, tiers, levels_from="file", **settings), levels
    return ladder_config(seed, variant_tiers(choose_variant(ladder.variant)), **settings), []


def choose_model(given: ModelOptions) -> ModelSpec:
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


def choose_entrant(given: PlayerOptions) -> Entrant:
    named = [it.name for it in fields(ModelOptions) if getattr(given, it.name) is not it.default]
    wants_model = {"model", "prompt", "prompt_file", "system_file", "league"}.intersection(named)
    if given.policy is not None and wants_model:
        raise InputError("give --policy or a model (--model, --prompt, --league), not both")
    if wants_model:
        return Entrant(choose_model(given))
    if named:
        raise InputError(f"`{named[0]}=` needs --model")
    return Entrant("pusher" if given.policy is None else given.policy)
