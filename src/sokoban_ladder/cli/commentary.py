"""This module prints an episode in the terminal, turn by turn and then as the solver judged it."""

from itertools import zip_longest
from shlex import quote
from textwrap import wrap

from sokoban_ladder.analysis.causes import Cause
from sokoban_ladder.analysis.episode_analysis import Analysis, FatalPush, LevelAnalysis
from sokoban_ladder.cli.findings import print_top_findings
from sokoban_ladder.cli.terminal import Terminal
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.entries import Fate, entries_of
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.history import LevelPlay, Outcome, Turn
from sokoban_ladder.game.plan import Source
from sokoban_ladder.policies.model.league_limits import fallback_note
from sokoban_ladder.rules.room import draw
from sokoban_ladder.runner import Listener
from sokoban_ladder.runs.finished_run import PAGE, Run

_MOST_ENTRIES_SHOWN = 3  # of those in a plan that were not played


class Commentary(Listener):
    """A commentary prints the board after each turn of an episode, with what happened beside it."""

    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal

    def level_started(self, episode: Episode) -> None:
        play = episode.plays[-1]
        level = play.level
        heading = f"Level {len(episode.plays)} of {len(episode.config.tier_ladder)}: "
        if level.title:
            heading += f"{level.title}, "
        heading += f"{level.tier}, solvable in {counted(level.opt_pushes, 'push', 'pushes')}"
        self._terminal.say(heading, style="bold")
        self._print_board(play, beside=[])

    def turn_played(self, episode: Episode, turn: Turn) -> None:
        play = episode.plays[-1]
        width = max(20, self._terminal.width - play.level.room.width - 6)
        self._print_board(play, beside=_turn_lines(turn, width))
        if play.deadlock:
            x, y = play.level.room.xy(play.deadlock.crate)
            crate = f"crate {play.deadlocked_crate()} at ({x},{y})"
            self._terminal.say(
                f"DEADLOCK CREATED: {play.deadlock.kind}, {crate}\n", style="bold red"
            )
        elif play.outcome is Outcome.SOLVED:
            self._terminal.say(f"SOLVED in {counted(play.moves, 'move')}\n", style="bold green")
        elif play.outcome is Outcome.OUT_OF_STEPS:
            self._terminal.say("OUT OF STEPS\n", style="bold yellow")

    def _print_board(self, play: LevelPlay, beside: list[str]) -> None:
        room = play.level.room
        rows = zip_longest(draw(room, play.position), beside, fillvalue="")
        lines = [f"  {row:{room.width}}  {text}".rstrip() for row, text in rows]
        self._terminal.say("\n".join(lines) + "\n")


def _turn_lines(turn: Turn, width: int) -> list[str]:
    """Return the lines that describe a turn. Long texts are wrapped to `width`."""
    lines = [f"Turn {turn.number}: {turn.executed}"]
    if turn.misses:
        causes = ", ".join(turn.misses)
        if turn.source is not Source.FALLBACK:
            lines.append(f"retried ({causes})")
        elif turn.plan:
            lines.append(f"no usable reply ({causes}): pusher played")
        else:
            lines.append(f"no usable reply ({causes})")
    unplayed = [entry for entry in entries_of(turn) if entry.fate in (Fate.DROPPED, Fate.SKIPPED)]
    for entry in unplayed[:_MOST_ENTRIES_SHOWN]:
        lines += wrap(str(entry), width)
    if len(unplayed) > _MOST_ENTRIES_SHOWN:
        lines.append(f"and {len(unplayed) - _MOST_ENTRIES_SHOWN} more")
    if turn.plan and turn.plan.say:
        lines += wrap(f'"{turn.plan.say}"', width)
    return lines


def print_counts(run: Run) -> None:
    """Print how many turns an MCP client played, and where the results are.

    The score and the analysis are left out, since the client might read what this program prints.
    """
    turns = counted(len(run.episode.turns), "turn")
    Terminal(stderr=True).say(f"{turns} played. Results are in {run.folder}.")


def print_unanalysed(terminal: Terminal, run: Run) -> None:
    """Print the score of a run whose analysis was interrupted, and how to get the analysis."""
    terminal.say(
        f"Results are in {run.folder}, with a score of {run.score:,} and no analysis."
        f" `sokoban view {quote(str(run.folder))}` makes it."
    )


def print_closing(terminal: Terminal, run: Run, *, for_person: bool = False) -> None:
    """Print a finished episode's summary, its costliest mistakes, and where its files are.

    `for_person` says that a human played. The mistakes are then left out, since they are advice for
    writing a model's prompt.
    """
    print_summary(terminal, run.analysis, for_person=for_person)
    model = run.episode.player.model
    note = fallback_note(
        turns=run.episode.settled().fallback_turns,
        league=bool(model and model.league),
        fallback=run.episode.config.fallback,
    )
    if note:
        terminal.say(note, style="yellow")
    if run.folder:
        if not for_person:
            print_top_findings(terminal, run.analysis.diagnosis, run.folder)
        terminal.say(f"Results are in {run.folder}. Open {run.folder / PAGE} to watch the replay.")


def print_summary(terminal: Terminal, analysis: Analysis, *, for_person: bool = False) -> None:
    """Print a table of an episode's levels, each push that made one unsolvable, and the score.

    `for_person` says that a human played in the browser. Crates are then not named by number, since
    the browser page numbers them differently.
    """
    terminal.table(
        ["Level", "Tier", "Outcome", ">Moves", ">Fewest", ">Best", ">Slow", "Lost to"],
        [_level_row(number, level) for number, level in enumerate(analysis.levels, 1)],
    )
    for number, level in enumerate(analysis.levels, 1):
        if level.fatal_push:
            terminal.say(f"Level {number}: {_fatal_push_words(level.fatal_push, for_person)}")
    if fallback_turns := sum(level.fallback_turns for level in analysis.levels):
        turns = counted(fallback_turns, "turn")
        terminal.say(f"{turns} had no usable reply; no push in them is judged.")
    if analysis.best_share is not None:
        terminal.say(
            f"Pushes: {analysis.best_share:.0%} best, {analysis.safe_share:.0%} safe"
            f" (a random legal push: {analysis.best_share_by_chance:.0%} best,"
            f" {analysis.safe_share_by_chance:.0%} safe)"
        )
    score = (
        f"{analysis.policy}, seed {analysis.seed}: score {analysis.score:,}"
        f" of a perfect {analysis.perfect_score:,}"
    )
    reason = analysis.end_rule.reason
    if reason != "complete":
        cause = "the user" if analysis.interrupted else f"a {reason}"
        score += f", cut short by {cause}"
    terminal.say(score, style="bold")


def _level_row(number: int, level: LevelAnalysis) -> list[object]:
    return [
        f"{number} {level.title}".strip(),
        level.tier,
        _outcome_words(level),
        level.moves,
        level.opt_moves,
        level.best,
        level.slow,
        _cause_words(level),
    ]


def _cause_words(level: LevelAnalysis) -> str:
    """Return a short phrase for why a level was lost, such as "giving up", or "" if it was not."""
    if level.given_up and level.cause is Cause.STOPPED:
        return "giving up"
    return level.cause.words if level.cause else ""


def _outcome_words(level: LevelAnalysis) -> str:
    """Return a short phrase for how a level ended, such as "solved" or "given up".

    The stored outcome `outofsteps` covers three cases, which are told apart here: the moves ran
    out, the player gave up, or the episode was stopped.
    """
    if level.outcome is not Outcome.OUT_OF_STEPS:
        return level.outcome
    if level.given_up:
        return "given up"
    return "out of steps" if level.moves_left == 0 else "stopped"


def _fatal_push_words(fatal: FatalPush, for_person: bool) -> str:
    if for_person:
        return f"fatal push at tick {fatal.tick}: {fatal.why}."
    event = f"fatal push at tick {fatal.tick}, turn {fatal.turn}: {fatal.push}."
    if fatal.moves_after:
        moves = counted(fatal.moves_after, "move")
        turns = counted(fatal.turns_after, "turn")
        event += f" Then {moves} and {turns} more."
    best_pushes = ", ".join(f"crate {push.box} {push.dir}" for push in fatal.best_pushes)
    return f"{event}\n  Why: {fatal.why}.\n  Best there: {best_pushes}"
