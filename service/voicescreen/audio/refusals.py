"""Why a recording can be refused, and what to do about it."""

from voicescreen.errors import InputError, Problem

_HOLD = 'take a breath and hold one steady "aaah" for about 5 seconds'

_MESSAGES = {
    "unreadable_audio": (
        "The file is damaged or holds no audio that can be read. "
        "Record again, and save as WAV, FLAC, MP3, M4A, Ogg or WebM."
    ),
    "low_sample_rate": (
        "The sample rate is too low to hold a voice. Record again at 8,000 Hz or more."
    ),
    "too_short": f"The recording is too short. Record again: {_HOLD}.",
    "silence": (
        "The recording is silent. Check that the right microphone is on, and record again "
        "about 10 cm from it."
    ),
    "no_voice": (
        "The recording holds noise or a whisper, but no clear voice. "
        f"Record again in a quiet room, closer to the microphone: {_HOLD}."
    ),
    "too_little_voicing": f"The voice is not held for long enough. Record again: {_HOLD}.",
    "not_a_held_vowel": (
        "The sound keeps changing, as in speech or song. "
        f"Record again without words: {_HOLD} on one note."
    ),
    "machine_tone": (
        "The sound is a machine's tone or buzz, not a voice. "
        f"Record again away from appliances: {_HOLD}."
    ),
    "clipped": (
        "The recording is too loud for the microphone, which distorts it. "
        "Record again further from the microphone, or with a lower input level."
    ),
}


def refusal(code: str) -> InputError:
    """The error to raise for one of the codes above."""
    return InputError.of([Problem(code, _MESSAGES[code])])
