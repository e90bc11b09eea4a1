"""Play a replay again, and name the first thing that differs."""

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.results import EndRule
from sokoban_ladder.replay.format import Replay
from sokoban_ladder.rules.level import Level


class MismatchError(InputError):
    """The replay is well formed, and is not what its own levels and plans give."""


def play_back(replay: Replay) -> Episode:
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
            played = f"{episode.hashes[tick.number - 1]:016x}"
            recorded = replay.hashes[tick.number - 1] if tick.number <= len(replay.hashes) else None
            if played != recorded:
                raise MismatchError(
                    f"tick {tick.number} (turn {number}) differs: the replay has"
                    f" {recorded or 'no hash'}, and playing it gives {played}"
                )
    if len(replay.hashes) > len(episode.hashes):
        raise MismatchError(f"tick {len(episode.hashes) + 1} has a hash, and no turn plays it")

    # The plans cannot show that a clock ran out or a player left; the results' word is taken.
    results = replay.results
    if results.end_rule in (EndRule.WALL_CLOCK, EndRule.FAULT):
        episode.stop(results.end_rule, results.stop_detail)
    if not episode.done:
        raise MismatchError(f"endRule is {results.end_rule}, but the turns stop before the end")
    episode.dead_seat |= results.dead_seats[0]

    stated = results.as_dict()
    for key, value in episode.results().items():
        if stated[key] != value:
            raise MismatchError(
                f"results.{key} differs: the replay has {str(stated[key])[:200]},"
                f" and playing it gives {value}"
            )
    return episode
