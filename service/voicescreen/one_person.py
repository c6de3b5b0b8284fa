"""One person's audio files, as HTTP and Python take them."""

from collections.abc import Sequence

import polars as pl

from voicescreen.audio import outcome_of
from voicescreen.results import Options
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.study.audio import audio_rows, task_wanted
from voicescreen.study.rows import Rows


def one_persons_rows(
    models: Sequence[LoadedModel],
    files: Sequence[tuple[str, bytes]],
    person: str,
    options: Options,
    with_timeline: bool,
) -> tuple[LoadedModel, Rows]:
    """`files` holds names and contents."""
    task, whose = task_wanted(models), pl.DataFrame({"id": [name for name, _ in files]})
    whose = whose.with_columns(speaker=pl.lit(person), language=pl.lit(None, pl.String))
    outcomes = [outcome_of(data, task) for _, data in files]
    return audio_rows(models, whose, outcomes, options, with_timeline)
