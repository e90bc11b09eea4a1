"""One seed's ladder as chat examples."""

import json
from dataclasses import dataclass
from random import Random

from sokoban_ladder.dataset.exclusion import room_shape
from sokoban_ladder.dataset.teacher import optimal_plan, slow_plan
from sokoban_ladder.game.config import Hint, Player, ladder_config, variant_tiers
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.history import Outcome
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.ladder import start_episode
from sokoban_ladder.policies.model.prompt import first_request, system_prompt
from sokoban_ladder.search.tablebase import Tablebase


@dataclass(frozen=True)
class Recipe:
    variant: str
    explore: float = 0
    strategy: str = ""
    hide: tuple[Hint, ...] = ()

    def levels_of(self, seed: int) -> list[tuple[tuple[int, int], list[str]]]:
        """Each level's room, and a JSON line for each of its turns."""
        episode = start_episode(
            ladder_config(seed, variant_tiers(self.variant), hide=self.hide), Player()
        )
        chance, levels = Random(f"explore {seed}"), []
        while not episode.done:
            shape = room_shape(episode.level_in_play().level.room)
            levels.append((shape, self._play_level(episode, chance)))
        return levels

    def _play_level(self, episode: Episode, chance: Random) -> list[str]:
        now, lines = episode.level_in_play(), []
        table = Tablebase(now.level.room)
        while now.outcome is Outcome.RUNNING:
            turns_left = episode.config.level_turn_cap - len(now.turns)
            plan = optimal_plan(table, now.position, turns_left)
            if plan:
                lines.append(self._line(episode, plan, table.pushes_left(now.position)))
                if chance.random() < self.explore:
                    plan = slow_plan(table, now.position, turns_left, chance) or plan
            episode.play(plan)
        return lines

    def _line(self, episode: Episode, plan: Plan, pushes_left: int | None) -> str:
        request = first_request(system_prompt(episode.config, self.strategy), episode.observation())
        reply = json.dumps({"actions": [action.as_dict() for action in plan.actions]})
        example = {
            "messages": [
                {"role": "system", "content": request.system},
                *(message._asdict() for message in request.messages),
                {"role": "assistant", "content": reply},
            ],
            "seed": episode.config.seed,
            "index": len(episode.plays) - 1,
            "tier": episode.plays[-1].level.tier,
            "turn": request.turn,
            "pushesLeft": pushes_left,
        }
        return json.dumps(example) + "\n"
