"""This module decides when a provider has failed so often that a score is not the model's."""

from sokoban_ladder.common.text import counted
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.results import EndRule
from sokoban_ladder.server.failure import Inconclusive

# The provider may cost an episode at most one in this many of its turns, or of its seconds.
ONE_IN = 10


class Outages:
    """`Outages` records the turns in which a model's API failed, and the delays it asked for."""

    def __init__(self) -> None:
        self.turns: set[int] = set()
        self.paused_seconds = 0.0

    def check_turns(self, episode: Episode) -> None:
        """Raise Inconclusive, which voids the episode's score, if the model's API failed too often.

        Too often means that more than a tenth of the turns got no usable reply because of the API.
        For an unfinished episode, the limit is a tenth of its maximum number of turns.
        """
        lost = sum(turn.plan is None and turn.number in self.turns for turn in episode.turns)
        played = len(episode.turns)
        most_turns = played if episode.done else episode.config.max_turns
        if lost * ONE_IN > most_turns:
            raise Inconclusive(
                f"the provider's failures cost {lost} of {counted(played, 'turn')},"
                f" which is over 1 in {ONE_IN}"
            )

    def check_clock(self, episode: Episode, seconds: float) -> None:
        """Raise Inconclusive if the episode ran out of time because of API delays.

        That voids the episode. The delays are blamed if they took over a tenth of `seconds`, the
        episode's time limit.
        """
        cut_short = episode.settled().end_rule is EndRule.WALL_CLOCK
        if cut_short and self.paused_seconds * ONE_IN > seconds:
            raise Inconclusive(
                f"the deadline came after the provider had held up play for over 1/{ONE_IN}"
                " of the episode's time"
            )
