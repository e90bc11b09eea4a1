"""This module writes the CSV files, from which every figure on a page can be worked out.

The columns follow from the named tuple that a task's record returns from `row()`. A plain field is
a column, a nested named tuple gives a column for each of its fields, and a list is another table.
"""

import codecs
import csv
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from pydantic.alias_generators import to_camel

from sokoban_ladder.common.files import writing
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.record import Json
from sokoban_ladder.common.text import printable
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.models.prices import Price
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.sample_records import MistakeRow
from sokoban_ladder.tasks.task import AnyTask

_column_name = cache(to_camel)  # it is slow, and is needed for every cell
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
    """Return the named tuple class that holds one sample's result as a table row, for a task."""
    return get_type_hints(task.scorer.row)["return"]


def headings_of(task: AnyTask) -> dict[str, str]:
    """Return the column headings for the table of samples in a task's HTML report.

    The keys are field names of the named tuple that holds one sample's row. A field is included
    only if its type is `Annotated` with a heading.
    """
    hints = get_type_hints(row_type(task), include_extras=True).items()
    return {name: hint.__metadata__[0] for name, hint in hints if hasattr(hint, "__metadata__")}


def tables_of(task: AnyTask) -> dict[str, list[str]]:
    """Return the columns of each of a task's CSV files, by the file's name without its suffix.

    The main table, which has one row for each sample, comes first.
    """
    id_columns = list(task.id_columns(SampleId("", 0)))
    row_columns: list[str] = []
    other_tables = {}
    for name, hint in get_type_hints(row_type(task)).items():
        if get_origin(hint) is list:
            (item_type,) = get_args(hint)
            other_tables[name] = ["task", *id_columns, *map(to_camel, item_type._fields)]
        else:
            row_columns += map(to_camel, getattr(hint, "_fields", [name]))
    common = ["sample", "repeats", "error", *_COSTS, "wasted", "uncounted", *_MISSES.values()]
    main_columns = list(dict.fromkeys([*id_columns, "status", *row_columns, *common]))
    return {f"{task.unit}s": main_columns} | other_tables


def cells_of(row: Any) -> Json:
    """Return the named tuple `row` as a dict from CSV column names to values.

    Nested named tuples are flattened. Fields that hold lists are left out, since each has a table
    of its own.
    """
    cells: Json = {}
    for name, value in row._asdict().items():
        if hasattr(value, "_fields"):
            cells |= cells_of(value)
        elif not isinstance(value, list):
            cells[_column_name(name)] = value
    return cells


def write_tables(snapshot: Snapshot, place: Path) -> None:
    """Write the CSV files of a folder's results into the folder `place`."""
    task = snapshot.task
    with ExitStack() as files:
        other_writers = {
            name: files.enter_context(table(place / f"{name}.csv", columns))
            for name, columns in tables_of(task).items()
        }
        write_main = other_writers.pop(f"{task.unit}s")
        for _, cells in main_rows(snapshot):
            write_main(cells)
        for name, write in other_writers.items():
            for result in snapshot.results:
                ids = _id_cells(task, result.id)
                for row in getattr(result.row, name):
                    write(ids | cells_of(_as_on_the_page(row, snapshot)))


def main_rows(snapshot: Snapshot) -> Iterator[tuple[SampleId, Json]]:
    """Yield each sample's id, with its cells of the main table by column name.

    An unknown cell may be absent, and there may be cells that the table has no column for.
    """
    results = {result.id: result for result in snapshot.results}
    lengths = {missing.id: missing.pushes for missing in snapshot.results.missing}
    for sample_id in snapshot.ids:
        result = results.get(sample_id)
        usage = result.usage if result else snapshot.unscored[sample_id]
        cells = _id_cells(snapshot.task, sample_id)
        cells |= _cost_cells(usage, snapshot.folder.asked.price)
        if result:
            cells |= {column: result.misses.get(miss, 0) for miss, column in _MISSES.items()}
            cells["status"] = result.status
            cells["repeats"] = len(snapshot.results.clusters[result.cluster])
            cells |= cells_of(result.row)
        else:
            error = snapshot.errors.get(sample_id)
            cells["status"] = "error" if error else "unfinished"
            cells["error"] = error
            cells["pushes"] = lengths.get(sample_id)
        yield sample_id, cells


def _id_cells(task: AnyTask, sample_id: SampleId) -> Json:
    """Return the cells that name a sample. In the files, "task" is its name, "sample" its epoch."""
    return task.id_columns(sample_id) | {"task": str(sample_id), "sample": sample_id.epoch}


def _cost_cells(usage: Usage, price: Price | None) -> Json:
    """Return one sample's requests, tokens and dollars as table cells, keyed by column name."""
    dollars = usage.dollars(price)
    cells = {
        "requests": usage.requests,
        "inputTokens": usage.input_tokens,
        "thinkingTokens": usage.thinking_tokens,
        "latencyMs": usage.latency_ms,
        "wasted": usage.wasted,
        "uncounted": usage.uncounted,
        "outputTokens": usage.charged_output_tokens,
        "dollars": dollars,
        "dollarsEstimated": None if dollars is None else usage.is_estimated,
    }
    if usage.requests and not usage.tokens:
        cells |= {"inputTokens": None, "outputTokens": None}  # unknown, and not 0
    return cells


def _as_on_the_page(row: Any, snapshot: Snapshot) -> Any:
    """Return a CSV row with its lost points scaled as they are in the HTML report.

    That report multiplies the points lost to a mistake by the fraction that avoiding the mistake
    would likely regain. A row that is not about a mistake is returned unchanged.
    """
    if not isinstance(row, MistakeRow):
        return row
    points = round(row.points * snapshot.diagnosis.worth(row.kind), 6)
    return row._replace(points=points)


@contextmanager
def table(path: Path, columns: Sequence[str]) -> Iterator[Callable[[Mapping[str, object]], object]]:
    """Create a CSV file with these columns, and yield a function that writes one row to it.

    The function takes the row's values by column, and ignores any other keys.
    """
    with writing(path, replace=True) as file:
        # The byte-order mark tells Excel that this is UTF-8.
        text = codecs.getwriter("utf-8-sig")(file, "replace")
        writer = csv.DictWriter(text, columns, extrasaction="ignore")
        writer.writeheader()
        yield lambda row: writer.writerow({name: _inert(value) for name, value in row.items()})


def _inert(value: object) -> object:
    """Return a value that is safe in a spreadsheet's cell.

    Text is put on one line, and gets a leading quote if it would otherwise be run as a formula.
    """
    if not isinstance(value, str):
        return value
    text = printable(" ".join(value.splitlines()))
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
