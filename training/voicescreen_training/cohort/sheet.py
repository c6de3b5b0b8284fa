"""A whole table in memory, for training."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from voicescreen.common.arrays import Flags
from voicescreen.common.text import quoted
from voicescreen.errors import InputError
from voicescreen.tables import OVERFLOW, ROW, Table
from voicescreen.tables.cells import NumberReader, as_text

_LARGEST_MEASURE = 1e100  # its square must still fit in a float
_MISSING_WORDS = ["na", "n/a", "nan", "null", "none", "?", "-", "."]


class Sheet:
    """Each column as both text and numbers."""

    def __init__(self, table: Table) -> None:
        self.table, self.names = table, table.header
        self.frame = pl.concat(table.chunks)
        if self.frame[OVERFLOW].any():
            raise InputError(
                f"Row {self.frame.filter(OVERFLOW)[ROW][0]} has more cells than the header. "
                "Look there for a stray separator or an unquoted decimal comma."
            )
        self._reader = NumberReader(self.frame, range(len(self.names)))
        self.numbers = self._reader.read(self.frame)
        self.numbers[~(np.abs(self.numbers) < _LARGEST_MEASURE)] = np.nan

    def text(self, place: int) -> pl.Series:
        return as_text(self.frame[str(place)])

    def blank(self, place: int) -> Flags:
        missing = self.text(place).str.to_lowercase().is_in(_MISSING_WORDS)
        return missing.fill_null(True).to_numpy()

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

    def refuse_gaps(self, place: int, gaps: Flags, remedy: str = "") -> None:
        if gaps.any():
            rows = self.frame[ROW].filter(gaps)
            cell = self.text(place).filter(gaps)[0]
            if why := self._reader.why_unreadable(cell or ""):
                raise InputError(f"{self.names[place]} is {quoted(cell)} in row {rows[0]}. {why}")
            raise InputError(
                f"{self.names[place]} has a missing or unreadable value in {len(rows)} of "
                f"{len(gaps)} rows: row {rows[0]} is {'empty' if cell is None else quoted(cell)}. "
                f"Nothing is imputed, so fill in or remove "
                f"row{'s' * (len(rows) > 1)} {', '.join(map(str, rows[:10]))}"
                f"{', …' * (len(rows) > 10)}{remedy}."
            )

    def complete(self, place: int, remedy: str = "") -> NDArray[Any]:
        """The column as numbers or else as text, provided that nothing is missing."""
        self.refuse_gaps(place, self.gaps(place), remedy)
        if self.is_numeric(place):
            return self.numbers[:, place]
        return self.text(place).str.to_lowercase().to_numpy().astype(str)
