"""Which recordings there are, and what is known about each before it is measured."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Self

import polars as pl

from voicescreen.audio.files import is_audio
from voicescreen.audio.formats import FORMAT_NAMES
from voicescreen.collection.names import read_names
from voicescreen.collection.people import join_people
from voicescreen.collection.sheets import FOLDER, MEASURED_KEYS, PATH, column_called, read_columns
from voicescreen.common.files import path_text
from voicescreen.common.languages import LANGUAGE, agreed_language
from voicescreen.common.terminal import tell
from voicescreen.common.text import listed, name_key
from voicescreen.errors import InputError
from voicescreen.tables.cells import no_text


@dataclass(frozen=True)
class Naming:
    """Where to learn whose each recording is."""

    names: str | None = None
    """A pattern for the files' names, such as `{speaker}_*`."""
    people: Path | None = None
    """A sheet with a row for each person."""
    sheet: str | None = None
    """Which one to read, in the workbook of people or else in that of the manifest."""
    language: str | None = None
    """The one that they all read in."""

    @property
    def manifest_sheet(self) -> str | None:
        return None if self.people else self.sheet


@dataclass(frozen=True)
class Listing:
    files: list[Path]
    columns: pl.DataFrame
    """Text, with a row for each file."""

    @classmethod
    def of_manifest(cls, content: Path | bytes, folder: Path, sheet: str | None) -> Self:
        columns = read_columns(content, {PATH}, sheet)
        files = [folder / path.replace("\\", "/") for path in columns[PATH]]
        return cls(files, columns.select(PATH, pl.exclude(PATH)))

    def named(self, naming: Naming) -> Self:
        columns = self.columns
        if naming.names:
            found = read_names(naming.names, self.files)
            for name in filter(self.will_have, found.columns):
                raise InputError(f"The table has a column {name} already. Take it out of --names.")
            columns = columns.hstack(found)
        if naming.people:
            columns = join_people(columns, self.files, naming.people, naming.sheet, naming.names)
        if naming.language:
            columns = _with_language(columns, naming.language)
        return type(self)(self.files, columns)

    def will_have(self, name: str) -> bool:
        return bool(column_called(self.columns, name)) or name_key(name) in MEASURED_KEYS

    def column(self, name: str) -> pl.Series:
        """Empty where there is none of this name."""
        found = column_called(self.columns, name)
        return self.columns[found] if found else no_text(len(self.files))


def _with_language(columns: pl.DataFrame, for_all: str) -> pl.DataFrame:
    """The option must agree with each file's own cell."""
    name = column_called(columns, LANGUAGE)
    for path, cell in columns.select(PATH, name).iter_rows() if name else ():
        try:
            agreed_language(cell, for_all)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    return columns.with_columns(pl.lit(for_all).alias(name or LANGUAGE))


def list_recordings(sources: Sequence[Path], naming: Naming) -> Listing:
    """From audio files, folders and manifests."""
    parts = [_list(source, naming.manifest_sheet) for source in sources]
    files = [file for part in parts for file in part.files]
    columns = pl.concat([part.columns for part in parts], how="diagonal")
    if any(source.is_dir() for source in sources) and not column_called(columns, FOLDER):
        columns = columns.with_columns(pl.Series(FOLDER, _telling_folders(files)))
    return Listing(files, columns).named(naming)


def _list(source: Path, sheet: str | None) -> Listing:
    if source.is_dir() or is_audio(source):
        files = _audio_in(source) if source.is_dir() else [source]
        return Listing(files, pl.DataFrame({PATH: [*map(path_text, files)]}))
    try:
        return Listing.of_manifest(source, source.parent, sheet)
    except InputError as error:
        raise InputError(f"{source} is not audio, so it was read as a manifest. {error}") from None


def _audio_in(folder: Path) -> list[Path]:
    found = [
        path
        for path in sorted(folder.rglob("*"))
        if not any(part.startswith((".", "$")) for part in path.relative_to(folder).parts)
        and (path.is_symlink() or not path.is_dir())
    ]
    files = [path for path in found if is_audio(path)]
    if others := sorted({*found} - {*files}):
        tell(
            f"Passed over {len(others):,} in {folder}, being links to folders or not in a known "
            f"audio format: {listed([path.name for path in others], 5)}"
        )
    if not files:
        raise InputError(f"{folder} holds no {FORMAT_NAMES} file.")
    return files


def _telling_folders(files: list[Path]) -> list[str]:
    """For each file, the first folder on its path that not all share, such as PD or HC."""
    paths = [Path(os.path.abspath(file)).parent.parts for file in files]  # noqa: PTH100
    shared = len([*takewhile(lambda level: len({*level}) == 1, zip(*paths, strict=False))])
    return [path_text(Path(parts[: shared + 1][-1])) for parts in paths]
