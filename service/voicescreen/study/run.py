"""Screening a study block by block, so that memory does not grow with its rows."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol, TypeVar

import numpy as np
import polars as pl

from voicescreen.errors import Problem
from voicescreen.results import Level, Options
from voicescreen.scoring.answers import Answer
from voicescreen.scoring.arrays import Flags, Scores
from voicescreen.scoring.screener import Screener
from voicescreen.scoring.tally import Tally
from voicescreen.study.rows import Rows
from voicescreen.study.speakers import SpeakerTotals

Item = TypeVar("Item")

_PROBLEMS_SHOWN = 4
_SPEAKER_BLOCK_CELLS = 2**16


@dataclass(frozen=True)
class Part:
    """A block of results. `scores` and `was_clipped` cover only its usable rows."""

    level: Level
    labels: pl.DataFrame
    usable: Flags
    scores: Scores
    was_clipped: Flags
    errors: list[Answer] = field(default_factory=list)
    """For recordings: one `RowError` for each row that is not usable, in order."""


class Sink(Protocol):
    """Takes all the parts for recordings, then all those for speakers."""

    def add(self, part: Part) -> None: ...

    def finish(self) -> None: ...


def screen_study(
    screener: Screener, blocks: Iterable[Rows], options: Options, sinks: Sequence[Sink]
) -> Tally:
    tally = Tally(screener.name)
    # Reading, scoring and writing overlap: each spends its time in native code.
    with ThreadPoolExecutor(1) as reader, ThreadPoolExecutor(1) as scorer:
        for part in _ahead(_parts(screener, _ahead(blocks, reader), options), scorer):
            if part.level == "recordings":
                tally.add_scores(screener, part.scores, rejected=len(part.errors))
            for sink in sinks:
                sink.add(part)
    for sink in sinks:
        sink.finish()
    return tally


def _ahead(items: Iterable[Item], thread: ThreadPoolExecutor) -> Iterator[Item]:
    """Make the next item in another thread while this one is being used."""
    make_next = partial(next, iter(items), None)
    coming = thread.submit(make_next)
    while (item := coming.result()) is not None:
        coming = thread.submit(make_next)
        yield item


def _parts(screener: Screener, blocks: Iterable[Rows], options: Options) -> Iterator[Part]:
    totals = SpeakerTotals(len(screener.features))
    for rows in blocks:
        usable = np.ones(len(rows.values), bool)
        usable[list(rows.problems)] = False
        scores = screener.score(rows.values[usable], options)
        totals.add(rows.labels["speaker"], usable, scores)
        was_clipped = scores.values != scores.clipped
        yield Part("recordings", rows.labels, usable, scores, was_clipped, _errors(rows))
    for block in totals.blocks(min(_SPEAKER_BLOCK_CELLS // len(screener.features), 4096)):
        scores = screener.score(block.means, options)
        yield Part("speakers", block.labels, block.usable, scores, block.was_clipped)


def _errors(rows: Rows) -> list[Answer]:
    if not rows.problems:
        return []
    places = sorted(rows.problems)
    labels = rows.labels[places].drop("measures", strict=False).to_dicts()
    return [
        each | _describe(rows.problems[place]) for place, each in zip(places, labels, strict=True)
    ]


def _describe(problems: list[Problem]) -> Answer:
    message = " ".join(problem.message for problem in problems[:_PROBLEMS_SHOWN])
    if len(problems) > _PROBLEMS_SHOWN:
        message += f" {len(problems) - _PROBLEMS_SHOWN} more of its cells are at fault."
    return {"column": problems[0].field, "code": problems[0].code, "message": message}
