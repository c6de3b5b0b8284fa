"""`voicescreen measure`: from audio files, folders and manifests to a table."""

import io
import sys
from collections import defaultdict
from pathlib import Path

import polars as pl

from voicescreen import audio
from voicescreen.audio.files import is_audio, read_audio
from voicescreen.audio.formats import FORMAT_NAMES
from voicescreen.common.files import path_text, protect_inputs
from voicescreen.common.parallel import run_parallel
from voicescreen.common.terminal import tell
from voicescreen.common.text import name_key
from voicescreen.errors import InputError
from voicescreen.scoring.inputs import EXTRACTOR_FIELD
from voicescreen.tables import OVERFLOW, ROW, read_table
from voicescreen.tables.cells import as_text
from voicescreen.tables.writer import csv_writer, output_paths, writing_tables

_PATH = "path"
_SHEETS = ["measures"]
_SERIAL_FILES = 16  # fewer are done before worker processes would have started
_MEASURES = [measure.name for task in audio.TASKS.values() for measure in task.measures]
_RESERVED = {name_key(name) for name in (_PATH, EXTRACTOR_FIELD, *_MEASURES)}
_APART = "A table holds one task, so nothing was written. Run this again with {}."


def measure_sources(sources: list[Path], output: Path | None, task: str | None, jobs: int) -> int:
    """Write a row for each usable recording, and return how many were refused."""
    listed = [_list(source) for source in sources]
    labels = pl.concat([frame for frame, _ in listed], how="diagonal")
    files = [file for _, paths in listed for file in paths]
    protect_inputs([*sources, *files], output_paths(output, _SHEETS) if output else [])

    jobs = 1 if len(files) < _SERIAL_FILES else jobs
    outcomes = run_parallel(_measure_file, [(file, task) for file in files], "Measuring", jobs)
    measures, names_by_task = [], defaultdict(list)
    for file, outcome in zip(files, outcomes, strict=True):
        if isinstance(outcome, str):
            tell(f"Refused {file}: {outcome}")
        else:
            measures.append(outcome.measures)
            names_by_task[outcome.task].append(path_text(file))
    if not measures:
        raise InputError("No recording could be measured, so nothing was written.")
    options = " or ".join(f"--task {name}" for name in names_by_task)
    extractor = audio.one_task(names_by_task, _APART.format(options)).extractor
    table = labels.filter([not isinstance(outcome, str) for outcome in outcomes])
    table = table.with_columns(pl.lit(extractor).alias(EXTRACTOR_FIELD)).hstack(
        pl.DataFrame(measures)
    )

    if output:
        with writing_tables(output, _SHEETS) as [append]:
            append(table)
        tell(f"Measured {len(measures):,} of {len(files):,} recordings. Wrote {output}.")
    else:
        text = io.BytesIO()
        csv_writer(text)(table)
        sys.stdout.buffer.write(text.getvalue())
    return len(files) - len(measures)


def _measure_file(file: Path, task: str | None) -> audio.Measured | str:
    try:
        return audio.hear(read_audio(file), task)
    except InputError as error:
        return str(error)
    except OSError as error:
        return f"{error.strerror}. Check the path; a manifest's paths start from its own folder."


def _list(source: Path) -> tuple[pl.DataFrame, list[Path]]:
    """The columns to carry into the table, and the file for each row."""
    if source.is_dir():
        files = _audio_in(source)
    elif is_audio(source):
        files = [source]
    else:
        try:
            return _read_manifest(source)
        except InputError as error:
            raise InputError(
                f"{source} is not audio, so it was read as a manifest. {error}"
            ) from None
    return pl.DataFrame({_PATH: [*map(path_text, files)]}), files


def _audio_in(folder: Path) -> list[Path]:
    found = [
        path
        for path in sorted(folder.rglob("*"))
        if not path.name.startswith(".") and (path.is_symlink() or not path.is_dir())
    ]
    files = [path for path in found if is_audio(path)]
    if others := sorted({*found} - {*files}):
        names = ", ".join(path.name for path in others[:5]) + ", …" * (len(others) > 5)
        tell(
            f"Passed over {len(others):,} in {folder}, being links to folders or not in a known "
            f"audio format: {names}"
        )
    if not files:
        raise InputError(f"{folder} holds no {FORMAT_NAMES} file.")
    return files


def _read_manifest(source: Path) -> tuple[pl.DataFrame, list[Path]]:
    with read_table(source, {_PATH}) as table:
        frame = pl.concat(table.chunks)
    paths = as_text(frame[str(table.require(_PATH))])
    for faulty, cause in (
        (paths.is_null(), "has no path"),
        (frame[OVERFLOW], "has more cells than the header"),
    ):
        if faulty.any():
            raise InputError(f"Row {frame[ROW].filter(faulty)[0]} {cause}. Mend or remove it.")
    carried = {
        name: as_text(frame[str(table.require(name))])
        for name in table.header
        if name_key(name) and name_key(name) not in _RESERVED
    }
    files = [source.parent / path.replace("\\", "/") for path in paths]
    return pl.DataFrame({_PATH: paths, **carried}), files
