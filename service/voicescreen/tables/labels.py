"""Which columns say whose each row is, and which recording."""

import re
from dataclasses import dataclass
from typing import Self

import polars as pl

from voicescreen.tables.cells import as_text, no_text
from voicescreen.tables.table import Table

ID_COLUMNS = ("id", "name", "recording", "recording id", "file", "file name", "path")

_NAMES_A_TAKE = re.compile(r"(?i)(?<![a-z])(visit|take|session|trial|date|rec(ording)?|instance)")


def id_places(table: Table) -> list[int]:
    """The columns that may hold a recording's id, the likeliest first."""
    return [place for name in ID_COLUMNS if (place := table.find(name)) is not None]


@dataclass(frozen=True)
class LabelColumns:
    id: int | None
    speaker: int | None
    takes: list[int]
    """The columns that tell one speaker's recordings apart."""

    @classmethod
    def of(cls, table: Table, id_column: str | None, speaker: int | None) -> Self:
        ids = [table.require(id_column)] if id_column else id_places(table)
        takes = [place for place, name in enumerate(table.header) if _NAMES_A_TAKE.search(name)]
        own = [place for place in ids if place != speaker][:1]
        return cls(next(iter(ids), None), speaker, own or [i for i in takes if i != speaker])

    def ids(self, chunk: pl.DataFrame) -> pl.Series:
        return no_text(len(chunk)) if self.id is None else as_text(chunk[str(self.id)])

    def take_names(self, chunk: pl.DataFrame) -> pl.Series:
        """Null where nothing tells the recording from the speaker's others."""
        parts = [as_text(chunk[str(place)]) for place in self.takes] or [no_text(len(chunk))]
        if len(parts) == 1:
            return parts[0]
        joined = pl.concat_str([*map(pl.lit, parts)], separator="\t", ignore_nulls=True)
        return as_text(pl.select(joined).to_series())

    def captions(self, chunk: pl.DataFrame) -> list[pl.Series]:
        """The columns in which a row of averages would say so."""
        places = {0, self.id, self.speaker} - {None}
        return [as_text(column) for i in places if (column := chunk[str(i)]).dtype == pl.String]
