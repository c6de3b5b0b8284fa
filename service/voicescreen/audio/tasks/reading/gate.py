"""Refuse speech whose pauses and pitch cannot be trusted. docs/audio.md has each limit's reason."""

import numpy as np

from voicescreen.audio.quality import OTHER_VOICES, Figure, Gate
from voicescreen.audio.refusals import NOISY, Reason
from voicescreen.audio.sound.clipping import check_clipping
from voicescreen.audio.sound.frames import Sound, frames_in
from voicescreen.audio.sound.speech import Voice
from voicescreen.audio.tasks.reading import TASK
from voicescreen.audio.tasks.reading.timing import QUIET, Lead, Phrases

SHORTEST_SECONDS = 12
"""Of speaking. With less, a score is further off than it would be on a second reading."""

_TOO_BRIEF = Reason("too_little_speech", "The reading is too short to give a steady score.")
_SEVERAL_VOICES = Reason(
    "several_voices",
    "More than one person speaks, or the voice changes suddenly, as when a reader turns away.",
    "Cut the recording so that it holds the reader alone, or record again at a steady distance, "
    "with nobody else talking",
)
_NO_PAUSES = Reason(
    "no_pauses",
    "The reading has hardly any pauses: they were cut out, or other sound fills them.",
    'Send the unedited recording, or record again in a quiet room with "skip silence" off',
)
_ECHOING = Reason(
    "too_much_echo",
    "The room echoes too much to tell where the words end.",
    "Record again closer to the microphone, or in a smaller room with soft furnishings",
)

_SPEAKING = Figure("speaking_s", "speaking time without pauses", "s", _TOO_BRIEF)
_OTHERS = Figure(OTHER_VOICES, "others' share of the speech", "%", _SEVERAL_VOICES)
_PAUSES = Figure("pause_share_pct", "time spent pausing", "%", _NO_PAUSES)
_OVER_ROOM = Figure("over_background_db", "voice's lead over the background", "dB", NOISY)
_OVER_HUM = Figure("over_hum_db", "voice's lead over hum and rumble", "dB", NOISY)
_OVER_TALK = Figure("over_talk_db", "voice's lead over distant talk or tones", "dB", NOISY)
_FALL = Figure("word_fall_db", "fall within 0.1 s of a word's end", "dB", _ECHOING)


def check(
    gate: Gate,
    sound: Sound,
    voice: Voice,
    phrases: Phrases,
    lead: Lead,
    between: tuple[float, float],
) -> None:
    """A fault that can spoil another figure comes before it, so that the true cause is named."""
    if round(phrases.seconds) < SHORTEST_SECONDS:
        gate.at_least(_SPEAKING, phrases.speaking_seconds, SHORTEST_SECONDS, TASK)
    check_clipping(gate, sound.loudest_voice())
    gate.why_voices_unchecked = sound.speakers.why_unknown
    if not gate.why_voices_unchecked:
        gate.at_most(_OTHERS, 100 * sound.speakers.share_of_others(*between), 5.5)
    gate.at_least(_PAUSES, phrases.pause_share_pct, 8)
    gate.at_least(_OVER_ROOM, lead.over_room, 22)
    # Hum lies below the band in which pauses are found, but it misleads the pitch track.
    quiet = np.quantile(sound.level_db[phrases.span], QUIET)
    gate.at_least(_OVER_HUM, np.quantile(sound.level_db[voice.vowels], 0.9) - quiet, 22)
    lag = frames_in(0.1)
    falls = (voice.level_db[:-lag] - voice.level_db[lag:])[voice.vowels[:-lag]]
    gate.at_least(_FALL, np.quantile(falls, 0.97), 17)
    gate.at_least(_OVER_TALK, lead.over_talk, 27)
    # Last, unless the whole reading is too short, because noise hides the soft words.
    gate.at_least(_SPEAKING, phrases.speaking_seconds, SHORTEST_SECONDS, TASK)
