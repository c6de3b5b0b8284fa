"""From a sound to the measures of the vowel in it."""

import math
from functools import partial

import parselmouth

from voicescreen.audio.sound.band import at_one_level
from voicescreen.audio.sound.decode import RATE
from voicescreen.audio.sound.frames import Sound
from voicescreen.audio.task import Heard
from voicescreen.audio.tasks.vowel import gate
from voicescreen.audio.tasks.vowel.classic import classic_measures
from voicescreen.audio.tasks.vowel.modulation import modulation_measures, track_contours
from voicescreen.audio.tasks.vowel.steady import SteadyPart, find_steady_part

# A steady part this long was held on purpose, however long the examiner talked before it.
_DELIBERATE_SECONDS = 2.5
# A shorter one, amid more than this many times as much speech, is a reader's hesitation.
_WEIGHT_A_SECOND = 10


def hear(sound: Sound) -> Heard | None:
    part = find_steady_part(sound)
    if not part:
        return None
    weight = math.inf if part.seconds >= _DELIBERATE_SECONDS else _WEIGHT_A_SECOND * part.seconds
    return Heard(weight, partial(_measure, sound, part))


def _measure(sound: Sound, part: SteadyPart) -> dict[str, float]:
    steady = at_one_level(sound.limited[part.span])
    vowel = parselmouth.Sound(steady, RATE)
    contours = track_contours(vowel, part)
    gate.check_held(steady, contours)
    measures = classic_measures(vowel, part) | modulation_measures(contours)
    gate.check_measured(sound.recorded[part.span], measures)
    return measures
