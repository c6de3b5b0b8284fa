"""What a user should know about a study as a whole: how it was read, and what looks wrong."""

from dataclasses import dataclass, field, replace

from voicescreen.common.text import listed, quoted
from voicescreen.errors import Problem
from voicescreen.results import Source, StudyWarning, WarningCode
from voicescreen.study.rows import Rows
from voicescreen.tables.repeats import RepeatFinder
from voicescreen.tables.table import only_sheet

_LISTED = 20
_WARNINGS: dict[WarningCode, str] = {
    "near_twins": "These speakers were kept apart, but may be one person: {}. "
    "If so, spell them alike.",
    "identical_rows": "Some of a speaker's rows have the very same measures, and each was "
    "counted: {}. Remove any that is a copy.",
    "summary_words": "Some rows are named like an average or a total, but do not sum up the rows "
    "above, and were counted as recordings: {}. Remove any that is none.",
}


@dataclass
class Findings:
    sources: list[Source] = field(default_factory=list)
    twins: list[list[str]] = field(default_factory=list)
    _identical: list[str] = field(default_factory=list)
    _worded: list[str] = field(default_factory=list)
    _repeats: RepeatFinder = field(default_factory=RepeatFinder)

    def examined(self, rows: Rows) -> Rows:
        """Take note of these rows, and reject those that repeat an earlier recording."""
        if rows.source and rows.source is not next(reversed(self.sources), None):
            self.sources.append(rows.source)
        speakers, numbers = rows.labels["speaker"], rows.labels["row"]
        self._worded += [f"row {numbers[place]}" for place in rows.worded]
        problems = {}
        found = self._repeats.find(speakers, rows.takes, numbers, rows.values, rows.usable)
        for place, row, is_certain in found:
            earlier = f"row {row}" + " of its file" * (len(self.sources) > 1)
            if is_certain:
                message = f"This recording is already in the study, as {earlier}. It counts once."
                problems[place] = [Problem("repeated", message)]
            else:
                self._identical.append(f"row {numbers[place]} as {earlier}")
        return replace(rows, problems=rows.problems | problems)

    @property
    def warnings(self) -> list[StudyWarning]:
        sheets = (only_sheet(e.sheet, e.other_sheets) for e in self.sources if e.other_sheets)
        found = [StudyWarning(code="other_sheets", message=each) for each in sheets]
        twins = [f"({listed(map(quoted, group), 5)})" for group in self.twins]
        for code, items in zip(_WARNINGS, (twins, self._identical, self._worded), strict=True):
            if items:
                message = _WARNINGS[code].format(listed(items, _LISTED))
                found.append(StudyWarning(code=code, message=message))
        return found

    @property
    def sentences(self) -> list[str]:
        """For people: how each table was read, and then the warnings."""
        return [*map(_how_read, self.sources), *(each.message for each in self.warnings)]


def _how_read(source: Source) -> str:
    ids, speakers = (
        f"{what} from the column {quoted(name)}" if name is not None else f"no {what}"
        for what, name in (("ids", source.id_column), ("speakers", source.speaker_column))
    )
    sheet = source.sheet and f"the sheet {quoted(source.sheet)}"
    what = " of ".join(filter(None, [sheet, source.file])) or "the table"
    return f"Read {what}, with {ids} and {speakers}."
