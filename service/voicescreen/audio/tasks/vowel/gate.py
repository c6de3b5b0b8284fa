"""Refuse a steady sound that is no voice, or is too badly recorded to measure."""

from collections.abc import Mapping

import numpy as np

from voicescreen.audio.refusals import CLIPPED, NO_VOICE, TOO_LITTLE_VOICING, Reason, refusal
from voicescreen.audio.sound.clipping import is_clipped
from voicescreen.audio.tasks.vowel import TASK
from voicescreen.audio.tasks.vowel.modulation import Contours
from voicescreen.common.arrays import Floats

_LEAST_VOICED_SHARE = 0.6
_LEAST_OVERTONE_DB = -25
_LEAST_HNR_DB = 3

_FRAME = 1024
_HOP = 320

_MACHINE_TONE = Reason(
    "machine_tone",
    "The sound is a machine's tone or buzz, not a voice.",
    "Record again away from appliances",
)


def check_held(steady: Floats, contours: Contours) -> None:
    """Refuse a steady part that is a pure tone or a broken voice."""
    if _overtone_db(steady) < _LEAST_OVERTONE_DB:
        raise refusal(_MACHINE_TONE, TASK)
    if contours.voiced.mean() < _LEAST_VOICED_SHARE:
        raise refusal(TOO_LITTLE_VOICING, TASK)


def check_measured(recorded: Floats, measures: Mapping[str, float]) -> None:
    """Refuse noise, a buzz or distortion. `recorded` is the steady part before any filter."""
    if measures["hnr_db"] < _LEAST_HNR_DB:
        raise refusal(NO_VOICE, TASK)
    # No voice holds its pitch to half a cent. Noise makes even a machine's pitch seem to wander,
    # so the bar rises with the noise. A square wave looks clipped, so this check comes first.
    if measures["pitch_drift_db"] < max(-6, 12 - measures["hnr_db"]):
        raise refusal(_MACHINE_TONE, TASK)
    if is_clipped(recorded):
        raise refusal(CLIPPED)


def _overtone_db(samples: Floats) -> float:
    """The second strongest partial relative to the strongest. A pure tone has none."""
    frames = np.lib.stride_tricks.sliding_window_view(samples, _FRAME)[::_HOP]
    power = np.abs(np.fft.rfft(frames * np.hanning(_FRAME))) ** 2
    spectra = power / (power.sum(axis=1, keepdims=True) + 1e-30)
    distance = np.abs(np.arange(spectra.shape[1]) - spectra.argmax(axis=1, keepdims=True))
    second = np.where(distance > 3, spectra, 0).mean(axis=0).max()
    return float(10 * np.log10(second / spectra.max(axis=1).mean() + 1e-12))
