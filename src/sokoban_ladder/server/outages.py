"""The provider's part in a prompt seat's episode, and when the score is no longer the model's."""

from sokoban_ladder.common.text import counted
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.results import EndRule
from sokoban_ladder.server.failure import Inconclusive

# The provider may cost an episode one turn in this many, or this part of its clock.
ONE_IN = 10


class Outages:
    """The turns in which the provider left a request unanswered, and the time that it held us."""

    def __init__(self) -> None:
        self.turns: set[int] = set()
        self.paused_seconds = 0.0

    def check_turns(self, episode: Episode) -> None:
        """Raises Inconclusive as soon as too many turns are sure to be the provider's."""
        lost = sum(turn.plan is None and turn.number in self.turns for turn in episode.turns)
        played = len(episode.turns)
        if lost * ONE_IN > (played if episode.done else episode.config.max_turns):
            raise Inconclusive(
                f"the provider's failures cost {lost} of {counted(played, 'turn')},"
                f" which is over 1 in {ONE_IN}"
            )

    def check_clock(self, episode: Episode, seconds: float) -> None:
        """Raises Inconclusive if the deadline came because the provider told us to wait."""
        cut_short = episode.settled().end_rule is EndRule.WALL_CLOCK
        if cut_short and self.paused_seconds * ONE_IN > seconds:
            raise Inconclusive(
                f"the deadline came after the provider had held up play for over 1/{ONE_IN} of it"
            )
