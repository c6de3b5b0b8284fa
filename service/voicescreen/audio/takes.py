"""Knowing one take in two files, whatever their formats."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from voicescreen.audio.heard import Measured, Outcome
from voicescreen.common.arrays import Floats
from voicescreen.errors import InputError, Problem

_EXCERPT = 40_000  # five seconds, of every second sample
_SAME_WAVE = 0.85  # as a correlation. Two vowels that are held on one note can reach 0.7
_SAME_PITCH = 0.02


def excerpt_of(limited: Floats) -> NDArray[np.int8]:
    """From around the middle of the sound's energy, which neither silence nor a codec moves."""
    wave = limited[::2]
    energy = np.cumsum(wave**2)
    first = max(int(np.searchsorted(energy, energy[-1] / 2)) - _EXCERPT // 2, 0)
    wave = wave[first : first + _EXCERPT]
    return np.asarray(np.rint(wave * (127 / np.abs(wave).max())), np.int8)


def without_repeats(
    outcomes: Sequence[Outcome], names: Sequence[str], speakers: Sequence[str | None]
) -> list[Outcome]:
    """Refuse each take that its speaker has already, which would make a call look firm."""
    kept: dict[str, list[tuple[str, float, Measured]]] = defaultdict(list)
    found = list(outcomes)
    for place, (take, name, speaker) in enumerate(zip(outcomes, names, speakers, strict=True)):
        if isinstance(take, InputError) or speaker is None:
            continue
        pitch = float(np.median([hertz for _, hertz in take.timeline.pitch]))
        for earlier, its_pitch, other in kept[speaker]:
            if abs(pitch / its_pitch - 1) < _SAME_PITCH and likeness(take, other) > _SAME_WAVE:
                message = f"This is the same take as {earlier}, so it is not counted again."
                found[place] = InputError.of([Problem("repeated", message)])
                break
        else:
            kept[speaker].append((name, pitch, take))
    return found


def likeness(one: Measured, other: Measured) -> float:
    """The correlation of the two waves, at the delay that suits them best."""
    first, second = one.excerpt.astype(float), other.excerpt.astype(float)
    spectrum = np.fft.rfft(first, 2 * _EXCERPT) * np.fft.rfft(second, 2 * _EXCERPT).conj()
    best = np.abs(np.fft.irfft(spectrum)).max()
    return float(best / (np.linalg.norm(first) * np.linalg.norm(second)))
