"""JSON, and other Python values, as table columns."""

from collections.abc import Iterable, Sequence
from itertools import chain

import polars as pl

from voicescreen.common.text import name_key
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
    objects = [each if isinstance(each, dict) else {} for each in records]
    layouts = dict.fromkeys(map(tuple, objects))
    check_width(max(map(len, layouts), default=0))
    keys = {name: name_key(name) for name in dict.fromkeys(chain.from_iterable(layouts))}
    # Records may spell a name differently from one another, unless one of them uses both.
    if any(len({*map(keys.get, layout)}) < len(layout) for layout in layouts):
        keys = {name: name for name in keys}
    header = {key: name for name, key in reversed(keys.items())}
    header = {key: header[key] for key in keys.values()}
    if not header:
        raise InputError("The JSON is empty of measures. It needs one object for each recording.")
    check_width(len(header))
    limits.check_unpacked(16 * len(header) * len(records))
    rows: Iterable[Iterable[object]] = map(dict.values, objects)
    if len(layouts) > 1:  # programs mostly write them all alike
        keyed = ({keys[name]: cell for name, cell in each.items()} for each in objects)
        rows = (map(each.get, header) for each in keyed)
    frame = pl.DataFrame(column_of(e).alias(str(i)) for i, e in enumerate(zip(*rows, strict=True)))
    return typed_table([*header.values()], frame.iter_slices(chunk_rows(len(header))), len(frame))


def column_of(cells: Sequence[object]) -> pl.Series:
    """Floats stay floats. Anything else becomes text, so `true` is never read as 1."""
    if {*map(type, cells)} <= {float, type(None)}:
        return pl.Series(cells, dtype=pl.Float64)
    texts = [None if cell is None else cell_text(cell) for cell in cells]
    return pl.Series(texts, dtype=pl.String)
