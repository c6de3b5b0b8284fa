"""Recordings of one speaker as rows for an audio model."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from voicescreen import audio
from voicescreen.catalogue import VOWEL
from voicescreen.errors import InputError, Problem, TooLargeError
from voicescreen.scoring.inputs import MAX_ID_LENGTH
from voicescreen.scoring.screener import Screener
from voicescreen.study.rows import Rows

SPEAKER = "speaker"


def measure_rows(screener: Screener, files: Iterable[tuple[str, bytes]]) -> Rows:
    """Measure named recordings. Raises `InputError`, with each one's advice, if none is usable."""
    if refusal := screener.why_not_audio:
        raise InputError(refusal)
    names: list[str] = []
    measures: list[dict[str, float]] = []
    problems: dict[int, list[Problem]] = {}
    for place, (name, data) in enumerate(files):
        names.append(name[-MAX_ID_LENGTH:])
        try:
            measures.append(audio.measure(data))
        except InputError as error:
            measures.append({})
            problems[place] = error.problems

    values = np.array(
        [[each.get(name, np.nan) for name in screener.inputs.names] for each in measures]
    )
    problems = screener.inputs.check(values) | problems
    if len(problems) == len(names):
        named = [
            Problem(each.code, f"{names[place]}: {each.message}", "file")
            for place in sorted(problems)
            for each in problems[place]
        ]
        too_large = all(each.code == TooLargeError.code for each in named)
        raise (TooLargeError if too_large else InputError).of(named)
    layout = pl.Struct({measure.name: pl.Float64 for measure in VOWEL})
    labels = {
        "row": range(1, len(names) + 1),
        "id": names,
        "speaker": [SPEAKER] * len(names),
        "measures": pl.Series([each or None for each in measures], dtype=layout),
    }
    return Rows(pl.DataFrame(labels), values, problems)
