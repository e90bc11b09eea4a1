"""The CSV files, from which every figure on a page can be worked out."""

import codecs
import csv
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sokoban_ladder.common.files import writing
from sokoban_ladder.common.text import printable
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.tasks.columns import MISS_COLUMNS
from sokoban_ladder.tasks.records import ErrorRecord, Row


def write_tables(folder: Folder, place: Path) -> None:
    kind, own = folder.kind, f"{folder.kind.unit}s"
    with ExitStack() as files:
        write = {
            name: files.enter_context(table(place / f"{name}.csv", columns))
            for name, columns in kind.columns.items()
        }
        for key, record, usage in folder.entries():
            names = {"task": key, **kind.names(key)}
            costs = usage.as_dict() | {"dollars": usage.dollars(folder.asked.price)}
            costs["outputTokens"] = usage.charged_output_tokens
            if usage.requests and not usage.tokens:
                costs |= dict.fromkeys(("inputTokens", "outputTokens"))  # unknown, and not 0
            if record is None:
                write[own](names | costs | {"status": "unfinished"})
            elif isinstance(record, ErrorRecord):
                write[own](names | costs | {"status": record.status, "error": record.error})
            else:
                costs |= {name: record.misses.get(miss, 0) for miss, name in MISS_COLUMNS.items()}
                for name, row in record.rows():
                    write[name]({**names, **(costs if name == own else {}), **row})


@contextmanager
def table(path: Path, columns: Sequence[str]) -> Iterator[Callable[[Row], object]]:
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
