"""Join the game to its levels."""

from collections.abc import Sequence
from functools import cache

from sokoban_ladder.common.seeds import seed_or_secret
from sokoban_ladder.game.config import CUSTOM, Config, Kind, Player, ladder_config, variant_tiers
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.levels.generator import generate_level
from sokoban_ladder.rules.level import Level


def new_episode(
    seed: int | None = None,
    variant: str = "ladder",
    *,
    label: str = CUSTOM,
    kind: Kind = "scripted",
) -> Episode:
    """With no seed, one is drawn from the system's secure source; the results record it."""
    config = ladder_config(seed_or_secret(seed), variant_tiers(variant))
    return start_episode(config, Player(label=label, kind=kind))


def start_episode(config: Config, player: Player, levels: Sequence[Level] = ()) -> Episode:
    """`levels` are the ladder's first levels, or all; the seed gives the rest."""

    @cache
    def level_at(index: int) -> Level:
        if index < len(levels):
            return levels[index]
        return generate_level(config.seed, index, config.tier_ladder[index])

    return Episode(config, level_at, player)
