"""Screening a study block by block, so that memory does not grow with its rows."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol, TypeVar

import numpy as np
import polars as pl

from voicescreen.common.arrays import Flags
from voicescreen.errors import Problem
from voicescreen.results import Level, Options
from voicescreen.scoring.answers import Answer
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.scoring.scores import Scores
from voicescreen.scoring.tally import Tally
from voicescreen.study.rows import Rows
from voicescreen.study.speakers import SpeakerTotals

Item = TypeVar("Item")

_PROBLEMS_SHOWN = 4
_SPEAKER_BLOCK_CELLS = 2**16


@dataclass(frozen=True)
class ResultBlock:
    """A block of results. `scores` and `was_clipped` cover only its usable rows."""

    level: Level
    labels: pl.DataFrame
    usable: Flags
    scores: Scores
    was_clipped: Flags
    errors: list[Answer] = field(default_factory=list)
    """For recordings: one `RowError` for each row that is not usable, in order."""


class Sink(Protocol):
    """Takes all the blocks for recordings, then all those for speakers."""

    def add(self, block: ResultBlock) -> None: ...

    def finish(self) -> None: ...


def screen_study(
    model: LoadedModel, row_blocks: Iterable[Rows], options: Options, sinks: Sequence[Sink]
) -> Tally:
    tally = Tally(model.name)
    # Reading, scoring and writing overlap: each spends its time in native code.
    with ThreadPoolExecutor(1) as reader, ThreadPoolExecutor(1) as scorer:
        for block in _ahead(_result_blocks(model, _ahead(row_blocks, reader), options), scorer):
            if block.level == "recordings":
                tally.add_scores(model, block.scores, rejected=len(block.errors))
            for sink in sinks:
                sink.add(block)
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


def _result_blocks(
    model: LoadedModel, row_blocks: Iterable[Rows], options: Options
) -> Iterator[ResultBlock]:
    totals = SpeakerTotals(len(model.features))
    for rows in row_blocks:
        usable = np.ones(len(rows.values), bool)
        usable[list(rows.problems)] = False
        scores = model.score(rows.values[usable], options)
        totals.add(rows.labels["speaker"], usable, scores)
        was_clipped = scores.values != scores.clipped
        yield ResultBlock("recordings", rows.labels, usable, scores, was_clipped, _errors(rows))
    for speakers in totals.blocks(min(_SPEAKER_BLOCK_CELLS // len(model.features), 4096)):
        scores = model.score(speakers.means, options, speakers.takes)
        yield ResultBlock(
            "speakers", speakers.labels, speakers.usable, scores, speakers.was_clipped
        )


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
