"""Measuring many recordings, in parallel."""

from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

import polars as pl

from voicescreen import audio
from voicescreen.audio.files import read_audio
from voicescreen.collection.listing import Listing
from voicescreen.common.files import path_text
from voicescreen.common.parallel import run_parallel
from voicescreen.common.terminal import tell
from voicescreen.errors import InputError
from voicescreen.scoring.inputs import EXTRACTOR_FIELD

_SERIAL_FILES = 16  # fewer are done before worker processes would have started
_APART = "A table holds one task, so nothing was written. Run this again with {}."


def measure_listing(listing: Listing, task: str | None, jobs: int) -> pl.DataFrame:
    """A row for each usable recording. The others are named on standard error."""
    files = listing.files
    jobs = 1 if len(files) < _SERIAL_FILES else jobs
    outcomes = run_parallel(_measure_file, [(file, task) for file in files], "Measuring", jobs)
    rows, names_by_task = [], defaultdict(list)
    for file, outcome in zip(files, outcomes, strict=True):
        if isinstance(outcome, str):
            tell(f"Refused {file}: {outcome}")
        else:
            rows.append(outcome.measures | asdict(outcome.equipment))
            names_by_task[outcome.task].append(path_text(file))
    if not rows:
        raise InputError("No recording could be measured, so nothing was written.")
    options = " or ".join(f"--task {name}" for name in names_by_task)
    extractor = audio.one_task(names_by_task, _APART.format(options)).extractor
    usable = listing.columns.filter([not isinstance(outcome, str) for outcome in outcomes])
    return usable.with_columns(pl.lit(extractor).alias(EXTRACTOR_FIELD)).hstack(pl.DataFrame(rows))


def _measure_file(file: Path, task: str | None) -> audio.Measured | str:
    try:
        return audio.hear(read_audio(file), task)
    except InputError as error:
        return str(error)
    except OSError as error:
        return f"{error.strerror}. Check the path; a manifest's paths start from its own folder."
