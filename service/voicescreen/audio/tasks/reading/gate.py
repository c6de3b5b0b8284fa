"""Refuse speech whose pauses and pitch cannot be trusted."""

import numpy as np

from voicescreen.audio.refusals import CLIPPED, Reason, refusal
from voicescreen.audio.sound.clipping import is_clipped
from voicescreen.audio.sound.frames import Sound
from voicescreen.audio.sound.speech import Voice
from voicescreen.audio.tasks.reading import TASK
from voicescreen.audio.tasks.reading.timing import SOUNDING_DB, Phrases

_LEAST_SECONDS = 10
_LEAST_SPEAKING_SECONDS = 3
_LOUDEST_DB = 6
# Any nearer, and the background crosses the level that counts as speech, which fills the pauses.
_LEAST_BACKGROUND_DB = SOUNDING_DB + 4
_LEAST_FALL_DB = 17  # within 0.1 s, where a word ends abruptly

_TOO_BRIEF = Reason(
    "too_little_speech",
    f"The speech lasts under {_LEAST_SECONDS} seconds, which is too short to measure.",
)
_NOISY = Reason(
    "too_noisy",
    "The background is too loud to tell the pauses from the words.",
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
    if is_clipped(sound.samples_of(voice.vowels & (voice.level_db > -_LOUDEST_DB))):
        raise refusal(CLIPPED)
    if -_background_db(voice, phrases) < _LEAST_BACKGROUND_DB:
        raise refusal(_NOISY)
    if voice.fall_db(0.1, 0.97) < _LEAST_FALL_DB:
        raise refusal(_ECHOING)


def _background_db(voice: Voice, phrases: Phrases) -> float:
    """The usual level in the pauses. Other talkers leave few, so the quietest tenth counts too."""
    levels = voice.level_db[phrases.span]
    pauses = levels[~phrases.speaking(len(voice.level_db))[phrases.span]]
    return float(max(np.quantile(levels, 0.1), np.median(pauses) if len(pauses) else -np.inf))
