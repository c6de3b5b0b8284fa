"""Find the steady part of the vowel.

The part is tied to the start of the voice, which stays put when a file is padded or re-encoded.
A search for the steadiest stretch would jump between near ties, and would hide tremor.
"""

from dataclasses import dataclass

import numpy as np
import parselmouth
from numpy.typing import NDArray

from voicescreen.audio.band import Floats, level_db
from voicescreen.audio.decode import RATE
from voicescreen.audio.refusals import refusal

_SHORTEST_SECONDS = 1.0
# Later, the speaker runs out of breath, and a long recording would differ from a short one.
_LONGEST_SECONDS = 4.0
_STEP_SECONDS = 0.01
_MARGIN_SECONDS = 0.05
_LONGEST_BREAK_SECONDS = 0.3
_ONSET_SECONDS = 0.25
_OFFSET_SECONDS = 0.15

SHORTEST_RECORDING_SECONDS = _ONSET_SECONDS + _SHORTEST_SECONDS + _OFFSET_SECONDS


@dataclass(frozen=True, slots=True)
class SteadyPart:
    """Where the steady part lies, and the pitch around which to track it."""

    span: slice
    pitch_hz: float

    @property
    def pitch_range(self) -> dict[str, float]:
        """Praat's arguments for a range of one octave, which leaves no room for octave errors."""
        return {"pitch_floor": self.pitch_hz / 2**0.5, "pitch_ceiling": self.pitch_hz * 2**0.5}


def find_steady_part(samples: Floats) -> SteadyPart:
    """Locate the vowel in band-limited samples, less its onset and its fading end."""
    # The band ends below 4 kHz, so every second sample holds all of it. With a margin of silence,
    # a voice at the very edge of a file is found where it would be in a padded copy.
    margined = np.pad(samples[::2], round(_MARGIN_SECONDS * RATE / 2))
    track = parselmouth.Sound(margined, RATE / 2, -_MARGIN_SECONDS).to_pitch_ac(
        time_step=_STEP_SECONDS, pitch_floor=55, pitch_ceiling=650, silence_threshold=0.005
    )
    times, hertz = track.xs(), track.selected_array["frequency"]
    if np.count_nonzero(hertz) * _STEP_SECONDS < 0.2:
        raise refusal("no_voice")
    levels = level_db(samples, times)
    frames = _main_stretch(np.flatnonzero(hertz), levels)
    start = times[frames[0]] + _ONSET_SECONDS
    end = min(times[frames[-1]] - _OFFSET_SECONDS, start + _LONGEST_SECONDS)
    inside = frames[(times[frames] >= start) & (times[frames] <= end)]
    if end - start < _SHORTEST_SECONDS or not len(inside):
        raise refusal("too_little_voicing")
    return SteadyPart(slice(round(start * RATE), round(end * RATE)), _usual_pitch(hertz[inside]))


def _main_stretch(voiced: NDArray[np.intp], levels: Floats) -> NDArray[np.intp]:
    """The voiced frames of the stretch that holds the most sound, without hum at its ends."""
    audible = voiced[levels[voiced] > _loud_level(levels[voiced]) - 40]
    breaks = np.flatnonzero(np.diff(audible) * _STEP_SECONDS > _LONGEST_BREAK_SECONDS)
    stretch = max(np.split(audible, breaks + 1), key=lambda run: np.sum(10 ** (levels[run] / 20)))
    below_loud = _loud_level(levels[stretch]) - levels[stretch]
    # A voice starts abruptly but fades slowly.
    return stretch[np.flatnonzero(below_loud < 15)[0] : np.flatnonzero(below_loud < 25)[-1] + 1]


def _loud_level(levels: Floats) -> float:
    """The level that 0.2 s of frames reach, which neither a click nor added silence moves."""
    return float(np.sort(levels)[-round(0.2 / _STEP_SECONDS) :][0])


def _usual_pitch(hertz: Floats) -> float:
    """The median pitch. A rough voice is often tracked an octave low, so the upper octave wins."""
    upper = np.quantile(hertz, 0.75, method="nearest")
    return float(np.median(hertz[np.abs(np.log2(hertz / upper)) < 0.5]))
