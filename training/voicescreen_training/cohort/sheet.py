"""A whole table in memory, for training."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from voicescreen.common.arrays import Flags, Floats
from voicescreen.errors import InputError
from voicescreen.tables import Table
from voicescreen.tables.cells import NumberReader, is_missing, text_at


@dataclass(frozen=True)
class Sheet:
    """Each column as both text and numbers."""

    table: Table
    frame: pl.DataFrame
    numbers: Floats

    @classmethod
    def of(cls, table: Table) -> Self:
        frame = table.first = pl.concat(table.chunks)
        numbers = NumberReader(frame, range(len(table.header))).read(frame)
        numbers[~(np.abs(numbers) < 1e100)] = np.nan  # its square must still fit in a float
        return cls(table, frame, numbers)

    @property
    def names(self) -> list[str]:
        return self.table.header

    def where(self, rows: Flags) -> Self:
        return replace(self, frame=self.frame.filter(rows), numbers=self.numbers[rows])

    def text(self, place: int | None) -> pl.Series:
        return text_at(self.frame, place)

    def cells(self, name: str) -> pl.Series:
        """Empty where the table has no such column."""
        return self.text(self.table.find(name))

    def blank(self, place: int) -> Flags:
        return is_missing(self.text(place)).to_numpy()

    def is_numeric(self, place: int) -> bool:
        parsed = np.isfinite(self.numbers[:, place])
        if parsed.all():
            return True
        # Numbers with thousands separators are to be mended, not passed over as text.
        grouped = self.text(place).str.contains(r"^-?\d{1,3}([.,]\d{3})+([.,]\d+)?$")
        parsed |= grouped.fill_null(False).to_numpy()
        return bool(parsed.sum() > (~self.blank(place)).sum() / 2)

    def gaps(self, place: int) -> Flags:
        return np.isnan(self.numbers[:, place]) if self.is_numeric(place) else self.blank(place)

    def column(self, place: int) -> NDArray[Any]:
        """As numbers, with NaN for a gap, or else as lower-case text, with "" for one."""
        if self.is_numeric(place):
            return self.numbers[:, place]
        text = self.text(place).str.to_lowercase().set(pl.Series(self.blank(place)), "")
        return text.to_numpy().astype(str)

    def days(self, place: int) -> Floats:
        """A time as its own number, or a date as the days since the first."""
        if self.is_numeric(place):
            return self.column(place)
        with suppress(ValueError):
            if self.text(place).str.contains(r"^\d{4}-").all():
                moments = np.char.upper(self.column(place)).astype("datetime64[s]")
                return np.asarray((moments - moments.min()) / np.timedelta64(1, "D"))
        raise InputError(f"{self.names[place]} must hold numbers, or dates written as 2024-03-31.")
