"""`voicescreen screen`: from files to the terminal, JSON or a table."""

import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import get_args

import polars as pl
from threadpoolctl import threadpool_limits

from voicescreen.audio.files import is_audio
from voicescreen.cli.display import TerminalSink
from voicescreen.cli.screen_audio import AudioChoices, rows_of_audio
from voicescreen.common.background import in_background
from voicescreen.common.files import path_text, protect_inputs, replacing, rereadable
from voicescreen.common.progress import tracking
from voicescreen.common.terminal import tell
from voicescreen.errors import InputError
from voicescreen.model import load, shipped_audio_models
from voicescreen.results import Level, Options, TableChoices
from voicescreen.scoring.inputs import EXTRACTOR_FIELD
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.scoring.tally import Tally
from voicescreen.study.columns import is_speaker_results
from voicescreen.study.document import JsonSink
from voicescreen.study.flat import FlatSink
from voicescreen.study.reader import StudyReader, wanted_by
from voicescreen.study.rows import Rows
from voicescreen.study.run import Sink, screen_study
from voicescreen.study.workbook import WorkbookSink
from voicescreen.tables import Table, Wanted, read_table
from voicescreen.tables.writer import output_paths, writing_table

_LEVELS = get_args(Level)


class _InFileError(InputError):
    """Its message names the file at fault already."""


def screen_files(
    files: list[Path],
    model_name: str | None,
    choices: TableChoices,
    audio: AudioChoices,
    options: Options,
    as_json: bool,
    output: Path | None,
) -> Tally:
    written = output_paths(output, _LEVELS) if output else []
    protect_inputs(files, written)
    # The products are small, and idle BLAS threads would spin on the cores that others need.
    with threadpool_limits(1), ExitStack() as stack:
        blocks: Iterable[Rows] = []
        if _are_audio(files):
            model, first = rows_of_audio(files, model_name, choices, audio, options, written)
        else:
            audio.refuse_for_tables()
            read = _table_rows(files, model_name, choices, options, is_export=bool(output))
            model, first = next(stack.enter_context(closing(read)))
            blocks = (rows for _, rows in read)
        blocks = chain([first], blocks)
        sinks: list[Sink] = []
        if output and len(written) == 1:
            draft = stack.enter_context(replacing(output))
            sinks.append(WorkbookSink(model, options, draft.write_bytes, on_disk=True))
        elif output:
            _refuse_foreign(written[1], [column.name for column in first.own])
            writers = [stack.enter_context(writing_table(path)) for path in written]
            receivers = [stack.enter_context(in_background(each)) for each in writers]
            sinks.append(FlatSink(model, options, dict(zip(_LEVELS, receivers, strict=True))))
        if as_json:
            sinks.append(JsonSink(model, options, sys.stdout.buffer.write))
        sinks = sinks or [TerminalSink(model, options)]
        # A thread that waits on a full pipe could not be interrupted.
        tally, findings = screen_study(model, blocks, options, sinks, overlap=not as_json)
    if written:
        for sentence in findings.sentences:
            tell(sentence)
        tell(
            f"{tally.outcome}, {tally.rejected:,} rejected"
            f"{' (see the error column)' if tally.rejected else ''}. "
            f"Wrote {' and '.join(map(str, written))}."
        )
    return tally


def _refuse_foreign(path: Path, own: list[str]) -> None:
    """The user never named this file, so it may be replaced only if it is an earlier result."""
    if not path.exists():
        return
    with suppress(InputError), read_table(path, Wanted(frozenset({"speaker"}))) as table:
        if is_speaker_results(table.header, own):
            return
    raise InputError(
        f"The speakers' results would replace {path}, which is no earlier result, or has been "
        "added to. Move that file, or choose another name for the output."
    )


def _are_audio(files: list[Path]) -> bool:
    kinds = {file.is_dir() or is_audio(file): file for file in files}
    if len(kinds) > 1:
        raise InputError(f"{kinds[True]} is audio and {kinds[False]} is not. Screen them apart.")
    return True in kinds


def _table_rows(
    files: list[Path],
    model_name: str | None,
    choices: TableChoices,
    options: Options,
    is_export: bool,
) -> Generator[tuple[LoadedModel, Rows], None, None]:
    """Unless a model is named, the first table chooses it."""
    sources = {file: rereadable(file) for file in files}
    models: list[LoadedModel] = [load(model_name)]

    @contextmanager
    def opened(file: Path) -> Iterator[Table]:
        try:
            with read_table(sources[file], wanted_by(models[0], choices)) as table:
                yield table
        except _InFileError:
            raise
        except InputError as error:
            raise _InFileError(f"{file}: {error}") from None

    carry: dict[str, int] = {}
    model = None
    for number, file in enumerate(files):
        with opened(file) as table:
            if not (number or model_name) and table.find(EXTRACTOR_FIELD) is not None:
                models += shipped_audio_models()
            reader = StudyReader(table, models, choices, options)
            if (model := model or reader.model) is not reader.model:
                raise InputError(
                    f"It is for the model {reader.model.name}, and {files[0]} for {model.name}. "
                    "Screen them apart, or name one model."
                )
            if is_export and not number:
                carry = dict(reader.other_columns)
                for later in files[1:]:  # an export's columns are fixed by its first row
                    with opened(later) as other:
                        carry |= StudyReader(other, [model], choices, options).other_columns
            with tracking(table.chunks, "Screening", table.expected_chunks - 1) as table.chunks:
                for rows in reader.blocks([*carry]):
                    if len(files) > 1:  # a row number alone would be ambiguous
                        reader.source.file = name = path_text(file)
                        rows = replace(rows, labels=rows.labels.with_columns(file=pl.lit(name)))
                    yield reader.model, rows
