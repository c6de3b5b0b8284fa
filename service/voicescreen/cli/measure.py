"""`voicescreen measure`: from audio files, folders and manifests to a table."""

import sys
from pathlib import Path

import polars as pl

from voicescreen.collection import Naming, list_recordings, measure_listing
from voicescreen.collection.textgrids import write_textgrids
from voicescreen.common.files import protect_inputs, replacing
from voicescreen.common.terminal import tell
from voicescreen.errors import InputError
from voicescreen.tables.writer import as_csv, as_workbook, output_paths, writing_table

_SHEETS = ["measures"]


def measure_sources(
    sources: list[Path],
    naming: Naming,
    output: Path | None,
    textgrids: Path | None,
    task: str | None,
    jobs: int,
) -> int:
    """Write a row for each recording, and return how many were refused."""
    listing = list_recordings(sources, naming)
    inputs = [*sources, *listing.files, *filter(None, [naming.people])]
    protect_inputs(inputs, output_paths(output, _SHEETS) if output else [])
    table, outcomes = measure_listing(listing, task, jobs)
    refused = sum(isinstance(each, InputError) for each in outcomes)
    if textgrids:
        write_textgrids(textgrids, listing.files, outcomes)
    if output:
        _write(table, output)
        tell(f"Measured {len(table) - refused:,} of {len(table):,} recordings. Wrote {output}.")
    else:
        sys.stdout.buffer.write(as_csv(table))
    return refused


def _write(table: pl.DataFrame, path: Path) -> None:
    if path.suffix.lower() == ".xlsx":
        with replacing(path) as draft:
            draft.write_bytes(as_workbook({_SHEETS[0]: table}))
    else:
        with writing_table(path) as append:
            append(table)
