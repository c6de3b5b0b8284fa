"""How far pitch moves."""

import numpy as np

from voicescreen.common.arrays import Floats

_REACH_SEMITONES = 9  # from the median; what lies further is an octave error, or creak
_FINEST_SEMITONES = 0.1  # keeps the logarithm finite for a wholly flat voice


def melody_measures(semitones: Floats) -> dict[str, float]:
    """From the pitch of the loud vowels' frames."""
    middle = np.quantile(semitones, 0.5, method="nearest")
    near = semitones[np.abs(semitones - middle) < _REACH_SEMITONES]
    low, median, high = np.quantile(near, (0.25, 0.5, 0.75))
    pitch_range = max(high - low, _FINEST_SEMITONES)
    return {
        "pitch_range_log2": np.log2(pitch_range),
        "pitch_range_st": pitch_range,
        "pitch_sd_st": float(near.std()),
        "speaking_pitch_hz": 2 ** (median / 12),
    }
