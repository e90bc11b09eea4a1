"""What to do after a tuning, in words and as commands."""

from collections.abc import Sequence
from pathlib import Path
from shlex import join
from typing import NamedTuple

from sokoban_ladder.models.budget import Cost
from sokoban_ladder.tuning.state import TuningState

_CONFIRMING_SEEDS = "0..19"
_LARGER_EXAM = 1000


class NextStep(NamedTuple):
    advice: str
    commands: Sequence[str] = ()


class NextSteps(NamedTuple):
    """`player` is the flags that choose the player, and `coach` those that choose the coach."""

    out: Path
    player: Sequence[str] = ()
    coach: Sequence[str] = ()

    def confirm(self, state: TuningState, winner: str) -> NextStep:
        flags = ["--seeds", _CONFIRMING_SEEDS]
        if state.player.model and state.player.model.league:
            flags += ["--fallback", "pusher"]  # as the league plays a turn with no usable reply
        return NextStep(
            "To confirm the gain in whole episodes (--dry-run shows what an eval costs):",
            self._both(state, winner, "eval", *flags),
        )

    def test_further(self, state: TuningState, finalist: str) -> NextStep:
        return NextStep(
            "The final test is taken once, so a larger budget sends nothing more from this folder."
            " A larger exam can show a smaller difference:",
            self._both(state, finalist, "exam", "--puzzles", str(_LARGER_EXAM)),
        )

    def go_on(self, state: TuningState, advice: str, budget: Cost) -> NextStep:
        return NextStep(advice, [self._tune(state, self.out, state.player.seed or 0, budget)])

    def start_again(self, state: TuningState, advice: str, budget: Cost) -> NextStep:
        seed = (state.player.seed or 0) + 1
        return NextStep(advice, [self._tune(state, f"{self.out}-{seed}", seed, budget)])

    def without_coach(self) -> "NextSteps":
        """Return the same steps for a user who is to choose another coach."""
        return self._replace(coach=())

    def _tune(self, state: TuningState, out: Path | str, seed: int, budget: Cost) -> str:
        words = ["sokoban", "tune", *self.player, *self.coach, "--out", str(out)]
        words += ["--prompt-file", str(self.out / state.candidates[0].file)]
        words += ["--seed", str(seed)] * bool(seed)
        if budget.requests < float("inf"):
            words += ["--max-requests", f"{budget.requests:.0f}"]
        if budget.dollars < float("inf"):
            words += ["--max-dollars", f"{budget.dollars:.4g}"]
        return join(words)

    def _both(self, state: TuningState, other: str, command: str, *flags: str) -> list[str]:
        """The commands that play the starting prompt and another, and compare them."""
        files = {f"{self.out}-start": state.candidates[0].file, f"{self.out}-best": other}
        plays = (
            [command, *flags, *self.player, "--prompt-file", str(self.out / file), "--out", folder]
            for folder, file in files.items()
        )
        return [join(["sokoban", *words]) for words in (*plays, ["compare", *files])]
