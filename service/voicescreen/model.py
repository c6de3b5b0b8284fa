"""The Python interface."""

import io
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from voicescreen.audio.files import read_audio
from voicescreen.common.files import path_text
from voicescreen.errors import InputError
from voicescreen.model_file import read_model_file
from voicescreen.model_folders import DEFAULT_MODEL, find_folder, name_of, shipped_folders
from voicescreen.results import (
    DEFAULT_PREVALENCE,
    AudioStudy,
    Engine,
    Explain,
    Level,
    Options,
    Screening,
    TableChoices,
)
from voicescreen.scoring.loaded_model import LoadedModel

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

Frame = TypeVar("Frame")
Audio = str | os.PathLike[str] | bytes


class Model(LoadedModel):
    """A screening model. `features` holds the names of the measures that it uses, in order."""

    def screen(
        self,
        measures: Mapping[str, Any],
        *,
        explain: Explain = "all",
        engine: Engine = "exact",
        prevalence: float = DEFAULT_PREVALENCE,
        language: str | None = None,
    ) -> Screening:
        """Screen one recording. Raises `InputError` for measures that cannot be used."""
        options = Options.of(explain, engine, prevalence, language)
        if not hasattr(measures, "items"):
            raise InputError("screen takes a mapping of measures. For many rows, use screen_table.")
        recording = self.read({str(name): value for name, value in measures.items()}, options)
        return Screening.model_validate(self.answer_one(recording, options, tally=None))

    def screen_table(
        self,
        frame: Frame,
        *,
        level: Level = "recordings",
        speaker: str | None = None,
        id: str | None = None,
        explain: Explain = "all",
        engine: Engine = "exact",
        prevalence: float = DEFAULT_PREVALENCE,
        language: str | None = None,
    ) -> Frame:
        """Screen a pandas or polars frame, and return a frame of the same kind.

        The result has one row for each input row, with the cause in `error` where the row could
        not be used. With `level="speakers"` it has one row for each speaker. `speaker` names the
        column that tells speakers apart, and `id` the one that names each recording.
        """
        from voicescreen.study.frames import screen_frame

        options = Options.of(explain, engine, prevalence, language)
        choices = TableChoices.model_construct(speaker=speaker and str(speaker), id=id and str(id))
        return cast(Frame, screen_frame(self, frame, options, level, choices))

    def screen_audio(self, *files: Audio, **options: Any) -> AudioStudy:
        """As `voicescreen.screen_audio`, with this model."""
        return screen_audio(*files, model=self, **options)

    def to_sklearn(self) -> "Pipeline":
        """An equal fitted pipeline, over an array whose columns are `features`."""
        from voicescreen.scoring.library import build_pipeline

        return build_pipeline(self.spec)


def load(name_or_folder: str | os.PathLike[str] | None = None) -> Model:
    """Load a shipped model by name, or any model from its folder. The default is `oxford`."""
    folder = find_folder(name_or_folder) if name_or_folder else shipped_folders()[DEFAULT_MODEL]
    return Model(name_of(folder), *read_model_file(folder))


@cache
def shipped_audio_models() -> list[LoadedModel]:
    """Each task's own model comes before those for further languages."""
    return [model for model in map(load, shipped_folders().values()) if model.task]


def screen_audio(
    *files: Audio,
    model: Model | None = None,
    person: str = "speaker",
    language: str | None = None,
    timeline: bool = False,
    explain: Explain = "all",
    engine: Engine = "exact",
    prevalence: float = DEFAULT_PREVALENCE,
) -> AudioStudy:
    """Screen one person's recordings, as paths or bytes, with the answer of `/v1/screen/audio`.

    Without a `model`, the task that is heard and the `language` choose a shipped one. A file that
    is refused is listed in `errors`. If all are, this raises `InputError`.
    """
    from voicescreen.one_person import one_persons_rows
    from voicescreen.study.document import JsonSink
    from voicescreen.study.run import screen_study

    options, body = Options.of(explain, engine, prevalence, language), io.BytesIO()
    if not files or not all(isinstance(each, bytes | str | os.PathLike) for each in files):
        raise InputError("screen_audio takes paths or bytes, as in screen_audio(*paths).")
    named = [
        (f"take {n}", e) if isinstance(e, bytes) else (path_text(Path(e)), read_audio(Path(e)))
        for n, e in enumerate(files, 1)
    ]
    models = [model] if model else shipped_audio_models()
    chosen, rows = one_persons_rows(models, named, str(person), options, timeline)
    screen_study(chosen, [rows], options, [JsonSink(chosen, options, body.write)])
    return AudioStudy.model_validate_json(body.getvalue())
