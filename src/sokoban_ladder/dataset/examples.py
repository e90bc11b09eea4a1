"""Chat examples: the turns of a seed's ladder, or single puzzles."""

import json
from dataclasses import dataclass
from random import Random
from typing import Any

from sokoban_ladder.analysis.teacher import best_turn_plan, optimal_plan, slow_plan
from sokoban_ladder.dataset.exclusion import room_shape
from sokoban_ladder.game.config import TURN_MOVES, PlayerInfo
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.history import Outcome
from sokoban_ladder.game.macros import expand
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.ladder import Ladder, puzzle_episode, start_episode
from sokoban_ladder.models.adapters.openai_chat import chat_messages
from sokoban_ladder.policies.model.prompt import Prompt
from sokoban_ladder.policies.questions import PlanQuestion
from sokoban_ladder.rules.room import Position, Room
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.tasks.exam_puzzles import Series, puzzle_of

# A level's room, and a JSON line for each of its examples.
LevelLines = tuple[tuple[int, int], list[str]]
Messages = list[dict[str, Any]]


@dataclass(frozen=True)
class Recipe:
    """How examples are asked and played."""

    ladder: Ladder
    explore: float = 0
    strategy: str = ""

    def levels_of(self, seed: int) -> list[LevelLines]:
        """The levels of a seed's ladder, with an example for each turn."""
        episode = start_episode(self.ladder.config(seed), PlayerInfo())
        chance, levels = Random(f"explore {seed}"), []
        while not episode.done:
            shape = room_shape(episode.level_in_play().level.room)
            levels.append((shape, self._play_level(episode, chance)))
        return levels

    def puzzle(self, seed: int, number: int) -> list[LevelLines]:
        """One puzzle, asked as an exam asks it, in the columns that TRL's trainers read."""
        level = puzzle_of(seed, number, Series.DATASET, self.ladder.difficulty)
        table = Tablebase(level.room)
        example = {
            "prompt": self.prompt(puzzle_episode(seed, level, PlayerInfo(), self.ladder.forms)),
            "completion": self.answer(level.room, level.start, best_turn_plan(table, level.start)),
            "board": str(level),
            "points": table.most_progress(level.start, TURN_MOVES),
            "seed": seed,
            "number": number,
            "pushesLeft": level.opt_pushes,
        }
        return [(room_shape(level.room), [json.dumps(example) + "\n"])]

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
        now = episode.plays[-1]
        example = {
            "messages": self.prompt(episode) + self.answer(now.level.room, now.position, plan),
            "seed": episode.config.seed,
            "index": len(episode.plays) - 1,
            "tier": episode.plays[-1].level.tier,
            "turn": len(episode.turns) + 1,
            "pushesLeft": pushes_left,
        }
        return json.dumps(example) + "\n"

    def prompt(self, episode: Episode, question: PlanQuestion | None = None) -> Messages:
        prompt = Prompt.of(question or PlanQuestion(episode.config), self.strategy)
        return chat_messages(prompt.request(episode.observation()))

    def answer(self, room: Room, position: Position, plan: Plan) -> Messages:
        if self.ladder.forms.reply == "moves":
            moves = "".join(it.moves for it in expand(room, position, plan))
            reply = f"<answer>{moves[: plan.max_seq]}</answer>"
        else:
            reply = json.dumps({"actions": [action.as_dict() for action in plan.actions]})
        return [{"role": "assistant", "content": reply}]
