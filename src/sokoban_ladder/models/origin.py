"""This module says where answers came from: which release asked, on what day, and which model.

What was not recorded stays unknown. Nothing here reads the clock or this release's number.
"""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Self

from pydantic import Field

from sokoban_ladder.common.record import Record
from sokoban_ladder.common.text import one_line
from sokoban_ladder.models.saved import response_of
from sokoban_ladder.models.transcript import Exchange

_LONGEST_NAME = 200
_TIME_FIELDS = ("created", "created_at", "createTime", "create_time")  # of a provider's response
_LIKELY_YEARS = range(2020, 2100)  # a server may send a placeholder, such as 0


class AnswerSource(Record):
    """An `AnswerSource` counts the answers that share a release, a day and a model, if known."""

    release: str | None = None  # of sokoban-ladder
    day: date | None = None  # in UTC
    model: str | None = None  # as the server named it
    answers: int = 1


def sources_of(exchanges: Iterable[Exchange]) -> tuple[AnswerSource, ...]:
    """Return the sources of the answers in some lines of a transcript."""
    counts = Counter[AnswerSource]()
    for exchange in exchanges:
        if answer := exchange.answer:
            time = exchange.answered_at or _time_in(answer.raw)
            model = one_line(response_of(answer).model or "", _LONGEST_NAME)
            source = AnswerSource(
                release=exchange.release, day=time.date() if time else None, model=model or None
            )
            counts[source] += 1
    return tuple(source.model_copy(update={"answers": count}) for source, count in counts.items())


def _time_in(response: object) -> datetime | None:
    """Return the time at which a provider's response says that it was made, if it does."""
    if not isinstance(response, dict):
        return None
    for name in _TIME_FIELDS:
        written = response.get(name)
        with suppress(ValueError, TypeError, OverflowError, OSError):
            if isinstance(written, int | float):
                time = datetime.fromtimestamp(written, UTC)
            else:
                time = datetime.fromisoformat(str(written))
            if time.year in _LIKELY_YEARS:
                return time.astimezone(UTC) if time.tzinfo else time
    return None


class Origin(Record):
    """An `Origin` sums up the sources of a folder's scored answers.

    `releases` and `reported_models` count the answers of each, in the order of their first days.
    Where the counts add up to less than `answers`, the rest is unknown.
    """

    answers: int = 0
    releases: dict[str, int] = Field(default_factory=dict)
    reported_models: dict[str, int] = Field(default_factory=dict)
    first_day: date | None = None
    last_day: date | None = None
    undated: int = 0

    @classmethod
    def of(cls, sources: Iterable[AnswerSource]) -> Self:
        """Return the sum of some sources."""
        in_order = sorted(sources, key=lambda source: source.day or date.min)
        releases = Counter[str]()
        models = Counter[str]()
        for source in in_order:
            if source.release:
                releases[source.release] += source.answers
            if source.model:
                models[source.model] += source.answers
        days = [source.day for source in in_order if source.day]
        return cls(
            answers=sum(source.answers for source in in_order),
            releases=releases,
            reported_models=models,
            first_day=min(days, default=None),
            last_day=max(days, default=None),
            undated=sum(source.answers for source in in_order if not source.day),
        )

    @property
    def has_unknown_release(self) -> bool:
        """Return whether some answers are from a release that did not record its number."""
        return sum(self.releases.values()) < self.answers
