"""A recording, analysed once into frames that every task reads."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import parselmouth
from numpy.lib.stride_tricks import sliding_window_view

from voicescreen.audio.sound.band import level_db
from voicescreen.audio.sound.decode import RATE
from voicescreen.audio.sound.speakers import Speakers
from voicescreen.common.arrays import Flags, Floats, Indices

STEP_SECONDS = 0.01
LOWEST_HZ, HIGHEST_HZ = 55, 650
_MARGIN_SECONDS = 0.05
_WINDOW = 256  # 32 ms at half the rate
# Of the bands that make up timbre. All but the first lie within a telephone's range.
_LOWER_EDGES_HZ = (0, 310, 500, 1000, 1500, 2000, 2750)


def frames_in(seconds: float) -> int:
    return round(seconds / STEP_SECONDS)


@dataclass(frozen=True, slots=True)
class Sound:
    """`recorded` and `limited` are samples at `RATE`. Other arrays have an entry a frame."""

    recorded: Floats
    limited: Floats
    times: Floats
    hertz: Floats
    """Pitch by Praat's autocorrelation method (Boersma, 1993); 0 where there is none."""
    periodicity: Floats
    level_db: Floats
    band_power: Floats
    """Shaped (frames, bands)."""
    speech_db: Floats
    """The level above 300 Hz, where neither hum nor a microphone's bass response counts."""
    speakers: Speakers

    @classmethod
    def of(cls, recorded: Floats, limited: Floats, speakers: Speakers) -> Self:
        # The band ends below 4 kHz, so every second sample holds all of it. With a margin of
        # silence, a voice at the very edge of a file is found where it would be in a padded copy.
        half, half_rate = limited[::2], RATE // 2
        margined = np.pad(half, round(_MARGIN_SECONDS * half_rate))
        track = parselmouth.Sound(margined, half_rate, -_MARGIN_SECONDS).to_pitch_ac(
            STEP_SECONDS, LOWEST_HZ, pitch_ceiling=HIGHEST_HZ, silence_threshold=0.005
        )
        times, pitch = track.xs(), track.selected_array
        centres = np.clip((times * half_rate).astype(int), 0, len(half))
        windows = sliding_window_view(np.pad(half, _WINDOW // 2), _WINDOW)[centres]
        spectra = np.fft.rfft(windows * np.hanning(_WINDOW))
        edges = [round(hertz * _WINDOW / half_rate) for hertz in _LOWER_EDGES_HZ]
        bands = np.add.reduceat(spectra.real**2 + spectra.imag**2, edges, axis=1) + 1e-20
        return cls(
            recorded,
            limited,
            times,
            pitch["frequency"],
            pitch["strength"],
            level_db(limited, times),
            bands,
            10 * np.log10(bands[:, 1:].sum(axis=1)),
            speakers,
        )

    @property
    def voiced(self) -> Flags:
        return self.hertz > 0

    @property
    def semitones(self) -> Floats:
        """Pitch above 1 Hz; 0 where there is none."""
        return 12 * np.log2(np.maximum(self.hertz, 1))

    def loudest_voice(self) -> Floats:
        """The recorded samples of the loudest voiced frames, end to end."""
        frames = self.voiced & (self.level_db > np.quantile(self.level_db[self.voiced], 0.9) - 6)
        step = round(STEP_SECONDS * RATE)
        firsts = np.clip((self.times[frames] * RATE).astype(int), 0, len(self.recorded) - step)
        return np.ravel(sliding_window_view(self.recorded, step)[firsts // 2 * 2])


def runs(flags: Flags) -> tuple[Indices, Indices]:
    """Where each run of true values starts, and where it has ended."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return edges[::2], edges[1::2]


def joined(starts: Indices, ends: Indices, shortest_gap: int) -> tuple[Indices, Indices]:
    """The same runs, as one wherever the gap between two is shorter than given."""
    apart = starts[1:] - ends[:-1] >= shortest_gap
    return np.append(starts[:1], starts[1:][apart]), np.append(ends[:-1][apart], ends[-1:])


def window_means(values: Floats | Flags, length: int) -> Floats:
    """The mean of each stretch of `length` frames, in the order of their first frames."""
    sums = np.cumulative_sum(values, axis=0, dtype=np.float64, include_initial=True)
    return (sums[length:] - sums[:-length]) / length
