"""An episode in the terminal: turn by turn, and then the solver's summary."""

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
from sokoban_ladder.policies.model.league_limits import on_fallback
from sokoban_ladder.rules.room import draw
from sokoban_ladder.runner import Listener
from sokoban_ladder.runs.finished_run import PAGE, Run


class Commentary(Listener):
    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal

    def level_started(self, episode: Episode) -> None:
        now = episode.plays[-1]
        level, place = now.level, f"Level {len(episode.plays)} of {len(episode.config.tier_ladder)}"
        about = f"{level.tier}, solvable in {counted(level.opt_pushes, 'push', 'pushes')}"
        self._terminal.say(f"{place}: {level.title + ', ' if level.title else ''}{about}", "bold")
        self._show(now, [])

    def turn_played(self, episode: Episode, turn: Turn) -> None:
        now = episode.plays[-1]
        lines = [f"Turn {turn.number}: {turn.executed}"]
        if turn.misses:
            missed = turn.source is Source.FALLBACK
            what = "no usable reply" if missed else "retried"
            stand_in = ": pusher played" if missed and turn.plan else ""
            lines.append(f"{what} ({', '.join(turn.misses)}){stand_in}")
        width = max(20, self._terminal.width - now.level.room.width - 6)
        amiss = [it for it in entries_of(turn) if it.fate in (Fate.DROPPED, Fate.SKIPPED)]
        lines += [line for entry in amiss[:3] for line in wrap(str(entry), width)]
        lines += [f"and {len(amiss) - 3} more"] * (len(amiss) > 3)
        if turn.plan and turn.plan.say:
            lines += wrap(f'"{turn.plan.say}"', width)
        self._show(now, lines)
        if now.deadlock:
            x, y = now.level.room.xy(now.deadlock.crate)
            crate = f"crate {now.deadlocked_crate()} at ({x},{y})"
            self._terminal.say(f"DEADLOCK CREATED: {now.deadlock.kind}, {crate}\n", "bold red")
        elif now.outcome is Outcome.SOLVED:
            self._terminal.say(f"SOLVED in {counted(now.moves, 'move')}\n", "bold green")
        elif now.outcome is Outcome.OUT_OF_STEPS:
            self._terminal.say("OUT OF STEPS\n", "bold yellow")

    def _show(self, now: LevelPlay, beside: list[str]) -> None:
        rows = zip_longest(draw(now.level.room, now.position), beside, fillvalue="")
        self._terminal.say(
            "".join(f"  {row:{now.level.room.width}}  {text}".rstrip() + "\n" for row, text in rows)
        )


def print_counts(run: Run) -> None:
    """The end of an outside agent's play, with no verdict: its host may show it what we print."""
    turns = counted(len(run.episode.turns), "turn")
    Terminal(stderr=True).say(f"{turns} played. Results are in {run.folder}.")


def print_unanalysed(terminal: Terminal, run: Run) -> None:
    terminal.say(
        f"Results are in {run.folder}, with a score of {run.score:,} and no analysis."
        f" `sokoban view {quote(str(run.folder))}` makes it."
    )


def print_closing(terminal: Terminal, run: Run, for_person: bool = False) -> None:
    """A person gets no advice on prompts, and no crates' numbers, which their page keeps fixed."""
    print_summary(terminal, run.analysis, for_person)
    episode, model = run.episode, run.episode.player.model
    missed = episode.settled().fallback_turns
    if note := on_fallback(missed, bool(model and model.league), episode.config.fallback):
        terminal.say(note, "yellow")
    if run.folder:
        if not for_person:
            print_top_findings(terminal, run.analysis.diagnosis, quote(str(run.folder)))
        terminal.say(f"Results are in {run.folder}. Open {run.folder / PAGE} to watch the replay.")


def print_summary(terminal: Terminal, summary: Analysis, for_person: bool = False) -> None:
    terminal.table(
        ["Level", "Tier", "Outcome", ">Moves", ">Fewest", ">Best", ">Slow", "Lost to"],
        [_row(number, level) for number, level in enumerate(summary.levels, 1)],
    )
    for number, level in enumerate(summary.levels, 1):
        if level.fatal_push:
            terminal.say(f"Level {number}: {_tell(level.fatal_push, for_person)}")
    if missed := sum(level.fallback_turns for level in summary.levels):
        terminal.say(f"{counted(missed, 'turn')} had no usable reply; no push in them is judged.")
    if summary.best_share is not None:
        terminal.say(
            f"Pushes: {summary.best_share:.0%} best, {summary.safe_share:.0%} safe"
            f" (a random legal push: {summary.best_share_by_chance:.0%} best,"
            f" {summary.safe_share_by_chance:.0%} safe)"
        )
    reason = summary.end_rule.reason
    by = "the user" if summary.interrupted else f"a {reason}"
    terminal.say(
        f"{summary.policy}, seed {summary.seed}: score {summary.score:,}"
        f" of a perfect {summary.perfect_score:,}"
        + ("" if reason == "complete" else f", cut short by {by}"),
        "bold",
    )


def _row(number: int, level: LevelAnalysis) -> list[object]:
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
    if level.given_up and level.cause is Cause.STOPPED:
        return "giving up"
    return level.cause.words if level.cause else ""


def _outcome_words(level: LevelAnalysis) -> str:
    """The results call a level `outofsteps` also if it was given up, or the episode stopped."""
    if level.outcome is not Outcome.OUT_OF_STEPS:
        return level.outcome
    if level.given_up:
        return "given up"
    return "out of steps" if level.moves_left == 0 else "stopped"


def _tell(fatal: FatalPush, for_person: bool) -> str:
    if for_person:
        return f"fatal push at tick {fatal.tick}: {fatal.why}."
    told = f"fatal push at tick {fatal.tick}, turn {fatal.turn}: {fatal.push}."
    if fatal.moves_after:
        moves, turns = counted(fatal.moves_after, "move"), counted(fatal.turns_after, "turn")
        told += f" Then {moves} and {turns} more."
    return (
        told
        + f"\n  Why: {fatal.why}."
        + f"\n  Best there: {', '.join(f'crate {it.box} {it.dir}' for it in fatal.best_pushes)}"
    )
