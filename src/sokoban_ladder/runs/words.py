"""A model's own words, from a run's transcript, for the page that shows them beside the board."""

from contextlib import suppress
from copy import deepcopy
from pathlib import Path

from sokoban_ladder.game.config import ModelSettings
from sokoban_ladder.models.adapters import ADAPTERS
from sokoban_ladder.models.transcript import TRANSCRIPT, Exchange, Transcript
from sokoban_ladder.policies.model.prompt import COMPLAINT
from sokoban_ladder.runs.files import PAGE, Run
from sokoban_ladder.viewer.page import replay_page
from sokoban_ladder.viewer.presentation import Json


def page_with_words(run: Run) -> tuple[str, bool]:
    """The run's page, and whether it holds a transcript's replies, which may reveal the prompt."""
    presentation: Json = deepcopy(run.presentation)
    episode, levels = run.episode, presentation["levels"]
    if not add_words(levels, run.folder, episode.player.model, episode.config.seed):
        return run.files[PAGE], False
    return replay_page(presentation | {"private": True}), True


def add_words(
    levels: list[Json], folder: Path | None, model: ModelSettings | None, seed: int | None
) -> bool:
    """Give each turn of some presented levels its replies, if the folder has them."""
    transcript = Transcript(folder and folder / TRANSCRIPT)
    said = {(it.turn, it.attempt): it for it in transcript.kept if it.seed in (None, seed)}
    for number, turn in enumerate((turn for level in levels for turn in level["turns"]), 1):
        turn["replies"] = [_reply(said[number, n], model) for n in (1, 2) if (number, n) in said]
    return bool(said)


def _reply(exchange: Exchange, model: ModelSettings | None) -> Json:
    assert exchange.answer
    reply = {"text": exchange.answer.text, "thinking": "", "told": ""}
    if adapter := model and ADAPTERS.get(model.name.partition("/")[0]):
        with suppress(ValueError):
            reply["thinking"] = adapter.read(exchange.answer.raw).thinking
    with suppress(LookupError, TypeError, ValueError):
        messages = exchange.request.get("messages") or exchange.request["input"]
        asked = messages[-1]["content"] * (exchange.attempt > 1)
        reply["told"] = asked[asked.rindex(COMPLAINT) :]
    return reply
