"""Measuring many recordings, in parallel."""

from dataclasses import asdict
from pathlib import Path

import polars as pl

from voicescreen import audio
from voicescreen.audio import Measured, Outcome
from voicescreen.audio.equipment import EQUIPMENT_COLUMNS
from voicescreen.audio.files import read_audio
from voicescreen.audio.quality import REFUSAL_FIELDS, VOICES_FIELD
from voicescreen.audio.takes import without_repeats
from voicescreen.collection.listing import Listing
from voicescreen.common.files import path_text
from voicescreen.common.parallel import run_parallel
from voicescreen.common.terminal import tell
from voicescreen.errors import InputError, Problem
from voicescreen.scoring.inputs import EXTRACTOR_FIELD
from voicescreen.tables.people import SPEAKER, speakers_in

_SERIAL_FILES = 16  # fewer are done before worker processes would have started
_APART = "A table holds one task, so nothing was written. Run this again with {}."


def hear_files(files: list[Path], task: str | None, jobs: int) -> list[Outcome]:
    jobs = 1 if len(files) < _SERIAL_FILES else jobs
    outcomes = run_parallel(_hear_file, [(e.absolute(), task) for e in files], "Measuring", jobs)
    causes = (each.quality.why_voices_unchecked for each in outcomes if isinstance(each, Measured))
    if why := next(filter(None, causes), None):
        tell(f"Nothing listened for a second voice, so these readings get no call. {why}")
    return outcomes


def measure_listing(
    listing: Listing, task: str | None, jobs: int
) -> tuple[pl.DataFrame, list[Outcome]]:
    """A row and an outcome for each file. One that is refused keeps its row, with the reason."""
    names, speakers = [*map(path_text, listing.files)], speakers_in(listing.column(SPEAKER))
    outcomes = without_repeats(hear_files(listing.files, task, jobs), names, speakers.to_list())
    if not any(isinstance(each, Measured) for each in outcomes):
        refused = (f"Refused {name}: {each}" for name, each in zip(names, outcomes, strict=True))
        causes = [*refused, "No recording could be measured, so nothing was written."]
        raise InputError.of([Problem("unreadable_audio", each) for each in causes])
    options = " or ".join(f"--task {name}" for name in audio.TASKS)
    task_heard = audio.one_task(outcomes, names, _APART.format(options))
    rows = pl.DataFrame([*map(_row, names, outcomes)], infer_schema_length=None)
    order = [*(each.name for each in task_heard.measures), VOICES_FIELD, *REFUSAL_FIELDS]
    rows = rows.select(*(each for each in order if each in rows), *EQUIPMENT_COLUMNS)
    extractor = pl.lit(task_heard.extractor).alias(EXTRACTOR_FIELD)
    return listing.columns.with_columns(extractor).hstack(rows), outcomes


def _row(name: str, outcome: Outcome) -> dict[str, object]:
    if isinstance(outcome, Measured):
        voices = {VOICES_FIELD: outcome.voices} if outcome.voices else {}
        return outcome.measures | voices | asdict(outcome.equipment)
    tell(f"Refused {name}: {outcome}")
    return dict(zip(REFUSAL_FIELDS, (outcome.problems[0].code, str(outcome)), strict=True))


def _hear_file(file: Path, task: str | None) -> Outcome:
    try:
        return audio.outcome_of(read_audio(file), task)
    except OSError as error:
        message = f"{error.strerror}. Check the path; a manifest's paths start from its own folder."
        return InputError.of([Problem("unreadable_audio", message)])
