"""One run up the ladder, turn by turn."""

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
    """A game in progress. `level_at` gives a level by its index, and is asked when that is due."""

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
        self.dead_seat = False
        self.is_hashed = True  # one that will have no replay can do without
        self.has_remarks = True  # an old replay's plans say only how many entries were dropped
        self._blocked = 0
        self._notes = ""

    @property
    def done(self) -> bool:
        return self.ending is not None

    @property
    def game_hash(self) -> int:
        return self.hashes[-1] if self.hashes else 0

    @property
    def score(self) -> Score:
        return score_of(self.plays, self.config.step_budget)

    def level_in_play(self) -> LevelPlay:
        """The level being played, which is the next one if the last has ended."""
        if self.done:
            raise RuntimeError("the episode is over")
        if not self.plays or self.plays[-1].outcome is not Outcome.RUNNING:
            level = self.level_at(len(self.plays))
            self.plays.append(LevelPlay(level, level.start, parked(level.room, level.start)))
        return self.plays[-1]

    def observation(self) -> Observation:
        self.level_in_play()
        return observe(self.config, self.plays, self.turns[-1] if self.turns else None, self._notes)

    def play(
        self,
        plan: Plan | None,
        *,
        misses: tuple[Miss, ...] = (),
        source: Source | None = None,
    ) -> Turn:
        """Play one turn. With no plan it is all waits, and the notes are kept."""
        if not isinstance(plan, Plan | None):
            raise TypeError("play() takes what parse_reply() returns, or None")
        now = self.level_in_play()
        turn = play_turn(
            now.level.room,
            now.position,
            plan,
            self.config.turn_moves,
            source=source or Source(self.player.kind),
            misses=misses,
            level=len(self.plays) - 1,
            after=self.turns[-1] if self.turns else None,
        )
        counts = [self._count(now, turn, tick) for tick in turn.ticks]
        if self.is_hashed:
            self.hashes += game_hashes(self.plays, len(self.config.tier_ladder), turn.ticks, counts)
        now.turns.append(turn)
        self.turns.append(turn)
        self._notes = plan.notes if plan else self._notes
        self.dead_seat |= Miss.PLAYER_GONE in misses

        if now.outcome is not Outcome.RUNNING and len(self.plays) == len(self.config.tier_ladder):
            self.stop(EndRule.LADDER_COMPLETE)
        elif len(self.turns) == self.config.max_turns:
            self.stop(EndRule.TURN_CAP)
        return turn

    def _count(self, now: LevelPlay, turn: Turn, tick: Tick) -> Counters:
        """Bring the counters up to a tick."""
        now.position = tick.after
        now.moves += 1
        self._blocked += tick.blocked
        if tick.pushed:
            now.pushes += 1
            now.placed = max(now.placed, now.parked)
        if tick is turn.ticks[-1]:
            now.outcome, now.deadlock = turn.outcome, turn.deadlock
            if now.outcome is Outcome.RUNNING and now.moves == self.config.step_budget:
                now.outcome = Outcome.OUT_OF_STEPS
        return now.moves, now.parked, now.placed, now.pushes, self._blocked

    def stop(self, rule: EndRule, detail: str = "") -> None:
        """Settle with what has been played. An episode that has ended stays as it ended."""
        if self.done:
            return
        self.ending = Ending(rule, one_line(detail, MAX_STOP_DETAIL))
        if self.plays and not self.plays[-1].turns:
            self.plays.pop()
        if self.plays and self.plays[-1].outcome is Outcome.RUNNING:
            self.plays[-1].outcome = Outcome.OUT_OF_STEPS

    def settled(self) -> Results:
        if self.ending is None:
            raise RuntimeError("there are no results until the episode is done")
        return tally(self.config, self.player, self.plays, self.ending, self.dead_seat)

    def results(self) -> dict[str, Any]:
        return self.settled().as_dict()
