"""`voicescreen measure`: from audio files, folders and manifests to a table."""

import sys
from pathlib import Path

from voicescreen.collection import Naming, list_recordings, measure_listing
from voicescreen.collection.textgrids import write_textgrids
from voicescreen.common.files import protect_inputs
from voicescreen.common.terminal import tell
from voicescreen.errors import InputError
from voicescreen.tables.writer import as_csv, output_paths, writing_tables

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
        with writing_tables(output, _SHEETS) as [append]:
            append(table)
        tell(f"Measured {len(table) - refused:,} of {len(table):,} recordings. Wrote {output}.")
    else:
        sys.stdout.buffer.write(as_csv(table))
    return refused
