"""The steady part of the vowel.

The part is tied to the start of the voice, which stays put when a file is padded or re-encoded.
A search for the steadiest stretch would jump between near ties, and would hide tremor.
"""

from dataclasses import dataclass

import numpy as np

from voicescreen.audio.sound.band import Floats
from voicescreen.audio.sound.decode import RATE
from voicescreen.audio.sound.frames import Sound
from voicescreen.audio.tasks.vowel.hold import Holds

_SHORTEST_SECONDS = 1.0
# Later, the speaker runs out of breath, and a long recording would differ from a short one.
_LONGEST_SECONDS = 4.0
_ONSET_SECONDS = 0.25
_OFFSET_SECONDS = 0.15
_LEAST_HELD_SHARE = 0.4
_BRIEF_SECONDS = 1.5


@dataclass(frozen=True, slots=True)
class SteadyPart:
    """Where the steady part lies, and the pitch around which to track it."""

    span: slice
    pitch_hz: float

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
    # A drawn-out syllable is brief, lies amid other sound, and is not held throughout.
    is_doubtful = end - start < _BRIEF_SECONDS and sound.voiced.sum() > 1.1 * len(frames)
    if holds.held[inside].mean() < (0.95 if is_doubtful else _LEAST_HELD_SHARE):
        return None
    span = slice(round(start * RATE), round(end * RATE))
    return SteadyPart(span, _usual_pitch(sound.hertz[inside]))


def _usual_pitch(hertz: Floats) -> float:
    """The median pitch. A rough voice is often tracked an octave low, so the upper octave wins."""
    upper = np.quantile(hertz, 0.75, method="nearest")
    return float(np.median(hertz[np.abs(np.log2(hertz / upper)) < 0.5]))
