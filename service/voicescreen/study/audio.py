"""Recordings as rows for an audio model."""

from collections.abc import Sequence
from dataclasses import dataclass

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
from voicescreen.tables.cells import no_text

_APART = "Each task has its own model, so screen one task at a time."


@dataclass(frozen=True)
class Takes:
    """Each field has an entry for each file."""

    names: list[str]
    speakers: Sequence[str]
    outcomes: list[Outcome]
    languages: pl.Series | None = None


def task_wanted(models: Sequence[LoadedModel]) -> str | None:
    """The one task that all the models are for. Raises `InputError` if one takes no audio."""
    tasks = {model.audio_task().name for model in models}
    return tasks.pop() if len(tasks) == 1 else None


def audio_rows(
    models: Sequence[LoadedModel], takes: Takes, options: Options, with_timeline: bool
) -> tuple[LoadedModel, Rows]:
    """Choose the model too. Raises `InputError`, with each file's advice, if none is usable."""
    names = [name[-MAX_ID_LENGTH:] for name in takes.names]
    outcomes = without_repeats(takes.outcomes, names, takes.speakers)
    problems = {n: each.problems for n, each in enumerate(outcomes) if isinstance(each, InputError)}
    _need_one_usable(names, problems)

    task = audio.one_task(outcomes, names, _APART)
    languages = no_text(len(names)) if takes.languages is None else takes.languages
    model = choose_model(models, task.extractor, languages_in(languages, options))
    heard = [each if isinstance(each, Measured) else None for each in outcomes]
    measures = [each.measures if each else {} for each in heard]
    values = np.array(
        [[each.get(name, np.nan) for name in model.inputs.names] for each in measures]
    )
    problems = model.inputs.check(values) | problems
    _need_one_usable(names, problems)
    layout = pl.Struct({measure.name: pl.Float64 for measure in task.measures})
    labels = {
        "row": range(1, len(names) + 1),
        "id": names,
        "speaker": takes.speakers,
        "measures": pl.Series([each or None for each in measures], dtype=layout),
    }
    voices = pl.Series([each and each.voices for each in heard], dtype=pl.String)
    shown = ("quality", "timeline") if with_timeline else ("quality",)
    more = [{name: getattr(each, name, None) for name in shown} for each in heard]
    rows = Rows(pl.DataFrame(labels), pl.Series(names), values, problems, heard=more)
    return model, doubted(rows, model, options, languages, voices)


def _need_one_usable(names: list[str], problems: dict[int, list[Problem]]) -> None:
    if len(problems) == len(names):
        named = [
            Problem(
                each.code,
                f"{names[place]}: {each.message}",
                "file",
                {"cause": each.message, **(each.context or {})},
            )
            for place in sorted(problems)
            for each in problems[place]
        ]
        too_large = all(each.code == TooLargeError.code for each in named)
        raise (TooLargeError if too_large else InputError).of(named)
