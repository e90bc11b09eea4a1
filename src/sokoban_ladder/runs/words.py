"""A model's own words, from a run's transcript, for the page that shows them beside the board."""

from contextlib import suppress
from copy import deepcopy

from sokoban_ladder.policies.model.bodies import read_completion
from sokoban_ladder.policies.model.prompt import COMPLAINT
from sokoban_ladder.policies.model.transcript import TRANSCRIPT, Exchange, Transcript
from sokoban_ladder.runs.files import PAGE, Run
from sokoban_ladder.viewer.page import replay_page
from sokoban_ladder.viewer.presentation import Json


def page_with_words(run: Run) -> tuple[str, bool]:
    """The run's page, and whether it holds a transcript's replies, which may reveal the prompt."""
    transcript = Transcript(run.folder and run.folder / TRANSCRIPT)
    seeds = (None, run.episode.config.seed)
    said = {(it.turn, it.attempt): it for it in transcript.kept if it.seed in seeds}
    if not said:
        return run.files[PAGE], False
    presentation: Json = deepcopy(run.presentation) | {"private": True}
    turns = (turn for level in presentation["levels"] for turn in level["turns"])
    for number, turn in enumerate(turns, 1):
        turn["replies"] = [_reply(said[number, n]) for n in (1, 2) if (number, n) in said]
    return replay_page(presentation), True


def _reply(exchange: Exchange) -> Json:
    assert exchange.answer
    reply = {"text": exchange.answer.text, "thinking": "", "told": ""}
    with suppress(ValueError):
        reply["thinking"] = read_completion(exchange.answer.raw).thinking
    with suppress(LookupError, TypeError, ValueError):
        asked = exchange.request["messages"][-1]["content"] * (exchange.attempt > 1)
        reply["told"] = asked[asked.rindex(COMPLAINT) :]
    return reply
