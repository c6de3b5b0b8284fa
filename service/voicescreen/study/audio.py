"""Recordings as rows for an audio model."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from voicescreen import audio
from voicescreen.audio import Measured, Outcome
from voicescreen.audio.takes import without_repeats
from voicescreen.errors import InputError, Problem, TooLargeError
from voicescreen.results import Options
from voicescreen.scoring.choice import choose_model
from voicescreen.scoring.inputs import MAX_ID_LENGTH
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.study.reader import doubted, languages_in
from voicescreen.study.rows import Rows

_APART = "Each task has its own model, so screen one task at a time."


def task_wanted(models: Sequence[LoadedModel]) -> str | None:
    """The one task that all the models are for. Raises `InputError` if one takes no audio."""
    tasks = {model.audio_task().name for model in models}
    return tasks.pop() if len(tasks) == 1 else None


def audio_rows(
    models: Sequence[LoadedModel],
    whose: pl.DataFrame,
    outcomes: list[Outcome],
    options: Options,
    with_timeline: bool,
) -> tuple[LoadedModel, Rows]:
    """`whose` has each file's id, speaker and language. Raises `InputError` if none is usable."""
    ids, speakers, languages = whose
    names = [name[-MAX_ID_LENGTH:] for name in ids]
    outcomes = without_repeats(outcomes, names, speakers.to_list())
    problems = {n: each.problems for n, each in enumerate(outcomes) if isinstance(each, InputError)}
    _need_one_usable(names, problems)

    task = audio.one_task(outcomes, names, _APART)
    model = choose_model(models, task.extractor, languages_in(languages, options))
    heard = [each if isinstance(each, Measured) else None for each in outcomes]
    measures = [each.measures if each else {} for each in heard]
    values = np.array([[e.get(name, np.nan) for name in model.inputs.names] for e in measures])
    _need_one_usable(names, problems := model.inputs.check(values) | problems)
    layout = pl.Struct({measure.name: pl.Float64 for measure in task.measures})
    found = pl.Series([each or None for each in measures], dtype=layout)
    labels = {"row": range(1, len(names) + 1), "id": names, "speaker": speakers, "measures": found}
    voices = pl.Series([each and each.voices for each in heard], dtype=pl.String)
    shown = ("quality", "timeline") if with_timeline else ("quality",)
    more = [{name: getattr(each, name, None) for name in shown} for each in heard]
    rows = Rows(pl.DataFrame(labels), values, problems, pl.Series(names), heard=more)
    return model, doubted(rows, model, options, languages, voices)


def _need_one_usable(names: list[str], problems: dict[int, list[Problem]]) -> None:
    if len(problems) == len(names):
        named = []
        for name, each in ((names[n], e) for n in sorted(problems) for e in problems[n]):
            context = {"cause": each.message, **(each.context or {})}
            named.append(Problem(each.code, f"{name}: {each.message}", "file", context))
        too_large = all(each.code == TooLargeError.code for each in named)
        raise (TooLargeError if too_large else InputError).of(named)
