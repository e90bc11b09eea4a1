"""This module plays a replay again, and reports the first thing that differs from the record."""

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.results import EndRule
from sokoban_ladder.replay.format import Replay
from sokoban_ladder.rules.level import Level


class MismatchError(InputError):
    """A `MismatchError` says that a replay, when played again, differs from what it recorded."""


def play_back(replay: Replay) -> Episode:
    """Play a replay's recorded actions again, and return the finished episode.

    Raise MismatchError as soon as a hash of the game's state, or a final result, differs from the
    recorded one.
    """
    levels = [stored.level() for stored in replay.levels]

    def level_at(index: int) -> Level:
        if index >= len(levels):
            raise MismatchError(f"a turn is played on level {index + 1}, which the replay lacks")
        return levels[index]

    episode = Episode(replay.config, level_at, replay.player)
    episode.has_remarks = replay.has_remarks
    for number, stored in enumerate(replay.turns, 1):
        if episode.done:
            raise MismatchError(f"turn {number} is recorded after the episode's end")
        turn = episode.play(stored.plan, misses=stored.misses, source=stored.source)
        for tick in turn.ticks:
            _check_hash(replay, episode, tick=tick.number, turn=number)
    if len(replay.hashes) > len(episode.hashes):
        raise MismatchError(f"tick {len(episode.hashes) + 1} has a hash, and no turn plays it")

    # The plans cannot show that a clock ran out or a player left, so the results are trusted.
    results = replay.results
    if results.end_rule in (EndRule.WALL_CLOCK, EndRule.FAULT):
        episode.stop(results.end_rule, results.stop_detail)
    if not episode.done:
        raise MismatchError(f"endRule is {results.end_rule}, but the turns stop before the end")
    episode.dead_seat |= results.dead_seats[0]

    _check_results(replay, episode)
    return episode


def _check_hash(replay: Replay, episode: Episode, tick: int, turn: int) -> None:
    """Raise MismatchError if the game's state after move number `tick` is not as recorded.

    The hash in `episode` is compared with the one in `replay`. `turn` is only for the message.
    """
    played = f"{episode.hashes[tick - 1]:016x}"
    recorded = replay.hashes[tick - 1] if tick <= len(replay.hashes) else None
    if played != recorded:
        raise MismatchError(
            f"tick {tick} (turn {turn}) differs: the replay has"
            f" {recorded or 'no hash'}, and playing it gives {played}"
        )


def _check_results(replay: Replay, episode: Episode) -> None:
    """Raise MismatchError at the first result that differs between the replay and the episode."""
    recorded_results = replay.results.as_dict()
    for key, played_value in episode.results().items():
        if recorded_results[key] != played_value:
            raise MismatchError(
                f"results.{key} differs: the replay has {str(recorded_results[key])[:200]},"
                f" and playing it gives {played_value}"
            )
