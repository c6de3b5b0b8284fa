"""What worker processes run. Each job imports what it needs, so the server itself never does."""

import io
import wave
from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum
from math import isfinite
from typing import TYPE_CHECKING, BinaryIO, NamedTuple
from urllib.parse import quote

import numpy as np
import orjson

from voicescreen.audio import load_libraries, outcome_of, segmentation
from voicescreen.audio.quality import REFUSAL_FIELDS
from voicescreen.errors import InputError, NotInstalledError, Problem
from voicescreen.http.queries import AudioQuery, BatchQuery, StudyQuery
from voicescreen.results import Options, Pasted, Sheet, TableChoices
from voicescreen.scoring.loaded_model import LoadedModel, Recording
from voicescreen.scoring.tally import Tally

if TYPE_CHECKING:
    from voicescreen.study.findings import Findings
    from voicescreen.study.rows import Rows

COMMAND_LINE = "Split it, or use `voicescreen screen` on the command line."
_ONE_ROW = "Give one, or screen them all as a table."
_PASTED_ROWS, _PASTED_BYTES = 10_000, 2**24

Upload = tuple[str, bytes]


class Form(StrEnum):
    JSON = "application/json"
    CSV = "text/csv"
    WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class Outcome(NamedTuple):
    tally: Tally
    headers: dict[str, str]


def why_no_audio() -> str | None:
    try:
        load_libraries()
    except NotInstalledError as error:
        return str(error)
    return None


def warm_up(models: list[LoadedModel]) -> str | None:
    """Do once what the first request would wait for. Returns why there is no audio, if so."""
    for model in models:
        example = orjson.dumps([*model.spec.examples.values()])
        with suppress(InputError):
            screen_table(
                io.BytesIO(), [model], example, BatchQuery(), Form.JSON, _PASTED_ROWS, _PASTED_BYTES
            )
    if not (why := why_no_audio()):
        seconds = 30 if segmentation.is_at_hand() else 3  # a brief one needs no download
        with wave.open(sound := io.BytesIO(), "wb") as file:
            file.setparams((1, 2, 16_000, 0, "NONE", ""))
            file.writeframes(np.arange(0, 12_000, 100, dtype="<i2").tobytes() * 133 * seconds)
        outcome_of(sound.getvalue(), None)
    return why


def screen_recording(
    body: BinaryIO, model: LoadedModel, recording: Recording, options: Options
) -> Outcome:
    tally = Tally(model.name)
    body.write(orjson.dumps(model.answer_one(recording, options, tally)))
    return Outcome(tally, {})


def screen_table(
    body: BinaryIO,
    models: list[LoadedModel],
    data: bytes,
    options: BatchQuery,
    form: Form,
    rows: int,
    unpacked: int,
) -> Outcome:
    from voicescreen.study.reader import StudyReader, wanted_by
    from voicescreen.tables import read_table
    from voicescreen.tables.table import Limits

    limits = Limits(rows, unpacked, COMMAND_LINE)
    with read_table(data, wanted_by(models[0], options), limits) as table:
        # All of it is read first, so that too long a table is refused before any work is done.
        table.chunks = iter(list(table.chunks))
        reader = StudyReader(table, models, options, options)
        carry = [] if form == Form.JSON else [*reader.other_columns]
        return _screen(body, reader.model, reader.blocks(carry), options, form)


def read_pasted(model: LoadedModel, data: bytes) -> Pasted:
    from voicescreen.study.reader import StudyReader, wanted_by
    from voicescreen.tables import read_table
    from voicescreen.tables.cells import text_at
    from voicescreen.tables.table import Limits

    choices, limits = TableChoices(), Limits(_PASTED_ROWS, _PASTED_BYTES, _ONE_ROW)
    with read_table(data, wanted_by(model, choices), limits) as table:
        reader = StudyReader(table, [model], choices, Options())
        if len(table.first) > 1 or next(table.chunks, None) is not None:
            raise InputError.of(
                [Problem("several_recordings", f"This holds several recordings. {_ONE_ROW}")]
            )
    rows = reader.checker.check(table.first)
    # A faulty measure can be mended in a form. A faulty row cannot.
    if faults := [
        each for each in rows.problems.get(0, []) if each.field in (None, *REFUSAL_FIELDS)
    ]:
        raise InputError(" ".join(each.message for each in faults))
    measures = {
        model.inputs.names[place]: number if isfinite(number := rows.values[0, place]) else text
        for place, column in reader.checker.found.items()
        if (text := text_at(table.first, column)[0]) is not None
    }
    return Pasted(id=rows.labels["id"][0] or rows.labels["speaker"][0], measures=measures)


def read_sheet(data: bytes, sheet: str | None) -> Sheet:
    from voicescreen.collection.people import HEADER_WORDS
    from voicescreen.collection.sheets import read_columns
    from voicescreen.tables.table import Limits

    limits = Limits(_PASTED_ROWS, _PASTED_BYTES, "Give one day's list at a time.")
    people = read_columns(data, HEADER_WORDS | {"group"}, sheet, limits)
    return Sheet(columns=people.columns, rows=[*map(list, people.iter_rows())])


def screen_audio(
    body: BinaryIO, models: list[LoadedModel], files: list[Upload], options: AudioQuery, form: Form
) -> Outcome:
    from voicescreen.one_person import one_persons_rows

    model, rows = one_persons_rows(models, files, options.person, options, options.timeline)
    return _screen(body, model, [rows], options, form)


def _screen(
    body: BinaryIO, model: LoadedModel, blocks: Iterable["Rows"], options: StudyQuery, form: Form
) -> Outcome:
    from voicescreen.study.document import JsonSink
    from voicescreen.study.flat import FlatSink
    from voicescreen.study.run import Sink, screen_study
    from voicescreen.study.workbook import WorkbookSink
    from voicescreen.tables.writer import csv_writer

    sink: Sink = JsonSink(model, options, body.write)
    if form == Form.CSV:
        sink = FlatSink(model, options, {options.level: csv_writer(body)})
    elif form == Form.WORKBOOK:
        sink = WorkbookSink(model, options, body.write, on_disk=False)
    tally, findings = screen_study(model, blocks, options, [sink])
    headers = {} if form == Form.JSON else _as_headers(findings, form)
    return Outcome(tally, headers)


def _as_headers(findings: "Findings", form: Form) -> dict[str, str]:
    """What JSON says beside the results. Percent-encoding keeps users' text from acting."""
    said = {"X-Warnings": ",".join(each.code for each in findings.warnings)}
    suffix = "csv" if form == Form.CSV else "xlsx"
    said["Content-Disposition"] = f'attachment; filename="results.{suffix}"'
    for source in findings.sources:
        used = {"X-Sheet": source.sheet, "X-Id-Column": source.id_column}
        used |= {"X-Speaker-Column": source.speaker_column}
        said |= {name: quote(text[:200]) for name, text in used.items() if text}
    return {name: text for name, text in said.items() if text}
