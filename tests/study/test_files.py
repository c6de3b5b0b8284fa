"""A file as people save it gives the clean file's result, or a message that names the cause."""

import csv
import gzip
import json
import re

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.synthetic import oxford_like
from tests.workbooks import delimited, parquet, with_commas, workbook

FRAME = oxford_like(7).with_columns(pl.col("speaker").replace("s1", "Müller – é"))
GRID = [FRAME.columns, *([str(cell) for cell in row] for row in FRAME.rows())]
CLEAN = FRAME.write_csv()


TYPED = [FRAME.columns, *FRAME.rows()]
FORMS = {
    "semicolons and decimal commas": delimited(with_commas(GRID), ";"),
    "semicolons and decimal points": delimited(GRID, ";"),
    "quoted decimal commas": delimited(with_commas(GRID)),
    "tabs": delimited(GRID, "\t"),
    "all quoted": delimited(GRID, quoting=csv.QUOTE_ALL),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": delimited(GRID, "\t").encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "Windows-1252 after much ASCII": CLEAN.replace("\n", "\n" * 99_999, 1).encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "stray spaces": CLEAN.replace(",", " ,\xa0"),
    "spaces around quotes": delimited(GRID, quoting=csv.QUOTE_ALL).replace(",", " , "),
    "empty rows": "\n\n" + CLEAN.replace("\n", "\n\n,,, ,\n"),
    "title": "[Draft] Voice study; site 2, March\n\n" + CLEAN,
    "separator hint": "sep=;\n" + delimited(GRID, ";"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "reordered": delimited(row[::-1] for row in GRID),
    "notes with quotes and line ends": delimited(
        [*row, 'said "ah",\nthen; coughed'] for row in GRID
    ),
    "a stray quote": CLEAN.replace("\n", ',5" away\n'),
    "respelt header": delimited([[re.sub(r"\W", ".", n).upper() for n in GRID[0]], *GRID[1:]]),
    "xlsx": workbook(TYPED),
    "xlsx with a cover and a title": workbook(
        [["About"]], [["Study"], [], *([None, *r] for r in TYPED)]
    ),
    "xlsx with numbers as text": workbook(with_commas(GRID)),
    "Parquet": parquet(FRAME),
    "Parquet with categories": parquet(FRAME.cast({"speaker": pl.Categorical})),
    "gzip": gzip.compress(CLEAN.encode("cp1252")),
    "JSON": FRAME.write_json(),
    "JSON in UTF-16": json.dumps(FRAME.to_dicts(), indent=1, ensure_ascii=False).encode("utf-16"),
    "JSON with varying case": FRAME.write_json().replace('"PPE"', '"ppe"', 2),
}


def batch(client, body, **query):
    return client.post("/v1/screen/batch", content=body, params=query)


def without_row_numbers(response):
    assert response.status_code == 200, response.text
    study = response.json()
    for each in study["recordings"]:
        del each["row"]
    return {key: study[key] for key in ("recordings", "speakers", "errors")}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_result(client, form):
    study = without_row_numbers(batch(client, FORMS[form]))
    assert study == without_row_numbers(batch(client, CLEAN))
    assert [each["id"] for each in study["recordings"]] == FRAME["id"].to_list()
    assert [each["speaker"] for each in study["speakers"]] == ["s0", "Müller – é", "s2"]


REFUSED = {
    "'PPE' and 'ppe' could both be": FRAME.with_columns(ppe=0.2).write_csv(),
    "'HNR' and 'hnr' could both be": FRAME.with_columns(hnr=20.0).write_json(),
    "'Speaker' and 'SPEAKER' could both": FRAME.rename({"speaker": "Speaker"})
    .with_columns(SPEAKER=1)
    .write_csv(),
    "no column for DFA, PPE": FRAME.drop("DFA", "PPE").write_csv(),
    "Choose from 'Data 0', 'Data 1'": workbook(TYPED, TYPED),
    "Row 4 opens a quote": CLEAN.replace("\n002", '\n"002'),
    "Row 8 opens a quote": CLEAN.replace("\n006", '\n"006'),
    "Row 3 opens a quote": CLEAN.replace("\n001", '\n"001').replace("\n004", '\n"004"'),
    "has no header": CLEAN.partition("\n")[2],
    "no header.": delimited(GRID[1:], "\t"),
    "without names": json.dumps(FRAME.row(0)[2:]),
    "cannot be matched": json.dumps([row[2:] for row in FRAME.rows()]),
    "from Praat": "Pitch:\n   Median pitch: 101.2 Hz\nJitter:\n   Jitter (local): 0.4%\n",
    "duplicate key": FRAME.write_json().replace('"PPE"', '"PPE":0.1,"PPE"', 1),
    "ended before": gzip.compress(CLEAN.encode())[:-30],
    "no rows": CLEAN.partition("\n")[0],
    "is empty": "",
    "line 1 column": '[{"PPE": 0.2,}]',
    "recursion limit": "[" * 5000,
    "damaged": workbook(TYPED)[:900],
    "not CSV": parquet(FRAME)[:900],
    "old or password-protected": b"\xd0\xcf\x11\xe0" + bytes(600),
    "come from 'other/1'": FRAME.with_columns(extractor=pl.lit("other/1")).write_csv(),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_an_ambiguous_or_broken_file_is_refused_with_its_cause(client, cause):
    response = batch(client, REFUSED[cause])
    assert response.status_code == 422
    assert cause in response.json()["detail"][0]["msg"]


@pytest.mark.parametrize("save", [delimited, workbook])
def test_a_bad_row_costs_only_itself_and_is_found_by_its_row_in_the_file(client, save):
    grid = [list(row) for row in GRID]
    place = GRID[0].index
    grid[1][place("PPE")] = ""
    grid[2][place("HNR")] = "?"
    grid[4][place("MDVP:Jitter(%)")] = "0.784"
    grid[5][place("MDVP:RAP")] = "n/a"  # not used by the model, so not needed
    grid[7][place("speaker")] = ""
    grid[0][place("HNR")] = "hnr"
    study = batch(client, save([["Title"], [], *grid[:3], [], *grid[3:]])).json()
    assert [(e["row"], e["id"], e["column"], e["code"]) for e in study["errors"]] == [
        (4, "000", "PPE", "missing"),
        (5, "001", "hnr", "not_a_number"),
        (8, "003", "MDVP:Jitter(%)", "wrong_unit"),
        (11, "006", "speaker", "missing"),
    ]
    assert [each["row"] for each in study["recordings"]] == [7, 9, 10]
    assert [(s["recordings"], s["rejected"]) for s in study["speakers"]] == [(1, 2), (2, 1)]


def test_shifted_cells_and_possible_thousands_are_never_read_as_numbers(client):
    lines = CLEAN.splitlines()
    lines[1] = ",".join([*GRID[1][:-1], GRID[1][-1].replace(".", ",")])
    lines[2] = delimited([[*GRID[2][:3], "1,250", *GRID[2][4:]]]).strip()
    errors = batch(client, "\n".join(lines)).json()["errors"]
    assert [each["code"] for each in errors] == ["too_many_cells", "ambiguous_number"]


def test_a_shift_into_unnamed_columns_and_a_file_of_thousands_are_not_misread(client):
    lines = CLEAN.replace("\n", ",,\n").splitlines()
    lines[1] = ",".join([*GRID[1][:-1], GRID[1][-1].replace(".", ","), "", ""])
    [error] = batch(client, "\n".join(lines)).json()["errors"]
    assert error["code"] == "too_many_cells"
    thousands = 'spread1,PPE\n"-1,718","1,020"\n'
    study = client.post("/v1/models/oxford-pitch/screen/batch", content=thousands).json()
    assert study["errors"][0]["code"] == "ambiguous_number"


def test_json_rows_that_are_not_numbers_or_not_objects_are_listed(client):
    rows = FRAME.drop("speaker").to_dicts()[:3]
    study = batch(
        client, json.dumps([rows[0] | {"HNR": True}, rows[1], 5, rows[2] | {"PPE": float("nan")}])
    ).json()
    assert [each["row"] for each in study["errors"]] == [1, 3, 4]
    assert [each["row"] for each in study["recordings"]] == [2]


@given(cut=st.integers(0, 3000), junk=st.binary(max_size=12), form=st.sampled_from(list(FORMS)))
def test_no_damage_to_a_file_breaks_the_service(client, cut, junk, form):
    body = FORMS[form].encode() if isinstance(FORMS[form], str) else FORMS[form]
    assert batch(client, body[:cut] + junk + body[cut + 3 :]).status_code in (200, 413, 422)
