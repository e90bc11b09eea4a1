"""Print coworld_manifest_template.json, with schemas from our models and pages from docs/."""

import json
from pathlib import Path

from sokoban_ladder.game.config import ladder_config
from sokoban_ladder.game.results import Results
from sokoban_ladder.rules.level import LEAGUE_LADDERS
from sokoban_ladder.server.hosted_config import GameConfig

DOCS = Path(__file__).parents[1] / "docs"
IMAGE = "{{SOKOBAN_IMAGE}}"


def schema_of(model):
    """With references written out: the platform looks into `players` without following them."""
    schema = model.model_json_schema()
    definitions = schema.pop("$defs", {})

    def inlined(part):
        if isinstance(part, list):
            return [inlined(item) for item in part]
        if not isinstance(part, dict):
            return part
        target = definitions.get(part.get("$ref", "").rpartition("/")[2], {})
        return {
            key: inlined(it) for key, it in (target | part).items() if key not in ("$ref", "title")
        }

    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **inlined(schema)}


def page(name, since="# "):
    text = (DOCS / name).read_text(encoding="utf-8")
    return {"type": "text", "value": text[text.index(since) :]}


def variant(name):
    tiers = LEAGUE_LADDERS[name]
    par = ladder_config(0, tiers).par_weight
    return {
        "id": name,
        "name": name.capitalize(),
        "description": f"Six levels: {', '.join(tiers)}. Par is a solved weight of {par}.",
        "game_config": {
            "players": [{"name": "Alpha"}],
            "variant": name,
            "tierLadder": tiers,
            "parWeight": par,
        },
    }


MANIFEST = {
    "tags": ["puzzle", "planning", "single-player", "turn-based", "llm"],
    "game": {
        "name": "sokoban-ladder",
        "description": "One cog, four crates, six levels and no undo: a test of planning.",
        "owner": "sokoban-ladder maintainers",
        "runnable": {"type": "game", "image": IMAGE, "run": ["/bin/sokoban", "serve"]},
        "replay_viewer": {"bundle": "build/static-replay-viewer", "replay_compression": "gzip"},
        "config_schema": schema_of(GameConfig),
        "results_schema": schema_of(Results),
        "protocols": dict.fromkeys(("player", "global"), page("hosting.md", "## Protocol")),
        "docs": {"readme": page("rules.md")},
    },
    "player": [
        {
            "id": "pusher",
            "type": "player",
            "name": "pusher",
            "description": "The scripted baseline: a short best-first search over pushes.",
            "image": IMAGE,
            "run": ["/bin/sokoban-player"],
            "env": {"PLAYER_SCRIPTED": "pusher"},
        }
    ],
    "variants": [variant(name) for name in LEAGUE_LADDERS],
    "certification": {
        "game_config": {
            "players": [{"name": "pusher"}],
            "seed": 42,
            "variant": "ladder",
            "wallClockBudgetSeconds": 240,
        },
        "players": [{"player_id": "pusher"}],
    },
}

if __name__ == "__main__":
    print(json.dumps(MANIFEST, indent=2))
