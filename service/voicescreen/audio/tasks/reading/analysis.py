"""From a sound to the measures of the reading in it."""

from functools import partial

import numpy as np

from voicescreen.audio.heard import Heard, Timeline
from voicescreen.audio.quality import Gate
from voicescreen.audio.sound.frames import STEP_SECONDS, Sound
from voicescreen.audio.sound.speech import Voice, speech_in
from voicescreen.audio.tasks.reading.gate import check
from voicescreen.audio.tasks.reading.melody import melody_frames, melody_measures
from voicescreen.audio.tasks.reading.timing import Lead, Phrases, find_phrases, timing_measures

_LEAST_SPOKEN = 0.7  # of the loud vowels. Music reaches about 0.25, and speech nearly 1


def hear(sound: Sound) -> Heard | None:
    voice, speakers = speech_in(sound), sound.speakers
    found = find_phrases(voice, sound.voiced) if voice else None
    if not voice or not found:
        return None
    if speakers.why_unknown or speakers.share_spoken(sound.times[voice.vowels]) >= _LEAST_SPOKEN:
        return Heard(found[0].speaking_seconds, partial(_measure, sound, voice, *found))
    return None


def _measure(
    sound: Sound, voice: Voice, phrases: Phrases, lead: Lead, gate: Gate
) -> tuple[dict[str, float], Timeline]:
    starts, ends = (
        np.maximum(sound.times[0] + (frames - 0.5) * STEP_SECONDS, 0)
        for frames in (phrases.starts, phrases.ends)
    )
    check(gate, sound, voice, phrases, lead, (starts[0], ends[-1]))
    vowels = phrases.span.start + np.flatnonzero(voice.vowels[phrases.span])
    pitched = melody_frames(sound.semitones, vowels)
    pauses = np.column_stack([ends[:-1], starts[1:]])
    return (
        melody_measures(sound.semitones[pitched]) | timing_measures(voice, phrases, sound.voiced),
        Timeline.of(starts[0], ends[-1], pauses, sound.times[pitched], sound.hertz[pitched]),
    )
