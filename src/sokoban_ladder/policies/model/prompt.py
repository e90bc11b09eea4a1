"""What the model is told."""

import json
from pathlib import Path
from string import Template

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB, read_text
from sokoban_ladder.common.prose import without_thinking
from sokoban_ladder.common.protocol import MAX_PROMPT
from sokoban_ladder.common.text import encodable
from sokoban_ladder.game.config import Config
from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.plan import MAX_ACTIONS, MAX_NOTES, MAX_SAY, MAX_SEQ, MAX_TIMES
from sokoban_ladder.game.reply import LEAGUE_REPLY_BYTES
from sokoban_ladder.policies.model.exchange import Message, Request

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
COMPLAINT = "Your reply could not be used"
_ECHOED = 4096  # characters of an unusable reply; all of it might overflow a small context

_SYSTEM = Template(Path(__file__).with_name("system.txt").read_text(encoding="utf-8").strip())


def system_prompt(
    config: Config, strategy: str, league: bool = False, rules: str | None = None
) -> str:
    """The rules, ours unless the user brings a text, and then the user's strategy."""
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
    return f"{rules}\n\n# Your strategy\n{strategy}" if strategy else rules


def observation_text(observation: Observation) -> str:
    """JSON with a line for each field and each row of the board, so that its columns line up."""
    fields = {key: json.dumps(value, ensure_ascii=False) for key, value in observation.items()}
    fields["board"] = json.dumps(observation["board"], indent=0)
    return "{" + ",\n".join(f'"{key}": {value}' for key, value in fields.items()) + "}"


def first_request(system: str, observation: Observation) -> Request:
    return Request(
        observation["turn"], 1, system, (Message("user", observation_text(observation)),)
    )


def retry_request(first: Request, answer: str, problem: str | None) -> Request:
    """With no problem to name, no answer came, and the same question is asked again."""
    (question,) = messages = first.messages
    if problem:
        complaint = f"{COMPLAINT}: {problem}. Reply again with the JSON object alone."
        if shown := without_thinking(answer)[-_ECHOED:].strip():
            messages = (question, Message("assistant", shown), Message("user", complaint))
        else:  # providers refuse an empty assistant message
            messages = (Message("user", f"{question.content}\n\n{complaint}"),)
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
