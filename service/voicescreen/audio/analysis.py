"""The steps from a file's bytes to its measures."""

import parselmouth

from voicescreen.audio import gate
from voicescreen.audio.band import at_one_level, strongest_channel
from voicescreen.audio.classic import classic_measures
from voicescreen.audio.decode import RATE, decode
from voicescreen.audio.modulation import modulation_measures, track_contours
from voicescreen.audio.refusals import refusal
from voicescreen.audio.steady import find_steady_part
from voicescreen.catalogue import VOWEL


def analyse(data: bytes) -> dict[str, float]:
    """Decode, find the steady part, and measure it if it passes the gate."""
    recorded, limited = strongest_channel(decode(data))
    gate.check_sound(limited)
    try:
        part = find_steady_part(limited)
        steady = at_one_level(limited[part.span])
        sound = parselmouth.Sound(steady, RATE)
        contours = track_contours(sound, part)
        gate.check_held(steady, contours)
        measures = classic_measures(sound, part) | modulation_measures(contours)
    except parselmouth.PraatError as error:
        raise refusal("no_voice") from error
    gate.check_measured(recorded[part.span], measures)
    return {entry.name: float(measures[entry.name]) for entry in VOWEL}
