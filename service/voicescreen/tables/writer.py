"""Writing tables in which users' text can never become a spreadsheet formula."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl
from xlsxturbo import dfs_to_xlsx

from voicescreen.common.files import replacing, without_dates
from voicescreen.errors import InputError
from voicescreen.tables.formulas import defused

Append = Callable[[pl.DataFrame], object]
Write = Callable[[bytes | memoryview], object]

_WIDTHS = {"error": 24, "model": 24, "notice": 38, "topic": 26, "meaning": 160}
_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")


def output_paths(path: Path, sheets: Sequence[str]) -> list[Path]:
    """A workbook holds every sheet. Otherwise later sheets go beside it, as out.speakers.csv."""
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES:
        raise InputError(f"Cannot tell the format of {path}. End it with {', '.join(_SUFFIXES)}.")
    beside = [path.with_name(f"{path.stem}.{sheet}{path.suffix}") for sheet in sheets[1:]]
    return [path] if suffix == ".xlsx" else [path, *beside]


@contextmanager
def writing_table(path: Path) -> Iterator[Append]:
    """Yield a function that appends a frame. The file appears once all is written."""
    suffix = path.suffix.lower()
    with replacing(path) as draft, ExitStack() as stack:
        if suffix == ".parquet":
            yield stack.enter_context(_parquet_writer(draft))
        else:
            separator = "\t" if suffix == ".tsv" else ","
            yield csv_writer(stack.enter_context(draft.open("wb")), separator)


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


def as_workbook(frames: dict[str, pl.DataFrame], on_disk: bool = False) -> bytes:
    """Rows that wait `on_disk` take far less memory, but the service may store nothing."""
    sheets: list[Any] = []
    for name, frame in frames.items():
        widths = dict(enumerate(_WIDTHS.get(e, max(len(e) + 3, 14)) for e in frame.columns))
        sheets.append((frame, name, {"column_widths": widths, "header_format": {"bold": True}}))
    file = io.BytesIO()
    dfs_to_xlsx(sheets, file, freeze_panes=True, constant_memory=on_disk, compression_level=1)
    return without_dates(file, "docProps/core.xml")  # the same results, the same bytes


@contextmanager
def _parquet_writer(path: Path) -> Iterator[Append]:
    """Parquet cannot be appended to, so parts wait beside the draft and are streamed into it."""
    parts: list[Path] = []

    def append(frame: pl.DataFrame) -> None:
        parts.append(path.with_name(f"{len(parts)}.arrow"))
        frame.write_ipc(parts[-1])

    yield append
    pl.scan_ipc(parts, glob=False).sink_parquet(path, compression="snappy", row_group_size=2**15)
