"""The steady part of the vowel.

The part is tied to the start of the voice, which stays put when a file is padded or re-encoded.
A search for the steadiest stretch would jump between near ties, and would hide tremor.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voicescreen.audio.sound.decode import RATE
from voicescreen.audio.sound.frames import HIGHEST_HZ, Sound, frames_in
from voicescreen.audio.tasks.vowel.hold import Holds
from voicescreen.common.arrays import Floats, Indices

_SHORTEST_SECONDS = 1.0
# Later, the speaker runs out of breath, and a long recording would differ from a short one.
_LONGEST_SECONDS = 4.0
_ONSET_SECONDS = 0.25
_OFFSET_SECONDS = 0.15
_LEAST_HELD_SHARE = 0.4
_BRIEF_SECONDS = 1.5
_TRUE_HARMONIC_DB = 8
_WINDOW = 2048  # long enough to see between the harmonics of the lowest pitch
_PAUSE, _WORD, _MUCH_TALK = frames_in(0.3), frames_in(0.7), frames_in(3)


@dataclass(frozen=True, slots=True)
class SteadyPart:
    """Where the steady part lies, and the pitch around which to track it."""

    span: slice
    pitch_hz: float
    is_last: bool
    """No more than a word follows the vowel."""
    is_apart: bool
    """A pause lies on each side of it."""

    @property
    def seconds(self) -> float:
        return float(self.span.stop - self.span.start) / RATE

    @property
    def pitch_range(self) -> dict[str, float]:
        """Praat's arguments for a range of one octave, which leaves no room for octave errors."""
        return {"pitch_floor": self.pitch_hz / 2**0.5, "pitch_ceiling": self.pitch_hz * 2**0.5}


def find_steady_part(sound: Sound) -> SteadyPart | None:
    """The vowel, less its onset and its fading end, if one is held for long enough."""
    holds, times = Holds(sound), sound.times
    frames = holds.vowel_frames()
    if frames is None:
        return None
    start = times[frames[0]] + _ONSET_SECONDS
    end = min(times[frames[-1]] - _OFFSET_SECONDS, start + _LONGEST_SECONDS)
    inside = frames[(times[frames] >= start) & (times[frames] <= end)]
    if end - start < _SHORTEST_SECONDS or not len(inside):
        return None
    loud = np.flatnonzero(sound.voiced & (sound.level_db > np.median(sound.level_db[frames]) - 15))
    before, after = loud[loud < frames[0]], loud[loud > frames[-1]]
    # Amid other sound, it could be a drawn-out syllable, or slow speech that an echo has blurred.
    least_held = _LEAST_HELD_SHARE
    if end - start < _BRIEF_SECONDS and sound.voiced.sum() > 1.1 * len(frames):
        least_held = 0.95
    elif np.sum(~holds.held[np.append(before, after)]) > _MUCH_TALK:
        least_held = 0.8
    if holds.held[inside].mean() < least_held:
        return None
    return SteadyPart(
        span=slice(round(start * RATE), round(end * RATE)),
        pitch_hz=_usual_pitch(sound, inside),
        is_last=len(after) < _WORD,
        is_apart=bool((np.append(frames[0] - before, after - frames[-1]) >= _PAUSE).all()),
    )


def _usual_pitch(sound: Sound, frames: Indices) -> float:
    """The median pitch. A rough voice is often tracked an octave low, so the upper octave wins."""
    hertz = sound.hertz[frames]
    frames = frames[np.abs(np.log2(hertz / np.quantile(hertz, 0.75, method="nearest"))) < 0.5]
    pitch, levels = float(np.median(sound.hertz[frames])), _harmonic_levels(sound, frames[::5])
    # Where every second or third cycle differs, the wave repeats at a half or a third of the
    # pitch. The true harmonics then stand far above the faint ones that lie between them.
    for cycles in (2, 3):
        true = np.arange(cycles, len(levels) - 1, cycles)
        lead = levels[true] - np.maximum(levels[true - 1], levels[true + 1])
        if lead.min() >= _TRUE_HARMONIC_DB and cycles * pitch <= HIGHEST_HZ:
            return cycles * pitch
    return pitch


def _harmonic_levels(sound: Sound, frames: Indices) -> Floats:
    """The mean level in dB at 0 to 7 times each frame's pitch."""
    firsts = np.clip((sound.times[frames] * RATE).astype(int), 0, len(sound.limited))
    windows = sliding_window_view(np.pad(sound.limited, _WINDOW // 2), _WINDOW)[firsts]
    power = np.abs(np.fft.rfft(windows * np.hanning(_WINDOW))) ** 2
    bins = np.rint(np.outer(sound.hertz[frames], range(8)) * _WINDOW / RATE).astype(int)
    return np.asarray(10 * np.log10(np.take_along_axis(power, bins, 1).mean(axis=0) + 1e-20))
