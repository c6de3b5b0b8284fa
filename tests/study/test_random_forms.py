"""Random studies in random forms give the clean result or a stop, and lose no row."""

import gzip
import unicodedata

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.synthetic import oxford_like
from tests.workbooks import delimited, with_commas, workbook

PEOPLE = ["S01", "S1", "s01", "0101", "101", "José", "Müller, K", "1.0", "1", "O'Neill", "=A1"]
TITLES = [[], [["Voice study"]], [["Clinic", 2024], []], [["Version", "1.2"], ["Export", "all"]]]
NOTES = ["", "", "hoarse", "tired; had a cold", "late\nand hoarse"]
HARMLESS = ["plain", "same header again", "average", "repeat", "notes sheet", "hidden copy"]
AMBIGUOUS = ["reordered below", "wider below", "no header above", "second sheet"]


@st.composite
def studies(draw):
    people = draw(st.lists(st.sampled_from(PEOPLE), min_size=2, max_size=5, unique=True))
    speakers = [each for each in people for _ in range(draw(st.integers(2, 3)))]
    frame = oxford_like(len(speakers), seed=draw(st.integers(0, 999)))
    return frame.with_columns(speaker=pl.Series(speakers))


def arranged(draw, frame, twist):
    """The sheets, each a grid of text."""
    order = draw(st.permutations(frame.columns))
    spell = draw(st.sampled_from([str, str.upper, " {} ".format]))
    header, rows = [*map(spell, order)], [[*map(str, row)] for row in frame[order].rows()]
    notes = draw(st.lists(st.sampled_from(NOTES), min_size=len(rows), max_size=len(rows)))
    header, rows = [*header, "note"], [[*row, note] for row, note in zip(rows, notes, strict=True)]
    cut = draw(st.integers(1, len(rows) - 1))
    above, below = rows[:cut], rows[cut:]
    means = frame.select(pl.col(pl.Float64).mean(), id=pl.lit("Average"), speaker=pl.lit(""))
    sheets = {
        "same header again": [[header, *above, [], header, *below]],
        "average": [[header, *rows, [*map(str, means[order].row(0))]]],
        "repeat": [[header, *rows, rows[0]]],
        "notes sheet": [[header, *rows], [["Ask", "the nurse"]]],
        "hidden copy": [[header, *rows], [header, *below]],
        "reordered below": [[header, *above, *(row[::-1] for row in [header, *below])]],
        "wider below": [[header, *above, [*header, "age"], *([*row, "70"] for row in below)]],
        "no header above": [[*above, header, *below]],
        "second sheet": [[header, *above], [header, *below]],
    }.get(twist, [[header, *rows]])
    return [draw(st.sampled_from(TITLES)) + sheet for sheet in sheets], order.index("speaker")


def saved(draw, sheets, speaker, twist):
    if len(sheets) > 1 or draw(st.booleans()):
        merges = draw(st.booleans())

        def change(first, *others):
            cells = [row[speaker : speaker + 1] for row in sheets[0]]
            for place in range(0, len(cells) - 1, 2):
                if (
                    merges
                    and cells[place] == cells[place + 1]
                    and cells[place][0:1] in ([p] for p in PEOPLE)
                ):
                    first.merge_cells(None, place + 1, speaker + 1, place + 2, speaker + 1)
            for sheet in (first, *others):
                for cell in (cell for row in sheet.rows for cell in row if cell.data_type == "f"):
                    cell.data_type = "s"
            if twist == "hidden copy":
                others[0].sheet_state = "hidden"

        return workbook(*sheets, change=change)
    grid = [[*map(str, row)] for row in sheets[0]]
    separator = draw(st.sampled_from(",;\t|"))
    if draw(st.booleans()):
        grid = [
            [old if old in PEOPLE else new for old, new in zip(row, changed, strict=True)]
            for row, changed in zip(grid, with_commas(grid), strict=True)
        ]
    # Some programs leave out a row's empty last cells. One short row alone would be rejected.
    if draw(st.booleans()) and sum(row[-1:] == [""] for row in grid) > 1:
        grid = [row[:-1] if row[-1:] == [""] else row for row in grid]
    text = delimited(grid, separator, quoting=draw(st.integers(0, 1)))
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    if encoding != "cp1252":
        text = text.replace("é", unicodedata.normalize("NFD", "é"), draw(st.integers(0, 1)))
    return draw(st.sampled_from([bytes, gzip.compress]))(text.encode(encoding))


def results(study):
    return [
        [(each.get("id"), each["speaker"], each["risk"]) for each in study[level]]
        for level in ("recordings", "speakers")
    ]


@settings(max_examples=250)
@given(frame=studies(), twist=st.sampled_from(HARMLESS + AMBIGUOUS), data=st.data())
def test_each_form_gives_the_clean_result_or_a_stop(client, frame, twist, data):
    sheets, speaker = arranged(data.draw, frame, twist)
    route = "/v1/screen/batch?explain=none"
    response = client.post(route, content=saved(data.draw, sheets, speaker, twist))
    assert response.status_code == (422 if twist in AMBIGUOUS else 200), response.text
    if response.is_success:
        study = response.json()
        assert results(study) == results(client.post(route, content=frame.write_json()).json())
        assert [each["speaker"] for each in study["speakers"]] == [*dict.fromkeys(frame["speaker"])]
        data_rows = [n for n, row in enumerate(sheets[0], 1) if sum("." in str(c) for c in row) > 9]
        assert sorted(each["row"] for each in study["recordings"] + study["errors"]) == data_rows
        assert study["sources"][0]["other_sheets"] == ["Data 1"] * (len(sheets) - 1)
