"""Recordings that stand in a study twice, and would count twice for their speaker."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from voicescreen.common.arrays import Flags, Floats

_ODD = np.uint64(0x9E3779B97F4A7C15)


class RepeatFinder:
    """Holds 16 bytes for each row, in sorted runs that merge as they grow.

    A run has the keys, which hash speaker and measures, over the first tag seen with each. A tag
    is the hash of the recording's name in its upper half, and its row in the lower.
    """

    def __init__(self) -> None:
        self._runs: list[NDArray[np.uint64]] = []
        self._named: dict[tuple[int, int], int] = {}

    def find(
        self, speakers: pl.Series, names: pl.Series, rows: pl.Series, values: Floats, usable: Flags
    ) -> Iterator[tuple[int, int, bool]]:
        """Each repeat's place, the earlier row, and whether both have the same name too."""
        if not speakers.count():
            return
        places = np.flatnonzero(usable & speakers.is_not_null().to_numpy())
        bits = np.ascontiguousarray(values).view(np.uint64)
        keys = (bits ^ bits >> 32) @ np.cumprod(np.full(values.shape[1], _ODD))
        keys = (keys ^ speakers.hash().to_numpy())[places]
        tags = (names.hash().to_numpy() << 32 | rows.to_numpy().astype(np.uint64))[places]
        distinct, firsts, alike = np.unique(keys, return_index=True, return_inverse=True)
        first_tags, is_new = tags[firsts], np.ones(len(distinct), bool)
        for old_keys, old_tags in self._runs:
            at = old_keys.searchsorted(distinct).clip(max=len(old_keys) - 1)
            seen = old_keys[at] == distinct
            first_tags[seen], is_new[seen] = old_tags[at[seen]], False
        if is_new.any():
            self._keep(np.stack([distinct[is_new], first_tags[is_new]]))
        for i in np.setdiff1d(np.arange(len(keys)), firsts[is_new], assume_unique=True):
            (name, row), first = (divmod(int(e), 2**32) for e in (tags[i], first_tags[alike[i]]))
            place, key = int(places[i]), int(keys[i])
            self._named[key, first[0]] = first[1]
            is_certain = names[place] is not None and (key, name) in self._named
            earlier = self._named.setdefault((key, name), row)
            yield place, earlier if is_certain else first[1], is_certain

    def _keep(self, run: NDArray[np.uint64]) -> None:
        while self._runs and self._runs[-1].size <= run.size:
            run = np.hstack([self._runs.pop(), run])
            run = run.take(np.argsort(run[0], kind="stable"), axis=1)
        self._runs.append(run)
