"""Refuse speech whose pauses and pitch cannot be trusted."""

import numpy as np

from voicescreen.audio.refusals import CLIPPED, Reason, refusal
from voicescreen.audio.sound.clipping import is_clipped
from voicescreen.audio.sound.frames import Sound, frames_in, window_means
from voicescreen.audio.sound.speech import Voice
from voicescreen.audio.tasks.reading import TASK
from voicescreen.audio.tasks.reading.timing import SOUNDING_DB, Phrases

_LEAST_SECONDS = 10
_LEAST_SPEAKING_SECONDS = 3
# Any nearer, and the background crosses the level that counts as speech, which fills the pauses.
_LEAST_BACKGROUND_DB = SOUNDING_DB + 3
_LEAST_HUM_DB = 22
_QUIET = 0.04  # even a reader who never pauses is silent for this share of the time
_LEAST_FALL_DB = 17  # within 0.1 s, where a word ends abruptly

_TOO_BRIEF = Reason(
    "too_little_speech",
    f"The speech lasts under {_LEAST_SECONDS} seconds, which is too short to measure.",
)
_NOISY = Reason(
    "too_noisy",
    "Noise or another voice is too loud to tell the pauses from the words.",
    "Record again in a quieter room, with nobody else talking, and closer to the microphone",
)
_ECHOING = Reason(
    "too_much_echo",
    "The room echoes too much to tell where the words end.",
    "Record again closer to the microphone, or in a smaller room with soft furnishings",
)


def check(sound: Sound, voice: Voice, phrases: Phrases) -> None:
    is_brief = round(phrases.seconds) < _LEAST_SECONDS
    if is_brief or phrases.speaking_seconds < _LEAST_SPEAKING_SECONDS:
        raise refusal(_TOO_BRIEF, TASK)
    if is_clipped(sound.loudest_voice()):
        raise refusal(CLIPPED)
    if -_background_db(voice, phrases) < _LEAST_BACKGROUND_DB or _hums(sound, voice, phrases):
        raise refusal(_NOISY)
    if voice.fall_db(0.1, 0.97) < _LEAST_FALL_DB:
        raise refusal(_ECHOING)
    if _has_another_voice(sound, voice, phrases):
        raise refusal(_NOISY)


def _background_db(voice: Voice, phrases: Phrases) -> float:
    """The usual level in the pauses, or in the quietest moments if noise has left few pauses.

    It is taken against the voice where that is softer.
    """
    drift = voice.drift_db[phrases.span]
    levels = voice.level_db[phrases.span] + drift - np.quantile(drift, 0.25)
    pauses = levels[~phrases.speaking(len(voice.level_db))[phrases.span]]
    return float(max(np.quantile(levels, _QUIET), np.median(pauses) if len(pauses) else -np.inf))


def _hums(sound: Sound, voice: Voice, phrases: Phrases) -> bool:
    """Hum lies below the band in which pauses are found, but it misleads the pitch track."""
    quiet = np.quantile(sound.level_db[phrases.span], _QUIET)
    return bool(np.quantile(sound.level_db[voice.vowels], 0.9) - quiet < _LEAST_HUM_DB)


def _has_another_voice(sound: Sound, voice: Voice, phrases: Phrases) -> bool:
    """Someone else goes on in the reader's gaps and, if loud, pulls the pitch track to and fro."""
    levels, voiced = voice.level_db[phrases.span], sound.voiced[phrases.span]

    def voiced_in_gaps(depth_db: float) -> float:
        reach = frames_in(0.25)
        gaps = window_means(np.pad(levels > -depth_db, reach), 2 * reach + 1) == 0
        return float((gaps & voiced & (levels > -30)).sum() / max(gaps.sum(), 2 * reach))

    heard = voiced & (levels > -SOUNDING_DB)
    steps = np.abs(np.diff(sound.semitones[phrases.span]))[heard[1:] & heard[:-1]]
    leaps = float(np.mean((steps > 2.5) & (np.abs(steps - 12) > 1.5)))  # octave errors aside
    return voiced_in_gaps(9) > 0.33 or voiced_in_gaps(5) + 20 * leaps > 0.5
