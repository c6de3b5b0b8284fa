"""A model's folder."""

from contextlib import ExitStack
from pathlib import Path

import joblib

from voicescreen.common.files import replacing
from voicescreen.model_file import FILE_NAME
from voicescreen_training.training import Training


def write_folder(training: Training, card: dict[str, bytes], folder: Path) -> None:
    """Replace no file until all are written, so that a card never describes another model."""
    with ExitStack() as drafts:
        for name, content in {FILE_NAME: training.spec.to_json().encode(), **card}.items():
            drafts.enter_context(replacing(folder / name)).write_bytes(content)
        draft = drafts.enter_context(replacing(folder / "pipeline.joblib"))
        joblib.dump(training.fitted.pipeline, draft)
