"""Where a cohort comes from: a table of measures, or recordings that are measured now."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path

from voicescreen.audio.files import is_audio
from voicescreen.collection import Listing, Naming, list_recordings, measure_listing
from voicescreen.collection.sheets import MEASURED_KEYS, PATH, column_called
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


@dataclass(frozen=True)
class Audio:
    """Which sheet to read, and how to take a cohort from recordings."""

    naming: Naming = field(default_factory=Naming)
    task: str | None = None
    jobs: int = -1


def open_source(
    path: Path, columns: Columns, audio: Audio, model: LoadedModel | None
) -> tuple[Sheet, str]:
    """The table, and its hash."""
    roles = [name for name in (columns.speaker, columns.label) if name]
    wanted = Wanted(model.inputs.keys if model else frozenset(), frozenset(map(name_key, roles)))
    if path.is_dir():
        listing = list_recordings([path], audio.naming)
    elif is_audio(path):
        raise InputError(f"{path} is one recording. Name a folder of them, or a table.")
    else:
        content = read_whole(path)  # once, since a pipe has no second reading
        sheet, sha256 = _table(content, replace(wanted, sheet=audio.naming.manifest_sheet))
        if not (model and _is_manifest(sheet, model)):
            if audio.naming.names or audio.naming.people:
                raise InputError(
                    f"--names and --people are for recordings, and {path} is a table. "
                    "Give them to `voicescreen measure`, or name the folder of recordings here."
                )
            return sheet, sha256
        listing = Listing.of_manifest(content, path.parent, sheet.table.sheet).named(audio.naming)

    task = model.audio_task().name if model else audio.task
    _require_before_measuring(listing, [*roles, *columns.covariates, columns.site or PATH])
    return _table(as_csv(measure_listing(listing, task, audio.jobs)[0]), wanted)


def _table(content: bytes, wanted: Wanted) -> tuple[Sheet, str]:
    limits = Limits(MAX_ROWS, remedy="Keep fewer recordings of each speaker.")
    with read_table(content, wanted, limits) as table:
        return Sheet.of(table), hashlib.sha256(content).hexdigest()


def _is_manifest(sheet: Sheet, model: LoadedModel) -> bool:
    has_measures = not model.inputs.keys.isdisjoint(map(name_key, sheet.names))
    return sheet.table.find(PATH) is not None and not has_measures


def _require_before_measuring(listing: Listing, names: list[str]) -> None:
    for name in names:
        if not column_called(listing.columns, name) and name_key(name) not in MEASURED_KEYS:
            raise InputError(
                f"There is no column {quoted(name)}. {list_columns(listing.columns.columns)} Add "
                "columns from the files' names, as in --names '{speaker}_*', or with --people."
            )
