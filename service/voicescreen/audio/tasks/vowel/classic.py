"""The measures that clinicians expect, as Praat defines them."""

import numpy as np
import parselmouth
from parselmouth.praat import call

from voicescreen.audio.tasks.vowel.steady import SteadyPart

# The voice report's defaults: the whole time range, periods of 0.1 to 20 ms, and neighbouring
# cycles that differ by a factor of at most 1.3 in length and 1.6 in amplitude.
_PERIODS = (0, 0, 0.0001, 0.02, 1.3)
_AMPLITUDES = (*_PERIODS, 1.6)


def classic_measures(sound: parselmouth.Sound, part: SteadyPart) -> dict[str, float]:
    """Pitch, jitter, shimmer and HNR as in Praat's voice report, and CPPS. NaN where undefined."""
    pitch = sound.to_pitch_cc(**part.pitch_range)
    pulses = call([sound, pitch], "To PointProcess (cc)")
    frames = pitch.selected_array
    # The report reads HNR off the pitch track too, which spares a slow Harmonicity analysis.
    periodic = np.clip(frames["strength"][frames["frequency"] > 0], 1e-15, 1 - 1e-15)
    hnr = np.mean(10 * np.log10(periodic / (1 - periodic))) if len(periodic) else np.nan
    return {
        "pitch_median_hz": call(pitch, "Get quantile", 0, 0, 0.5, "Hertz"),
        "jitter_local_pct": 100 * call(pulses, "Get jitter (local)", *_PERIODS),
        "jitter_ppq5_pct": 100 * call(pulses, "Get jitter (ppq5)", *_PERIODS),
        "shimmer_local_pct": 100 * call([sound, pulses], "Get shimmer (local)", *_AMPLITUDES),
        "shimmer_apq11_pct": 100 * call([sound, pulses], "Get shimmer (apq11)", *_AMPLITUDES),
        "hnr_db": float(hnr),
        "cpps_db": _smoothed_cepstral_peak(sound),
    }


def _smoothed_cepstral_peak(sound: parselmouth.Sound) -> float:
    half_rate = parselmouth.Sound(sound.values[0, ::2], sound.sampling_frequency / 2)
    cepstrogram = call(half_rate, "To PowerCepstrogram", 60, 0.01, 4000, 50)
    return float(
        call(cepstrogram, "Get CPPS", False, 0.02, 0.0005, 60, 650, 0.05, "Parabolic",
             0.001, 0, "Straight", "Least squares")
    )  # fmt: skip
