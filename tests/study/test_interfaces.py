"""HTTP, the command line and Python give one result."""

import io
import json
import signal
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.special import expit, logit

from tests.servers import run, wait_until
from tests.synthetic import oxford_like
from voicescreen import InputError
from voicescreen.results import Study

TEXT = {"id": pl.String, "error": pl.String, "outside_training_range": pl.String}


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "study.csv"
    oxford_like(9).write_csv(path)
    return path


def test_the_raw_oxford_file_through_all_three(cohorts, client, model):
    path = cohorts / "oxford/parkinsons.data"
    study = client.post("/v1/screen/batch", files={"file": path.read_bytes()}).json()
    assert (len(study["recordings"]), len(study["speakers"]), study["errors"]) == (195, 32, [])
    assert json.loads(run("voicescreen", "screen", path, "--json").stdout) == study
    frame = pd.DataFrame(pl.read_csv(path).to_dict(as_series=False))
    for level in ("recordings", "speakers"):
        assert model.screen_table(frame, level=level)["risk"].tolist() == [
            each["risk"] for each in study[level]
        ]
    for row, answer in zip(frame.to_dict("records"), study["recordings"], strict=True):
        single = client.post("/v1/screen", json=row | {"id": row["name"]}).json()
        assert answer == single | {"row": answer["row"], "speaker": row["name"].rpartition("_")[0]}


def test_a_speaker_is_the_mean_log_odds_of_their_recordings(client, model):
    frame = oxford_like(6).rename({"speaker": "Patient No."})
    frame[0, "MDVP:Fhi(Hz)"] = 1500.0
    response = client.post("/v1/screen/batch?speaker=patient no", content=frame.write_csv())
    study = Study.model_validate(response.json())
    assert study.model_dump(mode="json") == response.json()
    speaker, recordings = study.speakers[0], study.recordings[:3]
    assert speaker.risk == pytest.approx(expit(np.mean([logit(each.risk) for each in recordings])))
    for part in speaker.shap.contributions:
        own = [
            c.contribution
            for r in recordings
            for c in r.shap.contributions
            if c.feature == part.feature
        ]
        assert part.contribution == pytest.approx(np.mean(own))
    assert "MDVP:Fhi(Hz)" in [warning.feature for warning in speaker.warnings]
    assert speaker.model.sensitivity == round(model.spec.evidence.speaker.sensitivity.value, 4)


def test_speakers_are_followed_across_the_blocks_of_a_long_file(tmp_path, model):
    frame = oxford_like(24_000).with_columns(speaker=pl.int_range(24_000) % 5000)
    frame[23_999, "PPE"] = None
    frame.with_columns(note=pl.lit("two\nlines")).write_csv(tmp_path / "long.csv")
    assert (
        run("voicescreen", "screen", "long.csv", "-o", "out.parquet", cwd=tmp_path).returncode == 3
    )
    recordings = pl.read_parquet(tmp_path / "out.parquet")
    assert recordings["row"].to_list() == list(range(2, 24_002))
    assert_frame_equal(recordings.drop("row", "note"), model.screen_table(frame).drop("row"))
    means = recordings.group_by("speaker", maintain_order=True).agg(pl.col("shap:PPE").mean())
    assert_frame_equal(pl.read_parquet(tmp_path / "out.speakers.parquet")[means.columns], means)


def test_a_speaker_who_lost_every_recording_is_still_listed(client, model):
    frame = oxford_like(4)
    frame[3, "PPE"] = 0.0
    study = client.post("/v1/screen/batch", content=frame.write_csv()).json()
    assert study["unscreened_speakers"] == ["s1"]
    lost = model.screen_table(frame, level="speakers").row(1, named=True)
    assert (lost["call"], lost["recordings"], lost["rejected"]) == (None, 0, 1)
    assert model.screen_table(frame[3:])["error"].str.contains("PPE is 0").to_list() == [True]


def test_frames_come_back_as_the_kind_that_went_in(model):
    frame = oxford_like(5)
    theirs = pd.DataFrame(frame.to_dict(as_series=False), index=[9, 3, 3, 1, 0])
    theirs["HNR"] = theirs["HNR"].astype("Float64")
    theirs.iloc[4, theirs.columns.get_loc("HNR")] = pd.NA
    result = model.screen_table(theirs)
    assert result.index.equals(theirs.index)
    assert result["risk"].tolist()[:4] == model.screen_table(frame)["risk"].to_list()[:4]
    assert "HNR is missing" in result["error"].iloc[4]
    assert model.screen_table(theirs.set_index("id"))["id"].tolist() == frame["id"].to_list()
    assert model.screen_table(frame.clear()).schema == model.screen_table(frame).schema
    with pytest.raises(InputError, match="pandas or polars"):
        model.screen_table(frame.to_dicts())


def test_every_output_format_holds_the_same_results(table, client):
    for suffix in ("csv", "xlsx", "parquet"):
        assert (
            run("voicescreen", "screen", table, "-o", table.with_name(f"out.{suffix}")).returncode
            == 0
        )
    book = openpyxl.load_workbook(table.with_name("out.xlsx"))
    for level, stem, count in (("recordings", "out", 9), ("speakers", "out.speakers", 3)):
        expected = pl.read_parquet(table.with_name(f"{stem}.parquet"))
        assert len(expected) == count
        assert sum(name.startswith(("shap:", "lime:")) for name in expected.columns) == 32
        text = table.with_name(f"{stem}.csv").read_bytes()
        assert pl.read_csv(text, schema=expected.schema).equals(expected)
        served = client.post(
            f"/v1/screen/batch?level={level}",
            content=table.read_bytes(),
            headers={"Accept": "text/csv"},
        )
        assert served.content == text
        header, *rows = book[level].values
        width = len(expected.columns)
        results = pl.DataFrame([row[:width] for row in rows], expected.schema, orient="row")
        assert_frame_equal(results, expected)
        assert list(header[:width]) == expected.columns


def test_users_text_never_becomes_a_formula_or_acts_on_the_terminal(table, client):
    ids = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "{=A1}", "x;=A1", "[red]a", "\x1b[2Jb", "007"]
    oxford_like(9).with_columns(id=pl.Series(ids)).write_csv(table)
    served = client.post(
        "/v1/screen/batch", content=table.read_bytes(), headers={"Accept": "text/csv"}
    )
    assert pl.read_csv(io.BytesIO(served.content), schema_overrides=TEXT)["id"].to_list() == [
        *("'=1+1", "'+A1", "'-2+3", "'@SUM(A1)", "{=A1}", "x;'=A1", *ids[6:])
    ]
    run("voicescreen", "screen", table, "-o", table.with_suffix(".xlsx"))
    cells = openpyxl.load_workbook(table.with_suffix(".xlsx"))["recordings"]["B"][1:]
    assert {cell.data_type for cell in cells} == {"s"}
    assert [cell.value for cell in cells[:7]] == ids[:7]
    shown = run("voicescreen", "screen", table).stdout
    assert "[red]a" in shown
    assert "\x1b" not in shown


def test_output_never_replaces_the_input_and_appears_whole_or_not_at_all(table):
    before = table.read_bytes()
    beside = table.with_name("out.speakers.csv")
    beside.symlink_to(table)
    for output in (table, table.with_name("out.csv")):
        result = run("voicescreen", "screen", table, "-o", output)
        assert (result.returncode, "also an input" in result.stderr) == (1, True)
    beside.unlink()
    broken, earlier = table.with_name("broken.csv"), table.with_name("out.csv")
    broken.write_text("a,b\n1,2\n")
    earlier.write_text("earlier")
    result = run("voicescreen", "screen", table, broken, "-o", earlier)
    assert (result.returncode, "broken.csv" in result.stderr) == (1, True)
    assert (table.read_bytes(), earlier.read_text()) == (before, "earlier")
    assert {path.name for path in table.parent.iterdir()} == {"study.csv", "broken.csv", "out.csv"}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_command_leaves_no_file(tmp_path, stop):
    oxford_like(20_000).write_csv(tmp_path / "in.csv")
    command = [sys.executable, "-m", "voicescreen", "screen", "in.csv", "-o", "out.xlsx"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: any(path.stat().st_size for path in tmp_path.glob(".*/*")))
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 128 + stop
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_the_terminal_shows_tables_bars_and_rejections(table, example):
    single = table.with_name("one.json")
    single.write_text(json.dumps(example))
    result = run("voicescreen", "screen", single, "--model", "oxford-pitch")
    assert result.returncode == 0
    shown = " ".join(result.stdout.split())
    assert all(text in shown for text in ("Refer for follow-up", "█", "not a diagnosis"))
    single.write_text(json.dumps(example | {"PPE": 0}))
    result = run("voicescreen", "screen", table, single)
    assert result.returncode == 3
    shown = " ".join(result.stdout.split())
    assert all(text in shown for text in ("9 recordings", "3 speakers", "row 1: PPE is 0"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv"], "No such file"),
        (["."], "holds no WAV"),
        (["study.csv", "--person", "P1"], "are for audio"),
        (["study.csv", "-o", "out.doc"], "End it with .csv"),
        (["study.csv", "--speaker", "who"], "no column 'who'"),
        (["study.csv", "--prevalence", "5"], "less than 1"),
        (["study.csv", "--model", "vowel"], "no column for"),
    ],
)
def test_mistakes_on_the_command_line_are_explained(table, arguments, cause):
    result = run("voicescreen", "screen", *arguments, cwd=table.parent)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr
