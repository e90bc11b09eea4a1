"""A model's own words, from a run's transcript, for the private page and the terminal."""

from collections.abc import Container
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.record import Json
from sokoban_ladder.models.saved import completion_in
from sokoban_ladder.models.transcript import TRANSCRIPT, Exchange, Transcript
from sokoban_ladder.policies.forms import picture_of
from sokoban_ladder.rules.room import draw
from sokoban_ladder.runs.finished_run import PAGE, Run
from sokoban_ladder.viewer.page import replay_page


def page_with_words(run: Run) -> tuple[str, bool]:
    """The run's page, and whether it holds a transcript's replies, which may reveal the prompt."""
    presentation: Json = deepcopy(run.presentation)
    episode, levels = run.episode, presentation["levels"]
    if not add_words(levels, run.folder, episode.config.seed):
        return run.files[PAGE], False
    if episode.config.board == "image":
        for level, play in zip(levels, episode.plays, strict=False):
            for shown, turn in zip(level["turns"], play.turns, strict=True):
                shown["picture"] = picture_of(draw(play.level.room, turn.ticks[0].before))
    return replay_page(presentation | {"private": True}), True


def add_words(levels: list[Json], folder: Path | None, seed: int | None) -> bool:
    """Give each turn of some presented levels its replies, if the folder has them."""
    said = _answered(folder, seed)
    for number, turn in enumerate((turn for level in levels for turn in level["turns"]), 1):
        tries = [said[number, n] for n in (1, 2) if (number, n) in said]
        turn["replies"] = [_reply(it, tries[0]) for it in tries]
    return bool(said)


def unusable_words(
    folder: Path, seed: int | None, lost_turns: Container[int], cause: Miss
) -> str | None:
    """Return the text of a reply that was unusable for a cause, or its thinking if it has none.

    `lost_turns` are the numbers of the turns that had no usable reply.
    """
    said = _answered(folder, seed)
    for (turn, attempt), exchange in said.items():
        assert exchange.answer
        if miss := exchange.answer.miss:
            is_example = miss is cause
        else:  # a transcript does not record that a whole answer could not be read
            was_refused = turn in lost_turns or (turn, attempt + 1) in said
            is_example = was_refused and cause in (Miss.MALFORMED, Miss.TOO_LONG)
        if is_example:
            reply = _reply(exchange, exchange)
            return str(reply["text"].strip() or reply["thinking"].strip())
    return None


def _answered(folder: Path | None, seed: int | None) -> dict[tuple[int, int], Exchange]:
    """Return the exchanges that were played, by their turn and attempt."""
    transcript = Transcript(folder and folder / TRANSCRIPT)
    # Not only those that are kept to go on from: one that a server cut off may have been scored.
    answered = [exchange for exchange in transcript.exchanges if exchange.answer]
    return {
        (exchange.turn, exchange.attempt): exchange
        for exchange in answered
        if seed is None or exchange.seed in (None, seed)
    }


def _reply(exchange: Exchange, first: Exchange) -> Json:
    assert exchange.answer
    told = _last_words(exchange).removeprefix(_last_words(first)).strip()
    reply = {"text": exchange.answer.text, "thinking": "", "told": told}
    with suppress(InputError):
        reply["thinking"] = completion_in(exchange.answer.raw).thinking
    return reply


def _last_words(exchange: Exchange) -> str:
    """The text of a request's last message. A retry's either follows the question or extends it."""
    match exchange.request.get("messages") or exchange.request.get("input"):
        case [*_, {"content": str(text)}]:
            return text
        case [*_, {"content": list(parts)}]:
            return "\n\n".join(it["text"] for it in parts if "text" in it)
    return ""
