"""A study's results as JSON, in the shape of `results.Study`."""

from collections.abc import Callable, Iterator

import orjson

from voicescreen.results import Options
from voicescreen.scoring.answers import Answer
from voicescreen.scoring.screener import Screener
from voicescreen.scoring.wording import clipping_warning
from voicescreen.study.run import Part

_SLICE_ROWS = 64  # few enough that their answers stay in the processor's cache


def answers_of(screener: Screener, part: Part, options: Options) -> Iterator[list[Answer]]:
    """The answers for a part's usable rows, a few at a time."""
    heads = part.labels.filter(part.usable).to_dicts()
    for start in range(0, len(heads), _SLICE_ROWS):
        span = slice(start, start + _SLICE_ROWS)
        answers = screener.writer.write(
            part.scores[span], options, [*map(dict, heads[span])], part.level
        )
        if part.level == "speakers":
            for answer, clipped in zip(answers, part.was_clipped[span], strict=True):
                features = (screener.spec.features[place] for place in clipped.nonzero()[0])
                answer["warnings"] = [clipping_warning(feature) for feature in features]
        yield answers


class JsonSink:
    def __init__(
        self, screener: Screener, options: Options, write: Callable[[bytes], object]
    ) -> None:
        self._screener, self._options, self._write = screener, options, write
        self._errors: list[bytes] = []
        self._unscreened: list[str] = []
        self._level = ""
        self._separator = b""

    def add(self, part: Part) -> None:
        if part.level != self._level:
            self._write((b"]," if self._level else b"{") + b'"%s":[' % part.level.encode())
            self._level, self._separator = part.level, b""
        for answers in answers_of(self._screener, part, self._options):
            self._write(self._separator)
            self._write(orjson.dumps(answers)[1:-1])
            self._separator = b","
        if part.errors:
            self._errors.append(orjson.dumps(part.errors)[1:-1])
        if part.level == "speakers":
            self._unscreened += part.labels["speaker"].filter(~part.usable).to_list()

    def finish(self) -> None:
        errors, unscreened = b",".join(self._errors), orjson.dumps(self._unscreened)
        self._write(b'],"errors":[%s],"unscreened_speakers":%s}\n' % (errors, unscreened))
