"""Figures in words, the same in the terminal and in the report."""

from collections.abc import Iterator
from typing import NamedTuple

from sokoban_ladder.analysis.diagnosis import Finding
from sokoban_ladder.analysis.mistakes import Mistake
from sokoban_ladder.common.text import counted
from sokoban_ladder.evals.figures import Figures
from sokoban_ladder.evals.intervals import Estimate

POINTS, PERCENT = ",.0f", ".1%"


class Line(NamedTuple):
    name: str
    mean: str
    interval: str
    beside: str = ""


def mean_text(estimate: Estimate, style: str) -> str:
    return "none" if estimate.mean is None else format(estimate.mean, style)


def line(name: str, estimate: Estimate, style: str = PERCENT, beside: str = "") -> Line:
    known = estimate.low is not None and estimate.high is not None
    interval = f"{estimate.low:{style}} to {estimate.high:{style}}" if known else ""
    return Line(name, mean_text(estimate, style), interval, beside)


def basis(figures: Figures) -> str:
    """What every figure rests on; it is shown beside each."""
    text = f"{counted(figures.episodes, 'episode')}, {counted(figures.errors, 'error')}"
    return f"{text}, {figures.unfinished:,} unfinished" if figures.unfinished else text


def conditions(figures: Figures) -> str:
    parts = ["own levels" if figures.variant == "custom" else f"variant {figures.variant}"]
    parts += [f"{' and '.join(figures.hide)} hidden"] if figures.hide else []
    parts += ["the agent's code was changed midway"] if figures.mended else []
    return ", ".join(parts + (["league limits"] if figures.league else []))


def play_lines(figures: Figures) -> Iterator[Line]:
    def baselines(field: str, style: str) -> str:
        others = figures.baselines.items()
        return ", ".join(f"{name} {mean_text(getattr(it, field), style)}" for name, it in others)

    yield line("Score", figures.score, POINTS, baselines("score", POINTS))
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


def cause_lines(figures: Figures) -> Iterator[Line]:
    for cause, share in figures.causes.items():
        if share.count:
            yield line(f"Lost: {cause.words}", share, beside=counted(int(share.count), "level"))


def model_lines(figures: Figures) -> Iterator[Line]:
    if not figures.requests:
        return
    yield line("Turns with no usable reply", figures.fallback_turns)
    for miss, share in figures.unusable_replies.items():
        yield line(f"Unusable: {miss}", share, beside=f"{share.count:,.0f} of {share.of:,} replies")
    yield line("Input tokens an episode", figures.input_tokens_per_episode, POINTS)
    in_all = f"{figures.total_tokens:,} tokens in all"
    if figures.uncounted_requests:
        in_all += f"; the provider counted none for {counted(figures.uncounted_requests, 'answer')}"
    yield line("Output tokens an episode", figures.output_tokens_per_episode, POINTS, in_all)
    yield line("Latency (ms)", figures.latency_ms, POINTS)


def rate_text(finding: Finding) -> str:
    rate = "under 1%" if finding.rate < 0.005 else f"{finding.rate:.0%}"
    return f"{rate} of {finding.unit}"


def cost_text(finding: Finding) -> str:
    if finding.kind is Mistake.LOST_BOARD:
        return f"cost no points, but the requests of {counted(finding.count, 'turn')}"
    return f"cost about {counted(round(finding.points), 'point')}"
