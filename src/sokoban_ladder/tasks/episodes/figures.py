"""An evaluation's metrics, its summary, and what sets two evaluations apart."""

import heapq
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import compress
from statistics import fmean
from typing import Any, Literal, NamedTuple, Self, TypeVar

from sokoban_ladder.analysis.causes import Cause
from sokoban_ladder.analysis.summary import LevelAnalysis
from sokoban_ladder.common.records import Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.config import MAX_LEVELS
from sokoban_ladder.game.score import WEIGHT_POINTS
from sokoban_ladder.levels.collection import Coverage
from sokoban_ladder.rules.level import Tier
from sokoban_ladder.stats.comparison import Scale
from sokoban_ladder.stats.intervals import Estimate, Share, linearized, mean_of
from sokoban_ladder.tasks.display import PERCENT, WHOLE, Line, mean_text
from sokoban_ladder.tasks.episodes.playing import Baseline, EpisodeRecord
from sokoban_ladder.tasks.kind import Comparison, Contents
from sokoban_ladder.tasks.measurements import VALUE, Column, Measurements, Metric, Metrics, bands
from sokoban_ladder.tasks.summary import SharedFigures, Summary

Name = TypeVar("Name")

BANDS = bands(1, 6, 9, 13, 18, 23, 29, 35)  # halves of the tiers' bands, and what lies outside
METRICS = Metrics[EpisodeRecord]()
_LEVELS_LISTED = 10


def _of_levels(
    count: Callable[[LevelAnalysis], float], out_of: Callable[[LevelAnalysis], float]
) -> Metric[EpisodeRecord]:
    return METRICS.add(
        lambda it: sum(map(count, it.analysis.levels)),
        lambda it: sum(map(out_of, it.analysis.levels)),
    )


class PlayerMetrics(NamedTuple):
    """One player's score, and its share of levels solved."""

    score: Metric[EpisodeRecord]
    solved: Metric[EpisodeRecord]
    by_tier: dict[Tier, Metric[EpisodeRecord]]
    by_band: dict[str, Metric[EpisodeRecord]]


def _metrics_of(player: Callable[[EpisodeRecord], Baseline]) -> PlayerMetrics:
    def among(counts: Callable[[LevelAnalysis], bool]) -> Metric[EpisodeRecord]:
        return METRICS.add(
            lambda it: sum(map(counts, compress(it.analysis.levels, player(it).solved))),
            lambda it: sum(map(counts, it.analysis.levels)),
        )

    def in_tier(tier: Tier) -> Metric[EpisodeRecord]:
        return among(lambda level: level.tier is tier)

    def in_band(band: range) -> Metric[EpisodeRecord]:
        return among(lambda level: level.opt_pushes in band)

    return PlayerMetrics(
        METRICS.add(lambda it: player(it).score),
        among(lambda _: True),
        {tier: in_tier(tier) for tier in Tier},
        {name: in_band(band) for name, band in BANDS.items()},
    )


def _lost_to(cause: Cause) -> Metric[EpisodeRecord]:
    return _of_levels(lambda level: level.cause is cause, lambda _: 1)


def _points_of(index: int) -> Metric[EpisodeRecord]:
    return METRICS.add(lambda it: it.points(index) if index < it.results.level_count else 0)


OWN = _metrics_of(lambda it: Baseline.of(it.results))
BASELINE_METRICS = {
    "straight": _metrics_of(lambda it: it.straight),
    "pusher": _metrics_of(lambda it: it.pusher),
    "optimal": _metrics_of(lambda it: it.optimal),
}
PERFECT = METRICS.add(lambda it: it.analysis.perfect_score)
HEAVIEST = METRICS.add(lambda it: max(tier.weight for tier in it.results.level_tier))
WINS = METRICS.add(lambda it: it.results.win[0])
LEVEL_POINTS = [_points_of(index) for index in range(MAX_LEVELS)]
CAUSES = {cause: _lost_to(cause) for cause in Cause}
BEST = _of_levels(lambda level: level.best, lambda level: level.judged)
SAFE = _of_levels(lambda level: level.best + level.slow, lambda level: level.judged)
BEST_BY_CHANCE = _of_levels(lambda level: level.best_by_chance, lambda level: level.judged)
SAFE_BY_CHANCE = _of_levels(lambda level: level.safe_by_chance, lambda level: level.judged)
FALLBACK_TURNS = METRICS.add(
    lambda it: it.results.fallback_turns, lambda it: it.results.turns_played
)
INPUT_TOKENS = METRICS.add(lambda it: it.usage.input_tokens, lambda it: it.usage.tokens > 0)
OUTPUT_TOKENS = METRICS.add(
    lambda it: it.usage.charged_output_tokens, lambda it: it.usage.tokens > 0
)


def scale_of(measured: Measurements, keys: Sequence[str]) -> Scale:
    heaviest = max(measured.among(HEAVIEST, keys).counts, default=1)
    return Scale(0, fmean(measured.among(PERFECT, keys).counts or [0]), heaviest * WEIGHT_POINTS)


class BaselineFigures(Record):
    score: Estimate
    solve_rate: Share
    solve_rate_by_opt_pushes: dict[str, Share]


class EpisodesSummary(Summary):
    """An evaluation's figures. They rest on the scored episodes alone, which `episodes` counts."""

    format: Literal["sokoban-ladder/summary"] = "sokoban-ladder/summary"
    collection: Coverage | None
    episodes: int
    score: Estimate
    perfect_share: Estimate
    win_rate: Share
    solve_rate: Share
    solve_rate_by_tier: dict[Tier, Share]
    solve_rate_by_opt_pushes: dict[str, Share]
    best_share: Share
    best_share_by_chance: Share
    safe_share: Share
    safe_share_by_chance: Share
    causes: dict[Cause, Share]
    input_tokens_per_episode: Estimate
    output_tokens_per_episode: Estimate
    baselines: dict[str, BaselineFigures]

    @classmethod
    def of(cls, shared: SharedFigures, found: Measurements, collection: Coverage | None) -> Self:
        scale, scores = scale_of(found, found.keys), found[VALUE].counts

        def shares(table: Mapping[Name, Metric[Any]]) -> dict[Name, Share]:
            return {name: it for name, metric in table.items() if (it := found.share(metric)).of}

        def per_episode(metric: Metric[Any]) -> Estimate:
            return mean_of([*compress(*found[metric])])

        def figures(player: PlayerMetrics, scale: Scale) -> BaselineFigures:
            return BaselineFigures(
                score=mean_of(found[player.score].counts, *scale),
                solve_rate=found.share(player.solved),
                solve_rate_by_opt_pushes=shares(player.by_band),
            )

        of_perfect = linearized(scores, found[PERFECT].counts)
        return cls(
            **dict(shared),
            **dict(figures(OWN, scale)),
            collection=collection,
            episodes=len(scores),
            perfect_share=mean_of(of_perfect, 0, 1, scale.step / (scale.most or 1)),
            win_rate=found.share(WINS),
            solve_rate_by_tier=shares(OWN.by_tier),
            best_share=found.share(BEST),
            best_share_by_chance=found.share(BEST_BY_CHANCE),
            safe_share=found.share(SAFE),
            safe_share_by_chance=found.share(SAFE_BY_CHANCE),
            causes=shares(CAUSES),
            fallback_turns=found.share(FALLBACK_TURNS),
            input_tokens_per_episode=per_episode(INPUT_TOKENS),
            output_tokens_per_episode=per_episode(OUTPUT_TOKENS),
            baselines={name: figures(it, scale) for name, it in BASELINE_METRICS.items()},
        )

    @property
    def played(self) -> str:
        return counted(self.episodes, "episode")

    def notes(self) -> list[str]:
        collection = self.collection
        return super().notes() + (
            [collection.sentence] if collection and collection.left_out else []
        )

    def result_lines(self) -> Iterator[Line]:
        def baselines(field: str, style: str) -> str:
            others = self.baselines.items()
            return ", ".join(f"{who} {mean_text(getattr(it, field), style)}" for who, it in others)

        yield Line.of("Score", self.score, WHOLE, baselines("score", WHOLE))
        yield Line.of("Share of perfect", self.perfect_share)
        yield Line.of("Win rate", self.win_rate)
        yield Line.of("Levels solved", self.solve_rate, beside=baselines("solve_rate", PERCENT))
        for tier, share in self.solve_rate_by_tier.items():
            yield Line.of(f"Solved: {tier}", share, beside=f"{share.count:,.0f} of {share.of:,}")
        for name, share, chance in (
            ("Best pushes", self.best_share, self.best_share_by_chance),
            ("Safe pushes", self.safe_share, self.safe_share_by_chance),
        ):
            yield Line.of(name, share, beside=f"chance {mean_text(chance, PERCENT)}")

    def cause_lines(self) -> Iterator[Line]:
        for cause, share in self.causes.items():
            if share.count:
                levels = counted(int(share.count), "level")
                yield Line.of(f"Lost: {cause.words}", share, beside=levels)

    def cost_lines(self) -> Iterator[Line]:
        if self.total_tokens and self.episodes:
            yield Line.of("Input tokens an episode", self.input_tokens_per_episode, WHOLE)
            yield Line.of("Output tokens an episode", self.output_tokens_per_episode, WHOLE)
        yield from super().cost_lines()


class LevelDifference(Record):
    episode: str
    name: str
    level: int
    points: int
    baseline: LevelAnalysis
    candidate: LevelAnalysis
    ticks: tuple[int, int]  # where to open the two replays


class EpisodesComparison(Comparison):
    score: Estimate
    solve_rate: Estimate
    best_share: Estimate
    safe_share: Estimate
    partings: list[LevelDifference]

    @classmethod
    def of(cls, plain: Comparison, before: Contents, after: Contents, keys: Sequence[str]) -> Self:
        def both(metric: Metric[Any]) -> tuple[Column, Column]:
            return before.measured.among(metric, keys), after.measured.among(metric, keys)

        def parting(points: float, key: str, index: int) -> LevelDifference:
            old, new = before.played(key), after.played(key)
            return LevelDifference(
                episode=key,
                name=old.name,
                level=index + 1,
                points=int(points),
                baseline=old.analysis.levels[index],
                candidate=new.analysis.levels[index],
                ticks=(old.tick_to_see(index), new.tick_to_see(index)),
            )

        apart = (
            (new - old, key, index)
            for index, (olds, news) in enumerate(map(both, LEVEL_POINTS))
            for key, old, new in zip(keys, olds.counts, news.counts, strict=True)
            if new != old
        )
        cheaper = " An exam needs far fewer requests." * (plain.needed is not None)
        return cls(
            **dict(plain) | {"sentence": plain.sentence + cheaper},
            score=plain.difference,
            solve_rate=_share_difference(*both(OWN.solved)),
            best_share=_share_difference(*both(BEST)),
            safe_share=_share_difference(*both(SAFE)),
            partings=[
                parting(*it) for it in heapq.nlargest(_LEVELS_LISTED, apart, lambda it: abs(it[0]))
            ],
        )

    def more_lines(self) -> Iterator[Line]:
        for name, share in (
            ("Levels solved", self.solve_rate),
            ("Best pushes", self.best_share),
            ("Safe pushes", self.safe_share),
        ):
            yield Line.of(name, share, f"+{PERCENT}", "a plain 95% interval; no verdict")


def _share_difference(before: Column, after: Column) -> Estimate:
    olds, news = linearized(*before), linearized(*after)
    if not olds or not news:
        return Estimate()
    one_more = 1 / min(fmean(before.totals), fmean(after.totals))
    return mean_of([new - old for old, new in zip(olds, news, strict=True)], -1, 1, one_more)
