"""Which columns say whose each row is, and which recording."""

import re
from dataclasses import dataclass
from typing import Self

import polars as pl

from voicescreen.tables.cells import as_text, no_text
from voicescreen.tables.people import speakers_named
from voicescreen.tables.table import Table

ID_COLUMNS = ("id", "name", "recording", "recording id", "file", "file name", "path")

_NAMES_A_TAKE = re.compile(r"(?i)(?<![a-z])(visit|take|session|trial|date|rec(ording)?|instance)")


def id_places(table: Table) -> list[int]:
    """The columns that may hold a recording's id, the likeliest first."""
    return [place for name in ID_COLUMNS if (place := table.find(name)) is not None]


@dataclass(frozen=True)
class Labels:
    ids: pl.Series
    speakers: pl.Series
    takes: pl.Series
    """Null where nothing tells the recording from the speaker's others."""
    captions: list[pl.Series]
    """The columns in which a row of averages would say so."""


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

    @property
    def places(self) -> set[int]:
        return {place for place in (self.id, self.speaker, *self.takes) if place is not None}

    def read(self, chunk: pl.DataFrame) -> Labels:
        first = {0} if chunk["0"].dtype == pl.String else set()
        texts = {place: as_text(chunk[str(place)]) for place in self.places | first}
        nothing = no_text(len(chunk))
        takes = [texts[place] for place in self.takes] or [nothing]
        if len(takes) > 1:
            joined = pl.concat_str([*map(pl.lit, takes)], separator="\t", ignore_nulls=True)
            takes = [as_text(pl.select(joined).to_series())]
        captions = [texts[place] for place in {self.id, self.speaker} if place is not None]
        if first and 0 not in (self.id, self.speaker):
            # Beside a full set of ids, the first column may be a remark such as "average".
            lacks_one = [each.is_null() for each in captions or [nothing]]
            captions.append(
                pl.select(pl.when(pl.any_horizontal(*lacks_one)).then(texts[0])).to_series()
            )
        return Labels(
            ids=nothing if self.id is None else texts[self.id],
            speakers=nothing if self.speaker is None else speakers_named(texts[self.speaker]),
            takes=takes[0],
            captions=captions,
        )
