"""What worker processes run. Each job imports what it needs, so the server itself never does."""

import io
from collections.abc import Iterable
from typing import TYPE_CHECKING

import orjson

from voicescreen.results import BatchOptions, Options
from voicescreen.scoring.loaded_model import LoadedModel, Recording
from voicescreen.scoring.tally import Tally

if TYPE_CHECKING:
    from voicescreen.study.rows import Rows

COMMAND_LINE = "Split it, or use `voicescreen screen` on the command line."

Upload = tuple[str, bytes]
Outcome = tuple[bytes, Tally]


def screen_recording(model: LoadedModel, recording: Recording, options: Options) -> Outcome:
    answer, tally = model.answer_one(recording, options)
    return orjson.dumps(answer), tally


def screen_table(
    model: LoadedModel, data: bytes, options: BatchOptions, as_csv: bool, rows: int, unpacked: int
) -> Outcome:
    from voicescreen.study.rows import header_keys, read_rows
    from voicescreen.tables import read_table
    from voicescreen.tables.table import Limits

    wanted = header_keys(model.inputs, options.speaker)
    with read_table(data, wanted, Limits(rows, unpacked, COMMAND_LINE)) as table:
        # All of it is read first, so that too long a table is refused before any work is done.
        table.chunks = iter(list(table.chunks))
        return _screen(model, read_rows(table, model.inputs, options.speaker), options, as_csv)


def screen_audio(
    models: dict[str, LoadedModel], files: list[Upload], options: BatchOptions, as_csv: bool
) -> Outcome:
    from voicescreen.study.audio import measure_rows

    model, rows = measure_rows(models, files)
    return _screen(model, [rows], options, as_csv)


def _screen(
    model: LoadedModel, blocks: Iterable["Rows"], options: BatchOptions, as_csv: bool
) -> Outcome:
    from voicescreen.study.document import JsonSink
    from voicescreen.study.flat import FlatSink
    from voicescreen.study.run import screen_study
    from voicescreen.tables.writer import csv_writer

    body = io.BytesIO()
    sink = (
        FlatSink(model, options, {options.level: csv_writer(body)})
        if as_csv
        else JsonSink(model, options, body.write)
    )
    tally = screen_study(model, blocks, options, [sink])
    return body.getvalue(), tally
