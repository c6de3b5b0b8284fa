"""The models that a service offers, loaded and checked before it starts."""

import re
from dataclasses import dataclass
from pathlib import Path

from voicescreen.audio import TASKS
from voicescreen.errors import ModelError
from voicescreen.http.card import read_card
from voicescreen.model_file import read_model_file
from voicescreen.model_folders import folders_in, shipped_folders
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.settings import Settings

_FITS_IN_A_URL = re.compile(r"[A-Za-z0-9_][A-Za-z0-9._-]*")


@dataclass(frozen=True)
class Served:
    model: LoadedModel
    folder: Path
    card: dict[str, bytes]


def load_served(settings: Settings) -> dict[str, Served]:
    """The shipped models and the user's. One of the user's replaces a shipped one of its name."""
    folders = shipped_folders() | (folders_in(settings.models) if settings.models else {})
    served = {}
    for name, folder in folders.items():
        if not _FITS_IN_A_URL.fullmatch(name):
            raise ModelError(
                f"The folder name {name!r} becomes part of a URL. "
                "Rename it with only letters, digits, '-', '_' and '.'."
            )
        served[name] = Served(
            LoadedModel(name, *read_model_file(folder)), folder, read_card(folder)
        )
    for name in (settings.default_model, *settings.audio_model, *TASKS):
        if name not in served:
            raise ModelError(f"There is no model {name!r}. Choose one of {', '.join(served)}.")
    audio_models(served, settings)
    return served


def audio_models(served: dict[str, Served], settings: Settings) -> dict[str, LoadedModel]:
    """The model that answers for each task: the one that was chosen, or else the task's own."""
    chosen: dict[str, LoadedModel] = {}
    for name in dict.fromkeys(settings.audio_model):
        [(task, model)] = served[name].model.for_audio().items()
        if task in chosen:
            raise ModelError(
                f"{chosen[task].name} and {name} are both audio models for the task {task!r}. "
                "Name one model for each task."
            )
        chosen[task] = model
    for task in TASKS.keys() - chosen.keys():
        chosen[task] = served[task].model
        if chosen[task].task is not TASKS[task] or chosen[task].why_not_audio:
            raise ModelError(
                f"Your model {task} replaces the shipped one, but cannot screen that task's audio. "
                f"Rename its folder, {served[task].folder}."
            )
    return chosen
