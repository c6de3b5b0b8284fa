"""Audio on disk."""

from pathlib import Path

from voicescreen.audio.formats import SIGNATURE, SIGNATURE_BYTES, SUFFIXES
from voicescreen.audio.limits import MAX_BYTES

# Audio that is not read is still refused as audio, by name, and not as a broken table.
_SUFFIXES = {*SUFFIXES, *".au .snd .dss .ds2 .wv .ape .ac3 .w64 .voc .avi".split()}


def is_audio(path: Path) -> bool:
    """By name, so that a damaged recording is still reported as one, or else by content."""
    if path.suffix.lower() in _SUFFIXES:
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(SIGNATURE.match(file.read(SIGNATURE_BYTES)))


def read_audio(path: Path) -> bytes:
    """Read no more than is needed to tell that a file is too large."""
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)
