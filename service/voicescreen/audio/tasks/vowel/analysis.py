"""From a sound to the measures of the vowel in it."""

import math
from functools import partial

import numpy as np
import parselmouth

from voicescreen.audio.heard import Heard, Timeline
from voicescreen.audio.quality import Gate
from voicescreen.audio.sound.band import at_one_level
from voicescreen.audio.sound.decode import RATE
from voicescreen.audio.sound.frames import Sound
from voicescreen.audio.tasks.vowel.classic import classic_measures
from voicescreen.audio.tasks.vowel.gate import check_held, check_measured
from voicescreen.audio.tasks.vowel.modulation import modulation_measures, track_contours
from voicescreen.audio.tasks.vowel.steady import SteadyPart, find_steady_part

_DELIBERATE_SECONDS = 2.5
_CONTOUR_STEPS = 4  # one point for each 10 ms, as in a reading


def hear(sound: Sound) -> Heard | None:
    part = find_steady_part(sound)
    return Heard(_weight(part), partial(_measure, sound, part)) if part else None


def _weight(part: SteadyPart) -> float:
    """How many seconds of speech around the vowel would make it a reader's hesitation."""
    if part.is_last or part.seconds >= _DELIBERATE_SECONDS:
        return math.inf  # however long the examiner talked
    return part.seconds * (10 if part.is_apart else 3)


def _measure(sound: Sound, part: SteadyPart, gate: Gate) -> tuple[dict[str, float], Timeline]:
    steady = at_one_level(sound.limited[part.span])
    vowel = parselmouth.Sound(steady, RATE)
    contours = track_contours(vowel, part)
    check_held(gate, steady, contours)
    measures = classic_measures(vowel, part) | modulation_measures(contours)
    check_measured(gate, sound.recorded[part.span], measures)
    start, end = part.span.start / RATE, part.span.stop / RATE
    shown = np.flatnonzero(contours.voiced)[::_CONTOUR_STEPS]
    hertz = part.pitch_hz * 2 ** (contours.cents[shown] / 1200)
    return measures, Timeline.of(start, end, [], start + contours.times[shown], hertz)
