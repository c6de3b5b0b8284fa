"""The file formats that are read."""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    demuxer: str
    """FFmpeg's name for it."""
    suffixes: str
    signature: bytes
    """A pattern for its first bytes."""


FORMATS = (
    Format("WAV", "wav", ".wav", rb"(RIFF|RF64)....WAVE"),
    Format("FLAC", "flac", ".flac", rb"fLaC"),
    Format("MP3", "mp3", ".mp3", rb"ID3[\2-\4]|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]"),
    Format("M4A", "mov", ".m4a .mp4 .3gp .3ga", rb"....ftyp"),
    Format("AAC", "aac", ".aac", rb"\xff[\xf0\xf1\xf8\xf9]"),
    Format("Ogg", "ogg", ".ogg .oga .opus", rb"OggS"),
    Format("WebM", "matroska", ".webm .weba .mka", rb"\x1aE\xdf\xa3"),
    Format("AIFF", "aiff", ".aiff .aif .aifc", rb"FORM....AIF[FC]"),
    Format("CAF", "caf", ".caf", rb"caff\x00\x01"),
    Format("WMA", "asf", ".wma .asf", rb"0&\xb2u\x8ef\xcf\x11"),
    Format("AMR", "amr", ".amr .awb", rb"#!AMR"),
)

FORMAT_NAMES = f"{', '.join(each.name for each in FORMATS[:-1])} or {FORMATS[-1].name}"
SUFFIXES = tuple(suffix for each in FORMATS for suffix in each.suffixes.split())
SIGNATURE = re.compile(b"|".join(each.signature for each in FORMATS), re.DOTALL)
SIGNATURE_BYTES = 12
