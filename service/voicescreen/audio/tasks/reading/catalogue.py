"""The measures of read speech. docs/audio.md defines each one."""

from functools import partial

from voicescreen.measure_entry import Measure

_melody = partial(Measure, family="melody")
_pauses = partial(Measure, family="pauses")
_pace = partial(Measure, family="pace", lowest=0, highest=25)

MEASURES: tuple[Measure, ...] = (
    _melody("pitch_range_log2", "pitch range",
            "How far pitch rises and falls, on a scale where each step of 1 doubles it. "
            "Lower is more monotone.", "log2 of semitones", lowest=-4, highest=5),
    _pauses("pause_length_log2", "pause length",
            "The usual length of a pause, on a scale where each step of 1 doubles it.",
            "log2 of seconds", lowest=-3, highest=9),
    _pauses("pause_share_pct", "time spent pausing",
            "The share of the reading that is spent in pauses of 0.2 seconds or more.",
            "%", lowest=0, highest=100),
    _melody("pitch_range_st", "pitch range in semitones",
            "The width of the middle half of the voice's pitches. Lower is more monotone.",
            "semitones", lowest=0, highest=24),
    _melody("pitch_sd_st", "pitch variability",
            "The standard deviation of pitch.", "semitones", lowest=0, highest=12),
    Measure("speaking_pitch_hz", "speaking pitch",
            "The median pitch while speaking.", "Hz", "pitch", 25, 2000),
    Measure("loudness_sd_db", "loudness variability",
            "The standard deviation of the syllables' loudness. Lower means less stress.",
            "dB", "loudness variation", 0, 60),
    _pauses("pause_length_s", "pause length in seconds",
            "The median length of the pauses.",
            "seconds", lowest=0, highest=512),
    _pauses("pauses_per_minute", "number of pauses",
            "How often the reader pauses for 0.2 seconds or more.",
            "per minute", lowest=0, highest=300),
    _pace("reading_rate_syl_s", "reading rate",
          "Syllables a second, pauses included. Syllables are counted by their loudness.",
          "syllables a second"),
    _pace("articulation_rate_syl_s", "articulation rate",
          "Syllables a second, with the pauses left out.", "syllables a second"),
    _pace("voiced_stretches_per_s", "rate of voiced stretches",
          "How often the voice starts again, in each second of speaking.", "per second"),
    _pace("voiced_stretch_s", "length of a voiced stretch",
          "The median time for which the voice sounds without a break.", "seconds", highest=512),
)  # fmt: skip

CANDIDATES: tuple[str, ...] = ("pitch_range_log2", "pause_length_log2", "pause_share_pct")
"""Flat pitch and long pauses, which studies in five languages agree on."""
