"""Writing tables in which users' text can never become a spreadsheet formula."""

import io
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from voicescreen.common.files import replacing
from voicescreen.errors import InputError, TooLargeError
from voicescreen.tables.formulas import defused

Append = Callable[[pl.DataFrame], None]

_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")
_EXCEL_ROWS = 2**20


def output_paths(path: Path, sheets: Sequence[str]) -> list[Path]:
    """A workbook holds every sheet. Otherwise later sheets go beside it, as out.speakers.csv."""
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES:
        raise InputError(f"Cannot tell the format of {path}. End it with {', '.join(_SUFFIXES)}.")
    beside = [path.with_name(f"{path.stem}.{sheet}{path.suffix}") for sheet in sheets[1:]]
    return [path] if suffix == ".xlsx" else [path, *beside]


@contextmanager
def writing_tables(path: Path, sheets: Sequence[str]) -> Iterator[list[Append]]:
    """Yield a function for each sheet that appends a frame. Files appear once all is written."""
    suffix = path.suffix.lower()
    with ExitStack() as stack:
        drafts = [stack.enter_context(replacing(each)) for each in output_paths(path, sheets)]
        if suffix == ".xlsx":
            book = stack.enter_context(_workbook(drafts[0]))
            yield [_sheet_writer(book.add_worksheet(sheet)) for sheet in sheets]
        elif suffix == ".parquet":
            yield [stack.enter_context(_parquet_writer(draft)) for draft in drafts]
        else:
            separator = "\t" if suffix == ".tsv" else ","
            yield [csv_writer(stack.enter_context(each.open("wb")), separator) for each in drafts]


def csv_writer(file: BinaryIO, separator: str = ",") -> Append:
    def append(frame: pl.DataFrame) -> None:
        safe, is_first = frame.with_columns(defused(pl.col(pl.String))), file.tell() == 0
        if is_first:
            safe.columns = [*pl.select(defused(pl.lit(pl.Series(frame.columns)))).to_series()]
        safe.write_csv(file, include_header=is_first, separator=separator)

    return append


def as_csv(frame: pl.DataFrame) -> bytes:
    file = io.BytesIO()
    csv_writer(file)(frame)
    return file.getvalue()


@contextmanager
def _parquet_writer(path: Path) -> Iterator[Append]:
    """Parquet cannot be appended to, so parts wait on disk and are streamed into one file."""
    folder = Path(tempfile.mkdtemp(dir=path.parent))
    parts: list[Path] = []

    def append(frame: pl.DataFrame) -> None:
        parts.append(folder / f"{len(parts)}.arrow")
        frame.write_ipc(parts[-1])

    yield append
    try:
        pl.scan_ipc(parts, glob=False).sink_parquet(
            path, compression="snappy", row_group_size=2**15
        )
    except pl.exceptions.ComputeError as error:  # how it reports a full disk
        raise OSError(str(error).partition("\n")[0]) from None
    shutil.rmtree(folder)


@contextmanager
def _workbook(path: Path) -> Iterator[Any]:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    # Into memory first: a zip file that meets a full disk complains again when it is collected.
    content = io.BytesIO()
    book = Workbook(
        content,
        {
            "constant_memory": True,
            "strings_to_formulas": False,
            "strings_to_urls": False,
            "tmpdir": str(path.parent),
            "use_zip64": True,
        },
    )
    yield book
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None
    path.write_bytes(content.getbuffer())


def _sheet_writer(sheet: Any) -> Append:
    written = 0
    # Without this, text in braces such as {=A1} would still be written as an array formula.
    sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))

    def append(frame: pl.DataFrame) -> None:
        nonlocal written
        if not written:
            sheet.freeze_panes(1, 0)
            for place, name in enumerate(frame.columns):
                sheet.set_column(place, place, 20 if name in ("id", "speaker") else len(name) + 4)
            sheet.write_row(0, 0, frame.columns)
            written = 1
        if written + len(frame) > _EXCEL_ROWS:
            raise TooLargeError(f"A sheet holds {_EXCEL_ROWS:,} rows. Write CSV or Parquet.")
        for cells in frame.iter_rows():
            sheet.write_row(written, 0, cells)
            written += 1

    return append
