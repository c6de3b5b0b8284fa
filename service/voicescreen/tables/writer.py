"""Writing tables in which users' text can never become a spreadsheet formula."""

import io
import shutil
import tempfile
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from voicescreen.common.files import replacing
from voicescreen.errors import InputError, TooLargeError
from voicescreen.tables.formulas import defused

Append = Callable[[pl.DataFrame], None]

_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")
_EXCEL_ROWS = 2**20
_DATES = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss"}
_PROSE = ("topic", "meaning")
_WIDTHS = {"error": 24, "model": 24, "notice": 38, "topic": 26, "meaning": 100}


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
            # Into memory first: a zip file that meets a full disk complains again when collected.
            with workbook_writer(content := io.BytesIO(), sheets, drafts[0].parent) as receivers:
                yield receivers
            drafts[0].write_bytes(content.getbuffer())
        elif suffix == ".parquet":
            yield [stack.enter_context(_parquet_writer(draft)) for draft in drafts]
        else:
            separator = "\t" if suffix == ".tsv" else ","
            files = [stack.enter_context(each.open("wb")) for each in drafts]
            yield [stack.enter_context(_behind(csv_writer(file, separator))) for file in files]


@contextmanager
def _behind(append: Append) -> Iterator[Append]:
    """Write each frame while the next is being made."""
    writing: list[Future[None]] = []

    def start(frame: pl.DataFrame) -> None:
        writing.append(thread.submit(append, frame))
        if len(writing) > 1:
            writing.pop(0).result()

    with ThreadPoolExecutor(1) as thread:
        yield start
        for each in writing:
            each.result()


def csv_writer(file: BinaryIO, separator: str = ",") -> Append:
    def append(frame: pl.DataFrame) -> None:
        header = [pl.DataFrame([frame.columns], orient="row")] if file.tell() == 0 else []
        for part in (*header, frame):
            defused(part).write_csv(file, include_header=False, separator=separator)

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
def workbook_writer(
    file: BinaryIO, sheets: Sequence[str], scratch: Path | None = None
) -> Iterator[list[Append]]:
    """Rows wait in the folder `scratch` or, without one, never touch the disk."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    waiting = {"constant_memory": True, "tmpdir": str(scratch)} if scratch else {"in_memory": True}
    book = Workbook(file, {"use_zip64": True, **waiting})
    book.set_properties({"created": datetime(2000, 1, 1)})  # the same results, the same bytes
    styles = book.add_format({"bold": True}), book.add_format({"text_wrap": True, "valign": "top"})
    dates = {kind: book.add_format({"num_format": shown}) for kind, shown in _DATES.items()}
    yield [_sheet_writer(book.add_worksheet(name), *styles, dates) for name in sheets]
    try:
        book.close()
    except FileCreateError as error:
        traceback.clear_frames(error.args[0].__traceback__)  # its zip file must go before `file`
        raise error.args[0] from None


def _sheet_writer(sheet: Any, heading: Any, prose: Any, dates: dict[Any, Any]) -> Append:
    written = 0

    def append(frame: pl.DataFrame) -> None:
        nonlocal written
        if not written:
            sheet.freeze_panes(1, 0)
            for place, name in enumerate(frame.columns):
                width = _WIDTHS.get(
                    name, max(len(name) + 3, 11 if frame[name].dtype.is_numeric() else 20)
                )
                sheet.set_column(place, place, width, prose if name in _PROSE else None)
                sheet.write_string(0, place, name, heading)
            written = 1
        if written + len(frame) > _EXCEL_ROWS:
            raise TooLargeError(f"A sheet holds {_EXCEL_ROWS:,} rows. Write CSV or Parquet.")
        # By the column's type, so that text is never taken for a formula, a number or a link.
        kinds = {pl.String: sheet.write_string, pl.Boolean: sheet.write_boolean}
        kinds |= {kind: partial(sheet.write_datetime, cell_format=dates[kind]) for kind in dates}
        writers = [kinds.get(type(dtype), sheet.write_number) for dtype in frame.dtypes]
        for cells in frame.iter_rows():
            for place, cell in enumerate(cells):
                if cell is not None:
                    writers[place](written, place, cell)
            written += 1

    return append
