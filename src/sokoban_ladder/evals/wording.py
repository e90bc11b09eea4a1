"""Figures in words, the same in the terminal and in the reports."""

from collections.abc import Iterator
from math import isclose
from typing import NamedTuple

from sokoban_ladder.analysis.diagnosis import Finding
from sokoban_ladder.analysis.mistakes import Mistake
from sokoban_ladder.common.text import counted
from sokoban_ladder.evals.comparison import Comparison
from sokoban_ladder.evals.figures import ExamFigures, Figures, FolderFigures, PointsFigures
from sokoban_ladder.evals.intervals import Estimate
from sokoban_ladder.evals.settings import field_of
from sokoban_ladder.models.prices import dollars_text
from sokoban_ladder.policies.model.league import on_fallback

WHOLE, POINTS, PERCENT = ",.0f", ".2f", ".1%"
STYLES = {"score": WHOLE, "points": POINTS}


class Line(NamedTuple):
    name: str
    mean: str
    interval: str = ""
    beside: str = ""


def mean_text(estimate: Estimate, style: str) -> str:
    return "none" if estimate.mean is None else format(estimate.mean, style)


def line(name: str, estimate: Estimate, style: str = PERCENT, beside: str = "") -> Line:
    known = estimate.low is not None and estimate.high is not None
    interval = f"{estimate.low:{style}} to {estimate.high:{style}}" if known else ""
    return Line(name, mean_text(estimate, style), interval, beside)


def basis(figures: FolderFigures) -> str:
    """What every figure rests on; it is shown beside each."""
    if isinstance(figures, Figures):
        text = counted(figures.episodes, "episode")
    else:
        text = counted(getattr(figures, "puzzles", 0), "puzzle")
    text += f", {counted(figures.errors, 'error')}"
    return f"{text}, {figures.unfinished:,} unfinished" if figures.unfinished else text


def gaps(figures: FolderFigures, unit: str) -> list[str]:
    """What the figures lack, why that may bias them, and how to go on."""
    bias = "Short episodes finish first" if unit == "episode" else "Quick answers come first"
    told = []
    if figures.stale:
        told.append(
            "Stale: this was written when a command began, which is still running or was killed."
            " Run that command again to bring it up to date."
        )
    if figures.unfinished:
        way = "the command that asked for them"
        if unit == "episode" and figures.unfinished_numbers:
            way = f"eval in that folder with --seeds {figures.unfinished_numbers[:200]}"
        told.append(
            f"{counted(figures.unfinished, f'unfinished {unit}')} left out. {bias}, so the figures"
            f" may be biased. To go on, run {way}."
        )
    if figures.errors:
        told.append(
            f"{counted(figures.errors, 'error')} left out, which may bias the figures."
            " The same command plays them again."
        )
    return told


def fallback_note(figures: FolderFigures) -> str:
    turns = int(figures.fallback_turns.count)
    return on_fallback(turns, figures.league, figures.fallback, isinstance(figures, ExamFigures))


def conditions(figures: FolderFigures) -> str:
    field = field_of(figures.variant, getattr(figures, "seed", None), figures.turns)
    parts = [field.removeprefix("an ").removeprefix("evaluation on ")]
    parts += [f"{' and '.join(figures.hide)} hidden"] if figures.hide else []
    parts += ["the agent's code was changed midway"] if figures.mended else []
    parts += [f"{figures.fallback} plays turns with no usable reply"] if figures.fallback else []
    return ", ".join(parts + (["league limits"] if figures.league else []))


def result_lines(figures: FolderFigures) -> Iterator[Line]:
    if isinstance(figures, ExamFigures):
        yield _points_line("Points", figures)
        for band, found in figures.by_distance.items():
            yield _points_line(f"{band} pushes away ({found.puzzles:,})", found)
        yield line("Levels lost", figures.fatal_rate)
    elif isinstance(figures, Figures):
        yield from _episode_lines(figures)


def _points_line(name: str, figures: PointsFigures) -> Line:
    beside = ", ".join(f"{who} {mean_text(it, POINTS)}" for who, it in figures.baselines.items())
    return line(name, figures.points, POINTS, beside)


def _episode_lines(figures: Figures) -> Iterator[Line]:
    def baselines(field: str, style: str) -> str:
        others = figures.baselines.items()
        return ", ".join(f"{name} {mean_text(getattr(it, field), style)}" for name, it in others)

    yield line("Score", figures.score, WHOLE, baselines("score", WHOLE))
    yield line("Share of perfect", figures.perfect_share)
    yield line("Win rate", figures.win_rate)
    yield line("Levels solved", figures.solve_rate, beside=baselines("solve_rate", PERCENT))
    for tier, share in figures.solve_rate_by_tier.items():
        yield line(f"Solved: {tier}", share, beside=f"{share.count:,.0f} of {share.of:,}")
    for name, share, chance in (
        ("Best pushes", figures.best_share, figures.best_share_by_chance),
        ("Safe pushes", figures.safe_share, figures.safe_share_by_chance),
    ):
        yield line(name, share, beside=f"chance {mean_text(chance, PERCENT)}")


def cause_lines(figures: FolderFigures) -> Iterator[Line]:
    for cause, share in figures.causes.items() if isinstance(figures, Figures) else ():
        if share.count:
            yield line(f"Lost: {cause.words}", share, beside=counted(int(share.count), "level"))


def reply_lines(figures: FolderFigures) -> Iterator[Line]:
    if not figures.requests:
        return
    yield line("Turns with no usable reply", figures.fallback_turns)
    for reason, share in figures.unusable_replies.items():
        replies = f"{share.count:,.0f} of {share.of:,} replies"
        yield line(f"Unusable: {reason.words}", share, beside=replies)
    if isinstance(figures, Figures) and figures.total_tokens:
        yield line("Input tokens an episode", figures.input_tokens_per_episode, WHOLE)
        yield line("Output tokens an episode", figures.output_tokens_per_episode, WHOLE)
    yield line("Latency (ms)", figures.latency_ms, WHOLE)
    yield from cost_lines(figures)


def cost_lines(figures: FolderFigures) -> Iterator[Line]:
    tokens = "unknown" if figures.total_tokens is None else f"{figures.total_tokens:,}"
    guessed, wasted = figures.uncounted_requests, figures.wasted_requests
    notes = [counted(figures.requests, "request")]
    notes += [f"{wasted:,} gave no reply to play"] * bool(wasted)
    notes += [f"estimated for {guessed:,}, which the provider did not count"] * bool(guessed)
    yield Line("Tokens paid for, in all", tokens, beside="; ".join(notes))
    if figures.thinking_tokens is not None:
        yield Line("Of those, thinking", f"{figures.thinking_tokens:,}")
    yield Line(
        "Dollars, estimated" if guessed else "Dollars, in all",
        dollars_text(figures.dollars),
        beside=_pricing(figures) if figures.total_tokens else "",
    )


def _pricing(figures: FolderFigures) -> str:
    if figures.dollars is None:
        return "no price is known; see --price"
    price, tokens = figures.price, (figures.input_tokens or 0, figures.output_tokens or 0)
    is_flat = price and isclose(price.of(*tokens), figures.dollars)
    return f"at {price}" if is_flat else "each answer priced as it came"


def difference_lines(found: Comparison) -> Iterator[Line]:
    yield line(found.figure.capitalize(), found.difference, f"+{STYLES[found.figure]}")
    for name, share in (
        ("Levels solved", found.solve_rate),
        ("Best pushes", found.best_share),
        ("Safe pushes", found.safe_share),
    ):
        if share:
            yield line(name, share, f"+{PERCENT}", "a plain 95% interval; no verdict")


def rate_text(finding: Finding) -> str:
    rate = "under 1%" if finding.rate < 0.005 else f"{finding.rate:.0%}"
    return f"{rate} of {finding.unit}"


def cost_text(finding: Finding) -> str:
    if finding.kind is Mistake.LOST_BOARD:
        return f"cost no points, but the requests of {counted(finding.count, 'turn')}"
    return f"cost about {counted(round(finding.points), 'point')} in all"
