"""A study's results as JSON, in the shape of `results.Study`."""

from collections.abc import Callable, Iterator

import orjson

from voicescreen.results import Options
from voicescreen.scoring.answers import Answer
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.scoring.wording import clipping_warning
from voicescreen.study.findings import Findings
from voicescreen.study.run import ResultBlock

_SLICE_ROWS = 64  # few enough that their answers stay in the processor's cache


def answers_of(model: LoadedModel, block: ResultBlock, options: Options) -> Iterator[list[Answer]]:
    """The answers for a block's usable rows, a few at a time."""
    labels = block.labels if block.usable.all() else block.labels.filter(block.usable)
    identities = labels.to_dicts()
    for identity, heard in zip(identities, block.heard, strict=False):
        identity |= heard
    for start in range(0, len(identities), _SLICE_ROWS):
        span = slice(start, start + _SLICE_ROWS)
        answers = model.writer.write(
            block.scores[span], options, [*map(dict, identities[span])], block.level
        )
        if block.level == "speakers":
            for answer, clipped in zip(answers, block.was_clipped[span], strict=True):
                features = (model.spec.features[place] for place in clipped.nonzero()[0])
                answer["warnings"] = [clipping_warning(feature) for feature in features]
        yield answers


class JsonSink:
    def __init__(
        self, model: LoadedModel, options: Options, write: Callable[[bytes | memoryview], object]
    ) -> None:
        self._model, self._options, self._write = model, options, write
        self._errors: list[bytes] = []
        self._unscreened: list[str] = []
        self._level = ""
        self._separator = b""

    def add(self, block: ResultBlock) -> None:
        if block.level != self._level:
            self._write((b"]," if self._level else b"{") + b'"%s":[' % block.level.encode())
            self._level, self._separator = block.level, b""
        for answers in answers_of(self._model, block, self._options):
            self._write(self._separator)
            self._write(memoryview(orjson.dumps(answers))[1:-1])
            self._separator = b","
        if block.errors:
            self._errors.append(orjson.dumps(block.errors)[1:-1])
        if block.level == "speakers":
            self._unscreened += block.labels["speaker"].filter(~block.usable).to_list()

    def finish(self, findings: Findings) -> None:
        rest = {
            "unscreened_speakers": self._unscreened,
            "sources": [*map(dict, findings.sources)],
            "warnings": [*map(dict, findings.warnings)],
        }
        self._write(b'],"errors":[%s],%s\n' % (b",".join(self._errors), orjson.dumps(rest)[1:]))
