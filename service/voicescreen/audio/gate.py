"""The quality gate: refuse what is not one held vowel, well enough recorded to measure.

docs/audio.md lists the rules, and how many real recordings pass.
"""

from collections.abc import Mapping

import numpy as np

from voicescreen.audio.band import Floats
from voicescreen.audio.decode import RATE
from voicescreen.audio.modulation import Contours
from voicescreen.audio.refusals import refusal
from voicescreen.audio.steady import SHORTEST_RECORDING_SECONDS
from voicescreen.catalogue import VOWEL

_SILENT_PEAK = 2e-4  # Six steps of a 16-bit sample.
_MOST_TIMBRE_CHANGE = 0.4
_LEAST_VOICED_SHARE = 0.6
_LEAST_OVERTONE_DB = -25
_LEAST_HNR_DB = 3
_MOST_CLIPPED_SHARE = 0.33  # Unclipped, a voice has about 0.25 and a sine wave 0.32.

_FRAME = 1024
_HOP = 320
_TIMBRE_BANDS_HZ = (0, 500, 1000, 1500, 2000, 2750)
_SYLLABLE_SECONDS = 0.16


def check_sound(samples: Floats) -> None:
    """Refuse a recording that is too short or too quiet to search for a vowel."""
    if len(samples) < SHORTEST_RECORDING_SECONDS * RATE:
        raise refusal("too_short")
    if np.abs(samples).max() < _SILENT_PEAK:
        raise refusal("silence")


def check_held(steady: Floats, contours: Contours) -> None:
    """Refuse a steady part that is a pure tone, speech or a broken voice."""
    spectra = _power_shares(steady)
    if overtone_db(spectra) < _LEAST_OVERTONE_DB:
        raise refusal("machine_tone")
    if timbre_change(spectra) > _MOST_TIMBRE_CHANGE:
        raise refusal("not_a_held_vowel")
    if contours.voiced.mean() < _LEAST_VOICED_SHARE:
        raise refusal("too_little_voicing")


def check_measured(recorded: Floats, measures: Mapping[str, float]) -> None:
    """Refuse noise, a buzz or distortion. `recorded` is the steady part before any filter."""
    if measures["hnr_db"] < _LEAST_HNR_DB:
        raise refusal("no_voice")
    # No voice holds its pitch to half a cent. Noise makes even a machine's pitch seem to wander,
    # so the bar rises with the noise. A square wave looks clipped, so this check comes first.
    if measures["pitch_drift_db"] < max(-6, 12 - measures["hnr_db"]):
        raise refusal("machine_tone")
    if clipped_share(recorded) > _MOST_CLIPPED_SHARE:
        raise refusal("clipped")
    # NaN, which is Praat's answer when it finds too few cycles, fails this comparison too.
    if not all(entry.lowest <= measures[entry.name] <= entry.highest for entry in VOWEL):
        raise refusal("no_voice")


def clipped_share(samples: Floats) -> float:
    """The share of samples near or beyond the outer deciles, where clipping piles them up.

    It ignores full scale, so a normalised peak passes and clipping that was turned down does not.
    """
    # In an 8 kHz file every second sample is interpolated, and ripples around the flat tops.
    halves = samples[: len(samples) // 2 * 2].reshape(-1, 2)
    bottom, top = np.quantile(halves, (0.1, 0.9), axis=0)
    margin = 0.04 * (top - bottom)
    return float(np.mean((halves < bottom + margin) | (halves > top - margin), axis=0).max())


def timbre_change(spectra: Floats) -> float:
    """Median distance between spectral shapes a syllable apart: 0 if alike, at most 1.41."""
    edges = [hertz * _FRAME // RATE for hertz in _TIMBRE_BANDS_HZ]
    shapes = np.sqrt(np.add.reduceat(spectra, edges, axis=1))
    lag = round(_SYLLABLE_SECONDS * RATE / _HOP)
    return float(np.median(np.linalg.norm(shapes[lag:] - shapes[:-lag], axis=1)))


def overtone_db(spectra: Floats) -> float:
    """The second strongest partial relative to the strongest. A pure tone has none."""
    distance = np.abs(np.arange(spectra.shape[1]) - spectra.argmax(axis=1, keepdims=True))
    second = np.where(distance > 3, spectra, 0).mean(axis=0).max()
    return float(10 * np.log10(second / spectra.max(axis=1).mean() + 1e-12))


def _power_shares(samples: Floats) -> Floats:
    """Short-time power spectra, shaped (frames, frequencies), each summing to one."""
    frames = np.lib.stride_tricks.sliding_window_view(samples, _FRAME)[::_HOP]
    power = np.abs(np.fft.rfft(frames * np.hanning(_FRAME))) ** 2
    shares: Floats = power / (power.sum(axis=1, keepdims=True) + 1e-30)
    return shares
