"""The one way in for a table. The format is told from the content, not from the name."""

import csv
import io
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import polars as pl
from python_calamine import CalamineError

from voicescreen.errors import InputError
from voicescreen.tables.cells import without_empty_rows
from voicescreen.tables.delimited import open_text, read_delimited
from voicescreen.tables.records import read_records
from voicescreen.tables.table import Limits, Table, chunk_rows, typed_table
from voicescreen.tables.workbook import read_workbook

_UNREADABLE = (
    CalamineError,
    EOFError,
    NotImplementedError,
    RuntimeError,  # a zip member with a password
    csv.Error,
    pl.exceptions.PanicException,
    pl.exceptions.PolarsError,
    zipfile.BadZipFile,
    zlib.error,
)
_NO_LIMITS = Limits()


@contextmanager
def read_table(
    source: Path | bytes, wanted: Collection[str], limits: Limits = _NO_LIMITS
) -> Iterator[Table]:
    """Open CSV, TSV, xlsx, Parquet or JSON. The header is the row that names most of `wanted`.

    `wanted` holds names as `name_key` writes them.
    """
    if isinstance(source, Path) and source.is_fifo():
        source = source.read_bytes()
    with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
        with _explaining_damage():
            table = _open(file, wanted, limits)
        yield table


def _open(file: BinaryIO, wanted: Collection[str], limits: Limits) -> Table:
    start = file.read(4)
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    if start == b"\xd0\xcf\x11\xe0":
        raise InputError("This is an old or password-protected workbook. Save it as xlsx or CSV.")
    if start == b"PAR1":
        table = _read_parquet(file, limits)
        return replace(table, chunks=_guarded(table.chunks, limits))
    if start == b"PK\x03\x04":
        table = read_workbook(file, wanted, limits)
    else:
        text = open_text(file)
        opening = "".join(text.read(4096).split())[:2]
        text.seek(0)
        # A title may start with a bracket too, as in "[Study 1]".
        if opening[:1] == "{" or opening in ("[", "[{", "[]", "[[", '["', "[n"):
            limits.check_unpacked(size)
            table = read_records(text.read(), limits)
            return replace(table, chunks=_guarded(table.chunks, limits))
        table = read_delimited(text, size, wanted)
    return replace(table, chunks=_guarded(map(without_empty_rows, table.chunks), limits))


def _read_parquet(file: BinaryIO, limits: Limits) -> Table:
    scan = pl.scan_parquet(file)
    header = scan.collect_schema().names()
    rows = scan.select(pl.len()).collect().item()
    limits.check_rows(rows)
    step = chunk_rows(len(header))
    # Few, large slices: each one decodes every row group that it touches.
    slices = (scan.slice(start, 8 * step).collect() for start in range(0, rows, 8 * step))
    return typed_table(header, (part for each in slices for part in each.iter_slices(step)), rows)


def _guarded(chunks: Iterator[pl.DataFrame], limits: Limits) -> Iterator[pl.DataFrame]:
    rows = 0
    with _explaining_damage():
        for chunk in chunks:
            rows += len(chunk)
            limits.check_rows(rows)
            limits.check_unpacked(int(chunk.estimated_size()))
            if len(chunk):
                yield chunk
    if not rows:
        raise InputError("The table has a header but no rows. Add one row for each recording.")


@contextmanager
def _explaining_damage() -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise InputError(
            "The file is not a table, or its text is not all UTF-8, UTF-16 or Windows-1252. "
            "Save it as UTF-8 CSV or as xlsx."
        ) from None
    except _UNREADABLE as error:
        cause = str(error).partition("\n")[0][:120]
        raise InputError(
            f"The file is damaged, or is not CSV, TSV, xlsx, Parquet or JSON ({cause}). "
            "Save it again in one of those formats."
        ) from None
