"""This module writes the commands that a user may run after a tuning."""

from collections.abc import Sequence
from pathlib import Path
from shlex import join
from typing import NamedTuple

from sokoban_ladder.models.budget import Cost
from sokoban_ladder.tuning.state import TuningState

_CONFIRMING_SEEDS = "0..19"
_LARGER_EXAM_PUZZLES = 1000


class NextStep(NamedTuple):
    """A next step is some advice for the user, with the shell commands that carry it out."""

    advice: str
    commands: Sequence[str] = ()


class NextSteps(NamedTuple):
    """This class builds the shell commands that a user may run after tuning a prompt.

    `out` is the folder that holds the tuning run's results.
    """

    out: Path
    player: Sequence[str] = ()  # the flags that choose the player
    coach: Sequence[str] = ()  # the flags that choose the coach

    def confirm(self, state: TuningState, winner_file: str) -> NextStep:
        """Return advice and commands to check a tuned prompt in whole games, not single puzzles.

        The commands compare the prompt in `winner_file` with the prompt that tuning started from.
        """
        command = ["eval", "--seeds", _CONFIRMING_SEEDS]
        if state.player.model and state.player.model.league:
            command += ["--fallback", "pusher"]  # as the league plays a turn with no usable reply
        return NextStep(
            "To confirm the gain in whole episodes (--dry-run shows what an eval costs):",
            self._comparison_commands(state, winner_file, command),
        )

    def test_further(self, state: TuningState, finalist_file: str) -> NextStep:
        """Return advice and commands to test a tuned prompt on a larger number of puzzles.

        The commands compare the prompt in `finalist_file` with the prompt that tuning started from.
        """
        command = ["exam", "--puzzles", str(_LARGER_EXAM_PUZZLES)]
        return NextStep(
            "The final test is taken once, so a larger budget sends nothing more from this folder."
            " A larger exam can show a smaller difference:",
            self._comparison_commands(state, finalist_file, command),
        )

    def go_on(self, state: TuningState, advice: str, budget: Cost) -> NextStep:
        """Return a suggestion to the user, with the command that resumes this prompt tuning.

        `advice` is the suggestion's text, and `budget` is the spending limit in the command.
        """
        seed = state.player.seed or 0
        return NextStep(advice, [self._tune_command(state, self.out, seed, budget)])

    def start_again(self, state: TuningState, advice: str, budget: Cost) -> NextStep:
        """Return a suggestion to the user to tune the prompt again from the start.

        It has the text `advice`, and a shell command that uses `budget`, a new folder and the next
        seed.
        """
        seed = (state.player.seed or 0) + 1
        return NextStep(advice, [self._tune_command(state, f"{self.out}-{seed}", seed, budget)])

    def without_coach(self) -> "NextSteps":
        """Return a copy whose suggested commands omit the flags that choose the coach.

        The coach is the model that rewrites prompts. The copy is for advice to try another coach.
        """
        return self._replace(coach=())

    def _tune_command(self, state: TuningState, out: Path | str, seed: int, budget: Cost) -> str:
        words = ["sokoban", "tune", *self.player, *self.coach, "--out", str(out)]
        words += ["--prompt-file", str(self.out / state.candidates[0].file)]
        if seed:
            words += ["--seed", str(seed)]
        if budget.requests < float("inf"):
            words += ["--max-requests", f"{budget.requests:.0f}"]
        if budget.dollars < float("inf"):
            words += ["--max-dollars", f"{budget.dollars:.4g}"]
        return join(words)

    def _comparison_commands(
        self, state: TuningState, rival_file: str, command: Sequence[str]
    ) -> list[str]:
        """Return shell commands that score two prompts and then compare the results.

        One is the prompt that tuning started from. The other is in `rival_file`, a path relative to
        the tuning run's folder. `command` is the subcommand that scores a prompt, such as
        ["exam", "--puzzles", "1000"].
        """
        prompt_files = {
            f"{self.out}-start": state.candidates[0].file,
            f"{self.out}-best": rival_file,
        }
        commands = []
        for folder, file in prompt_files.items():
            places = ["--prompt-file", str(self.out / file), "--out", folder]
            commands.append(join(["sokoban", *command, *self.player, *places]))
        commands.append(join(["sokoban", "compare", *prompt_files]))
        return commands
