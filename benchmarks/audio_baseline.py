"""What plain parselmouth scripts compute of a vowel and of a reading, on the whole file.

Usage: python benchmarks/audio_baseline.py FILE...
"""

import sys
from pathlib import Path

import numpy as np
import parselmouth
from parselmouth.praat import call

PITCH_FLOOR, PITCH_CEILING = 75, 600
PERIODS = (0, 0, 0.0001, 0.02, 1.3)


def classic_measures(path: str | Path, *, cpps: bool = True) -> dict[str, float]:
    """Praat's standard settings throughout. `cpps=False` leaves out the slowest measure."""
    sound = parselmouth.Sound(str(path))
    pitch = sound.to_pitch(pitch_floor=PITCH_FLOOR, pitch_ceiling=PITCH_CEILING)
    pulses = call([sound, pitch], "To PointProcess (cc)")
    measures = {
        "pitch_median_hz": call(pitch, "Get quantile", 0, 0, 0.5, "Hertz"),
        "jitter_local_pct": 100 * call(pulses, "Get jitter (local)", *PERIODS),
        "jitter_ppq5_pct": 100 * call(pulses, "Get jitter (ppq5)", *PERIODS),
        "shimmer_local_pct": 100 * call([sound, pulses], "Get shimmer (local)", *PERIODS, 1.6),
        "shimmer_apq11_pct": 100 * call([sound, pulses], "Get shimmer (apq11)", *PERIODS, 1.6),
        "hnr_db": call(sound.to_harmonicity_cc(minimum_pitch=PITCH_FLOOR), "Get mean", 0, 0),
    }
    if cpps:
        cepstrogram = call(sound, "To PowerCepstrogram", 60, 0.002, 5000, 50)
        measures["cpps_db"] = call(
            cepstrogram, "Get CPPS", False, 0.02, 0.0005, 60, 330, 0.05, "Parabolic",
            0.001, 0, "Straight", "Robust",
        )  # fmt: skip
    return measures


def pitch_and_silences(path: str | Path) -> tuple[parselmouth.Pitch, parselmouth.TextGrid]:
    """What a study of read speech starts from. It measures nothing further, and has no gate."""
    sound = parselmouth.Sound(str(path))
    pitch = sound.to_pitch(pitch_floor=PITCH_FLOOR, pitch_ceiling=PITCH_CEILING)
    return pitch, call(sound, "To TextGrid (silences)", 100, 0, -25, 0.2, 0.1, "pause", "speech")


def who_speaks(path: str | Path, session, step: int) -> np.ndarray:
    """The segmentation model on windows of 10 s, each `step` seconds after the last."""
    sound = parselmouth.Sound(str(path))
    samples = (sound if sound.sampling_frequency == 16_000 else sound.resample(16_000)).values[0]
    windows = np.lib.stride_tricks.sliding_window_view(samples.astype(np.float32), 160_000)
    return session.run(None, {session.get_inputs()[0].name: windows[:: step * 16_000, None]})[0]


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        print(argument, classic_measures(argument))
