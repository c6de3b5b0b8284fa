"""The one way in for a table. The format is told from the content, not from the name."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import polars as pl
from python_calamine import CalamineError

from voicescreen.common.files import rereadable
from voicescreen.errors import InputError
from voicescreen.tables.cells import without_empty_rows
from voicescreen.tables.delimited import read_delimited
from voicescreen.tables.records import read_records
from voicescreen.tables.table import NO_LIMITS, Limits, Table, Wanted, chunk_rows, typed_table
from voicescreen.tables.text import lines_of
from voicescreen.tables.workbook import read_workbook

_UNREADABLE = (
    CalamineError,
    EOFError,
    RuntimeError,  # a zip member with a password, or packed in an unknown way
    gzip.BadGzipFile,
    pl.exceptions.PanicException,
    pl.exceptions.PolarsError,
    zipfile.BadZipFile,
    zlib.error,
)
# A title may start with a bracket too, as in "[Study 1]" or "[2024]".
_JSON_START = re.compile(rb'\s*((//|#|```).*\n\s*)*(\{|\[\s*($|[]["{]|null|-?[\d.eE+-]+\s*,))')
_ENCODING_MARKS = b"\0\xef\xbb\xbf\xfe\xff"  # without them, JSON starts alike in every encoding


@contextmanager
def read_table(source: Path | bytes, wanted: Wanted, limits: Limits = NO_LIMITS) -> Iterator[Table]:
    """Open CSV, TSV, xlsx, Parquet or JSON, gzipped or not."""
    source = rereadable(source) if isinstance(source, Path) else source
    with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
        with _explaining_damage():
            table = _open(file, wanted, limits)
        if wanted.sheet is not None and table.sheet is None:
            raise InputError("A sheet was named, but this file is no workbook. Leave `sheet` out.")
        yield replace(table, chunks=_guarded(table.chunks, len(table.header), limits))


def _open(file: BinaryIO, wanted: Wanted, limits: Limits) -> Table:
    if file.read(2) == b"\x1f\x8b":
        file.seek(0)
        stream, file = gzip.GzipFile(fileobj=file), io.BytesIO()
        while block := stream.read(2**22):
            limits.check_unpacked(file.tell() + file.write(block))
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    start = file.read(4096)
    file.seek(0)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("This is an old or password-protected workbook. Save it as xlsx or CSV.")
    if start.startswith(b"PAR1"):
        return _read_parquet(file, limits)
    if _JSON_START.match(start.translate(None, _ENCODING_MARKS)):
        limits.check_unpacked(size)
        return read_records(file.read(), limits)
    if start.startswith(b"PK\x03\x04"):
        table = read_workbook(file, wanted, limits)
    else:
        table = read_delimited(lines_of(file, limits), size, wanted)
    return replace(table, chunks=map(without_empty_rows, table.chunks))


def _read_parquet(file: BinaryIO, limits: Limits) -> Table:
    scan = pl.scan_parquet(file)
    header = scan.collect_schema().names()
    rows = scan.select(pl.len()).collect().item()
    limits.check_cells(rows, len(header))
    step = chunk_rows(len(header))
    # Few, large slices: each one decodes every row group that it touches.
    slices = (scan.slice(start, 8 * step).collect() for start in range(0, rows, 8 * step))
    return typed_table(header, (part for each in slices for part in each.iter_slices(step)), rows)


def _guarded(chunks: Iterator[pl.DataFrame], width: int, limits: Limits) -> Iterator[pl.DataFrame]:
    rows = 0
    with _explaining_damage():
        for chunk in chunks:
            rows += len(chunk)
            limits.check_cells(rows, width)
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
