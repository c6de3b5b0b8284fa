"""A study's results as JSON, in the shape of `results.Study`."""

from collections.abc import Iterator
from itertools import compress

import orjson

from voicescreen.results import Options
from voicescreen.scoring.answers import Answer
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.study.findings import Findings
from voicescreen.study.run import ResultBlock
from voicescreen.tables.writer import Write

_SLICE_ROWS = 64  # few enough that their answers stay in the processor's cache


def answers_of(model: LoadedModel, block: ResultBlock, options: Options) -> Iterator[list[Answer]]:
    """The answers for a block's usable rows, a few at a time."""
    rows = block.rows
    identities = (rows.labels.filter(rows.usable) if rows.problems else rows.labels).to_dicts()
    for identity, heard in zip(identities, compress(rows.heard, rows.usable), strict=False):
        identity |= heard
    for start in range(0, len(identities), _SLICE_ROWS):
        span = slice(start, start + _SLICE_ROWS)
        whose = [*map(dict, identities[span])]  # copies, so that answers are freed as they go
        yield model.writer.write(block.scores[span], options, whose, block.level)


class JsonSink:
    def __init__(self, model: LoadedModel, options: Options, write: Write) -> None:
        self._model, self._options, self._write = model, options, write
        self._errors: list[bytes] = []
        self._unscreened: list[str] = []
        self._level, self._separator = "", b""

    def add(self, block: ResultBlock) -> None:
        if block.level != self._level:
            self._write((b"]," if self._level else b"{") + b'"%s":[' % block.level.encode())
            self._level, self._separator = block.level, b""
        for answers in answers_of(self._model, block, self._options):
            self._write(self._separator)
            self._write(memoryview(orjson.dumps(answers))[1:-1])
            self._separator = b","
        if block.rows.problems and block.level == "speakers":
            self._unscreened += [each["speaker"] for each in block.rows.errors]
        elif block.rows.problems:
            self._errors.append(orjson.dumps(block.rows.errors)[1:-1])

    def finish(self, findings: Findings) -> None:
        rest = {
            "unscreened_speakers": self._unscreened,
            "sources": [*map(dict, findings.sources)],
            "warnings": [*map(dict, findings.warnings)],
        }
        self._write(b'],"errors":[%s],%s\n' % (b",".join(self._errors), orjson.dumps(rest)[1:]))
