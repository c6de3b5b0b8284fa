"""Bytes to lines of text."""

import io
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

import chardet

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_BLOCK = 2**22


def lines_of(file: BinaryIO) -> Iterator[str]:
    """A block at a time, so that memory stays flat."""
    return chain.from_iterable(map(_decoded, _blocks(file)))


def _decoded(block: bytes) -> io.TextIOWrapper:
    found = chardet.detect(block, max_bytes=len(block) + 1, include_encodings=_ENCODINGS)
    return io.TextIOWrapper(io.BytesIO(block), found["encoding"] or "utf-8")


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    while block := file.read(_BLOCK):
        # In UTF-16, a line's end is no single byte to cut at.
        yield block + (file.read() if b"\0" in block else file.readline())
