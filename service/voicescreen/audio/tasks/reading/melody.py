"""How far pitch moves."""

import numpy as np

from voicescreen.common.arrays import Floats, Indices

_REACH_SEMITONES = 9  # from the median; what lies further is an octave error, or creak
_FINEST_SEMITONES = 0.1  # keeps the logarithm finite for a wholly flat voice


def melody_frames(semitones: Floats, vowels: Indices) -> Indices:
    """Those of the loud vowels' frames whose pitch can be believed."""
    middle = np.quantile(semitones[vowels], 0.5, method="nearest")
    return vowels[np.abs(semitones[vowels] - middle) < _REACH_SEMITONES]


def melody_measures(semitones: Floats) -> dict[str, float]:
    low, median, high = np.quantile(semitones, (0.25, 0.5, 0.75))
    pitch_range = max(high - low, _FINEST_SEMITONES)
    return {
        "pitch_range_log2": np.log2(pitch_range),
        "pitch_range_st": pitch_range,
        "pitch_sd_st": float(semitones.std()),
        "speaking_pitch_hz": 2 ** (median / 12),
    }
