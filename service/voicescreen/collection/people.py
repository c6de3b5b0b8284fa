"""Joining recordings to a sheet of people.

An id is a whole part of the path, in the same place for every file, and matches one column of the
sheet. Where more than one place or column fits, the user chooses, with --names.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from voicescreen.collection.sheets import FOLDER, PATH, column_called, read_columns
from voicescreen.common.files import path_text
from voicescreen.common.terminal import tell
from voicescreen.common.text import counted, listed, quoted
from voicescreen.errors import InputError
from voicescreen.tables import people as who
from voicescreen.tables.people import DISPUTED, SPEAKER, agreed_details, speakers_in

HEADER_WORDS = {SPEAKER, "id", "age", "sex", "gender"}
_NAMES_PEOPLE = re.compile(r"(?i)id\b|speaker|patient|subject|participant")
_MOST_PARTS, _PARTS_IN_AN_ID = 8, 3


def join_people(
    columns: pl.DataFrame, files: list[Path], sheet: Path, tab: str | None, pattern: str | None
) -> pl.DataFrame:
    """Add the sheet's columns, and a speaker for each file that has a row there."""
    try:
        people = read_columns(sheet, HEADER_WORDS, tab)
        own = [n for n in columns.columns if n not in (PATH, FOLDER) and column_called(people, n)]
        known = column_called(columns, SPEAKER) or next(iter(own), None)
        places = {pattern or "": columns[known]} if known else dict(_places(files))
        named = column_called(people, known or SPEAKER) or column_called(people, SPEAKER)
        choice, id_column, ids = _only_fit(places, people, named)
    except InputError as error:
        raise InputError(f"{sheet}: {error}") from None
    if fields := [each for each in map(_field, (id_column, known or "")) if each in choice]:
        _refuse_shared_ids(ids, files, choice, fields[0])

    example = ids.is_not_null().arg_true()[0]
    tell(
        f"Joined {counted(ids.count(), 'recording')} to the column {quoted(id_column)} of {sheet}"
        f"{f', as by --names {choice!r}' if choice else ''}: {columns[PATH][example]} is "
        f"{quoted(ids[example])}."
    )
    if strangers := columns[PATH].filter(ids.is_null()).to_list():
        tell(f"{sheet} has no row for {counted(len(strangers), 'file')}: {listed(strangers, 5)}.")
    rows = _one_row_each(people, id_column)
    if unheard := [*rows[SPEAKER].filter(~rows[SPEAKER].is_in(ids.drop_nulls().implode()))]:
        tell(f"{sheet} has {counted(len(unheard), 'id')} with no recording: {listed(unheard)}.")
    joined = ids.to_frame(SPEAKER).join(rows, SPEAKER, "left", maintain_order="left")
    if known:
        joined, columns = joined.with_columns(ids.fill_null(columns[known])), columns.drop(known)
    taken = {name: f"{name} (sheet)" for name in joined.columns if column_called(columns, name)}
    return columns.hstack(joined.rename(taken))


def _places(files: list[Path]) -> Iterator[tuple[str, pl.Series]]:
    """Each place where the paths could hold an id, as a pattern, with what each file has there."""
    paths = [Path(path_text(file)) for file in files]
    for up in range(1, min(max(len(path.parts) for path in paths), _MOST_PARTS)):
        folders = [path.parts[-1 - up] if len(path.parts) > up else None for path in paths]
        yield "{}" + "/*" * up, pl.Series(folders, dtype=pl.String)
    mark = next((each for each in "_ -." if any(each in path.stem for path in paths)), "_")
    parts = pl.Series([path.stem for path in paths]).str.split(mark)
    count = min(max(parts.list.len()), _MOST_PARTS)
    for size in range(1, _PARTS_IN_AN_ID + 1):
        for start in range(count - size + 1):
            shape = mark.join(["*"] * start + ["{}"] * size + ["*"] * (count - size - start))
            whole = parts.list.len() >= start + size
            yield shape, parts.list.slice(start, size).list.join(mark).set(~whole, None)


def _only_fit(
    places: dict[str, pl.Series], people: pl.DataFrame, named: str | None
) -> tuple[str, str, pl.Series]:
    """The pattern, the sheet's column, and each file's id as that column spells it."""
    fits: dict[tuple[int | None, ...], tuple[str, str, pl.Series]] = {}
    keys = {shape: who.twin_keys(cells) for shape, cells in places.items()}
    for name in [named] if named else people.columns:
        ids = speakers_in(people[name])
        # The first column may name a person on several rows, as in a REDCap export.
        if named or name == people.columns[0] or ids.drop_nulls().is_unique().all():
            # Near twins match here, because a spreadsheet drops the zeros of 007.
            by_key = {key: row for row, key in enumerate(who.twin_keys(ids)) if key}
            for shape, found in keys.items():
                if {*(rows := tuple(map(by_key.get, found)))} != {None}:
                    shape = re.sub(r"\{(speaker)?\}", _field(name), shape)
                    spelt = ids.gather(pl.Series(rows, dtype=pl.Int64)).alias(SPEAKER)
                    fits.setdefault(rows, (shape, name, spelt))
    if not fits:
        raise InputError(
            "No column holds an id that is a whole part of the files' paths. Say where they hold "
            "it, as in --names '*_{speaker}', and use those ids here."
        )
    (choice, name, spelt), *others = fits.values()
    ids = speakers_in(people[name]).drop_nulls().unique(maintain_order=True)
    counts_rows = ids.to_list() == [str(row + 1) for row in range(len(ids))]
    if others or (counts_rows and not named and not _NAMES_PEOPLE.search(name)):
        choices = (f"--names {each!r} for the column {column}" for each, column, _ in fits.values())
        raise InputError(f"It is not plain what the ids are. Say {', or '.join(choices)}.")
    if twins := who.near_twins(ids):
        raise InputError(
            f"{name} holds {' and '.join(map(quoted, twins[0]))}, which may be one person. Keep "
            "one row or, if they are different people, spell them more differently."
        )
    return choice, name, spelt


def _field(column: str) -> str:
    return "{" + re.sub(r"\W+", "_", column) + "}"


def _refuse_shared_ids(ids: pl.Series, files: list[Path], choice: str, field: str) -> None:
    """Numbers often start again in each group's folder, so only a `*` passes over a folder."""
    shapes = choice.split("/")
    while shapes[0] != "*" and field not in shapes[0]:
        del shapes[0]
    held = defaultdict(set)
    for person, file in zip(ids, files, strict=True):
        held[person].add(file.absolute().parts[: -len(shapes)])
    if shared := next((each for each in held if each and len(held[each]) > 1), None):
        own, folders = "/".join(shapes), sorted(path_text(Path(e[-1])) for e in held[shared])
        apart = "{speaker}/" + own.replace(field, "{speaker}")
        raise InputError(
            f"The id {quoted(shared)} stands in the folders {listed(folders)}. If that is one "
            f"person, say --names {'*/' + own!r}. If ids start again in each folder, say "
            f"--names {apart!r}, with ids such as {folders[-1]}-{shared}."
        )


def _one_row_each(people: pl.DataFrame, id_column: str) -> pl.DataFrame:
    """A person's rows are merged. A cell is left empty where they disagree."""
    details = people.drop(column_called(people, SPEAKER) or [])
    rows = agreed_details(details.insert_column(0, speakers_in(people[id_column]).alias(SPEAKER)))
    if unclear := [each.name for each in rows if DISPUTED in each]:
        tell(f"Where a person's rows disagree, these were left empty: {listed(unclear)}.")
    return rows.select(pl.all().replace(DISPUTED, None))
