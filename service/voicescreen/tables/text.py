"""Bytes to text."""

import io
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

import chardet

from voicescreen.tables.table import Limits

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_BLOCK = 2**22


def lines_of(file: BinaryIO, limits: Limits) -> Iterator[str]:
    """A block at a time, so that memory stays flat."""
    return chain.from_iterable(map(decoded, _blocks(file, limits)))


def decoded(block: bytes) -> io.TextIOWrapper:
    found = chardet.detect(block, max_bytes=len(block) + 1, include_encodings=_ENCODINGS)
    return io.TextIOWrapper(io.BytesIO(block), found["encoding"] or "utf-8")


def _blocks(file: BinaryIO, limits: Limits) -> Iterator[bytes]:
    while block := file.read(_BLOCK):
        # In UTF-16, a line's end is no single byte to cut at.
        read_rest = file.read if b"\0" in block else file.readline
        block += read_rest(limits.unpacked_bytes)
        limits.check_unpacked(len(block))
        yield block
