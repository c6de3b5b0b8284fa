"""Which measures a model accepts, under which names, and with which values."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from numbers import Integral, Real

import numpy as np

from voicescreen.audio.quality import VOICES_FIELD
from voicescreen.audio.tasks import task_of
from voicescreen.catalogue import Measure, describe
from voicescreen.common.arrays import Flags, Floats, true_cells
from voicescreen.common.languages import LANGUAGE
from voicescreen.common.text import name_key, quoted
from voicescreen.errors import InputError, Problem
from voicescreen.model_file import Column

MAX_ID_LENGTH = 256
EXTRACTOR_FIELD = "extractor"

_FIELDS = ("id", EXTRACTOR_FIELD, LANGUAGE, VOICES_FIELD)
_ABSENT = object()
_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][+-]?\d+)?")
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]?|Err:\d+")
_LARGEST = float(np.finfo(np.float64).max)


@dataclass(frozen=True, slots=True)
class Input:
    column: Column
    entry: Measure | None
    required: bool

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def label(self) -> str:
        return self.entry.label if self.entry else self.name

    @property
    def possible(self) -> tuple[float, float]:
        return (self.entry.lowest, self.entry.highest) if self.entry else (-_LARGEST, _LARGEST)

    @property
    def refuses_zero(self) -> bool:
        low, high = self.column.observed
        return self.entry is not None and self.entry.zero_is_missing and not low <= 0 <= high


@dataclass(frozen=True, slots=True)
class _Layout:
    """Where each field stands among a recording's names; -1 if it is absent."""

    id: int
    extractor: int
    language: int
    voices: int
    inputs: Sequence[int] = ()
    present: int = 0
    problems: Sequence[Problem] = ()


class Inputs:
    """A model's measures: first those that it uses, in order, then those that it only checks."""

    def __init__(
        self, used: Sequence[Column], unused: Sequence[Column] = (), extractor: str | None = None
    ) -> None:
        self.all = [
            Input(column, describe(column.name, *column.observed), required)
            for columns, required in ((used, True), (unused, False))
            for column in columns
        ]
        self.used = self.all[: len(used)]
        self.names = [each.name for each in self.all]
        self._extractor = extractor
        # A client sends the same names every time, and matching them costs more than scoring.
        self._layout = lru_cache(maxsize=16)(self._find_layout)
        self._place_by_key = {
            name_key(spelling): place
            for place, each in enumerate(self.all)
            if each.entry
            for spelling in (each.entry.name, *each.entry.spellings)
        } | {name_key(name): place for place, name in enumerate(self.names)}
        self._lowest, self._highest = np.array([each.possible for each in self.all]).T.copy()
        self._placeholder = np.array([0 if each.refuses_zero else np.nan for each in self.all])
        self._required = np.array([each.required for each in self.all])
        self._ordered = [
            (place, upper)
            for place, each in enumerate(self.all)
            if each.entry and each.entry.not_above
            if (upper := self._place_by_key.get(name_key(each.entry.not_above))) is not None
        ]

    @property
    def keys(self) -> frozenset[str]:
        """Every accepted name, as `name_key` writes it."""
        return frozenset(self._place_by_key)

    def match(self, given: Iterable[str]) -> dict[int, int]:
        """Map each input's place to the place of its name among `given`. Others are ignored."""
        names = list(given)
        found: dict[int, int] = {}
        problems = []
        for position, name in enumerate(names):
            place = self._place_by_key.get(name_key(name))
            if place in found:
                problems.append(_ambiguous(names[found[place]], name, self.names[place]))
            elif place is not None:
                found[place] = position
        problems += [missing(each) for place, each in enumerate(self.used) if place not in found]
        if problems:
            raise InputError.of(problems)
        return found

    def check_extractor(self, extractor: object) -> None:
        """Measures with one name differ between programs, so a model takes only its own."""
        if extractor != self._extractor:
            source = f"from {self._extractor}" if self._extractor else "not measured by voicescreen"
            task = task_of(str(extractor))
            remedy = "Choose a model fitted on the same extractor's measures, or fit one."
            if task and task.extractor != extractor:
                remedy = "Run `voicescreen measure` again, or name a model of that release."
            message = (
                f"These measures come from {quoted(extractor)}, but this model's were {source}. "
                f"{remedy}"
            )
            raise InputError.of([Problem("wrong_extractor", message, EXTRACTOR_FIELD)])

    def read(
        self, measures: Mapping[str, object]
    ) -> tuple[str | None, list[float], object, object]:
        """Return one recording's id, its numbers, and what it says of its language and voices.

        The numbers are in order, with NaN for those left out.
        """
        given: list[object] = [*measures.values(), _ABSENT]
        layout = self._layout(tuple(measures))
        if layout.extractor >= 0:
            self.check_extractor(given[layout.extractor])
        if layout.problems:
            raise InputError.of(layout.problems)
        identifier = _read_id(given[layout.id]) if layout.id >= 0 else None
        numbers = self._numbers([given[place] for place in layout.inputs], layout.present)
        given[-1] = None
        return identifier, numbers, given[layout.language], given[layout.voices]

    def _find_layout(self, names: tuple[str, ...]) -> _Layout:
        places = {name_key(name): place for place, name in enumerate(names)}
        identifier, extractor, language, voices = (places.get(field, -1) for field in _FIELDS)
        layout = _Layout(identifier, extractor, language, voices)
        for field in _FIELDS:
            if len(alike := [name for name in names if name_key(name) == field]) > 1:
                return replace(layout, problems=[_ambiguous(alike[0], alike[1], field)])
        try:
            found = self.match(names)
        except InputError as error:
            return replace(layout, problems=error.problems)
        inputs = [found.get(place, -1) for place in range(len(self.all))]
        return replace(layout, inputs=inputs, present=len(found))

    def _numbers(self, cells: list[object], present: int) -> list[float]:
        numbers = [cell if type(cell) is float else _as_number(cell) for cell in cells]
        if sum(map(math.isfinite, numbers)) == present:
            return numbers
        problems = [
            not_a_number(each, cell)
            for each, cell, number in zip(self.all, cells, numbers, strict=True)
            if cell is not _ABSENT and not math.isfinite(number)
        ]
        raise InputError.of(problems)

    def check(self, values: Floats) -> dict[int, list[Problem]]:
        """Find what no voice can give, by row. NaN stands for a measure that was left out."""
        faults: Flags = (values < self._lowest) | (values > self._highest)
        faults |= values == self._placeholder
        faults |= np.isnan(values) & self._required
        for lower, upper in self._ordered:
            faults[:, lower] |= values[:, lower] > values[:, upper]
        problems: dict[int, list[Problem]] = {}
        for row, place in true_cells(faults):
            problems.setdefault(row, []).append(self._explain_fault(values[row], place))
        return problems

    def _explain_fault(self, row: Floats, place: int) -> Problem:
        each, value = self.all[place], float(row[place])
        lowest, highest = each.possible
        if math.isnan(value):
            return missing(each)
        if not each.entry or math.isinf(value):
            return not_a_number(each, value)
        if value == 0 and each.refuses_zero:
            message = (
                f"{each.name} is 0, which no voice gives and usually marks a failed measurement. "
                "Measure it again; nothing is filled in."
            )
            return Problem("placeholder_zero", message, each.name)
        if lowest <= value <= highest:
            upper = dict(self._ordered)[place]
            message = (
                f"{each.name} is {value:g}, above {self.names[upper]} at {row[upper]:g}. "
                "Check whether the two were swapped."
            )
            return Problem("inconsistent", message, each.name, {"above": self.names[upper]})
        stated = (
            f"{each.name} is {value:g}, outside what a voice can give: {lowest:g} to {highest:g}, "
            f"unit: {each.entry.unit}."
        )
        for unit, factor in each.entry.wrong_units:
            if lowest < value * factor <= highest:
                meant = np.format_float_positional(value * factor, 6, fractional=False, trim="-")
                advice = f"If it was given as {unit}, the value is {meant}."
                facts = {"given_as": unit, "meant": float(meant)}
                return Problem("wrong_unit", f"{stated} {advice}", each.name, facts)
        return Problem("impossible_value", f"{stated} Check its unit and column.", each.name)


def _ambiguous(first: str, second: str, name: str) -> Problem:
    cause = f"{quoted(first)} and {quoted(second)} could both be {name}"
    if first == second:
        cause = f"The name {quoted(first)} stands twice, so either could be {name}"
    return Problem("ambiguous", f"{cause}. Remove or rename one of them.", name)


def missing(each: Input) -> Problem:
    message = f"{each.name} is missing. The model needs it, and nothing is filled in."
    return Problem("missing", message, each.name)


def not_a_number(each: Input, cell: object) -> Problem:
    written = "null" if cell is None else quoted(cell)
    cause, remedy = (
        "not a number",
        "Give the measured value" + ", or leave it out" * (not each.required),
    )
    if isinstance(cell, Real) and not isinstance(cell, bool):
        cause = "not a finite number"
    elif isinstance(cell, str) and _NUMBER.fullmatch(cell.strip()):
        cause, remedy = "text", f"Send the number without quotation marks: {cell.strip()[:60]}"
    elif isinstance(cell, str) and _SPREADSHEET_ERROR.fullmatch(cell):
        cause, remedy = (
            "a spreadsheet's error",
            "Mend the cell's formula, or give the measured value",
        )
    return Problem(
        "not_a_number", f"{each.name} is {written}, which is {cause}. {remedy}.", each.name
    )


def _as_number(cell: object) -> float:
    if cell is _ABSENT or isinstance(cell, bool) or not isinstance(cell, Real):
        return math.nan
    try:
        return float(cell)
    except OverflowError:
        return math.inf


def _read_id(value: object) -> str | None:
    if value is None:
        return None
    if (
        isinstance(value, str | Integral)
        and not isinstance(value, bool)
        and len(text := str(value)) <= MAX_ID_LENGTH
    ):
        return text
    message = f"id must be text of at most {MAX_ID_LENGTH} characters."
    raise InputError.of([Problem("invalid_id", message, "id")])
