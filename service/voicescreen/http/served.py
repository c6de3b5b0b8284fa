"""The models that a service offers, loaded and checked before it starts."""

import re
from dataclasses import dataclass
from pathlib import Path

from voicescreen.audio import TASKS
from voicescreen.common.card import read_card
from voicescreen.errors import ModelError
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


def audio_models(served: dict[str, Served], settings: Settings) -> list[LoadedModel]:
    """Those that answer for audio, in the order in which `choose_model` tries them."""
    chosen: dict[tuple[str, str | None], LoadedModel] = {}
    for name in dict.fromkeys(settings.audio_model):
        model = served[name].model
        task = model.audio_task().name
        if other := chosen.get((task, model.spec.language)):
            raise ModelError(
                f"{other.name} and {name} are both audio models for the task {task!r} in one "
                "language. Name one model for each task and language."
            )
        chosen[task, model.spec.language] = model
    for name in shipped_folders():
        model = served[name].model
        if name in TASKS and (name, None) not in chosen and not _takes(model, name):
            raise ModelError(
                f"Your model {name} replaces the shipped one, but cannot screen that task's audio. "
                f"Rename its folder, {served[name].folder}."
            )
        if model.task and _takes(model, task := model.task.name) and (task, None) not in chosen:
            chosen.setdefault((task, model.spec.language), model)
    # A model with no language answers for any, so it comes after those that have one.
    return sorted(chosen.values(), key=lambda model: model.spec.language is None)


def _takes(model: LoadedModel, task: str) -> bool:
    return model.task is TASKS[task] and not model.why_not_audio
