"""A study's results as a workbook, which can be passed on with nothing beside it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import polars as pl

from voicescreen.results import Options
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.study.columns import MEANINGS, apart_from_ours
from voicescreen.study.findings import Findings
from voicescreen.study.flat import FlatSink, Receiver
from voicescreen.study.run import ResultBlock

SHEETS = ("recordings", "speakers", "about")

# Text that a spreadsheet would show just as it stands, had it that type. 0101 is no number.
_TYPES: dict[str, Callable[[pl.Series], pl.Series]] = {
    r"^-?(0|[1-9]\d{0,10})(\.\d{0,19}[1-9])?(e-\d+)?$": lambda text: text.cast(pl.Float64),
    r"^(?i)(true|false)$": lambda text: text.str.to_lowercase() == "true",
    r"^(19|20)\d\d-\d\d-\d\d$": lambda text: text.str.to_date("%F"),
    r"^(19|20)[\d-]{8}( [\d:.]+)?$": lambda text: text.str.replace(
        r"^.{10}$", "$0 00:00:00"
    ).str.to_datetime("%F %T%.f"),
}


def _typed(text: pl.Series) -> pl.Series:
    for pattern, convert in _TYPES.items():
        if text.str.contains(pattern).all():
            with suppress(pl.exceptions.InvalidOperationError):  # such as the 31st of June
                return convert(text)
    return text


class WorkbookSink(FlatSink):
    """The flat tables with the measures added, and a sheet that explains them."""

    def __init__(self, model: LoadedModel, options: Options, sheets: Sequence[Receiver]) -> None:
        recordings, speakers, self._about = sheets
        super().__init__(model, options, {"recordings": recordings, "speakers": speakers})
        self._columns: set[str] = set()

    def frame(self, block: ResultBlock) -> pl.DataFrame:
        frame = super().frame(block)
        measures = {
            apart_from_ours(name): pl.Series(values, nan_to_null=True)
            for name, values in zip(self._model.inputs.names, block.values.T, strict=False)
        }
        frame = frame.with_columns(map(_typed, block.own)).with_columns(
            values.alias(name) for name, values in measures.items() if name not in frame.columns
        )
        self._columns.update(frame.columns)
        return frame.with_columns(pl.when(pl.col(pl.Float64).is_finite()).then(pl.col(pl.Float64)))

    def finish(self, findings: Findings) -> None:
        self._about(pl.DataFrame([*self._lines(findings)], ["topic", "meaning"], orient="row"))

    def _lines(self, findings: Findings) -> Iterator[tuple[str, str]]:
        model = self._model
        yield "Model", f"{model.name}, version {model.version}"
        yield "Notice", model.writer.notice
        yield "Prevalence", f"{100 * self._options.prevalence:g}% were taken to have the disease."
        for level, about in model.writer.about.items() if model.makes_calls else ():
            did = f"{1 - about['specificity']:.0%} of healthy volunteers, and met no patients"
            if about["sensitivity"] is not None:
                did = f"{about['sensitivity']:.0%} of patients and cleared "
                did += f"{about['specificity']:.0%} of healthy people"
            yield f"Sheet {level}", f"On {about['tested_on']}, such results referred {did}."
        for sentence in findings.sentences:
            yield "Input", sentence
        prefixes = {name.partition(":")[0] + ":NAME" for name in self._columns if ":" in name}
        yield from (
            (name, text) for name, text in MEANINGS.items() if name in self._columns | prefixes
        )
        entries = {each.name: each.entry for each in model.inputs.all}
        entries |= {each.name: each for each in (model.task.measures if model.task else ())}
        for name, entry in entries.items():
            if entry and name in self._columns:
                yield name, f"{entry.label.capitalize()}. {entry.meaning} Unit: {entry.unit}."
        yield "Measures", "For a speaker, each is the mean of their recordings, after clipping."
        yield "Other columns", "Your own. A speaker has a value where all their rows agree."
