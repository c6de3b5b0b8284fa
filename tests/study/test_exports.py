"""Results that travel: what every export carries."""

import io
from datetime import datetime

import openpyxl
import polars as pl
import pytest

from tests.audio.synthetic import encode, vowel
from tests.servers import run
from tests.synthetic import oxford_like
from tests.workbooks import parquet, sheets_of, workbook

WORKBOOK = {"Accept": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}
STUDY = oxford_like(6, per_speaker=2).with_columns(
    speaker=pl.Series(["0101", "0101", "101", "101", "Müller", "Müller"]),
    visit=pl.Series(["2024-03-01", "2024-09-01"] * 3),
    ward=pl.Series(["07", "07", "7", "7", None, "=A1"]),
    age=pl.Series([70, 70, 65, 65, 58, 58]),
    risk=pl.lit("high"),
)
STUDY[5, "PPE"] = 7.0


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_every_export_carries_the_notice_the_prevalence_and_the_users_columns(tmp_path, suffix):
    STUDY[:3].drop("visit").write_csv(tmp_path / "a.csv")
    STUDY[3:].write_parquet(tmp_path / "b.parquet")
    command = f"screen a.csv b.parquet --prevalence 0.05 -o out.{suffix}".split()
    assert run("voicescreen", *command, cwd=tmp_path).returncode == 3
    if suffix == "xlsx":
        sheets = sheets_of((tmp_path / "out.xlsx").read_bytes())
        recordings, speakers = sheets["recordings"], sheets["speakers"]
    else:
        read = pl.read_parquet if suffix == "parquet" else pl.read_csv
        as_text = {"schema_overrides": {"ward": pl.String}} if suffix == "csv" else {}
        recordings, speakers = (
            read(tmp_path / f"{stem}.{suffix}", **as_text).to_dicts()
            for stem in ("out", "out.speakers")
        )
    for each in (*recordings, *speakers):
        each["visit"] = each["visit"] and str(each["visit"]).removesuffix(" 00:00:00")
    assert [each["visit"] for each in recordings] == [None] * 3 + STUDY["visit"][3:].to_list()
    assert [each["ward"] for each in recordings[:4]] == ["07", "07", "7", "7"]
    assert [(int(each["age"]), each["visit"]) for each in speakers] == [
        *((70, None), (65, "2024-09-01"), (58, None))
    ]
    for row in (recordings[0], speakers[0]):
        assert (row["input:risk"], row["prevalence"], type(row["borderline"])) == (
            "high",
            0.05,
            bool,
        )
        assert "not a diagnosis" in row["notice"]


def test_each_of_many_speakers_keeps_their_own_columns(client):
    frame = oxford_like(13_000).with_columns(ward="ward of " + pl.col("speaker"))
    response = client.post(
        "/v1/screen/batch?level=speakers&explain=none",
        content=frame.write_csv(),
        headers={"Accept": "text/csv"},
    )
    found = pl.read_csv(response.content).select("speaker", "ward")
    assert found.equals(frame.select("speaker", "ward").unique(maintain_order=True))


def test_the_workbook_stands_alone_and_http_gives_the_same_one(client, model, tmp_path):
    STUDY.write_csv(tmp_path / "in.csv")
    run("voicescreen", "screen", "in.csv", "-o", "out.xlsx", cwd=tmp_path)
    response = client.post("/v1/screen/batch", content=STUDY.write_csv(), headers=WORKBOOK)
    assert response.headers["content-type"] == WORKBOOK["Accept"]
    sheets = sheets_of(response.content)
    assert sheets == sheets_of((tmp_path / "out.xlsx").read_bytes())
    assert [each["speaker"] for each in sheets["speakers"]] == ["0101", "101", "Müller"]
    assert [each["PPE"] for each in sheets["recordings"]] == STUDY["PPE"].to_list()
    assert sheets["speakers"][0]["PPE"] == pytest.approx(STUDY["PPE"][:2].mean())
    cells = openpyxl.load_workbook(io.BytesIO(response.content))["recordings"]
    assert {cell.data_type for row in cells for cell in row} == {"s", "n", "b", "d"}

    about = {each["topic"]: each["meaning"] for each in sheets["about"]}
    assert about["Model"] == f"oxford, version {model.version}"
    ours = {*sheets["recordings"][0], *sheets["speakers"][0]} - {
        "visit",
        "ward",
        "age",
        "input:risk",
    }
    assert {n.partition(":")[0] + ":NAME" if n[:5] in ("shap:", "lime:") else n for n in ours} <= {
        *about
    }


@pytest.mark.parametrize("name", ["^a$", "*"])
def test_an_own_column_may_have_any_name(client, name):
    table = STUDY.write_csv().replace("ward", name)
    for form in (WORKBOOK, {"Accept": "text/csv"}):
        assert client.post("/v1/screen/batch", content=table, headers=form).is_success


def test_audio_comes_as_a_workbook_too(client):
    response = client.post(
        "/v1/screen/audio", files={"file": ("ü.wav", encode(vowel()))}, headers=WORKBOOK
    )
    [row] = sheets_of(response.content)["recordings"]
    assert (row["id"], row["call"], row["hnr_db"] > 0) == ("ü.wav", "inconclusive", True)


def test_in_a_workbook_the_users_dates_booleans_and_small_numbers_keep_their_type(client):
    own = {
        "day": [datetime(2024, 3, 1), datetime(2024, 9, 1)],
        "moment": [datetime(2024, 3, 1), datetime(2024, 9, 1, 14, 30)],
        "on medication": [True, False],
        "p": [1e-07, 0.00004],
        "code": ["2024-13-45", "2024-01-02"],
    }
    frame = oxford_like(2).hstack(pl.DataFrame(own))
    for body in (workbook([frame.columns, *frame.rows()]), parquet(frame)):
        rows = sheets_of(client.post("/v1/screen/batch", content=body, headers=WORKBOOK).content)
        for name, cells in own.items():
            assert [(type(e[name]), e[name]) for e in rows["recordings"]] == [
                (type(cell), cell) for cell in cells
            ]
