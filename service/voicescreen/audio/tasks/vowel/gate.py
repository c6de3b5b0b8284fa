"""Refuse a steady sound that is no voice, or is too badly recorded to measure."""

from collections.abc import Mapping

import numpy as np

from voicescreen.audio.quality import Figure, Gate
from voicescreen.audio.refusals import NO_VOICE, TOO_LITTLE_VOICING, Reason
from voicescreen.audio.sound.clipping import check_clipping
from voicescreen.audio.tasks.vowel import TASK
from voicescreen.audio.tasks.vowel.modulation import Contours
from voicescreen.common.arrays import Floats

_FRAME = 1024
_HOP = 320

_MACHINE_TONE = Reason(
    "machine_tone",
    "The sound is a machine's tone or buzz, not a voice.",
    "Record again away from appliances",
)
_OVERTONE = Figure("overtone_db", "strongest overtone", "dB", _MACHINE_TONE)
_DRIFT = Figure("pitch_drift_db", "pitch drift", "dB", _MACHINE_TONE)
_VOICED = Figure("voiced_pct", "voiced share of the vowel", "%", TOO_LITTLE_VOICING)
_CLARITY = Figure("hnr_db", "voice clarity", "dB", NO_VOICE)


def check_held(gate: Gate, steady: Floats, contours: Contours) -> None:
    """Refuse a steady part that is a pure tone or a broken voice."""
    gate.at_least(_OVERTONE, _overtone_db(steady), -25, TASK)
    gate.at_least(_VOICED, 100 * contours.voiced.mean(), 60, TASK)


def check_measured(gate: Gate, recorded: Floats, measures: Mapping[str, float]) -> None:
    """Refuse noise, a buzz or distortion. `recorded` is the steady part before any filter."""
    gate.at_least(_CLARITY, measures["hnr_db"], 3, TASK)
    # No voice holds its pitch to half a cent. Noise makes even a machine's pitch seem to wander,
    # so the bar rises with the noise. A square wave looks clipped, so this check comes first.
    gate.at_least(_DRIFT, measures["pitch_drift_db"], max(-6, 12 - measures["hnr_db"]), TASK)
    check_clipping(gate, recorded)


def _overtone_db(samples: Floats) -> float:
    """The second strongest partial relative to the strongest. A pure tone has none."""
    frames = np.lib.stride_tricks.sliding_window_view(samples, _FRAME)[::_HOP]
    power = np.abs(np.fft.rfft(frames * np.hanning(_FRAME))) ** 2
    spectra = power / (power.sum(axis=1, keepdims=True) + 1e-30)
    distance = np.abs(np.arange(spectra.shape[1]) - spectra.argmax(axis=1, keepdims=True))
    second = np.where(distance > 3, spectra, 0).mean(axis=0).max()
    return float(10 * np.log10(second / spectra.max(axis=1).mean() + 1e-12))
