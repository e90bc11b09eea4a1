"""This module plays an episode, which is one game through a ladder's levels, turn by turn."""

from collections.abc import Callable
from typing import Any

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.text import one_line
from sokoban_ladder.game.config import Config, PlayerInfo
from sokoban_ladder.game.hashing import Counters, game_hashes
from sokoban_ladder.game.history import LevelPlay, Outcome, Tick, Turn
from sokoban_ladder.game.observation import Observation, observe
from sokoban_ladder.game.plan import Plan, Source
from sokoban_ladder.game.results import MAX_STOP_DETAIL, Ending, EndRule, Results, tally
from sokoban_ladder.game.score import Score, score_of
from sokoban_ladder.game.turn import play_turn
from sokoban_ladder.rules.level import Level
from sokoban_ladder.rules.room import parked


class Episode:
    """An `Episode` is one game, in which a player tries a sequence of levels turn by turn.

    It may be in progress or finished. `level_at` returns the level at an index, and is called only
    when play reaches that level.
    """

    def __init__(
        self, config: Config, level_at: Callable[[int], Level], player: PlayerInfo
    ) -> None:
        self.config = config
        self.level_at = level_at
        self.player = player
        self.plays: list[LevelPlay] = []
        self.turns: list[Turn] = []
        self.hashes: list[int] = []
        self.ending: Ending | None = None
        self.dead_seat = False  # the league's word for a player that has disconnected
        self.is_hashed = True  # an episode that will have no replay needs no hashes
        self.has_remarks = True  # an old replay's plans say only how many entries were dropped
        self._blocked = 0
        self._notes = ""

    @property
    def done(self) -> bool:
        return self.ending is not None

    @property
    def game_hash(self) -> int:
        """Return the hash of the game's state after the latest move, or 0 before the first move.

        It is the same hash that Softmax's Sokoban league computes.
        """
        return self.hashes[-1] if self.hashes else 0

    @property
    def score(self) -> Score:
        return score_of(self.plays, self.config.step_budget)

    def level_in_play(self) -> LevelPlay:
        """Return the level being played. If that level has ended, start and return the next."""
        if self.done:
            raise RuntimeError("the episode is over")
        if not self.plays or self.plays[-1].outcome is not Outcome.RUNNING:
            level = self.level_at(len(self.plays))
            placed = parked(level.room, level.start)
            self.plays.append(LevelPlay(level, position=level.start, placed=placed))
        return self.plays[-1]

    def observation(self) -> Observation:
        """Return what the player is shown at the start of the next turn."""
        self.level_in_play()
        return observe(self.config, self.plays, self.turns[-1] if self.turns else None, self._notes)

    def play(
        self,
        plan: Plan | None,
        *,
        misses: tuple[Miss, ...] = (),
        source: Source | None = None,
    ) -> Turn:
        """Play the actions in `plan` as the game's next turn, and return that turn.

        `plan` is None if the player gave no usable reply. Its figure on the board then stands
        still, and the notes that it wrote for itself earlier are kept. `misses` says why any
        replies for this turn were unusable. `source` says who made the plan, such as a model or a
        script, and defaults to this game's kind of player.
        """
        if not isinstance(plan, Plan | None):
            raise TypeError("play() takes what parse_reply() returns, or None")
        current = self.level_in_play()
        turn = play_turn(
            current.level.room,
            current.position,
            plan,
            self.config.turn_moves,
            source=source or Source(self.player.kind),
            misses=misses,
            level=len(self.plays) - 1,
            after=self.turns[-1] if self.turns else None,
        )
        counts = [self._count(current, turn, tick) for tick in turn.ticks]
        if self.is_hashed:
            self.hashes += game_hashes(self.plays, len(self.config.tier_ladder), turn.ticks, counts)
        current.turns.append(turn)
        self.turns.append(turn)
        if plan:
            self._notes = plan.notes
        self.dead_seat |= Miss.PLAYER_GONE in misses

        if current.outcome is not Outcome.RUNNING and len(self.plays) == len(
            self.config.tier_ladder
        ):
            self.stop(EndRule.LADDER_COMPLETE)
        elif len(self.turns) == self.config.max_turns:
            self.stop(EndRule.TURN_CAP)
        return turn

    def _count(self, current: LevelPlay, turn: Turn, tick: Tick) -> Counters:
        """Update `current`, the state of the level in play, with the move `tick` from `turn`.

        Return five running totals, for hashing the game's state:

        - the moves made on this level
        - the crates now on goal squares
        - the most crates that have been on goal squares at once
        - the pushes made on this level
        - the blocked moves in the whole game
        """
        current.position = tick.after
        current.moves += 1
        self._blocked += tick.blocked
        if tick.pushed:
            current.pushes += 1
            current.placed = max(current.placed, current.parked)
        if tick is turn.ticks[-1]:
            current.outcome = turn.outcome
            current.deadlock = turn.deadlock
            if current.outcome is Outcome.RUNNING and current.moves == self.config.step_budget:
                current.outcome = Outcome.OUT_OF_STEPS
        return current.moves, current.parked, current.placed, current.pushes, self._blocked

    def stop(self, rule: EndRule, detail: str = "") -> None:
        """End the episode with what has been played so far. Do nothing if it has already ended."""
        if self.done:
            return
        self.ending = Ending(rule, one_line(detail, MAX_STOP_DETAIL))
        if self.plays and not self.plays[-1].turns:
            self.plays.pop()
        if self.plays and self.plays[-1].outcome is Outcome.RUNNING:
            self.plays[-1].outcome = Outcome.OUT_OF_STEPS

    def settled(self) -> Results:
        """Return the results of the finished episode."""
        if self.ending is None:
            raise RuntimeError("there are no results until the episode is done")
        return tally(self.config, self.player, self.plays, self.ending, self.dead_seat)

    def results(self) -> dict[str, Any]:
        """Return the results of the finished episode as the JSON object of `results.json`."""
        return self.settled().as_dict()
