"""Running totals for each speaker.

The model is linear after clipping, so the mean log-odds of a speaker's recordings is the log-odds
of their mean clipped measures. A speaker is scored as that one mean recording.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import polars as pl

from voicescreen.common.arrays import Flags, Floats, Indices
from voicescreen.scoring.scores import Scores


@dataclass(frozen=True)
class SpeakerBlock:
    span: slice
    """Its place among all the speakers."""
    labels: pl.DataFrame
    """`speaker`, `recordings` and `rejected`."""
    usable: Flags
    means: Floats
    takes: Floats
    was_clipped: Flags
    doubts: Indices
    """A doubt about any of a speaker's recordings is one about them all together."""


class SpeakerTotals:
    def __init__(self, features: int) -> None:
        self._codes: dict[str, int] = {}
        self._sums = np.zeros((0, features))
        self._was_clipped = np.zeros((0, features), bool)
        self._counts = np.zeros((0, 2), np.int32)
        self._doubts = np.zeros((0, 1), np.intp)

    def add(self, speakers: pl.Series, usable: Flags, scores: Scores) -> None:
        if not speakers.count():
            return
        known = self._codes
        # A speaker's rows mostly follow each other, so each run is looked up once.
        lengths, names = speakers.rle().struct.unnest()
        codes = np.repeat(
            [
                -1 if name is None else known.setdefault(name, len(known))
                for name in names.to_list()
            ],
            lengths.to_numpy(),
        )
        if len(known) > len(self._sums):
            for totals in (self._sums, self._was_clipped, self._counts, self._doubts):
                totals.resize((len(known) * 9 // 8, totals.shape[1]), refcheck=False)
        named = codes >= 0
        np.add.at(self._counts.reshape(-1), (2 * codes + ~usable)[named], np.int32(1))
        width, scored = self._sums.shape[1], named[usable]
        cells = (codes[usable & named, None] * width + np.arange(width)).ravel()
        np.add.at(self._sums.reshape(-1), cells, scores.clipped[scored].ravel())
        self._was_clipped.reshape(-1)[cells[scores.was_clipped[scored].ravel()]] = True
        doubted = scored & (scores.rulings > 1)
        np.bitwise_or.at(self._doubts[:, 0], codes[usable][doubted], scores.rulings[doubted] & ~1)

    @property
    def names(self) -> pl.Series:
        return pl.Series("speaker", list(self._codes), dtype=pl.String)

    def blocks(self, size: int) -> Iterator[SpeakerBlock]:
        """Speakers in order of first appearance. There is always a block, if only an empty one."""
        names = iter(self._codes)
        for start in range(0, max(len(self._codes), 1), size):
            span = slice(start, min(start + size, len(self._codes)))
            recordings, rejected = self._counts[span].T
            usable = recordings > 0
            labels = {
                "speaker": pl.Series(list(islice(names, size)), dtype=pl.String),
                "recordings": recordings.copy(),
                "rejected": rejected.copy(),
            }
            takes, was_clipped = recordings[usable].astype(float), self._was_clipped[span][usable]
            means = self._sums[span][usable] / takes[:, None]
            doubts, frame = self._doubts[span, 0][usable], pl.DataFrame(labels)
            yield SpeakerBlock(span, frame, usable, means, takes, was_clipped, doubts)
