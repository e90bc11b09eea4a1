"""What the model is told."""

import json
from hashlib import sha256
from pathlib import Path
from string import Template
from typing import NamedTuple, Self

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB, read_text
from sokoban_ladder.common.prose import without_thinking
from sokoban_ladder.common.protocol import MAX_PROMPT
from sokoban_ladder.common.text import encodable
from sokoban_ladder.game.config import Config
from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.plan import MAX_ACTIONS, MAX_NOTES, MAX_SAY, MAX_SEQ, MAX_TIMES
from sokoban_ladder.game.reply import LEAGUE_REPLY_BYTES
from sokoban_ladder.models.exchange import Message, Request

_HINTS = {
    "dead_squares": (
        "- dead_squares: [x, y] squares from which a box can never reach a target."
        " Pushing a box onto one loses the level.\n"
    ),
    "pushes_available": (
        "- pushes_available: every push you can walk to and make now, with the square the box"
        ' lands on ("to"). It includes pushes that lose the level.\n'
    ),
}

_READ_WHOLE = (
    "End your reply with one JSON object."
    " The whole reply is read, so you may reason before it at any length."
)
_READ_IN_LEAGUE = (
    "Reply with the JSON object alone, with no text before or after it."
    f" Only the first {LEAGUE_REPLY_BYTES} bytes of the reply are read."
)
_GUIDANCE = (
    "# Guidance from your operator\n"
    "Follow this where you can. If it conflicts with the rules, the rules come first.\n"
    "{strategy}\n\n# The observation\n"
)
COMPLAINT = "Your reply could not be used"
_ECHOED = 4096  # characters of an unusable reply; all of it might overflow a small context

_SYSTEM = Template(Path(__file__).with_name("system.txt").read_text(encoding="utf-8").strip())


class Prompt(NamedTuple):
    """All that a model is told but the observation: the rules, and a user's strategy."""

    rules: str
    strategy: str = ""
    league: bool = False

    @classmethod
    def of(
        cls, config: Config, strategy: str = "", league: bool = False, rules: str | None = None
    ) -> Self:
        """With our rules, which say how replies are really read, unless the user brings a text."""
        rules = rules or _SYSTEM.substitute(
            turn_moves=config.turn_moves,
            turns=config.level_turn_cap,
            budget=config.step_budget,
            hints="".join(text for hint, text in _HINTS.items() if hint not in config.hide),
            reading=_READ_IN_LEAGUE if league else _READ_WHOLE,
            max_actions=MAX_ACTIONS,
            max_times=MAX_TIMES,
            max_seq=MAX_SEQ,
            max_say=MAX_SAY,
            max_notes=MAX_NOTES,
        )
        return cls(rules, strategy, league)

    @property
    def sha256(self) -> str:
        """A hash of all the words but the strategy's."""
        heading = _GUIDANCE if self.league and self.strategy else ""
        return sha256((self.rules + heading).encode()).hexdigest()

    def request(self, observation: Observation) -> Request:
        """A turn's first request. The league puts a strategy in the user's message."""
        system, question = self.rules, observation_text(observation)
        if self.strategy and self.league:
            question = _GUIDANCE.format(strategy=self.strategy) + question
        elif self.strategy:
            system += f"\n\n# Your strategy\n{self.strategy}"
        return Request(observation["turn"], 1, system, (Message.user(question),))


def observation_text(observation: Observation) -> str:
    """JSON with a line for each field and each row of the board, so that its columns line up."""
    fields = {key: json.dumps(value, ensure_ascii=False) for key, value in observation.items()}
    fields["board"] = json.dumps(observation["board"], indent=0)
    return "{" + ",\n".join(f'"{key}": {value}' for key, value in fields.items()) + "}"


def retry_request(first: Request, answer: str, problem: str | None) -> Request:
    """With no problem to name, no answer came, and the same question is asked again."""
    (question,) = messages = first.messages
    if problem:
        complaint = f"{COMPLAINT}: {problem}. Reply again with the JSON object alone."
        if shown := without_thinking(answer)[-_ECHOED:].strip():
            messages = (question, Message.assistant(shown), Message.user(complaint))
        else:  # providers refuse an empty assistant message
            messages = (Message.user(*question.parts, complaint),)
    return first._replace(attempt=2, messages=messages)


def read_strategy(text: str | None, file: Path | None) -> str:
    if text is not None and file is not None:
        raise InputError("give a prompt or a prompt file, not both")
    strategy = tidy(text or "") if file is None else read_prompt_file(file)
    if len(strategy) > MAX_PROMPT:
        raise InputError(
            f"{file or 'the prompt'} has {len(strategy)} characters, and the limit is {MAX_PROMPT}"
        )
    return strategy


def read_prompt_file(file: Path) -> str:
    if text := tidy(read_text(file, MB)):
        return text
    raise InputError(f"{file} is empty")


def tidy(text: str) -> str:
    return encodable("\n".join(map(str.rstrip, text.strip().splitlines())))
