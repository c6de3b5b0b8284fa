"""A voice's level against its own loud parts, and whether it moves as speech does."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voicescreen.audio.sound.frames import STEP_SECONDS, Sound, frames_in, runs
from voicescreen.common.arrays import Flags, Floats

_VOWELS_DB = 15  # below the loud level
_LEAST_VOWEL_SECONDS = 0.3
_DRIFT_DB = 22  # a second that is quieter still is a pause
_DRIFT_REACH = 4  # seconds

_LEAST_CONSONANTS_A_SECOND = 1
_LEAST_VOWEL_CHANGE_DB = 4


@dataclass(frozen=True, slots=True)
class Voice:
    """A sound's levels, measured against its own loud parts."""

    level_db: Floats
    """0 is the level that a tenth of the voiced frames exceed, once the drift is taken out."""
    drift_db: Floats
    """Slow changes of level, as when a reader turns away or a phone is put down."""
    vowels: Flags
    """Voiced and loud: not hum, a breath or someone far away."""

    @classmethod
    def of(cls, sound: Sound, frames: slice = slice(None)) -> Self | None:
        levels, voiced = sound.speech_db[frames], sound.voiced[frames]
        least = frames_in(_LEAST_VOWEL_SECONDS)
        if voiced.sum() < least:
            return None
        drift = _running_peak(np.where(voiced, levels, -np.inf))
        levels = levels - drift
        # Hum counts as voiced, and can outlast the voice.
        levels -= np.quantile(levels[voiced & (levels > -25)], 0.9)
        vowels = voiced & (levels > -_VOWELS_DB)
        return cls(levels, drift, vowels) if vowels.sum() >= least else None

    def dips(self, depth_db: float) -> int:
        """How often the level dips this far between two vowels that are close together."""
        reach = frames_in(0.2)
        padded = np.pad(np.where(self.vowels, self.level_db, -np.inf), reach, "edge")
        peaks = sliding_window_view(padded, reach + 1).max(axis=1)
        return len(runs(np.minimum(peaks[:-reach], peaks[reach:]) - self.level_db > depth_db)[0])


def _running_peak(levels: Floats) -> Floats:
    """The median, over the nearby seconds that hold the voice, of each second's highest level.

    A median follows a step at once, and ignores a laugh or a cough.
    """
    second = frames_in(1)
    starts = np.arange(0, len(levels), second)
    peaks = np.maximum.reduceat(levels, starts)
    spoken = peaks > np.quantile(peaks[np.isfinite(peaks)], 0.85, method="higher") - _DRIFT_DB
    nearby = sliding_window_view(
        np.pad(peaks[spoken], _DRIFT_REACH, "reflect"), 2 * _DRIFT_REACH + 1
    )
    medians = np.median(nearby, axis=1)
    return np.asarray(np.interp(np.arange(len(levels)), starts[spoken] + second / 2, medians))


def speech_in(sound: Sound, frames: slice = slice(None)) -> Voice | None:
    """The voice in these frames, if it may speak: changing vowels, cut up by consonants.

    That is enough to tell speech from a held vowel, though not from music.
    """
    voice = Voice.of(sound, frames)
    if not voice:
        return None
    near_vowels = np.convolve(voice.vowels, np.ones(frames_in(0.4)), "same") > 0
    consonants = voice.dips(8) / (near_vowels.sum() * STEP_SECONDS)
    change = np.sqrt(band_balance(sound.band_power[frames][voice.vowels]).var(axis=0).sum())
    speaks = consonants >= _LEAST_CONSONANTS_A_SECOND and change >= _LEAST_VOWEL_CHANGE_DB
    return voice if speaks else None


def band_balance(band_power: Floats) -> Floats:
    """What tells one vowel from another: each band against the rest, whatever the frame's level.

    The distance between two frames is the root-mean-square difference of their bands, in dB.
    """
    levels = 10 * np.log10(band_power[:, 1:])
    return np.asarray((levels - levels.mean(axis=1, keepdims=True)) / np.sqrt(levels.shape[1]))
