"""Joining recordings to a sheet that has a row for each person."""

from pathlib import Path

import polars as pl

from voicescreen.collection.sheets import SPEAKER, column_called, read_columns
from voicescreen.common.files import path_text
from voicescreen.common.terminal import tell
from voicescreen.common.text import listed, quoted
from voicescreen.errors import InputError
from voicescreen.tables.people import near_twins, speakers_in, token_spans, twin_keys

_HEADER_WORDS = {SPEAKER, "id", "age", "sex", "gender"}


def join_people(
    columns: pl.DataFrame, files: list[Path], sheet: Path, tab: str | None
) -> pl.DataFrame:
    """Add the sheet's columns. Where no speaker is known yet, a file's name starts with the id."""
    try:
        people = read_columns(sheet, _HEADER_WORDS, tab)
        known = column_called(columns, SPEAKER)
        names = columns[known].fill_null("") if known else [path_text(Path(f.stem)) for f in files]
        starts = [[name] if known else _starts(name) for name in names]
        id_column, rows = _find_people(people, starts)
    except InputError as error:
        raise InputError(f"{sheet}: {error}") from None

    tell(f"The ids in {sheet} were taken from its column {quoted(id_column)}.")
    ids = speakers_in(people[id_column])
    if column_called(people, SPEAKER) == id_column:
        people = people.drop(id_column)
    if taken := [name for name in people.columns if column_called(columns, name)]:
        raise InputError(f"{sheet} has a column {taken[0]}, as the recordings do. Rename it there.")
    if strangers := [path_text(file) for file, row in zip(files, rows, strict=True) if row is None]:
        tell(f"{sheet} has no row for {len(strangers):,} recordings: {listed(strangers, 5)}.")
    heard = set(rows)
    if unheard := [each for row, each in enumerate(ids) if each and row not in heard]:
        tell(f"There is no recording of {len(unheard):,} people in {sheet}: {listed(unheard)}.")
    speakers = ids.gather(rows).fill_null(columns[known]) if known else ids.gather(rows)
    joined = columns.with_columns(speakers.alias(known or SPEAKER))
    return joined.hstack([column.gather(rows) for column in people])


def _starts(name: str) -> list[str]:
    """S01_take2 starts with itself, S01_take, S01 and S, but not with S0."""
    return [name[:end] for _, end in reversed(token_spans(name))]


def _find_people(people: pl.DataFrame, starts: list[list[str]]) -> tuple[str, pl.Series]:
    """The sheet's column of ids, which is the one that fits most files, and each file's row."""
    named = column_called(people, SPEAKER)
    keys = [twin_keys(pl.Series(each, dtype=pl.String)).to_list() for each in starts]
    rows = {
        name: _rows(speakers_in(people[name]), keys)
        for name in ([named] if named else people.columns)
    }
    most = max((each.count() for each in rows.values()), default=0)
    if not most:
        raise InputError(
            f"No column holds the ids in names such as {quoted(next(iter(starts[0]), ''))}. Say "
            "where a name holds the speaker, as in --names '*_{speaker}', and use those ids here."
        )
    best, *rivals = (name for name in rows if rows[name].count() == most)
    if other := next((name for name in rivals if not rows[name].equals(rows[best])), None):
        raise InputError(f"{best} and {other} could each hold the ids. Call that one `speaker`.")

    ids = speakers_in(people[best]).drop_nulls()
    if not named and ids.to_list() == [str(row + 1) for row in range(len(ids))]:
        for name in people.columns:
            if people[name].is_unique().all() and people[name].str.contains(r"\p{L}.*\d").all():
                raise InputError(
                    f"The files' names fit {best}, which only counts the rows, and not {name}. "
                    "Call the column of ids `speaker`, and say with --names where a name holds it."
                )
    if repeated := ids.filter(ids.is_duplicated()).unique(maintain_order=True).to_list():
        raise InputError(
            f"{best} holds {listed(map(quoted, repeated))} more than once. "
            "Keep one row for each person."
        )
    if twins := near_twins(ids):
        raise InputError(
            f"{best} holds {' and '.join(map(quoted, twins[0]))}, which may be one person. Keep "
            "one row or, if they are different people, spell them more differently."
        )
    return best, rows[best]


def _rows(ids: pl.Series, keys: list[list[str]]) -> pl.Series:
    """Near twins match here, because a spreadsheet drops the zeros of 007."""
    by_key = {key: row for row, key in enumerate(twin_keys(ids)) if key}
    found = (next((by_key[key] for key in each if key in by_key), None) for each in keys)
    return pl.Series(found, dtype=pl.Int64)
