"""Running totals for each speaker.

The model is linear after clipping, so the mean log-odds of a speaker's recordings is the log-odds
of their mean clipped measures. A speaker is scored as that one mean recording.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from voicescreen.common.arrays import Flags
from voicescreen.errors import Problem
from voicescreen.scoring.scores import Scores
from voicescreen.study.rows import Rows
from voicescreen.tables.people import DISPUTED, SPEAKER, agreed_details

_NO_RECORDING = [Problem("missing", "None of this speaker's recordings could be used.")]


class SpeakerTotals:
    def __init__(self, features: int) -> None:
        self.codes: dict[str, int] = {}
        self._sums = np.zeros((0, features))
        self._was_clipped = np.zeros((0, features), bool)
        self._counts = np.zeros((0, 2), np.int32)
        self._doubts = np.zeros((0, 1), np.intp)
        self._details: list[pl.DataFrame] = []

    def add(self, rows: Rows, scores: Scores) -> None:
        speakers, usable, known = rows.labels[SPEAKER], rows.usable, self.codes
        if rows.own:
            self._details.append(agreed_details(pl.DataFrame([speakers, *rows.own])))
        if not speakers.count():
            return
        # A speaker's rows mostly follow each other, so each run is looked up once.
        lengths, names = speakers.rle().struct.unnest()
        runs = [-1 if e is None else known.setdefault(e, len(known)) for e in names.to_list()]
        codes = np.array(runs, np.intp).repeat(lengths.to_numpy())
        if len(known) > len(self._sums):
            for totals in (self._sums, self._was_clipped, self._counts, self._doubts):
                totals.resize((len(known) * 9 // 8, totals.shape[1]), refcheck=False)
        named = codes >= 0
        np.add.at(self._counts.reshape(-1), (2 * codes + ~usable)[named], np.int32(1))
        width, scored = self._sums.shape[1], named[usable]
        cells = (codes[usable & named, None] * width + np.arange(width)).ravel()
        np.add.at(self._sums.reshape(-1), cells, scores.clipped[scored].ravel())
        self._was_clipped.reshape(-1)[cells[scores.was_clipped[scored].ravel()]] = True
        # A doubt about any of a speaker's recordings is one about them all together.
        doubted = scored & (scores.rulings > 1)
        np.bitwise_or.at(self._doubts[:, 0], codes[usable][doubted], scores.rulings[doubted] & ~1)

    def blocks(self, names: pl.Series, size: int) -> Iterator[tuple[Rows, Flags]]:
        """A row for each of `names`, which are the keys of `codes`, and what was clipped."""
        own = pl.DataFrame()
        if self._details:
            own = agreed_details(pl.concat(self._details)).drop(SPEAKER)
        for start in range(0, max(len(names), 1), size):
            span = slice(start, min(start + size, len(names)))
            takes, rejected = self._counts[span].T.copy()
            labels = pl.DataFrame({SPEAKER: names[span], "recordings": takes, "rejected": rejected})
            means = self._sums[span] / np.where(takes, takes, np.nan)[:, None]
            problems = dict.fromkeys(np.flatnonzero(takes == 0).tolist(), _NO_RECORDING)
            details = [each.replace(DISPUTED, None) for each in own[span]]
            rows = Rows(labels, means, problems, own=details, doubts=self._doubts[span, 0])
            yield rows, self._was_clipped[span][takes > 0]
