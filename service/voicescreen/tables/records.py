"""JSON, and other Python values, as table columns."""

from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from voicescreen.common.text import name_key, quoted
from voicescreen.errors import InputError
from voicescreen.scoring.parsing import parse_json
from voicescreen.tables.table import Limits, Table, cell_text, check_width, chunk_rows, typed_table
from voicescreen.tables.text import decoded


def read_records(source: bytes, limits: Limits) -> Table:
    """Read an array of flat objects, or one such object."""
    # Each object opens with a brace, so far too many are refused before any is decoded.
    limits.check_rows(source.count(b"{") // 2)
    limits.check_unpacked(32 * source.count(b",") + 64 * source.count(b"["))
    content = parse_json(decoded(source).read().encode())
    records = content if isinstance(content, list) else [content]
    limits.check_rows(len(records))
    if not records:
        raise InputError("The JSON array is empty. It needs one object for each recording.")

    spellings: dict[str, list[str]] = {}
    layouts = dict.fromkeys(tuple(each) for each in records if isinstance(each, dict))
    for layout in layouts:
        check_width(len(layout))
    for name in dict.fromkeys(name for layout in layouts for name in layout):
        spellings.setdefault(name_key(name), []).append(name)
    check_width(len(spellings))
    limits.check_unpacked(16 * len(spellings) * len(records))
    if not spellings:
        raise InputError("The JSON holds no measures. It needs one object for each recording.")

    # Records may spell a name differently from one another, but one record may not use both.
    columns: list[list[str]] = []
    for names in spellings.values():
        clash = len(names) > 1 and any(len({*names} & {*layout}) > 1 for layout in layouts)
        columns += [[name] for name in names] if clash else [names]
    objects = [each if isinstance(each, dict) else {} for each in records]
    header = [names[0] for names in columns]
    cells: Iterable[Sequence[object]] = (_cells(objects, names) for names in columns)
    if [*layouts] == [tuple(header)] and all(objects):  # as programs write it, and far quicker
        cells = zip(*map(dict.values, objects), strict=True)
    frame = pl.DataFrame([column_of(each).alias(str(i)) for i, each in enumerate(cells)])
    return typed_table(header, frame.iter_slices(chunk_rows(len(header))), len(frame))


def _cells(objects: list[dict[str, Any]], names: list[str]) -> list[object]:
    if len(names) == 1:
        [name] = names
        return [each.get(name) for each in objects]
    return [next((each[name] for name in each if name in names), None) for each in objects]


def column_of(cells: Sequence[object]) -> pl.Series:
    """Floats stay floats. Anything else becomes text, so `true` is never read as 1."""
    if {*map(type, cells)} <= {float, type(None)}:
        return pl.Series(cells, dtype=pl.Float64)
    return pl.Series(
        [
            None
            if cell is None
            else quoted(cell)
            if isinstance(cell, list | dict)
            else cell_text(cell)
            for cell in cells
        ],
        dtype=pl.String,
    )
