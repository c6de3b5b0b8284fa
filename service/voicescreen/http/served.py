"""The models that a service offers, loaded and checked before it starts."""

import re
from dataclasses import dataclass
from pathlib import Path

from voicescreen.errors import ModelError
from voicescreen.model_file import read_model_file
from voicescreen.scoring.screener import Screener
from voicescreen.settings import Settings
from voicescreen.shelf import folders_in, shipped_folders

_FITS_IN_A_URL = re.compile(r"[A-Za-z0-9_][A-Za-z0-9._-]*")


@dataclass(frozen=True)
class Served:
    screener: Screener
    folder: Path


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
        served[name] = Served(Screener(name, *read_model_file(folder)), folder)
    for name in (settings.default_model, settings.audio_model):
        if name not in served:
            raise ModelError(f"There is no model {name!r}. Choose one of {', '.join(served)}.")
    if refusal := served[settings.audio_model].screener.why_not_audio:
        raise ModelError(refusal)
    return served
