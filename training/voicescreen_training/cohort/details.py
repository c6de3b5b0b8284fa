"""A person's details, where a table gives them once and not on each of their recordings."""

import numpy as np
import polars as pl

from voicescreen.common.arrays import Flags
from voicescreen_training.cohort.sheet import Sheet


def detail_rows(sheet: Sheet, features: list[int], details: dict[int, Flags]) -> Flags:
    """Rows that describe a person and are no recording, such as REDCap's baseline rows.

    `details` holds the gaps of the label and the covariates. A row without measures is a failed
    recording, unless one of those columns is filled on such rows alone.
    """
    filled = np.isfinite(sheet.numbers[:, features])
    patterns, counts = np.unique(np.packbits(filled, axis=1), axis=0, return_counts=True)
    patterns = np.unpackbits(patterns, axis=1, count=len(features)).astype(bool)
    of_recordings = patterns[np.argmax(counts * patterns.sum(axis=1))]
    unmeasured = np.asarray(~filled[:, of_recordings].any(axis=1))
    stands_apart = any(gaps[~unmeasured].all() and not gaps.all() for gaps in details.values())
    return unmeasured & (stands_apart and not unmeasured.all())


def spread_details(sheet: Sheet, ids: pl.Series, details: dict[int, Flags]) -> None:
    """Fill a gap from the speaker's other rows, in each column where nobody has two values."""
    for place, gaps in details.items():
        cells = pl.DataFrame({"id": ids, "value": sheet.column(place)}).with_row_index("row")
        known = cells.filter(~gaps).drop_nulls("id").unique(["id", "value"])
        if gaps.any() and known["id"].is_unique().all():
            donors = ids.replace_strict(known["id"], known["row"], default=cells["row"])
            sheet.numbers[:, place] = sheet.numbers[donors, place]
            sheet.frame.replace_column(place + 1, sheet.frame[str(place)].gather(donors))
