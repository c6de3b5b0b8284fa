"""Find the held vowel among whatever else was recorded: talk, coughs, hum or music."""

import numpy as np

from voicescreen.audio.sound.frames import Sound, frames_in, window_means
from voicescreen.audio.sound.speech import band_balance, speech_in
from voicescreen.common.arrays import Flags, Floats, Indices

_SECOND = frames_in(1.0)
_LONGEST_BREAK = frames_in(0.3)
_SHORTEST_WORD, _LAST_WORD = frames_in(0.15), frames_in(0.7)

# Within a held second:
_LEAST_VOICED_SHARE = 0.9
_MOST_PITCH_SEMITONES = 1.7  # as a standard deviation; a severe tremor has about 1
_MOST_TIMBRE_SPREAD = 0.33
_MOST_VOWEL_CHANGE_DB = 5
_MOST_APERIODICITY = 0.42
_QUIETEST_DB = 30  # below the loudest voice, which may be an examiner's

# From a held second, for a frame to be the same vowel:
_NEAR_SEMITONES = 2
_NEAR_TIMBRE = 0.45


class Holds:
    """Where a voice is held: its pitch and timbre both stay put for a second."""

    def __init__(self, sound: Sound) -> None:
        self._sound = sound
        # On a circle of one octave, the tracker's octave errors do no harm.
        angles = 2 * np.pi * sound.semitones / 12
        self._pitch = np.column_stack([np.cos(angles), np.sin(angles)]) * 12 / (2 * np.pi)
        self._timbre = np.sqrt(sound.band_power / sound.band_power.sum(axis=1, keepdims=True))
        self.held = self._held_frames()

    def vowel_frames(self) -> Indices | None:
        """The voiced frames of the held stretch with the most sound, without hum at its ends."""
        levels, voiced = self._sound.level_db, np.flatnonzero(self._sound.voiced)
        audible = voiced[levels[voiced] > _loud_level(levels[voiced]) - 40]
        vowels = [self._without_talk(each) for each in _pieces(audible) if self.held[each].any()]
        if not vowels:
            return None
        vowel = max(vowels, key=lambda frames: np.sum(10 ** (levels[frames] / 20)))
        below_loud = _loud_level(levels[vowel]) - levels[vowel]
        # A voice starts abruptly but fades slowly.
        return vowel[np.flatnonzero(below_loud < 15)[0] : np.flatnonzero(below_loud < 25)[-1] + 1]

    def _held_frames(self) -> Flags:
        voiced = self._sound.voiced & _stands_out(self._sound)
        share = window_means(voiced, _SECOND)

        def mean(values: Floats) -> Floats:
            return window_means(values * voiced[:, None], _SECOND) / (share[:, None] + 1e-9)

        def variance(vectors: Floats) -> Floats:
            return np.asarray((mean(vectors**2) - mean(vectors) ** 2).sum(axis=1))

        # The allowances are shared: a voice may be poor in one, and music is poor in all.
        strain = (
            variance(self._pitch) / _MOST_PITCH_SEMITONES**2
            + variance(self._timbre) / _MOST_TIMBRE_SPREAD**2
            + variance(band_balance(self._sound.band_power)) / _MOST_VOWEL_CHANGE_DB**2
            + (mean(1 - self._sound.periodicity[:, None])[:, 0] / _MOST_APERIODICITY) ** 2
        )
        starts = (share >= _LEAST_VOICED_SHARE) & (strain <= 1)
        return np.asarray(np.convolve(starts, np.ones(_SECOND)) > 0)

    def _without_talk(self, stretch: Indices) -> Indices:
        """Drop words that run into the vowel, or on from it, with hardly a pause."""
        sound = self._sound
        held = stretch[self.held[stretch]]
        # Slow talk can be held for a moment too, so the longest hold is the one to go by.
        held = max(_pieces(held), key=len)
        # Only this stretch is looked at, or a long reading would cost its length for each one.
        frames = np.arange(stretch[0], stretch[-1] + 1)
        pitch, timbre = (
            np.linalg.norm(vectors[frames] - np.median(vectors[held], axis=0), axis=1)
            for vectors in (self._pitch, self._timbre)
        )
        voiced = sound.voiced[frames]
        alike = voiced & (pitch < _NEAR_SEMITONES) & (timbre < _NEAR_TIMBRE)
        # The vowel is the run around that hold in which like frames most outweigh unlike ones.
        balance = np.cumulative_sum(np.where(alike, 1, -2), include_initial=True)
        middle = held[len(held) // 2] - stretch[0]
        start = int(balance[: middle + 1].argmin())
        end = int(middle + 1 + balance[middle + 1 :].argmax())

        def is_talk(part: slice) -> bool:
            # A voice that wavers on its way to the note, or from it, does so without a break.
            has_break = (~voiced[max(part.start - 10, 0) : part.stop + 10]).sum() >= 3
            heard = voiced[part]
            if not has_break or heard.sum() < _SHORTEST_WORD:
                return False
            is_a_word = len(heard) < 1.5 * _SECOND and alike[part][heard].mean() < 0.5
            span = slice(stretch[0] + part.start, stretch[0] + part.stop)
            return bool(is_a_word and not part.start) or (
                heard.sum() > _SECOND / 2 and speech_in(sound, span) is not None
            )

        # The last word can resemble the vowel, so the vowel starts after any early break.
        breaks = np.flatnonzero(~voiced[start : min(start + _LAST_WORD, middle)])
        start += int(breaks.max(initial=-1)) + 1
        first = frames[start] if is_talk(slice(0, start)) else frames[0]
        last = frames[end - 1] if is_talk(slice(end, len(frames))) else frames[-1]
        kept = stretch[(stretch >= first) & (stretch <= last)]
        return kept if len(kept) else held


def _pieces(frames: Indices) -> list[Indices]:
    return np.split(frames, np.flatnonzero(np.diff(frames) > _LONGEST_BREAK) + 1)


def _loud_level(levels: Floats) -> float:
    """The level that 0.2 s of frames reach, which neither a click nor added silence moves."""
    return float(np.sort(levels)[-frames_in(0.2) :][0])


def _stands_out(sound: Sound) -> Flags:
    """Leave out the room's own sound, since hum in a pause is steadier than any vowel."""
    levels = sound.level_db
    loud = _loud_level(levels[sound.voiced])
    room = np.quantile(levels[levels > loud - 60], 0.02)
    return np.asarray(levels > max(loud - _QUIETEST_DB, min(room + 6, loud - 12)))
