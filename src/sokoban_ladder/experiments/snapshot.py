"""This module reads a folder's results at one moment, and works out their summary."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from sokoban_ladder.analysis.diagnosis import Diagnosis
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.record import Json
from sokoban_ladder.common.seeds import spans
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.models.origin import AnswerSource, Origin, sources_of
from sokoban_ladder.models.token_limits import reworded
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.stats.intervals import Share, linearized, mean_of
from sokoban_ladder.tasks.metrics import shares
from sokoban_ladder.tasks.result_set import Missing, Result, ResultSet
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.sample_records import TaskRecord
from sokoban_ladder.tasks.summary import Summary


class Snapshot:
    """A `Snapshot` holds the results that were in one player's results folder when it was read.

    `stale` says that a command is about to add more results. A damaged result file raises
    InputError, unless `passes_over_damage` is true. The file is then listed in `damaged`, and its
    sample counts as missing.
    """

    def __init__(
        self, folder: Folder, stale: bool = False, passes_over_damage: bool = False
    ) -> None:
        self.folder = folder
        self.stale = stale
        self.path = folder.path
        self.settings = folder.settings
        self.task = folder.task
        self.ids: list[SampleId] = []
        self.diagnosis = Diagnosis(advises=self.settings.player_kind != "scripted")
        self.errors: dict[SampleId, str] = {}
        self.unscored: dict[SampleId, Usage] = {}  # what each used; errors are included
        self.damaged: list[str] = []
        self._sources: dict[SampleId, tuple[AnswerSource, ...]] = {}
        results: list[Result] = []
        missing: list[Missing] = []
        for sample_id in folder.sample_ids():
            try:
                record = folder.record(sample_id)
            except InputError as error:
                if not passes_over_damage:
                    raise
                self.damaged.append(str(error))
                missing.append(folder.unreadable_answer(sample_id))
                continue
            self.ids.append(sample_id)
            if isinstance(record, TaskRecord):
                results.append(Result.of(record))
                self._sources[sample_id] = record.sources
                record.add_to(self.diagnosis, f"{self.task.unit}s/{sample_id}")
                continue
            self.unscored[sample_id] = folder.transcript(sample_id).usage
            if record:
                self.errors[sample_id] = reworded(record.error)
            if answer := folder.missing_answer(sample_id, is_error=record is not None):
                missing.append(answer)
        self.results = ResultSet(results, record=folder.played, missing=missing)

    @cached_property
    def usage(self) -> Usage:
        """Return what all the samples used, with a score or without."""
        return Usage.total([*(result.usage for result in self.results), *self.unscored.values()])

    @cached_property
    def summary(self) -> Summary:
        """Return this player's settings, scores and costs, as `summary.json` stores them."""
        figures = self._conditions() | self._progress() | self._replies() | self._costs()
        for metric in self.task.metrics:
            if metric.has_figure:
                figures[metric.key] = metric.figure(self.results)
        summary_type: type[Summary] = self.task.summary
        if not self.settings.fitted_by:
            return summary_type(**figures)
        with self.folder.stored_summary() as stored:
            return summary_type.keeping_fit(figures, stored)

    def _conditions(self) -> Json:
        """Return the summary's fields that say who played what, under which settings."""
        settings = self.settings
        model = settings.model
        has_thought = self.usage.thoughtful or self.usage.thinking_tokens
        kind = f"{self.task.name}-" if settings.puzzle_set else ""
        return {
            "format": f"sokoban-ladder/{kind}summary",
            "policy": settings.policy,
            "player_kind": settings.player_kind,
            "variant": settings.variant,
            "hide": settings.hide,
            "board": settings.board_label,
            "reply": settings.reply,
            "turns": settings.turns,
            "league": bool(model and model.league),
            "fallback": settings.fallback,
            "seed": settings.seed,
            "puzzle_set": settings.puzzle_set,
            "fitted_by": settings.fitted_by,
            "origin": self._origin(),
            "thought_anyway": bool(model and model.effort == "none" and has_thought),
            "collection": self.folder.asked.collection,
        }

    def _origin(self) -> Origin:
        """Return which releases, days and models the scored answers came from.

        An earlier release's record does not say, but the responses in its transcript may.
        """
        sources: list[AnswerSource] = []
        for sample_id, recorded in self._sources.items():
            sources += (
                recorded
                or sources_of(self.folder.transcript(sample_id).played_exchanges)
                or [AnswerSource()]
            )
        if release := self.settings.fitted_by:  # no other release can have added to such a folder
            sources = [source.model_copy(update={"release": release}) for source in sources]
        return Origin.of(sources)

    def _progress(self) -> Json:
        """Return the summary's fields that count the errors and the unfinished samples."""
        unfinished = [sample_id for sample_id in self.unscored if sample_id not in self.errors]
        return {
            "stale": self.stale,
            "errors": len(self.errors),
            "error_causes": Counter(self.errors.values()),
            "unfinished": len(unfinished),
            "unfinished_numbers": numbers_in_words(unfinished),
        }

    def _replies(self) -> Json:
        """Return the summary's fields on unusable replies, latency and mistakes.

        These fields describe only the replies that arrived. Unlike the scores, their confidence
        intervals are not widened to allow for missing answers.
        """
        whole = ResultSet(self.results).whole
        misses = shares(
            whole,
            Miss,
            count=lambda result, miss: result.misses.get(miss, 0),
            out_of=lambda result, _: result.usage.replies,
        )
        latencies = linearized(
            whole.sums(lambda result: result.usage.latency_ms),
            whole.sums(lambda result: result.usage.replies),
        )
        return {
            "unusable_replies": {miss: share for miss, share in misses.items() if share.count},
            "fallback_turns": turns_without_reply(self.results),
            "latency_ms": mean_of([] if self.settings.player_kind == "outside" else latencies),
            "diagnosis": self.diagnosis.findings,
            "unexplained": self.diagnosis.unexplained,
        }

    def _costs(self) -> Json:
        """Return the summary's fields that count requests, tokens and dollars."""
        usage = self.usage
        asked = self.folder.asked
        is_counted = usage.tokens or not usage.requests  # an agent need not say what it used
        is_any_estimated = any(result.usage.is_estimated for result in self.results)
        return {
            "requests": usage.requests,
            "wasted_requests": usage.wasted,
            "uncounted_requests": usage.uncounted,
            "unreported_requests": usage.unreported,
            "total_tokens": usage.charged_tokens if is_counted else None,
            "input_tokens": usage.input_tokens if is_counted else None,
            "output_tokens": usage.charged_output_tokens if is_counted else None,
            "thinking_tokens": usage.thinking_tokens,
            "price": asked.price or asked.listed_price,
            "dollars": usage.dollars(asked.price),
            "dollars_estimated": usage.is_estimated or is_any_estimated,
        }


def turns_without_reply(results: ResultSet) -> Share:
    """Return the share of the turns in `results` that had no usable reply."""
    return ResultSet(results).whole.share(
        count=lambda result: result.turns_without_reply[0],
        out_of=lambda result: result.turns_without_reply[1],
    )


def numbers_in_words(ids: Iterable[SampleId]) -> str:
    """Return the samples' numbers as a user would type them, such as "0..4,7"."""
    return spans({sample_id.index for sample_id in ids if sample_id.index is not None})
