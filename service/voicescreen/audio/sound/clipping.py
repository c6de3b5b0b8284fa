"""Whether a recording was too loud for its microphone.

Full scale is ignored, so a normalised peak passes and clipping that was turned down does not.
"""

import numpy as np

from voicescreen.audio.quality import Figure, Gate
from voicescreen.audio.refusals import CLIPPED
from voicescreen.common.arrays import Floats

_PILED_UP = Figure("flat_top_pct", "share of loud samples at the wave's ends", "%", CLIPPED)
_PEAKEDNESS = Figure("peakedness", "wave's peakedness (1 for a square wave)", "", CLIPPED)


def check_clipping(gate: Gate, loud: Floats) -> None:
    """Judge the loud parts of a recording, before any filter."""
    # Unclipped, a voice has about 25% of its samples piled up, and a sine wave 32%.
    piled_up = 100 * _piled_up(loud)
    gate.at_most(_PILED_UP, piled_up, 33)
    # Lossy encoding ripples the flat tops, but the wave stays square. A soft, high voice is
    # nearly a sine wave, which is as flat but has no sudden steps.
    if _kurtosis(np.diff(loud[::2])) > 2.2:
        gate.at_least(_PEAKEDNESS, _kurtosis(loud), 1.8 if piled_up > 29 else 1.6)


def _kurtosis(samples: Floats) -> float:
    """1 for a square wave, 1.5 for a sine wave, and about 4 for a voice."""
    return float(np.mean((samples**2) ** 2) / np.mean(samples**2) ** 2)


def _piled_up(samples: Floats) -> float:
    """The share of samples near or beyond the outer deciles."""
    # In an 8 kHz file every second sample is interpolated, and ripples around the flat tops.
    halves = samples[: len(samples) // 2 * 2].reshape(-1, 2)
    bottom, top = np.quantile(halves, (0.1, 0.9), axis=0)
    margin = 0.04 * (top - bottom)
    return float(np.mean((halves < bottom + margin) | (halves > top - margin), axis=0).max())
