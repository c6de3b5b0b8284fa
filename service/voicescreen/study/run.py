"""Screening a study block by block, so that memory does not grow with its rows."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Protocol

import polars as pl

from voicescreen.common.background import in_background
from voicescreen.common.text import listed
from voicescreen.results import Level, Options
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.scoring.scores import Scores
from voicescreen.scoring.tally import Tally
from voicescreen.study.findings import Findings
from voicescreen.study.rows import Rows
from voicescreen.study.speakers import SpeakerTotals
from voicescreen.tables.people import near_twins

_SPEAKER_BLOCK_CELLS = 2**16


@dataclass(frozen=True)
class ResultBlock:
    level: Level
    rows: Rows
    scores: Scores
    """Of the usable rows alone."""
    twins: dict[str, str]
    """For each speaker who has near twins: theirs."""


class Sink(Protocol):
    """Takes all the blocks for recordings, then all those for speakers."""

    def add(self, block: ResultBlock) -> None: ...

    def finish(self, findings: Findings) -> None:
        return None


def screen_study(
    model: LoadedModel,
    row_blocks: Iterable[Rows],
    options: Options,
    sinks: Sequence[Sink],
    overlap: bool = False,
) -> tuple[Tally, Findings]:
    """To `overlap` reading, scoring and writing pays for a long file, where cores are free."""
    tally, findings, totals = Tally(model.name), Findings(), SpeakerTotals(len(model.features))
    staged = in_background if overlap else nullcontext

    def to_sinks(block: ResultBlock) -> None:
        for sink in sinks:
            sink.add(block)

    def score(rows: Rows) -> None:
        totals.add(rows, scores := _score(model, rows, options))
        tally.add_scores(model, scores, rows.problems)
        deliver(ResultBlock("recordings", rows, scores, {}))

    with staged(to_sinks) as deliver:
        with staged(score) as start:
            for rows in row_blocks:
                start(findings.examined(rows))
        findings.twins = twins = near_twins(names := pl.Series([*totals.codes], dtype=pl.String))
        others = {name: listed(e for e in each[:6] if e != name) for each in twins for name in each}
        size = min(_SPEAKER_BLOCK_CELLS // len(model.features), 4096)
        for rows, was_clipped in totals.blocks(names, size):
            scores = replace(_score(model, rows, options), was_clipped=was_clipped)
            deliver(ResultBlock("speakers", rows, scores, others))
    for sink in sinks:
        sink.finish(findings)
    return tally, findings


def _score(model: LoadedModel, rows: Rows, options: Options) -> Scores:
    usable = rows.usable if rows.problems else slice(None)
    takes = rows.labels.get_column("recordings", default=None)
    counts = None if takes is None else takes.to_numpy()[usable].astype(float)
    doubts = None if rows.doubts is None else rows.doubts[usable]
    return model.score(rows.values[usable], options, counts, doubts)
