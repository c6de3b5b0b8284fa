"""Explained screening for Parkinson's disease from the voice.

A research aid, not a medical device.
"""

from voicescreen.errors import InputError, ModelError, VoicescreenError
from voicescreen.model import Model, load, screen_audio
from voicescreen.results import Screening

__all__ = [
    "InputError",
    "Model",
    "ModelError",
    "Screening",
    "VoicescreenError",
    "load",
    "screen_audio",
]
