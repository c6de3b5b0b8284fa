"""When the reader speaks and pauses, and how fast the syllables come."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from voicescreen.audio.sound.frames import STEP_SECONDS, frames_in, joined, runs
from voicescreen.audio.sound.speech import Voice
from voicescreen.common.arrays import Flags, Floats, Indices

_LOUD_WORDS_DB, _SOFT_WORDS_DB = 22, 27  # below the loud level
_ABOVE_ROOM_DB, _ABOVE_TALK_DB = 5, 12  # distant talk swells far more than steady noise
_NO_TALK_DB = -60
_OWN_WORDS_REACH, _LEAST_LULL = frames_in(0.2), frames_in(0.3)
_SHORTEST_WORD = frames_in(0.02)  # of voice, as in a quick "the"
QUIET = 0.04  # even a reader who never pauses is silent for this share of the time
_SHORTEST_PAUSE_SECONDS = 0.2
_SHORTEST_VOWEL = frames_in(0.03)
# Speech this brief and this far from the rest is a remark, before or after the reading.
_REMARK, _LEAST_REMARK_GAP = frames_in(4), frames_in(1.5)
_LONGEST_PAUSE_SECONDS = 3  # the rest of a longer one is an interruption
_SYLLABLE_DIP_DB = 2


@dataclass(frozen=True, slots=True)
class Phrases:
    """The frames at which each stretch of speech between two pauses starts, and has ended."""

    starts: Indices
    ends: Indices

    @classmethod
    def of(cls, sounding: Flags, voiced: Flags) -> Self | None:
        starts, ends = runs(sounding)
        # A breath or a turned page has no voice in it, and does not end a pause.
        sums = np.cumulative_sum(voiced, include_initial=True)
        spoken = sums[ends] - sums[starts] >= _SHORTEST_WORD
        starts, ends = joined(starts[spoken], ends[spoken], frames_in(_SHORTEST_PAUSE_SECONDS))
        if len(starts) < 2:
            return cls(starts, ends) if len(starts) else None
        far = max(_LEAST_REMARK_GAP, round(2.5 * np.quantile(starts[1:] - ends[:-1], 0.25)))
        firsts, lasts = joined(starts, ends, far)
        if (lasting := lasts - firsts > min(_REMARK, (ends[-1] - starts[0]) / 8)).any():
            inside = (starts >= firsts[lasting][0]) & (ends <= lasts[lasting][-1])
            starts, ends = starts[inside], ends[inside]
        return cls(starts, ends)

    @property
    def span(self) -> slice:
        return slice(self.starts[0], self.ends[-1])

    @property
    def pauses(self) -> Floats:
        """In seconds."""
        gaps = (self.starts[1:] - self.ends[:-1]) * STEP_SECONDS
        return np.minimum(gaps, _LONGEST_PAUSE_SECONDS)

    @property
    def seconds(self) -> float:
        """From the first word to the last, less any interruption."""
        return self.speaking_seconds + float(self.pauses.sum())

    @property
    def pause_share_pct(self) -> float:
        return 100 * float(self.pauses.sum()) / self.seconds

    @property
    def speaking_seconds(self) -> float:
        return float((self.ends - self.starts).sum()) * STEP_SECONDS

    def speaking(self, frames: int) -> Flags:
        edges = np.column_stack([self.starts, self.ends]).ravel()
        return np.asarray(np.searchsorted(edges, np.arange(frames), "right") % 2 == 1)


@dataclass(frozen=True, slots=True)
class Lead:
    """How many dB the voice stands above what is heard in its pauses."""

    over_room: float
    over_talk: float


def find_phrases(voice: Voice, voiced: Flags) -> tuple[Phrases, Lead] | None:
    """The loud words are found first. Their pauses give the level of the room and of any distant
    talk, and so how soft a word can be and still be told from those.
    """
    loud = Phrases.of(voice.level_db > -_LOUD_WORDS_DB, voice.vowels)
    if not loud:
        return None
    levels = (voice.level_db + voice.drift_db)[loud.span]
    speaking = loud.speaking(len(voiced))
    between = levels[~speaking[loud.span]]
    room = max(np.quantile(levels, QUIET), np.median(between) if len(between) else -np.inf)
    # The reader's own soft words stand beside loud ones, and seldom in the middle of a pause.
    near = np.convolve(speaking, np.ones(2 * _OWN_WORDS_REACH + 1), "same")[loud.span] > 0
    lulls = np.where(voiced, voice.level_db, _NO_TALK_DB)[loud.span][~near]
    talk = float(np.quantile(lulls, 0.8)) if len(lulls) >= _LEAST_LULL else _NO_TALK_DB
    softest = np.maximum(
        room + _ABOVE_ROOM_DB - voice.drift_db,
        np.clip(talk + _ABOVE_TALK_DB, -_SOFT_WORDS_DB, -_LOUD_WORDS_DB),
    )
    phrases = Phrases.of(voice.level_db > softest, voiced)
    over_room = float(np.quantile(voice.drift_db[loud.span], 0.25) - room)
    return (phrases, Lead(over_room, -talk)) if phrases else None


def timing_measures(voice: Voice, phrases: Phrases, voiced: Flags) -> dict[str, float]:
    pauses = phrases.pauses
    pause_length = float(np.median(pauses))
    voiced = voiced & phrases.speaking(len(voiced)) & (voice.level_db > -_LOUD_WORDS_DB)
    starts, ends = joined(*runs(voiced), _SHORTEST_VOWEL)
    stretches = (ends - starts)[ends - starts >= _SHORTEST_VOWEL] * STEP_SECONDS
    syllables = _syllable_levels(voice.level_db, voiced)
    return {
        "pause_length_log2": np.log2(pause_length),
        "pause_length_s": pause_length,
        "pause_share_pct": phrases.pause_share_pct,
        "pauses_per_minute": 60 * len(pauses) / phrases.seconds,
        "reading_rate_syl_s": len(syllables) / phrases.seconds,
        "articulation_rate_syl_s": len(syllables) / phrases.speaking_seconds,
        "loudness_sd_db": float(np.std(syllables)),
        "voiced_stretches_per_s": len(stretches) / phrases.speaking_seconds,
        "voiced_stretch_s": float(np.median(stretches)),
    }


def _syllable_levels(level_db: Floats, voiced: Flags) -> list[float]:
    """A syllable is a voiced peak of level with a dip on each side (de Jong and Wempe, 2009)."""
    window = np.hanning(frames_in(0.05) + 2)
    levels = 10 * np.log10(np.convolve(10 ** (level_db / 10), window / window.sum(), "same"))
    turns = np.flatnonzero(np.diff(np.diff(levels) > 0)) + 1
    peaks = []
    valley, peak = -np.inf, None
    for frame, level in [*zip(turns.tolist(), levels[turns].tolist(), strict=True), (0, -np.inf)]:
        if peak is None:
            valley = min(valley, level)
            peak = frame if level > valley + _SYLLABLE_DIP_DB else None
        elif level > levels[peak]:
            peak = frame
        elif level < levels[peak] - _SYLLABLE_DIP_DB:
            peaks.append(peak)
            valley, peak = level, None
    return [levels[frame] for frame in peaks if voiced[frame]]
