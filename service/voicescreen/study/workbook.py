"""A study's results as a workbook, which can be passed on with nothing beside it."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import polars as pl

from voicescreen.errors import TooLargeError
from voicescreen.results import Options
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.study.columns import MEANINGS, apart_from_ours
from voicescreen.study.findings import Findings
from voicescreen.study.flat import FlatSink
from voicescreen.study.run import ResultBlock
from voicescreen.tables.writer import Write, as_workbook

_LONG, _MOST_ROWS, _LONGEST_TEXT = 50_000, 2**20 - 1, 32_767

# Text that a spreadsheet would show just as it stands, had it that type. 0101 is no number.
_TYPES: dict[str, Callable[[pl.Series], pl.Series]] = {
    r"^-?(0|[1-9]\d{0,10})(\.\d{0,19}[1-9])?(e-\d+)?$": lambda text: text.cast(pl.Float64),
    r"^(?i)(true|false)$": lambda text: text.str.to_lowercase() == "true",
    r"^(19|20)\d\d-\d\d-\d\d$": lambda text: text.str.to_date("%F"),
    r"^(19|20)[\d-]{8}( [\d:.]+)?$": lambda text: text.str.to_datetime(),
}


def _typed(text: pl.Series) -> pl.Series:
    for pattern, convert in _TYPES.items():
        if text.str.contains(pattern).all():
            with suppress(pl.exceptions.InvalidOperationError):  # such as the 31st of June
                return convert(text)
    return text.str.head(_LONGEST_TEXT)


class WorkbookSink(FlatSink):
    """The flat tables with the measures added, and a sheet that explains them."""

    def __init__(self, model: LoadedModel, options: Options, write: Write, on_disk: bool) -> None:
        super().__init__(model, options, {})
        self._write, self._on_disk = write, on_disk
        self._parts: dict[str, list[pl.DataFrame]] = {"recordings": [], "speakers": []}
        self._own: list[str] = []

    def add(self, block: ResultBlock) -> None:
        frame, parts = self.frame(block), self._parts[block.level]
        self._own = [each.name for each in block.rows.own] or self._own
        measures = zip(self._model.inputs.names, block.rows.values.T, strict=False)
        named = (pl.Series(apart_from_ours(name), values) for name, values in measures)
        parts.append(frame.with_columns(each for each in named if each.name not in frame.columns))
        if sum(map(len, parts)) > _MOST_ROWS:
            raise TooLargeError(f"A sheet holds {_MOST_ROWS:,} rows. Write CSV or Parquet.")

    def finish(self, findings: Findings) -> None:
        frames = {name: pl.concat(parts) for name, parts in self._parts.items()}
        lines = self._lines(findings, {name for each in frames.values() for name in each.columns})
        frames["about"] = pl.DataFrame([*lines], ["topic", "meaning"], orient="row")
        for name, frame in frames.items():
            frames[name] = frame.with_columns(_typed(e) for e in frame if e.name in self._own)
        self._write(as_workbook(frames, self._on_disk and len(frames["recordings"]) > _LONG))

    def _lines(self, findings: Findings, columns: set[str]) -> Iterator[tuple[str, str]]:
        model = self._model
        yield "Model", f"{model.name}, version {model.version}"
        yield "Notice", model.writer.notice
        yield "Prevalence", f"{100 * self._options.prevalence:g}% were taken to have the disease."
        for level, about in model.writer.about.items() if model.makes_calls else ():
            did = f"{1 - about['specificity']:.0%} of healthy volunteers, and met no patients"
            if about["sensitivity"] is not None:
                did = f"{about['sensitivity']:.0%} of patients and cleared "
                did += f"{about['specificity']:.0%} of healthy people"
            topic = "One take" if level == "recordings" else "Several takes"
            yield topic, f"On {about['tested_on']}, such results referred {did}."
        for sentence in findings.sentences:
            yield "Input", sentence
        prefixes = {name.partition(":")[0] + ":NAME" for name in columns if ":" in name}
        yield from ((name, text) for name, text in MEANINGS.items() if name in columns | prefixes)
        entries = {each.name: each.entry for each in model.inputs.all}
        entries |= {each.name: each for each in (model.task.measures if model.task else ())}
        for name, entry in entries.items():
            if entry and name in columns:
                yield name, f"{entry.label.capitalize()}. {entry.meaning} Unit: {entry.unit}."
        yield "Measures", "For a speaker, each is the mean of their recordings, after clipping."
        yield "Other columns", "Your own. A speaker has a value where all their rows agree."
