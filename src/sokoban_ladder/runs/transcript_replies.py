"""This module reads a model's replies from a run's transcript, to show them to the user."""

from collections.abc import Container
from copy import deepcopy
from pathlib import Path

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.record import Json
from sokoban_ladder.models.saved import response_of
from sokoban_ladder.models.transcript import TRANSCRIPT, Exchange, Transcript
from sokoban_ladder.policies.forms import picture_of
from sokoban_ladder.rules.room import draw
from sokoban_ladder.runs.finished_run import Run
from sokoban_ladder.viewer.page import replay_page


def page_with_replies(run: Run) -> tuple[str, bool]:
    """Return the HTML replay page of `run` with the model's replies added, and whether it had any.

    The replies come from the log of requests and answers in the run's folder. A page that has
    replies is marked as private, since they may reveal the user's prompt.
    """
    presentation: Json = deepcopy(run.presentation)
    episode = run.episode
    levels = presentation["levels"]
    if not add_replies(levels, run.folder, episode.config.seed):
        # A replay's file may have come without its folder, in which a model's words are.
        is_apart = not run.folder and episode.player.model
        return run.page(transcript="elsewhere" if is_apart else None), False
    if episode.config.board == "image":
        for level, play in zip(levels, episode.plays, strict=False):
            for shown_turn, turn in zip(level["turns"], play.turns, strict=True):
                shown_turn["picture"] = picture_of(draw(play.level.room, turn.ticks[0].before))
    return replay_page(presentation | {"private": True}), True


def add_replies(levels: list[Json], folder: Path | None, seed: int | None) -> bool:
    """Add a model's logged replies to an HTML replay page's data, and return whether any exist.

    `levels` is that data, and each turn in it gets a "replies" list. The replies come from the
    transcript file in `folder`. If `seed` is given, replies from an episode with another seed are
    left out.
    """
    exchanges = _answered(folder, seed)
    turns = (turn for level in levels for turn in level["turns"])
    for number, turn in enumerate(turns, start=1):
        keys = [(number, 1), (number, 2)]  # the turn's first request, and its retry
        of_turn = [exchanges[key] for key in keys if key in exchanges]
        turn["replies"] = [_shown_reply(exchange, first=of_turn[0]) for exchange in of_turn]
        if of_turn and of_turn[0].drawn:
            turn["drawing"] = of_turn[0].drawn.text
    return bool(exchanges)


def unusable_example(
    folder: Path, seed: int | None, lost_turns: Container[int], cause: Miss
) -> str | None:
    """Return the text of one reply that was unusable for the reason `cause`, or None if none is.

    The reply comes from the log of requests in `folder`. If it has no text, the model's thinking is
    returned instead. If `seed` is given, episodes with another seed are ignored.

    `lost_turns` holds the numbers of the turns with no usable reply. It is needed because the log
    does not mark replies that failed to parse.
    """
    exchanges = _answered(folder, seed)
    for (turn, attempt), exchange in exchanges.items():
        assert exchange.answer
        if miss := exchange.answer.miss:
            is_example = miss is cause
        else:  # a transcript does not record that a whole answer could not be read
            was_refused = turn in lost_turns or (turn, attempt + 1) in exchanges
            is_example = was_refused and cause in (Miss.MALFORMED, Miss.TOO_LONG)
        if is_example:
            reply = _shown_reply(exchange, first=exchange)
            return str(reply["text"].strip() or reply["thinking"].strip())
    return None


def _answered(folder: Path | None, seed: int | None) -> dict[tuple[int, int], Exchange]:
    """Return the requests logged in `folder` that got an answer, keyed by (turn, attempt).

    If `seed` is given, requests from an episode with another seed are left out.
    """
    transcript = Transcript(folder / TRANSCRIPT if folder else None)
    # The reusable exchanges leave out an answer that a server cut off, which may have been scored.
    answered = [exchange for exchange in transcript.exchanges if exchange.answer]
    return {
        (exchange.turn, exchange.attempt): exchange
        for exchange in answered
        if seed is None or exchange.seed in (None, seed)
    }


def _shown_reply(exchange: Exchange, first: Exchange) -> Json:
    """Return the model's reply in `exchange`, a logged request and answer, for the replay page.

    The keys are "text", "thinking" and "told". If the request was a retry, "told" is the message
    that told the model what was wrong with its previous reply. That message is found by comparing
    the request with `first`, the turn's first exchange.
    """
    assert exchange.answer
    complaint = _last_message_text(exchange).removeprefix(_last_message_text(first)).strip()
    thinking = response_of(exchange.answer).thinking
    return {"text": exchange.answer.text, "thinking": thinking, "told": complaint}


def _last_message_text(exchange: Exchange) -> str:
    """Return the text of the last chat message in a logged request to a model.

    If the request is a retry, that text says what was wrong with the previous reply. The complaint
    may stand alone or follow the original question.
    """
    match exchange.request.get("messages") or exchange.request.get("input"):
        case [*_, {"content": str(text)}]:
            return text
        case [*_, {"content": list(parts)}]:
            return "\n\n".join(part["text"] for part in parts if "text" in part)
    return ""
