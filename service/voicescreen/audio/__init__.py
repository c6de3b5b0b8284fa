"""Measures of a held vowel from an audio file. Importing this needs no optional library."""

from voicescreen.audio.limits import MAX_BYTES, MAX_SECONDS
from voicescreen.errors import NotInstalledError

__all__ = ["MAX_BYTES", "MAX_SECONDS", "measure"]


def measure(data: bytes) -> dict[str, float]:
    """Measure the held vowel in a WAV, FLAC, MP3, M4A, Ogg or WebM file.

    The keys are the names in `catalogue.VOWEL`, in that order. A recording that cannot be used
    raises `InputError` with advice on recording again, or `TooLargeError` past a limit.
    """
    try:
        from voicescreen.audio.analysis import analyse
    except ModuleNotFoundError as error:
        raise NotInstalledError(
            "Audio needs the `audio` extra, which brings PyAV and Praat (GPL). "
            'In a clone of the project, run: pip install ".[audio]"'
        ) from error
    return analyse(data)
