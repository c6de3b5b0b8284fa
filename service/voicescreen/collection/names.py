"""Columns from the names of files and folders, by a pattern such as `{group}/{speaker}_*`."""

import os
import re
from pathlib import Path

import polars as pl

from voicescreen.common.files import path_text
from voicescreen.common.text import listed, quoted
from voicescreen.errors import InputError

_PART = re.compile(r"\{(\w+)\}|(\*+)|(.)", re.DOTALL)
_MOST_WILDCARDS = 8  # matching backtracks over each


def read_names(pattern: str, files: list[Path]) -> pl.DataFrame:
    """A name in braces becomes a column. Given twice, it holds both parts."""
    parts = _PART.findall(pattern.replace("\\", "/"))
    columns = [name for name, _, _ in parts if name]
    if not columns or sum(not letter for *_, letter in parts) > _MOST_WILDCARDS:
        raise InputError(
            f"--names is {quoted(pattern)}. It needs from 1 to {_MOST_WILDCARDS} parts in braces, "
            "as in '{speaker}_*'. Keep the quotation marks."
        )
    body = "".join(
        "([^/]+?)" if name else "[^/]*" if star else re.escape(letter)
        for name, star, letter in parts
    )
    shape = re.compile(f"/{body}$", re.IGNORECASE)
    matches = [_match(shape, file) for file in files]
    if odd := [path_text(file) for file, match in zip(files, matches, strict=True) if not match]:
        raise InputError(
            f"{len(odd):,} of {len(files):,} names do not fit {quoted(pattern)}: {listed(odd, 5)}. "
            "Rename them, or change --names."
        )
    found = [[*zip(columns, match.groups(), strict=True)] for match in matches if match]
    return pl.DataFrame(
        {
            column: ["-".join(text for name, text in each if name == column) for each in found]
            for column in dict.fromkeys(columns)
        }
    )


def _match(shape: re.Pattern[str], file: Path) -> re.Match[str] | None:
    """The pattern may leave out the file's ending."""
    path = path_text(Path(os.path.abspath(file))).replace(os.sep, "/")  # noqa: PTH100
    return shape.search(path.removesuffix(file.suffix)) or shape.search(path)
