"""The user's own columns, such as a visit's date, on their way into an export."""

from collections.abc import Collection, Sequence
from contextlib import suppress

import polars as pl

from voicescreen.errors import InputError
from voicescreen.study.columns import apart_from_ours
from voicescreen.tables.cells import no_text, text_at

_MIXED = "\0"


def own_columns(header: Sequence[str], used: Collection[int | None]) -> dict[str, int]:
    """Their places, by a name that no other has."""
    places: dict[str, int] = {}
    for place, name in enumerate(header):
        if name and place not in used:
            name = apart_from_ours(name)
            places[f"{name} ({place + 1})" if name in places else name] = place
    return places


def carried(chunk: pl.DataFrame, places: dict[str, int], names: Sequence[str]) -> list[pl.Series]:
    """As text. A column that this table lacks, or that cannot be written as text, is empty."""

    def column(name: str) -> pl.Series:
        with suppress(InputError):
            return text_at(chunk, places.get(name))
        return no_text(len(chunk))

    return [column(name).alias(name) for name in names]


class SpeakerDetails:
    """For each speaker, the value of each column that is the same on all their rows."""

    def __init__(self) -> None:
        self._parts: list[pl.DataFrame] = []
        self._names: list[str] = []

    def add(self, speakers: pl.Series, own: Sequence[pl.Series]) -> None:
        self._names = [column.name for column in own]
        if own:
            columns = {str(place): column for place, column in enumerate(own)}
            self._parts.append(_agreed(pl.DataFrame({"speaker": speakers, **columns})))

    def of(self, speakers: pl.Series) -> list[pl.Series]:
        if not self._names:
            return []
        agreed = _agreed(pl.concat(self._parts)) if len(self._parts) > 1 else self._parts[0]
        found = speakers.to_frame().join(agreed, "speaker", "left", maintain_order="left")
        return [
            found[str(i)].replace(_MIXED, None).alias(name) for i, name in enumerate(self._names)
        ]


def _agreed(rows: pl.DataFrame) -> pl.DataFrame:
    cells = pl.exclude("speaker")
    agreed = (
        pl.when(cells.min().eq_missing(cells.max())).then(cells.min()).otherwise(pl.lit(_MIXED))
    )
    return rows.drop_nulls("speaker").group_by("speaker").agg(agreed)
