"""Audio on disk."""

import re
from pathlib import Path

from voicescreen.audio import MAX_BYTES

_SUFFIXES = frozenset(".wav .flac .mp3 .m4a .mp4 .ogg .oga .opus .webm .weba".split())

_SIGNATURE = re.compile(
    rb"RIFF|RF64|fLaC|OggS|ID3[\2-\4]|\x1aE\xdf\xa3|....ftyp|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
    re.DOTALL,
)


def is_audio(path: Path) -> bool:
    """By name, so that a damaged recording is still reported as one, or else by content."""
    if path.suffix.lower() in _SUFFIXES:
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_SIGNATURE.match(file.read(8)))


def read_audio(path: Path) -> bytes:
    """Read no more than is needed to tell that a file is too large."""
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)
