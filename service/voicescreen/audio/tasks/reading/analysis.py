"""From a sound to the measures of the reading in it."""

from functools import partial

from voicescreen.audio.sound.frames import Sound
from voicescreen.audio.sound.speech import Voice, speech_in
from voicescreen.audio.task import Heard
from voicescreen.audio.tasks.reading import gate
from voicescreen.audio.tasks.reading.melody import melody_measures
from voicescreen.audio.tasks.reading.timing import Phrases, timing_measures


def hear(sound: Sound) -> Heard | None:
    voice = speech_in(sound)
    phrases = Phrases.of(voice) if voice else None
    if not voice or not phrases:
        return None
    return Heard(phrases.speaking_seconds, partial(_measure, sound, voice, phrases))


def _measure(sound: Sound, voice: Voice, phrases: Phrases) -> dict[str, float]:
    gate.check(sound, voice, phrases)
    pitches = sound.semitones[phrases.span][voice.vowels[phrases.span]]
    return melody_measures(pitches) | timing_measures(voice, phrases, sound.voiced)
