"""The measures of a held vowel. docs/audio.md defines each one."""

from functools import partial

from voicescreen.measure_entry import Measure

_jitter = partial(Measure, unit="%", family="jitter", lowest=0, highest=30)
_shimmer = partial(Measure, unit="%", family="shimmer", lowest=0, highest=100)
_pitch_change = partial(
    Measure, unit="dB above 1 cent", family="pitch variation", lowest=-60, highest=60
)
_loudness_change = partial(
    Measure, unit="dB above 1%", family="loudness variation", lowest=-60, highest=60
)

MEASURES: tuple[Measure, ...] = (
    Measure("pitch_median_hz", "pitch", "Median rate at which the vocal folds vibrate.",
            "Hz", "pitch", 25, 2000),
    _jitter("jitter_local_pct", "jitter", "Change in length from one voice cycle to the next."),
    _jitter("jitter_ppq5_pct", "5-cycle jitter",
            "How far a cycle's length lies from the mean of five neighbouring cycles."),
    _shimmer("shimmer_local_pct", "shimmer",
             "Change in strength from one voice cycle to the next."),
    _shimmer("shimmer_apq11_pct", "11-cycle shimmer",
             "How far a cycle's strength lies from the mean of eleven neighbouring cycles."),
    Measure("hnr_db", "voice clarity",
            "The tone of the voice relative to noise. Lower is hoarser.", "dB", "noise", -10, 150),
    Measure("cpps_db", "strength of the harmonics",
            "Smoothed cepstral peak prominence: how clearly the harmonics stand out. "
            "Lower is breathier.", "dB", "noise", 0, 60),
    _pitch_change("pitch_spread_db", "pitch unsteadiness",
                  "How much pitch moves in all: drift, tremor and flutter together."),
    _pitch_change("pitch_drift_db", "pitch drift",
                  "How much pitch wanders slowly, 0.5 to 3 times a second."),
    _pitch_change("pitch_tremor_db", "pitch tremor",
                  "How much pitch shakes 3 to 8 times a second, the rate of Parkinson's tremor."),
    _pitch_change("pitch_flutter_db", "pitch flutter",
                  "How much pitch quivers quickly, 8 to 15 times a second."),
    _loudness_change("loudness_drift_db", "loudness drift",
                     "How much loudness wanders slowly, 0.5 to 3 times a second."),
    _loudness_change("loudness_tremor_db", "loudness tremor",
                     "How much loudness shakes 3 to 8 times a second."),
)  # fmt: skip

CANDIDATES: tuple[str, ...] = (
    "pitch_spread_db",
    "pitch_drift_db",
    "pitch_tremor_db",
    "pitch_flutter_db",
    "loudness_tremor_db",
)
"""Signs of unsteady motor control."""
