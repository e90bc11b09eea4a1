"""What an evaluation is of, and the episodes that it asks for."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import Any, Literal, NamedTuple, Self

from sokoban_ladder.common.records import Record
from sokoban_ladder.game.config import (
    Config,
    Hint,
    ModelSettings,
    ladder_config,
    variant_tiers,
)
from sokoban_ladder.policies.entrant import Entrant
from sokoban_ladder.policies.model.prompt import system_prompt
from sokoban_ladder.rules.level import Level

VERSION = 2
MAX_EPISODES = 100_000


class Settings(Record):
    """`eval.json`. Every episode in a folder was played under these."""

    format: Literal["sokoban-ladder/eval"] = "sokoban-ladder/eval"
    version: Literal[1, 2] = 2
    policy: str
    variant: str
    hide: tuple[Hint, ...]
    model: ModelSettings | None = None
    base_url: str | None = None
    prompt: str | None = None
    system: str | None = None
    system_prompt_sha256: str | None = None

    @classmethod
    def of(cls, entrant: Entrant, config: Config) -> Self:
        common: dict[str, Any] = {"variant": config.variant, "hide": config.hide}
        if isinstance(spec := entrant.who, str):
            return cls(policy=spec, **common)
        rules = system_prompt(config, "", spec.league, spec.system)
        return cls(
            policy=spec.model,
            model=spec.settings,
            base_url=spec.base_url and spec.base_url.rstrip("/"),
            prompt=spec.prompt,
            system=spec.system,
            system_prompt_sha256=sha256(rules.encode()).hexdigest(),
            **common,
        )

    @property
    def reads_as_0_1_0(self) -> bool:
        return self.version == 1 and self.model is not None

    def differences(self, other: Self) -> list[str]:
        """What keeps the two apart, in words. What only follows from the rest is left out."""
        ours, theirs = self._flat(), other._flat()
        follows = {"version", "system", "systemSha256"}
        if self.reads_as_0_1_0:
            follows |= {"maxTokens", "systemPromptSha256"}  # its defaults were others
        differing = [key for key in ours if key not in follows and ours[key] != theirs.get(key)]
        if "policy" in differing:
            differing = ["policy"]
        elif {"hide", "league"}.intersection(differing) and "systemPromptSha256" in differing:
            differing.remove("systemPromptSha256")
        special = {
            "prompt": "the prompt differs",
            "systemPromptSha256": "the system prompt differs",
        }
        names = {"policy": "model" if self.model and other.model else "policy"}
        return [
            special.get(key)
            or f"{names.get(key, key)} is {ours[key]!r} there, {theirs.get(key)!r} here"
            for key in differing
        ]

    def _flat(self) -> dict[str, Any]:
        fields = self.as_dict()
        return (fields.pop("model") or {}) | fields


class Task(NamedTuple):
    """`key` names the episode's folder, and pairs it with its twin in another evaluation."""

    key: str
    config: Config
    levels: Sequence[Level] = ()


def seed_tasks(seeds: Iterable[int], variant: str, hide: tuple[Hint, ...]) -> Iterator[Task]:
    for seed in seeds:
        yield Task(f"seed-{seed}", ladder_config(seed, variant_tiers(variant), hide=hide))


def level_tasks(levels: Iterable[Level], hide: tuple[Hint, ...]) -> Iterator[Task]:
    """One episode for each different board, whatever its title or place in the file."""
    seen = set()
    for level in levels:
        key = "level-" + sha256("".join(level.rows).encode()).hexdigest()[:16]
        if key not in seen:
            seen.add(key)
            yield Task(key, ladder_config(0, [level.tier], levels_from="file", hide=hide), [level])
