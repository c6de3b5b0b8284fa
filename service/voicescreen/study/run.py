"""Screening a study block by block, so that memory does not grow with its rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from typing import Protocol, TypeVar

import numpy as np
import polars as pl

from voicescreen.common.arrays import Flags, Floats
from voicescreen.common.text import listed
from voicescreen.errors import Problem
from voicescreen.results import Level, Options
from voicescreen.scoring.answers import Answer
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.scoring.scores import Scores
from voicescreen.scoring.tally import Tally
from voicescreen.study.carried import SpeakerDetails
from voicescreen.study.findings import Findings
from voicescreen.study.rows import Rows
from voicescreen.study.speakers import SpeakerTotals
from voicescreen.tables.people import near_twins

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
    values: Floats
    """The measures of every row, with NaN where there is none."""
    own: Sequence[pl.Series]
    errors: list[Answer] = field(default_factory=list)
    """For recordings: one `RowError` for each row that is not usable, in order."""
    twins: list[str | None] | None = None
    """For speakers, if any has near twins: theirs."""
    heard: Sequence[Mapping[str, object]] = ()
    """For audio: more fields for each usable row."""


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
        examined = map(findings.examined, row_blocks)
        blocks = _result_blocks(
            model, _ahead(examined, reader) if overlap else examined, options, findings
        )
        for block in _ahead(blocks, scorer) if overlap else blocks:
            if block.level == "recordings":
                tally.add_scores(model, block.scores, rejected=len(block.errors))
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


def _result_blocks(
    model: LoadedModel, row_blocks: Iterable[Rows], options: Options, findings: Findings
) -> Iterator[ResultBlock]:
    totals, details = SpeakerTotals(len(model.features)), SpeakerDetails()
    for rows in row_blocks:
        usable = rows.usable
        values = rows.values[usable] if rows.problems else rows.values
        doubts = None if rows.doubts is None else rows.doubts[usable]
        scores = model.score(values, options, doubts=doubts)
        totals.add(rows.labels["speaker"], usable, scores)
        details.add(rows.labels["speaker"], rows.own)
        yield ResultBlock(
            "recordings",
            rows.labels,
            usable,
            scores,
            scores.was_clipped,
            rows.values,
            rows.own,
            _errors(rows),
            heard=[*compress(rows.heard, usable)],
        )
    findings.twins = near_twins(names := totals.names)
    yield from _speaker_blocks(model, totals, details.of(names), options, findings.twins)


def _speaker_blocks(
    model: LoadedModel,
    totals: SpeakerTotals,
    own: Sequence[pl.Series],
    options: Options,
    twins: list[list[str]],
) -> Iterator[ResultBlock]:
    others = {name: listed(e for e in group[:6] if e != name) for group in twins for name in group}
    for speakers in totals.blocks(min(_SPEAKER_BLOCK_CELLS // len(model.features), 4096)):
        names, usable = speakers.labels["speaker"], speakers.usable
        means = np.full((len(names), len(model.features)), np.nan)
        means[usable] = speakers.means
        yield ResultBlock(
            "speakers",
            speakers.labels,
            usable,
            model.score(speakers.means, options, speakers.takes, speakers.doubts),
            speakers.was_clipped,
            means,
            [column[speakers.span] for column in own],
            twins=[*map(others.get, names)] if others else None,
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
