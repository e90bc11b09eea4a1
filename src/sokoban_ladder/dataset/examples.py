"""This module makes chat examples: the turns of a ladder, single turns, or whole solutions."""

import json
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from sokoban_ladder.analysis.depth import depth
from sokoban_ladder.analysis.teacher import best_turn_plan, optimal_plan, slow_plan, whole_solution
from sokoban_ladder.dataset.exclusion import RoomShape, room_shape
from sokoban_ladder.game.config import TURN_MOVES, PlayerInfo
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.history import Outcome
from sokoban_ladder.game.macros import expand
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.ladder import Ladder, puzzle_episode, start_episode
from sokoban_ladder.levels.curriculum import Curriculum
from sokoban_ladder.models.adapters.openai_chat import chat_messages
from sokoban_ladder.policies.model.prompt import Prompt
from sokoban_ladder.policies.questions import PlanQuestion, SolutionQuestion
from sokoban_ladder.rules.room import Position, Room
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.tasks.horizon.horizon_puzzles import solution_episode
from sokoban_ladder.tasks.puzzle_series import Series, puzzle_of

Messages = list[dict[str, Any]]


class LevelExamples(NamedTuple):
    """`LevelExamples` holds the training examples made from one level, as lines of JSON.

    `shape` identifies the level's walls and goals, so that a level used in an evaluation can be
    recognised and left out of the dataset.
    """

    shape: RoomShape
    lines: list[str]  # a line of JSON for each example


@dataclass(frozen=True)
class Recipe:
    """A `Recipe` makes training examples, each a prompt with the solver's answer.

    `ladder` holds the settings for a series of levels and for how they are shown to a model.
    `explore` is the probability of playing a wasteful push in a turn, so that later examples show
    positions that perfect play never reaches. `strategy` is a user's text to add to the prompt.
    """

    ladder: Ladder
    explore: float = 0
    strategy: str = ""

    def ladder_examples(self, seed: int) -> list[LevelExamples]:
        """Play the series of levels that `seed` generates, and return each level's examples.

        There is one training example for each turn, with the solver's plan as the answer.
        """
        episode = start_episode(self.ladder.config(seed), PlayerInfo())
        rng = Random(f"explore {seed}")
        levels = []
        while not episode.done:
            shape = room_shape(episode.level_in_play().level.room)
            levels.append(LevelExamples(shape, self._play_level(episode, rng)))
        return levels

    def turn_example(self, seed: int, number: int) -> list[LevelExamples]:
        """Return a list of one training example: a generated puzzle, with its best first turn.

        `seed` and `number` pick the puzzle. The prompt is the one used by the command `sokoban
        exam`, which scores a model on single turns. The example has "prompt" and "completion"
        fields, as Hugging Face's training library TRL expects.
        """
        level = puzzle_of(seed, number, Series.DATASET, self.ladder.difficulty)
        table = Tablebase(level.room)
        episode = puzzle_episode(seed, level, PlayerInfo(), self.ladder.forms)
        example = {
            "prompt": self._prompt(episode),
            "completion": self._answer(level.room, level.start, best_turn_plan(table, level.start)),
            "board": str(level),
            "points": table.most_progress(level.start, TURN_MOVES),
            "seed": seed,
            "number": number,
            "pushesLeft": level.opt_pushes,
        }
        return [LevelExamples(room_shape(level.room), [json.dumps(example) + "\n"])]

    def solution_example(
        self, curriculum: Curriculum, seed: int, number: int
    ) -> list[LevelExamples]:
        """Return a list of one training example: a generated puzzle, with its whole solution.

        `curriculum` sets how many crates the puzzle has, and how many pushes its shortest solution
        takes. `seed` and `number` pick the puzzle.
        """
        level = curriculum.puzzle(f"dataset {seed}", number)
        solution = whole_solution(Tablebase(level.room), level.start)
        episode = solution_episode(seed, level, self.ladder.forms)
        example = {
            "prompt": self._prompt(episode, SolutionQuestion(episode.config, strict=True)),
            "board": str(level),
            "pushes": level.opt_pushes,
            "depth": depth(level.room, level.start),
            "crates": curriculum.crates,
            "seed": seed,
            "number": number,
            "completion": self._answer(level.room, level.start, solution),
        }
        return [LevelExamples(room_shape(level.room), [json.dumps(example) + "\n"])]

    def _play_level(self, episode: Episode, rng: Random) -> list[str]:
        """Play the episode's current level with the solver, and return training examples.

        There is one example per turn, as a line of JSON. On some turns, picked with `rng`, a
        wasteful push is played so that later positions are more varied. Even then, the example's
        answer is the solver's best play.
        """
        play = episode.level_in_play()
        table = Tablebase(play.level.room)
        lines = []
        while play.outcome is Outcome.RUNNING:
            turns_left = episode.config.level_turn_cap - len(play.turns)
            plan = optimal_plan(table, play.position, turns_left)
            if plan:
                lines.append(self._turn_line(episode, plan, table.pushes_left(play.position)))
                if rng.random() < self.explore:
                    plan = slow_plan(table, play.position, turns_left, rng) or plan
            episode.play(plan)
        return lines

    def _turn_line(self, episode: Episode, plan: Plan, pushes_left: int | None) -> str:
        """Return one training example, as a line of JSON.

        The example's prompt is that of the episode's next turn, and its answer is `plan`.
        """
        play = episode.plays[-1]
        example = {
            "messages": self._prompt(episode) + self._answer(play.level.room, play.position, plan),
            "seed": episode.config.seed,
            "index": len(episode.plays) - 1,
            "tier": play.level.tier,
            "turn": len(episode.turns) + 1,
            "pushesLeft": pushes_left,
        }
        return json.dumps(example) + "\n"

    def _prompt(self, episode: Episode, question: PlanQuestion | None = None) -> Messages:
        """Return the chat messages that a model would get for an episode's next turn."""
        prompt = Prompt.of(question or PlanQuestion(episode.config), self.strategy)
        return chat_messages(prompt.request(episode.observation()))

    def _answer(self, room: Room, position: Position, plan: Plan) -> Messages:
        """Return a list of one assistant chat message, which gives `plan` as the answer.

        The plan is written as JSON or as move letters, whichever the prompt asks for.
        """
        if self.ladder.forms.reply == "moves":
            moves = "".join(entry.moves for entry in expand(room, position, plan))
            reply = f"<answer>{moves[: plan.max_seq]}</answer>"
        else:
            reply = json.dumps({"actions": [action.as_dict() for action in plan.actions]})
        return [{"role": "assistant", "content": reply}]
