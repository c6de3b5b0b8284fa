"""Screening a study block by block, so that memory does not grow with its rows."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol, TypeVar

import polars as pl

from voicescreen.common.text import listed
from voicescreen.results import Level, Options
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.scoring.scores import Scores
from voicescreen.scoring.tally import Tally
from voicescreen.study.findings import Findings
from voicescreen.study.rows import Rows
from voicescreen.study.speakers import SpeakerTotals
from voicescreen.tables.people import near_twins

Item = TypeVar("Item")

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

    def finish(self, findings: Findings) -> None: ...


def screen_study(
    model: LoadedModel,
    row_blocks: Iterable[Rows],
    options: Options,
    sinks: Sequence[Sink],
    overlap: bool = False,
) -> tuple[Tally, Findings]:
    """To `overlap` reading, scoring and writing pays for a long file, where cores are free."""
    tally, findings = Tally(model.name), Findings()
    with ThreadPoolExecutor(1) as reader, ThreadPoolExecutor(1) as scorer:
        checked = map(findings.examined, row_blocks)
        blocks = _results(model, _ahead(checked, reader) if overlap else checked, options, findings)
        for block in _ahead(blocks, scorer) if overlap else blocks:
            if block.level == "recordings":
                tally.add_scores(model, block.scores, block.rows.problems)
            for sink in sinks:
                sink.add(block)
    for sink in sinks:
        sink.finish(findings)
    return tally, findings


def _ahead(items: Iterable[Item], thread: ThreadPoolExecutor) -> Iterator[Item]:
    """Make the next item in another thread while this one is being used."""
    make_next = partial(next, iter(items), None)
    coming = thread.submit(make_next)
    while (item := coming.result()) is not None:
        coming = thread.submit(make_next)
        yield item


def _results(
    model: LoadedModel, row_blocks: Iterable[Rows], options: Options, findings: Findings
) -> Iterator[ResultBlock]:
    totals = SpeakerTotals(len(model.features))
    for rows in row_blocks:
        totals.add(rows, scores := _score(model, rows, options))
        yield ResultBlock("recordings", rows, scores, {})
    findings.twins = twins = near_twins(names := pl.Series([*totals.codes], dtype=pl.String))
    others = {name: listed(e for e in group[:6] if e != name) for group in twins for name in group}
    size = min(_SPEAKER_BLOCK_CELLS // len(model.features), 4096)
    for rows, was_clipped in totals.blocks(names, size):
        scores = replace(_score(model, rows, options), was_clipped=was_clipped)
        yield ResultBlock("speakers", rows, scores, others)


def _score(model: LoadedModel, rows: Rows, options: Options) -> Scores:
    usable = rows.usable if rows.problems else slice(None)
    takes = rows.labels.get_column("recordings", default=None)
    counts = None if takes is None else takes.to_numpy()[usable].astype(float)
    doubts = None if rows.doubts is None else rows.doubts[usable]
    return model.score(rows.values[usable], options, counts, doubts)
