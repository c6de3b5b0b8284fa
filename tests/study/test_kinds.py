"""Never the wrong sheet, row or person. Each kind of file stands here in several forms."""

import csv
import gzip
import io
import json
import subprocess
import sys
from functools import partial
from urllib.parse import unquote

import polars as pl
import pytest
from openpyxl.styles import PatternFill

import voicescreen
from tests.servers import run
from tests.synthetic import cohort, oxford_like
from tests.workbooks import delimited, parquet, workbook

FRAME = oxford_like(9)
HEADER, *ROWS = GRID = [FRAME.columns, *map(list, FRAME.rows())]
SAVERS = pytest.mark.parametrize("save", [delimited, workbook])


def post(client, body, model="oxford", headers=None, **query):
    route = f"/v1/models/{model}/screen/batch"
    return client.post(route, content=body, params=query, headers=headers)


def outcome(response):
    assert response.status_code == 200, response.text
    study = response.json()
    return [
        [(each.get("id"), each["speaker"], each["risk"]) for each in study[level]]
        for level in ("recordings", "speakers")
    ]


def refusal(response):
    assert response.status_code == 422, response.text
    return response.json()["detail"][0]["msg"]


def codes(response):
    return [(each["row"], each["code"]) for each in response.json()["errors"]]


@pytest.fixture(scope="module")
def clean(client):
    return outcome(post(client, delimited(GRID)))


@pytest.mark.parametrize("other", [[[*row, 1] for row in GRID], [row[:-3] for row in GRID]])
def test_two_sheets_stop_and_the_user_can_choose(client, clean, other):
    book = workbook(GRID, other)
    assert post(client, book).json()["detail"][0]["ctx"]["choices"] == ["Data 0", "Data 1"]
    chosen = post(client, book, sheet="data 0")
    assert outcome(chosen) == clean
    assert "'Data 1'" in chosen.json()["warnings"][0]["message"]
    assert "No sheet called 'x'" in refusal(post(client, book, sheet="x"))
    assert "no workbook" in refusal(post(client, delimited(GRID), sheet="x"))


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_on_request(client, clean, state):
    def hide(first, _):
        first.sheet_state = state

    assert outcome(post(client, workbook(GRID[:3], GRID, change=hide))) == clean
    alone = workbook(GRID, [["Notes"]], change=hide)
    assert "hidden sheet" in refusal(post(client, alone))
    assert outcome(post(client, alone, sheet="Data 0")) == clean


def test_results_say_what_was_used_by_every_way_in(client, tmp_path):
    book = workbook([["Nr", "Wer ü", *HEADER[2:]], *ROWS], [["Notes"]])
    choices = {"id": "nr", "speaker": "wer ü"}
    [source] = post(client, book, **choices).json()["sources"]
    assert [*source.values()] == [None, "Data 0", ["Data 1"], "Nr", "Wer ü"]
    headers = post(client, book, headers={"Accept": "text/csv"}, **choices).headers
    said = [unquote(headers[f"x-{each}"]) for each in ("sheet", "id-column", "speaker-column")]
    assert (said, headers["x-warnings"]) == (["Data 0", "Nr", "Wer ü"], "other_sheets")
    (tmp_path / "in.xlsx").write_bytes(book)
    for output in ([], ["-o", "out.csv"]):
        options = ["--id", "nr", "--speaker", "wer ü", "--sheet", "Data 0", *output]
        result = run("voicescreen", "screen", "in.xlsx", *options, cwd=tmp_path)
        shown = " ".join((result.stdout + result.stderr).split())
        assert all(each in shown for each in ("'Data 0'", "'Data 1'", "'Nr'", "'Wer ü'"))


def test_a_model_remembers_its_speaker_column(clinic_folder):
    table = cohort().with_columns(speaker=pl.lit("left"))
    speakers = voicescreen.load(clinic_folder).screen_table(table, level="speakers")
    assert speakers["speaker"].equals(table["who"].unique(maintain_order=True), check_names=False)
    named = FRAME.drop("id", "speaker").with_columns(name=pl.lit("Rossi"))
    assert voicescreen.load().screen_table(named, level="speakers").is_empty()


def swapped(row):
    return [*row[:-6], row[-5], row[-6], *row[-4:]]


STACKS = {
    "wider below": [*GRID[:4], [], *([*r, "x"] for r in [HEADER, *ROWS[3:]])],
    "narrower above": [*(r[:2] + r[-2:] for r in GRID[:4]), HEADER, *ROWS[3:]],
    "reordered": [*GRID[:4], *map(swapped, [HEADER, *ROWS[3:]])],
    "no header above": [*ROWS[:3], HEADER, *ROWS[3:]],
    "reordered, far down": [HEADER, *ROWS * 30, *map(swapped, GRID)],
}


@SAVERS
@pytest.mark.parametrize("stack", STACKS)
def test_joined_exports_that_differ_stop(client, save, stack):
    assert "joins several tables" in refusal(post(client, save(STACKS[stack])))


@SAVERS
def test_joined_exports_that_agree_are_one_table(client, clean, save):
    response = post(client, save([*GRID[:4], [], [name.upper() for name in HEADER], *ROWS[3:]]))
    assert (outcome(response), codes(response)) == (clean, [])


@pytest.mark.parametrize("columns", ["B", "BC"])
def test_a_merged_cell_holds_for_all_its_rows(client, columns):
    def merge(sheet):
        for top in (2, 5, 8):
            for column in columns:
                sheet.merge_cells(f"{column}{top}:{column}{top + 2}")

    filled = FRAME.with_columns(pl.col(HEADER[1 : 1 + len(columns)]).first().over("speaker"))
    expected = outcome(post(client, filled.write_csv()))
    assert outcome(post(client, workbook(GRID, change=merge))) == expected


def test_a_header_of_two_rows_keeps_its_ids(client, clean):
    def merge(sheet):
        for cells in ("A1:A2", "B1:B2", "C1:X1"):
            sheet.merge_cells(cells)

    grid = [["id", "speaker", "Measures"], [None, None, *HEADER[2:]], *ROWS]
    for body in (workbook(grid, change=merge), workbook(grid), delimited(grid)):
        assert outcome(post(client, body)) == clean


def summary(label, statistic, frame=FRAME):
    return [label, None, *getattr(frame[:, 2:], statistic)().row(0)]


SUMMARIES = {
    "average": [summary("Average", "mean")],
    "in another language": [summary("Átlag", "mean")],
    "unlabelled": [summary(None, "mean")],
    "several": [summary("Mean:", "mean"), summary("Sum", "sum"), summary("Max", "max")],
    "median": [summary("Median", "median")],
    "deviation first": [summary("SD", "std"), summary("Átlag", "mean")],
    "extremes": [summary("Min", "min"), summary("Max", "max")],
    "rounded": [
        [c if isinstance(c, str | None) else float(f"{c:.3g}") for c in summary("Mean PD", "mean")]
    ],
}


@SAVERS
@pytest.mark.parametrize("form", SUMMARIES)
def test_a_summary_row_is_no_recording(client, clean, save, form):
    response = post(client, save(GRID + SUMMARIES[form]))
    assert outcome(response) == clean
    assert [code for _, code in codes(response)] == ["summary_row"] * len(SUMMARIES[form])


def test_each_groups_own_average_is_no_recording(model):
    groups = FRAME.partition_by("speaker")
    rows = [row for g in groups for row in (*g.rows(), summary("Average of group", "mean", g))]
    found = model.screen_table(pl.DataFrame(rows, FRAME.schema, orient="row").drop("speaker"))
    assert found["error"].is_not_null().to_list() == [False, False, False, True] * 3


@SAVERS
@pytest.mark.parametrize("takes", [2, 3])
@pytest.mark.parametrize("names", [("{}", "mean"), ("{} Average", None), ("{}", "4")])
def test_a_speakers_mean_is_no_further_take_however_it_is_named(client, save, takes, names):
    frame, grid = oxford_like(12, per_speaker=takes), [HEADER]
    for (speaker,), own in frame.group_by("speaker", maintain_order=True):
        grid += [*own.rows(), [names[1], names[0].format(speaker), *own[:, 2:].mean().row(0)]]
    assert outcome(post(client, save(grid))) == outcome(post(client, frame.write_csv()))


@pytest.mark.parametrize("statistics", ["mean", "sum", "min", "max", "min max mean"])
@pytest.mark.parametrize("speakers", ["own", "a group's", "none"])
def test_unworded_summaries_amid_the_rows_are_no_recordings(model, statistics, speakers):
    frame, parts, expected = oxford_like(60).drop("id"), [], []
    frame[1, "MDVP:Fhi(Hz)"] = None
    for rows in frame.iter_slices(15 if speakers == "a group's" else 3):
        name = pl.lit("PD" if speakers == "a group's" else rows["speaker"][0])
        summaries = [getattr(rows, e)().with_columns(speaker=name) for e in statistics.split()]
        parts += [rows, *summaries]
        expected += [False] * len(rows) + [True] * len(summaries)
    table = pl.concat(parts).drop(["speaker"] * (speakers == "none"))
    errors = model.screen_table(table, explain="none")["error"]
    assert errors.str.contains("sums up").fill_null(False).to_list() == expected


@pytest.mark.parametrize("statistic", ["mean", "max"])
def test_a_summary_of_a_group_longer_than_a_block_is_no_recording(model, statistic):
    groups = oxford_like(26_000).drop("id", "speaker").iter_slices(13_000)
    table = pl.concat(each for rows in groups for each in (rows, getattr(rows, statistic)()))
    errors = model.screen_table(table, explain="none")["error"]
    assert errors.str.contains("sums up").arg_true().to_list() == [13_000, 26_001]


@pytest.mark.parametrize("decimals", [2, 3, 6])
def test_no_recording_below_a_summary_is_one_by_chance(decimals):
    frame = oxford_like(6000).select("speaker", pl.col("spread1", "PPE"))
    rest = frame[3:].with_columns(pl.col(pl.Float64).round(decimals))
    table = pl.concat([frame[:3], frame[:3].mean(), rest])
    errors = voicescreen.load("oxford-pitch").screen_table(table, explain="none")["error"]
    assert errors.str.contains("sums up").arg_true().to_list() == [3]


@SAVERS
def test_a_word_alone_only_warns(client, save):
    names = ["Means", "Overall", "Total", "Mean PD", "maximum"]
    frame = oxford_like(5).with_columns(speaker=pl.Series(names), id=pl.lit("mean"))
    study = post(client, save([HEADER, *frame.rows()])).json()
    assert ([each["speaker"] for each in study["speakers"]], study["errors"]) == (names, [])
    [warning] = study["warnings"]
    assert (warning["code"], "row 2, row 3" in warning["message"]) == ("summary_words", True)


@pytest.mark.parametrize("decimals", [1, 2, 3, 6])
def test_no_recording_is_a_summary_by_chance(decimals):
    frame = oxford_like(60_000).select("speaker", pl.col("spread1", "PPE").round(decimals))
    errors = voicescreen.load("oxford-pitch").screen_table(frame, explain="none")["error"]
    assert not errors.str.contains("sums up").any()


def test_recordings_that_only_sound_like_summaries_are_screened(model):
    for named in (
        FRAME.with_columns(
            speaker=pl.Series(["Max"] * 2 + ["Min", "Sok Mean"] + ["SD", "SE"] * 2 + ["N"])
        ),
        FRAME.with_columns(id=pl.format("P{} mean", "id")).drop("speaker"),
        FRAME.select(pl.lit("average").alias("loudness"), pl.all()),
    ):
        assert model.screen_table(named)["error"].is_null().all()


def test_remarks_around_a_table_stop_nothing(client, clean):
    for body in (
        delimited([["Sample rate", 44.1, "Bits", 16], *GRID, ["Log-transformed:", "PPE", "DFA"]]),
        workbook(GRID, [["Key measures", "PPE", "DFA"]]),
        workbook(
            [
                ["id", *[None] * 22, "speaker"],
                [None, *HEADER[2:]],
                *([r[0], *r[2:], r[1]] for r in ROWS),
            ]
        ),
    ):
        assert outcome(post(client, body)) == clean
    indexed = [
        ["Speaker", "Ann Lee"],
        ["", *HEADER[2:]],
        *([n, *r[2:]] for n, r in enumerate(ROWS)),
    ]
    assert post(client, delimited(indexed)).json()["speakers"] == []


@pytest.mark.parametrize("name", ["id", "Visit date"])
@pytest.mark.parametrize("save", [pl.DataFrame.write_csv, pl.DataFrame.write_json, parquet])
def test_a_repeated_recording_counts_once(client, clean, name, save):
    response = post(client, save(pl.concat([FRAME, FRAME[1:3]]).rename({"id": name})))
    assert outcome(response)[1] == clean[1]
    assert [code for _, code in codes(response)] == ["repeated"] * 2


def test_repeats_are_found_across_blocks_and_files(tmp_path):
    frame = oxford_like(40_000)
    frame.write_parquet(tmp_path / "a.parquet")
    again = frame.gather_every(9999)
    pl.concat([again, *[again.with_columns(id=pl.lit("copy"))] * 2]).write_csv(tmp_path / "b.csv")
    command = "screen a.parquet b.csv --explain none -o out.parquet".split()
    result = run("voicescreen", *command, cwd=tmp_path)
    errors = pl.read_parquet(tmp_path / "out.parquet").drop_nulls("error")
    assert errors["row"].to_list() == [2, 3, 4, 5, 6, 12, 13, 14, 15, 16]
    earlier = errors["error"].str.extract(r"row (\d+)").cast(int).to_list()
    assert earlier == [1, 10_000, 19_999, 29_998, 39_997, 7, 8, 9, 10, 11]
    assert "the very same measures" in result.stderr


@pytest.mark.parametrize("separator", ["\t", ","])
def test_the_publishers_header_is_read_and_a_repeated_name_is_named(client, clean, separator):
    short = [name.partition("(")[0] for name in HEADER]
    numbered = [name + ".1" * (name in short[:place]) for place, name in enumerate(short)]
    assert outcome(post(client, delimited([numbered, *ROWS], separator))) == clean
    message = refusal(post(client, delimited([short, *ROWS], separator)))
    assert "'MDVP:Jitter' stands twice" in message


@pytest.mark.parametrize("first", [0, 2])
def test_r_leaves_its_row_names_unnamed(client, clean, first):
    grid = [HEADER[first:], *([n, *row[first:]] for n, row in enumerate(ROWS, 1))]
    found = outcome(post(client, delimited(grid, "\t", quoting=2 * bool(first))))
    assert [risk for *_, risk in found[0]] == [risk for *_, risk in clean[0]]


def test_an_unnamed_last_column_is_not_taken_for_row_names(client):
    response = post(client, "id,spread1,PPE\n1,-4.8,0.28,0.5\n2,-5.1,0.2,0.6\n", "oxford-pitch")
    assert codes(response) == [(2, "too_many_cells"), (3, "too_many_cells")]


@pytest.mark.parametrize("cell", ["A25000", "C1048576", "XFD1000000"])
@pytest.mark.parametrize("content", [" ", None])
def test_a_stray_cell_does_not_make_a_sheet_too_big(client, clean, cell, content):
    def stray(sheet):
        sheet[cell].value, sheet[cell].fill = content, PatternFill("solid", "FFFF00")
        sheet.merge_cells("B4:B6")
        sheet["A5000"] = "late"

    response = post(client, workbook([["Title"], [], *GRID], change=stray))
    assert (outcome(response), codes(response)) == (clean, [(5000, "missing")])
    assert [each["row"] for each in response.json()["recordings"]] == list(range(4, 13))


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("lost", range(6))
@pytest.mark.parametrize("note", ["hoarse", ""])
def test_a_short_row_among_whole_ones_is_rejected(client, separator, lost, note):
    grid = ["id spread1 PPE visit speaker note".split()]
    grid += [[f"r{n}", -4.8 - n / 7, 0.28, "v1", f"S{n}", note] for n in range(5)]
    del grid[2][lost]
    response = post(client, delimited(grid, separator), "oxford-pitch")
    assert (codes(response), len(outcome(response)[0])) == ([(3, "too_few_cells")], 4)
    grid[2].insert(lost, grid[1][lost])
    assert not codes(post(client, delimited(grid, separator), "oxford-pitch"))


@pytest.mark.parametrize("filled", [1, 10, 30])
def test_where_many_rows_leave_out_an_optional_column_they_are_read(client, filled):
    frame = oxford_like(40).with_columns(dose=pl.col("PPE"))
    lines = frame.write_csv().splitlines()
    lines[filled + 1 :] = [line.rpartition(",")[0] for line in lines[filled + 1 :]]
    assert outcome(post(client, "\n".join(lines))) == outcome(post(client, frame.write_csv()))


def test_a_short_row_that_is_alone_in_its_block_is_judged_with_earlier_rows(client):
    rows = [f"a{number},-4.8,0.28,v1,S{number},Bari" + ",x" * 94 for number in range(3999)]
    header = "id,spread1,PPE,visit,speaker,site," + ",".join(f"c{n}" for n in range(94))
    body = "\n".join([header, *rows, "b,-6.8,0.12,S2,Bari"])
    assert codes(post(client, body, "oxford-pitch", explain="none")) == [(4001, "too_few_cells")]


@pytest.mark.parametrize("end", ["\n", ",\n"])
@pytest.mark.parametrize("notes", [["note"], ["updrs", "note"]])
def test_a_stray_separator_is_seen_where_it_pushes_out_only_an_empty_cell(client, end, notes):
    header = ",".join(["spread1,PPE,site,speaker", *notes])
    sites = ["Bari", "Bari, Italy", '"Bari, Italy"']
    rows = [f"-4.8,0.28,{site},S{n}" + "," * len(notes) for n, site in enumerate(sites)]
    response = post(client, f"{header}\n{end.join(rows)}{end}", "oxford-pitch")
    assert codes(response) == [(3, "too_many_cells")]
    assert [speaker for _, speaker, _ in outcome(response)[1]] == ["S0", "S2"]


@pytest.mark.parametrize("title", ["", "Clinic,2024\n\n"])
def test_a_separator_after_a_last_column_that_is_always_filled_is_harmless(client, clean, title):
    lines = delimited(GRID).splitlines()
    lines[3:4] = [lines[3] + ",", "," * 40, ""]
    assert outcome(post(client, title + "\n".join(lines))) == clean


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(
    "table",
    [
        "id spread1 PPE note/a -4.8 0.28 tired,hoarse/b -6.8 0.12",
        "id spread1 PPE speaker note/a -4.8 0.28 S1/b -6.8 0.12 S2",
        "id spread1 PPE speaker note/a -4.8 0.28 S1 hoarse/b -6.8 0.12 S2",
        "id spread1 PPE speaker note/a -4.8 0.28 Ann hoarse/b -6.8 0.12 Ann",
        "id spread1 PPE age updrs/a -4.8 0.28 70 31/b -6.8 0.12 66",
        "id spread1 PPE updrs/a -4.8 0.28 31.5/b -6.8 0.12",
        "id spread1 PPE weight note/a -4.8 0.28 70.5 hoarse/b -6.8 0.12 66.5",
    ],
)
def test_a_row_may_leave_out_its_empty_last_cells(client, quoting, table):
    grid = [row.split() for row in table.split("/")]
    short, whole = (
        outcome(post(client, save(grid), "oxford-pitch"))
        for save in (partial(delimited, quoting=quoting), workbook)
    )
    assert (short, len(short[0])) == (whole, 2)


@pytest.mark.parametrize("name", ["Müller", "José", "Nicolò Calà", "Weiß", "Šimek", "Ann Østby"])
@pytest.mark.parametrize("was_saved_again", [False, True])
def test_one_name_in_two_encodings_is_named(client, name, was_saved_again):
    body = f"speaker,spread1,PPE\n{name},-4.8,0.28\n".encode()
    body += f"{name},-6.8,0.12\nMoller,-6.1,0.14\n".encode("cp1252")
    if was_saved_again:
        body = workbook(line.split(",") for line in body.decode("cp1252").split("\n"))
    [warning] = post(client, body, "oxford-pitch").json()["warnings"]
    assert (warning["code"], f", '{name}')." in warning["message"]) == ("near_twins", True)


@pytest.mark.parametrize("remark", ["// exported in May", "# exported\n# in May", "```json"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_under_a_remark_is_still_known_as_json(client, clean, remark, encoding):
    assert outcome(post(client, FRAME.write_json().encode(encoding))) == clean
    assert "line 1" in refusal(post(client, f"{remark}\n{FRAME.write_json()}".encode(encoding)))


@SAVERS
@pytest.mark.parametrize("gap", ["NA", "n/a", "NULL", "?", "-", "#N/A"])
def test_a_word_for_a_gap_is_no_speaker(client, save, gap):
    response = post(client, save([HEADER, *ROWS[:3], *([r[0], gap, *r[2:]] for r in ROWS[3:])]))
    assert [speaker for _, speaker, _ in outcome(response)[1]] == ["s0"]


@pytest.mark.parametrize("save", [pl.DataFrame.write_csv, pl.DataFrame.write_json])
def test_unicode_forms_are_one_person_and_near_twins_are_named(client, save):
    names = ["Jos\xe9", "Jose\u0301\xa0", "S01", "s01", "S1", "1-11", "11-1", "0101", "101"]
    body = save(FRAME.with_columns(speaker=pl.Series(names)))
    study = post(client, body).json()
    assert [each["speaker"] for each in study["speakers"]] == [names[0], *names[2:]]
    assert "('S01', 's01', 'S1'), ('0101', '101')." in study["warnings"][0]["message"]
    flat = post(client, body, headers={"Accept": "text/csv"}, level="speakers").content
    twins = pl.read_csv(flat, infer_schema=False)["near_twins"]
    assert twins.to_list() == [None, "s01, S1", "S01, S1", "S01, s01", None, None, "101", "0101"]


@pytest.mark.parametrize("names", [("Иванов", "Иванова"), ("Федор", "Федора")])
def test_two_people_stay_two_in_another_code_page(client, names):
    text = f"speaker,spread1,PPE\n{names[0]},-4.8,0.28\n{names[1]},-7.5,0.06\n"
    assert len(outcome(post(client, text.encode("cp866"), "oxford-pitch"))[1]) == 2


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"spread1": -4.8, "PPE": 0.28, "PPE": 0.06}', 'duplicate key "PPE"'),
        ('{"id": "a", "ID": "b", "spread1": -4.8, "PPE": 0.28}', "could both be id"),
        ('{"spread1": -4.8, "PPE": "0.28"}', "without quotation marks: 0.28"),
        ("[-4.8, 0.28]", "without names"),
        ("Jitter:\n   Jitter (local): 0.4%", "Screen the recording itself"),
    ],
)
def test_a_single_request_is_told_the_true_cause(client, body, cause):
    assert cause in refusal(client.post("/v1/models/oxford-pitch/screen", content=body))


@SAVERS
def test_a_spreadsheets_error_is_not_called_missing(client, save):
    [error] = post(client, save([HEADER, [*ROWS[0][:-1], "#DIV/0!"]])).json()["errors"]
    assert "'#DIV/0!', which is a spreadsheet's error" in error["message"]


@pytest.mark.parametrize("route", ["batch", "audio"])
@pytest.mark.parametrize("lost", [6, 200])
def test_an_upload_that_was_cut_short_is_refused(client, route, lost):
    files = [("file", ("a.csv", delimited(GRID)))] * (1 + (route == "audio"))
    whole = client.build_request("POST", "/", files=files)
    headers = {"Content-Type": whole.headers["Content-Type"]}
    response = client.post(f"/v1/screen/{route}", content=whole.read()[:-lost], headers=headers)
    assert "cut short" in refusal(response)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input_is_read(client, pack):
    body = delimited(GRID).encode()
    command = [sys.executable, "-m", "voicescreen", "screen", "-", "--json"]
    assert (
        json.loads(subprocess.check_output(command, input=pack(body))) == post(client, body).json()
    )


def test_a_note_of_several_lines_may_cross_the_edge_of_a_block(model, tmp_path):
    frame = oxford_like(17_000).with_columns(note=pl.lit('said "ah",\n\nthen; coughed'))
    frame.write_csv(tmp_path / "in.csv")
    run("voicescreen", *"screen in.csv --explain none -o out.csv".split(), cwd=tmp_path)
    found = pl.read_csv(io.BytesIO((tmp_path / "out.csv").read_bytes()))
    assert found["row"].to_list() == list(range(2, 17_002))
    assert found["risk"].equals(model.screen_table(frame)["risk"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Name\tPPE\tspread1\n007\t0,28\t-4,800", ["007", {"PPE": 0.28, "spread1": -4.8}]),
        ('{"ppe": "high", "other": 1, "spread1": -4.8}', [None, {"PPE": "high", "spread1": -4.8}]),
    ],
)
def test_a_pasted_row_goes_through_the_same_reader(client, text, expected):
    assert [*client.post("/v1/models/oxford-pitch/read", content=text).json().values()] == expected


@pytest.mark.parametrize("statistic", ["mean", "sum", "min", "max"])
def test_an_unworded_summary_of_a_long_table_with_gaps_is_no_recording(model, statistic):
    frame = oxford_like(25_030).drop("id", "speaker")
    gaps = frame.with_columns(
        pl.when(pl.int_range(pl.len()) != 7 + n).then(name) for n, name in enumerate(frame.columns)
    )
    closing = getattr(gaps, statistic)()
    errors = model.screen_table(pl.concat([gaps, closing]), explain="none")["error"]
    assert errors.str.contains("sums up").arg_true().to_list() == [len(frame)]


@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.parametrize("before_the_cut", range(5))
def test_a_speakers_mean_is_found_wherever_a_long_table_is_cut(model, before_the_cut, is_named):
    frame, start = oxford_like(12_100).drop("id"), 12_000 - before_the_cut
    own = frame[start : start + 3].with_columns(speaker=pl.lit("x1"))
    mean = own.mean().with_columns(speaker=pl.lit("x1" if is_named else "x2"))
    table = pl.concat([frame[:start], own, mean, frame[start + 3 :]])
    errors = model.screen_table(table, explain="none")["error"]
    assert errors.is_not_null().arg_true().to_list() == [start + 3]


def test_a_frame_without_rows_gives_one_without_rows(model):
    for level in ("recordings", "speakers"):
        assert model.screen_table(FRAME.clear(), level=level)["risk"].is_empty()
