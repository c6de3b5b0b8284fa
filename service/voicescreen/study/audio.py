"""Recordings of one speaker as rows for an audio model."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl

from voicescreen import audio
from voicescreen.errors import InputError, Problem, TooLargeError
from voicescreen.scoring.inputs import MAX_ID_LENGTH
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.study.rows import Rows

SPEAKER = "speaker"
_APART = "Each task has its own model, so screen one task at a time."


def measure_rows(
    models: Mapping[str, LoadedModel], files: Iterable[tuple[str, bytes]]
) -> tuple[LoadedModel, Rows]:
    """Measure named recordings, and choose their model from `models`, which are by task.

    Raises `InputError`, with each one's advice, if none is usable.
    """
    wanted = next(iter(models)) if len(models) == 1 else None
    names: list[str] = []
    measures: list[dict[str, float]] = []
    problems: dict[int, list[Problem]] = {}
    names_by_task = defaultdict(list)
    for place, (name, data) in enumerate(files):
        names.append(name[-MAX_ID_LENGTH:])
        try:
            heard = audio.hear(data, wanted)
        except InputError as error:
            measures.append({})
            problems[place] = error.problems
        else:
            measures.append(heard.measures)
            names_by_task[heard.task].append(names[-1])
    _need_one_usable(names, problems)

    task = audio.one_task(names_by_task, _APART)
    model = models[task.name]
    values = np.array(
        [[each.get(name, np.nan) for name in model.inputs.names] for each in measures]
    )
    problems = model.inputs.check(values) | problems
    _need_one_usable(names, problems)
    layout = pl.Struct({measure.name: pl.Float64 for measure in task.measures})
    labels = {
        "row": range(1, len(names) + 1),
        "id": names,
        "speaker": [SPEAKER] * len(names),
        "measures": pl.Series([each or None for each in measures], dtype=layout),
    }
    return model, Rows(pl.DataFrame(labels), pl.Series(names), values, problems)


def _need_one_usable(names: list[str], problems: dict[int, list[Problem]]) -> None:
    if len(problems) == len(names):
        named = [
            Problem(each.code, f"{names[place]}: {each.message}", "file", {"cause": each.message})
            for place in sorted(problems)
            for each in problems[place]
        ]
        too_large = all(each.code == TooLargeError.code for each in named)
        raise (TooLargeError if too_large else InputError).of(named)
