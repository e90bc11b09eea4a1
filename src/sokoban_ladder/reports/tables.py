"""The CSV files, from which every figure on a page can be worked out."""

import codecs
import csv
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from pydantic.alias_generators import to_camel

from sokoban_ladder.common.files import writing
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.record import Json
from sokoban_ladder.common.text import printable
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.sample_records import MistakeRow
from sokoban_ladder.tasks.task import AnyTask

_MISSES = {miss: to_camel(f"unusable_{miss}") for miss in Miss if not miss.is_only_hosted}
_COSTS = (
    "requests",
    "inputTokens",
    "outputTokens",
    "thinkingTokens",
    "dollars",
    "dollarsEstimated",
    "latencyMs",
)


def row_type(task: AnyTask) -> Any:
    return get_type_hints(task.scorer.row)["return"]


def headings_of(task: AnyTask) -> dict[str, str]:
    """The fields of its row that a page shows."""
    hints = get_type_hints(row_type(task), include_extras=True).items()
    return {name: hint.__metadata__[0] for name, hint in hints if hasattr(hint, "__metadata__")}


def tables_of(task: AnyTask) -> dict[str, list[str]]:
    """The columns of each of its tables. Its own comes first."""
    keys, own, others = [*task.id_columns(SampleId("", 0))], list[str](), {}
    for name, hint in get_type_hints(row_type(task)).items():
        if get_origin(hint) is list:
            others[name] = ["task", *keys, *map(to_camel, get_args(hint)[0]._fields)]
        else:
            own += map(to_camel, getattr(hint, "_fields", [name]))
    shared = ["sample", "repeats", "error", *_COSTS, "wasted", "uncounted", *_MISSES.values()]
    return {f"{task.unit}s": [*dict.fromkeys([*keys, "status", *own, *shared])]} | others


def cells_of(row: Any) -> Json:
    cells: Json = {}
    for name, value in row._asdict().items():
        if hasattr(value, "_fields"):
            cells |= cells_of(value)
        elif not isinstance(value, list):
            cells[to_camel(name)] = value
    return cells


def write_tables(snapshot: Snapshot, place: Path) -> None:
    task, results = snapshot.task, {result.id: result for result in snapshot.results}
    lengths = {missing.id: missing.pushes for missing in snapshot.results.missing}
    with ExitStack() as files:
        (_, write_own), *others = (
            (name, files.enter_context(table(place / f"{name}.csv", columns)))
            for name, columns in tables_of(task).items()
        )
        for sample_id in snapshot.ids:
            names = task.id_columns(sample_id) | {"task": str(sample_id), "sample": sample_id.epoch}
            result = results.get(sample_id)
            usage = result.usage if result else snapshot.unscored[sample_id]
            costs = usage.as_dict() | {"dollars": usage.dollars(snapshot.folder.asked.price)}
            costs["outputTokens"] = usage.charged_output_tokens
            costs["dollarsEstimated"] = None if costs["dollars"] is None else usage.is_estimated
            if usage.requests and not usage.tokens:
                costs |= dict.fromkeys(("inputTokens", "outputTokens"))  # unknown, and not 0
            if not result:
                error, costs["pushes"] = snapshot.errors.get(sample_id), lengths.get(sample_id)
                write_own(
                    names | costs | {"status": "error" if error else "unfinished", "error": error}
                )
                continue
            costs |= {name: result.misses.get(miss, 0) for miss, name in _MISSES.items()}
            about = {
                "status": result.status,
                "repeats": len(snapshot.results.clusters[result.cluster]),
            }
            write_own(names | costs | about | cells_of(result.row))
            for name, write in others:
                for part in getattr(result.row, name):
                    write(names | cells_of(_as_on_the_page(part, snapshot)))


def _as_on_the_page(row: Any, snapshot: Snapshot) -> Any:
    if not isinstance(row, MistakeRow):
        return row
    points = round(row.points * snapshot.diagnosis.worth(row.kind), 6)
    return row._replace(points=points)


@contextmanager
def table(path: Path, columns: Sequence[str]) -> Iterator[Callable[[Mapping[str, object]], object]]:
    """A new table, as the function that adds a row to it."""
    with writing(path, replace=True) as file:
        # The byte-order mark tells Excel that this is UTF-8.
        text = codecs.getwriter("utf-8-sig")(file, "replace")
        writer = csv.DictWriter(text, columns, extrasaction="ignore")
        writer.writeheader()
        yield lambda row: writer.writerow({name: _inert(value) for name, value in row.items()})


def _inert(value: object) -> object:
    """Text on one line. A spreadsheet would run any that starts like a formula."""
    if not isinstance(value, str):
        return value
    text = printable(" ".join(value.splitlines()))
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
