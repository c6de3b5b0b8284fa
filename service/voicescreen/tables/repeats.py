"""Recordings that stand in a study twice, and would count twice for their speaker."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from voicescreen.common.arrays import Flags, Floats

Hashes = NDArray[np.uint64]

_ODD = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Repeat:
    earlier_row: int
    is_certain: bool
    """Its name is the same too. Otherwise only the speaker and the measures are."""


class RepeatFinder:
    """Holds 20 bytes for each row, in sorted runs that merge as they grow."""

    def __init__(self) -> None:
        self._runs: list[tuple[Hashes, Hashes, NDArray[np.uint32]]] = []
        self._renamed: dict[tuple[int, int], int] = {}

    def find(
        self, speakers: pl.Series, names: pl.Series, rows: pl.Series, values: Floats, usable: Flags
    ) -> dict[int, Repeat]:
        """By place among these rows. `names` tell a speaker's recordings apart, where known."""
        places = np.flatnonzero(usable & speakers.is_not_null().to_numpy())
        if not len(places):
            return {}
        keys = (_hashes(values) ^ speakers.hash().to_numpy())[places]
        order = np.argsort(keys, kind="stable")
        places, keys = places[order], keys[order]
        name_hashes = names.hash().to_numpy()[places]
        run = keys, name_hashes, rows.to_numpy().astype(np.uint32)[places]
        is_new, found = np.append(True, keys[1:] != keys[:-1]), {}
        firsts = {i: (run, keys.searchsorted(keys[i])) for i in np.flatnonzero(~is_new).tolist()}
        for earlier in self._runs:
            at = earlier[0].searchsorted(keys).clip(max=len(earlier[0]) - 1)
            seen = earlier[0][at] == keys
            firsts |= {i: (earlier, at[i]) for i in np.flatnonzero(seen).tolist()}
            is_new &= ~seen
        for i, ((_, first_names, first_rows), first) in sorted(firsts.items()):
            place, row = int(places[i]), int(first_rows[first])
            is_certain = names[place] is not None
            if first_names[first] != name_hashes[i]:
                identity = int(keys[i]), int(name_hashes[i])
                is_certain &= identity in self._renamed
                row = self._renamed[identity] if is_certain else row
                self._renamed.setdefault(identity, int(run[2][i]))
            found[place] = Repeat(row, is_certain)
        if is_new.any():
            self._keep(run[0][is_new], run[1][is_new], run[2][is_new])
        return found

    def _keep(self, keys: Hashes, names: Hashes, rows: NDArray[np.uint32]) -> None:
        while self._runs and len(self._runs[-1][0]) <= len(keys):
            old_keys, old_names, old_rows = self._runs.pop()
            keys = np.concatenate([old_keys, keys])
            order = np.argsort(keys, kind="stable")
            keys, names = keys[order], np.concatenate([old_names, names])[order]
            rows = np.concatenate([old_rows, rows])[order]
        self._runs.append((keys, names, rows))


def _hashes(values: Floats) -> Hashes:
    bits = np.ascontiguousarray(values).view(np.uint64)
    factors = np.cumprod(np.full(values.shape[1], _ODD))
    return np.asarray((bits ^ (bits >> np.uint64(32))) @ factors)
