"""Where a cohort comes from: a table of measures, or recordings that are measured now."""

import hashlib
from dataclasses import replace
from pathlib import Path

from voicescreen.audio.files import is_audio
from voicescreen.collection import Listing, Naming, list_recordings, measure_listing
from voicescreen.collection.sheets import PATH
from voicescreen.common.files import read_whole
from voicescreen.common.text import name_key, quoted
from voicescreen.errors import InputError
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.tables import Wanted, read_table
from voicescreen.tables.table import Limits, list_columns
from voicescreen.tables.writer import as_csv
from voicescreen_training.cohort.contents import Columns
from voicescreen_training.cohort.sheet import Sheet

MAX_ROWS = 100_000


def open_source(
    path: Path, columns: Columns, naming: Naming, model: LoadedModel | None
) -> tuple[Sheet, str]:
    """The table, and its hash."""
    roles = [name for name in (columns.speaker, columns.label) if name]
    measures = model.inputs.keys if model else frozenset()
    wanted = Wanted(measures.union(map(name_key, roles)), measures)
    if path.is_dir():
        listing = list_recordings([path], naming)
    elif is_audio(path):
        raise InputError(f"{path} is one recording. Name a folder of them, or a table.")
    else:
        content = read_whole(path)  # once, since a pipe has no second reading
        sheet, sha256 = _table(content, replace(wanted, sheet=naming.manifest_sheet))
        if not _is_manifest(sheet, model):
            if naming.names or naming.people:
                raise InputError(
                    f"--names and --people are for recordings, and {path} is a table. "
                    "Give them to `voicescreen measure`, or name the folder of recordings here."
                )
            return sheet, sha256
        listing = Listing.of_manifest(content, path.parent, sheet.table.sheet).named(naming)

    task = model.audio_task().name if model else columns.task
    for name in (*roles, *columns.covariates, columns.site or PATH):  # before the long wait
        if not listing.will_have(name):
            raise InputError(
                f"There is no column {quoted(name)}. {list_columns(listing.columns.columns)} Add "
                "columns from the files' names, as in --names '{speaker}_*', or with --people."
            )
    return _table(as_csv(measure_listing(listing, task, columns.jobs)[0]), wanted)


def _table(content: bytes, wanted: Wanted) -> tuple[Sheet, str]:
    limits = Limits(MAX_ROWS, remedy="Keep fewer recordings of each speaker.")
    with read_table(content, wanted, limits) as table:
        return Sheet.of(table), hashlib.sha256(content).hexdigest()


def _is_manifest(sheet: Sheet, model: LoadedModel | None) -> bool:
    keys = {*map(name_key, sheet.names)}
    has_measures = keys & model.inputs.keys if model else (sheet.numbers % 1 > 0).any()
    return sheet.table.find(PATH) is not None and not has_measures
