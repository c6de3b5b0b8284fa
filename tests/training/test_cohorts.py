"""A clinic's own table: what is left out, what stops the fit, and what comes of it."""

import hashlib
import os
import re
import threading

import joblib
import numpy as np
import polars as pl
import pytest

import voicescreen
from tests.servers import run_apart, run_train, serving
from tests.synthetic import cohort
from tests.workbooks import delimited
from voicescreen import InputError
from voicescreen.common.card import read_card, render_card
from voicescreen.common.files import write_folder
from voicescreen_training.cohort import Columns, read_cohort
from voicescreen_training.fitting.procedure import Recipe
from voicescreen_training.reports.folder import fitted_files
from voicescreen_training.reports.paper import tables
from voicescreen_training.training import train

TABLE = cohort()
MEASURES = TABLE.columns[2:]
ROW = pl.int_range(pl.len())
PERSON = ROW // 3


@pytest.fixture
def read(tmp_path):
    def read(frame, **roles):
        frame.write_csv(tmp_path / "cohort.csv")
        return read_cohort(tmp_path / "cohort.csv", Columns("who", "ill", **roles))

    return read


def fit(read_in, **recipe):
    return train(read_in, Recipe(repeats=1, **recipe), jobs=1)


def test_ids_counters_and_text_are_left_out_with_reasons(read):
    found = read(
        TABLE.with_columns(
            line=ROW + 100,
            n=ROW % 3 + 1,
            code=PERSON * 37 % 101,
            RecordingID=ROW * 7919 % 1009,
            comment=pl.lit("fine"),
            fixed=1.5,
            timestamp=ROW * 31 % 17 + 0.25,
            振幅=ROW * 13 % 11,
            AgeInYears=PERSON + 0.5,
            pulses=ROW * 31 % 17 * 3 + 200,
        ),
        exclude=["DELTA"],
    )
    assert found.features == ["alpha", "beta", "gamma", "振幅", "pulses"]
    assert {name: reason.split()[1] for name, reason in found.left_out.items()} == {
        "line": "numbers",
        "n": "counts",
        "code": "identifies",
        "RecordingID": "name",
        "comment": "holds",
        "fixed": "has",
        "timestamp": "name",
        "AgeInYears": "is",
        "delta": "was",
    }


@pytest.mark.parametrize(("name", "written"), [("HNR", "{} dB"), ("spread1", "({})")])
def test_a_known_measure_written_as_text_throughout_is_not_passed_over(read, name, written):
    table = TABLE.with_columns(pl.format(written, ROW + 0.5).alias(name))
    with pytest.raises(InputError, match=f"{name} is '.?0.5"):
        read(table)
    assert name in read(table, exclude=[name]).left_out


@pytest.mark.parametrize(
    ("names", "positive"),
    [
        (["HC", "PD"], None),
        (["false", "TRUE"], None),
        (["2", "1"], "1"),
        (["-", "+"], None),
        (["none", "tremor"], "Tremor"),
    ],
)
def test_labels_in_words_mean_the_same(read, names, positive):
    worded = TABLE.with_columns(pl.col("ill").replace_strict([0, 1], names))
    assert read(worded, positive=positive).target.tolist() == TABLE["ill"].to_list()


def change(column, row, value):
    return TABLE.with_columns(
        pl.when(row == ROW).then(pl.lit(value)).otherwise(column).alias(column)
    )


STOPS = {
    "--exclude 'updrs'": (TABLE.with_columns(updrs=pl.col("ill") * 20 + pl.col("gamma")), {}),
    "'person000' has recordings with both labels": (change("ill", 1, 0), {}),
    "In row 7: beta is missing": (change("beta", 5, None), {}),
    "In row 7: beta is '?'": (change("beta", 5, "?"), {}),
    "In row 7: who is empty": (change("who", 5, None), {}),
    "In row 7: who is empty, or holds a word": (change("who", 5, "N/A"), {}),
    "In row 7: beta is -1": (change("beta", 5, -1), {}),
    "In row 7: PPE is -1": (change("beta", 5, -20).with_columns(PPE=pl.col("beta") / 20), {}),
    "as a percentage, the value is 0.01": (
        change("beta", 5, 1000).with_columns((pl.col("beta") / 1000).alias("MDVP:Jitter(%)")),
        {},
    ),
    "as milliseconds": (
        TABLE.with_columns(jitter_abs=pl.col("beta") * pl.when(ROW < 9).then(5e-6).otherwise(5e-3)),
        {},
    ),
    "under two speakers: 'person000' and 'copy'": (
        pl.concat([TABLE, TABLE[:1].with_columns(who=pl.lit("copy"))]),
        {},
    ),
    "No recording could be measured": (
        TABLE.select("who", "ill", hz=ROW % 2, path=pl.lit("a.wav")),
        {},
    ),
    "none of the candidates": (TABLE.with_columns(extractor=pl.lit("voicescreen-vowel/1")), {}),
    "may be one speaker": (change("who", 5, "Person001"), {}),
    "names files": (TABLE.with_columns(pl.format("{}-{}x.wav", "who", ROW)), {}),
    "'person001' and 'person1'": (change("who", 5, "person1"), {}),
    "In row 7: beta is -999": (change("beta", 5, -999), {}),
    "In row 7: age is 999": (TABLE.with_columns(age=50 + PERSON + 948 * (ROW == 5)), {}),
    "In row 7: age is -1": (TABLE.with_columns(age=50 + PERSON - 52 * (ROW == 5)), {}),
    "In row 7: beta has no value": (change("beta", 5, 1e200), {}),
    "the healthy with --negative": (change("ill", 0, "ET"), {"positive": "1"}),
    "stands in two groups": (change("ill", 0, 2), {"positive": "1", "negative": "0"}),
    "In row 7: HNR is 0": (change("beta", 5, 0).rename({"beta": "HNR"}), {}),
    "may separate thousands": (TABLE.with_columns(f1=pl.format("1,{}", ROW + 100)), {}),
    "dates written as 2024": (TABLE.with_columns(day=pl.lit("20-01-24")), {"time": "day"}),
    "11, where 12 are needed": (cohort(patients=11), {}),
    "too few healthy speakers": (cohort(healthy=3), {}),
    "needs a yes/no label": (change("ill", 0, 2), {}),
    "with --positive": (TABLE.with_columns(pl.col("ill") + 1), {}),
    "both kinds of speaker": (TABLE.with_columns(ill=1), {}),
    "name recordings or visits": (TABLE.with_columns(pl.format("{}_take{}", "who", ROW % 3)), {}),
    "cannot be a feature": (TABLE.with_columns(take=ROW % 3), {"features": ["take"]}),
    "no column 'epsilon'": (TABLE, {"exclude": ["epsilon"]}),
    "could both be": (TABLE.with_columns(ALPHA=pl.col("beta") ** 2), {}),
    "another site too": (TABLE.with_columns(site=ROW % 2), {"site": "site"}),
    "only one kind of speaker": (TABLE.with_columns(site="ill"), {"site": "site"}),
    "mixes measures": (TABLE.with_columns(extractor=ROW % 2), {}),
}


@pytest.mark.parametrize("message", STOPS)
def test_a_table_that_would_mislead_stops_the_fit(read, message):
    frame, roles = STOPS[message]
    with pytest.raises(InputError, match=re.escape(message)):
        fit(read(frame, **roles))


@pytest.mark.parametrize("name", ["controls", "IsHealthy", "no_disease", "HC", "Kontrollgruppe"])
def test_a_yes_in_a_column_that_names_health_is_not_taken_for_disease(tmp_path, name):
    table = tmp_path / "cohort.csv"
    TABLE.select("who", *MEASURES, (1 - pl.col("ill")).alias(name)).write_csv(table)
    with pytest.raises(InputError, match="--positive"):
        read_cohort(table, Columns("who", name))
    assert read_cohort(table, Columns("who", name, "0")).target.tolist() == TABLE["ill"].to_list()


def test_every_faulty_cell_is_reported_at_once_and_can_be_dropped_with_a_count(read):
    frame = TABLE.cast(pl.String)
    frame[3, "alpha"] = frame[40, "alpha"] = frame[9, "who"] = None
    frame[4, "beta"], frame[5, "gamma"] = "#DIV/0!", "-999"
    with pytest.raises(InputError) as caught:
        read(frame)
    assert [each.message.partition(". ")[0] for each in caught.value.problems[:-1]] == [
        "In rows 5, 42: alpha is missing",
        "In row 6: beta is '#DIV/0!', which is a spreadsheet's error",
        "In row 7: gamma is -999, which usually marks an unknown value.",
        "In row 11: who is empty, or holds a word such as NA",
    ]
    kept = read(frame, drop_incomplete=True)
    assert kept.flow.drop_nulls("reason")["row"].to_list() == [5, 6, 7, 11, 42]
    assert len(kept.values) == 103
    card = fitted_files(fit(kept), "dropped")["card.md"].decode()
    assert "| In the table | patients | 60 | 20 |" in card
    assert "a missing or impossible value | patients | 5 | 1 |" in card
    assert "| Analysed | patients | 55 | 19 |" in card


@pytest.mark.parametrize("shape", ["baseline rows", "first row only"])
def test_details_that_are_given_once_hold_for_all_of_a_speakers_rows(read, shape):
    whole = TABLE.with_columns(age=PERSON * 7 % 30 + 50)
    if shape == "baseline rows":
        baseline = whole.unique("who").select("who", "ill", "age", moca=ROW % 7 + 20)
        enrolled = pl.DataFrame({"who": "late", "ill": 1})
        frame = pl.concat([baseline, whole.drop("ill", "age"), enrolled], how="diagonal_relaxed")
    else:
        frame = whole.with_columns(pl.when(ROW % 3 == 0).then(pl.col("ill", "age")))
    found, expected = read(frame), read(whole)
    assert found.features == expected.features
    for part in ("values", "target", "speakers"):
        np.testing.assert_array_equal(getattr(found, part), getattr(expected, part))
    np.testing.assert_array_equal(found.covariates["age"], expected.covariates["age"])
    apart = tables.flow(found).filter(pl.col("stage").str.contains("details"))
    expected = (37, 1) if shape == "baseline rows" else (0, 0)
    assert apart["recordings", "speakers"].sum().row(0) == expected


def test_a_row_that_lost_every_measure_is_a_fault_and_no_baseline_row(read):
    with pytest.raises(InputError, match=r"In row 7: alpha is missing.* with beta, gamma, delta"):
        read(TABLE.with_columns(pl.when(ROW != 5).then(pl.col(MEASURES))))


@pytest.mark.parametrize(
    "covariate",
    [
        (pl.col("ill") * 20 + PERSON % 9).alias("age"),
        pl.col("ill").replace_strict({0: "F", 1: "M"}).alias("sex"),
    ],
)
def test_a_covariate_with_a_gap_is_checked_on_the_other_speakers(read, covariate):
    training = fit(read(TABLE.with_columns(pl.when(PERSON > 0).then(covariate))))
    [found] = training.spec.evidence.covariates
    assert (found.speakers, found.auc_alone.value, found.predicts_label) == (35, 1, True)
    assert found.name in training.warnings[0]


def test_an_audio_table_trains_on_its_tasks_candidates_and_is_checked_for_equipment(read):
    frame = TABLE.select(
        "who",
        "ill",
        extractor=pl.lit("voicescreen-vowel/1"),
        pitch_tremor_db="alpha",
        hnr_db="beta",
        MoCA=pl.col("gamma") - pl.col("ill"),
        codec=pl.when(PERSON < 12).then(pl.lit("aac")).otherwise(pl.lit("flac")),
        noise_floor_db=-pl.col("delta"),
    )
    training = fit(read(frame))
    assert [each.name for each in training.spec.features] == ["pitch_tremor_db"]
    [warning] = training.warnings
    assert warning.startswith("The equipment predicts the label: codec")
    assert "no candidates" in fit(read(frame, features=["hnr_db"])).warnings[1]


def test_totals_and_repeated_recordings_are_set_aside_as_in_screening(read):
    named = TABLE.with_columns(id=pl.format("r{}", ROW))
    totals = named.select(pl.lit("All").alias("who"), pl.exclude("who", "id").sum())
    for frame, because in (
        (totals, "sums up other rows: row 110"),
        (named[:2], "recording: rows 110, 111"),
    ):
        found = read(pl.concat([named, frame], how="diagonal"))
        np.testing.assert_array_equal(found.values, read(named).values)
        assert because in found.omissions[0]


@pytest.mark.parametrize("lost", ["note", "beta", "age"])
def test_a_short_row_among_whole_ones_is_a_fault(tmp_path, lost):
    frame = TABLE.with_columns(age=50 + PERSON % 30, visits=PERSON % 7 + 60, note=pl.lit("hoarse"))
    grid = [frame.columns, *map(list, frame.rows())]
    del grid[5][frame.columns.index(lost)]
    (path := tmp_path / "cohort.csv").write_text(delimited(grid))
    columns = Columns("who", "ill", exclude=["visits"])
    with pytest.raises(InputError, match="In row 6: The row has fewer cells"):
        read_cohort(path, columns)


def test_a_pipe_is_read_once_and_hashed_rightly(tmp_path):
    content, pipe = TABLE.write_csv().encode(), tmp_path / "pipe"
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_bytes, args=[content], daemon=True).start()
    assert read_cohort(pipe, Columns("who", "ill")).sha256 == hashlib.sha256(content).hexdigest()


def test_a_measure_that_the_user_vouches_for_is_kept(read):
    frame = TABLE.with_columns(updrs=pl.col("ill") * 20 + pl.col("gamma"))
    assert "updrs" in [each.name for each in fit(read(frame, allow=["UPDRS"])).spec.features]


def test_a_site_of_two_people_can_be_held_out(read):
    frame = cohort(30, 30, effect=0.2).with_columns(
        clinic=pl.when(PERSON % 30 == 0).then(2).otherwise(PERSON % 2),
        **{
            name: pl.when(PERSON % 30 == 0).then(ROW % 3 + 9.5).otherwise(name) for name in MEASURES
        },
    )
    tiny = fit(read(frame, site="clinic")).spec.evidence.held_out_sites[2]
    assert (tiny.patients, tiny.healthy, tiny.recording.calibration_slope) == (1, 1, None)


@pytest.mark.parametrize("copies", [1, 2])
def test_a_cohort_without_real_repeats_gives_no_retake_interval(read, copies):
    model = voicescreen.Model("own", fit(read(pl.concat([cohort(takes=1)] * copies))).spec, "0")
    assert model.screen(model.spec.examples["patient-like"]).retake_interval is None
    assert model.screen_table(TABLE)["retake_low"].is_null().all()


def test_the_smallest_cohort_that_is_let_in_can_be_fitted(read):
    training = fit(read(cohort(patients=12, healthy=4, takes=1, effect=0.5)))
    assert training.spec.evidence.healthy == 4


def test_holding_out_sites_exposes_a_measure_that_reflects_equipment(read):
    site = PERSON % 2
    frame = cohort(30, 30, effect=0.6).with_columns(
        clinic=site, hum=pl.col("delta") + (2 * site - 1) * pl.col("ill") * 3, age=PERSON * -1.0
    )
    training = fit(read(frame, site="clinic", exclude=["delta"]))
    evidence = training.spec.evidence
    assert "hum" in training.left_out["its direction reverses between sites"]
    assert [each.site for each in evidence.held_out_sites] == ["0", "1"]
    assert all(
        "hum" in each.features and each.speaker.auc.value < 0.4 for each in evidence.held_out_sites
    )
    assert not evidence.beats_chance
    age = next(each for each in evidence.covariates if each.name == "age")
    assert age.auc_alone.value == 1
    assert age.adjusted.pairs < 30 * 30 / 20
    assert [(each.patients, each.healthy) for each in age.subgroups] == [(0, 30), (30, 0)]


def test_a_known_name_in_another_unit_is_not_held_to_the_catalogue(read, tmp_path):
    name = "<b>x</b>|$\\a$[y](z)"
    training = fit(read(TABLE.rename({"alpha": "Jitter(%)", "beta": name})), keep=2)
    write_folder(tmp_path / "odd", fitted_files(training, "odd"))
    assert voicescreen.load(tmp_path / "odd").screen({"jitter": 11.0, name: 10.0}).warnings == []
    page = render_card("odd", read_card(tmp_path / "odd"))
    assert "<td>&lt;b&gt;x&lt;/b&gt;|$\\a$[y](z)</td>" in page


def test_the_same_data_and_seed_give_the_same_file_which_holds_no_speaker(clinic_folder, tmp_path):
    table = clinic_folder.parent / "cohort.csv"
    options = "--speaker who --label ill --repeats 1 --jobs 2".split()
    result = run_apart("voicescreen-train", "fit", table, *options, "--out", tmp_path / "again")
    assert "Left out, because it is a covariate, reported apart: age, sex" in result.stdout
    text = (clinic_folder / "model.json").read_text()
    assert (tmp_path / "again/model.json").read_text() == text
    assert "<h1>Model card: clinic</h1>" in (clinic_folder / "card.html").read_text()
    assert "person0" not in text + (clinic_folder / "card.md").read_text()


def test_an_own_model_is_served_with_a_typed_route_both_explanations_and_its_card(clinic_folder):
    model = voicescreen.load(clinic_folder)
    values = TABLE.select(model.features).to_numpy() * 1.1
    with serving("--models", clinic_folder) as server:
        document = server.client.get("/openapi.json").json()
        assert document["components"]["schemas"]["Measures-clinic"]["required"] == model.features
        row = dict(zip(model.features, values[0], strict=True))
        answer = server.client.post("/v1/models/clinic/screen", json=row).json()
        assert len(answer["shap"]["contributions"]) == len(answer["lime"]["weights"]) == 4
        assert "sex f" in server.client.get("/v1/models/clinic/card").text
    fitted = joblib.load(clinic_folder / "pipeline.joblib").predict_proba(values)
    assert answer["risk"] == pytest.approx(fitted[0, 1], abs=1e-9)
    np.testing.assert_allclose(model.to_sklearn().predict_proba(values), fitted, rtol=0, atol=1e-9)


def test_the_sakar_file_trains_as_it_is_and_is_served(cohorts, tmp_path):
    table = cohorts / "sakar2018/pd_speech_features.csv"
    options = "--speaker id --label class --repeats 1".split()
    assert run_train("fit", table, *options, "--out", tmp_path / "sakar").returncode == 0
    evidence = voicescreen.load(tmp_path / "sakar").spec.evidence
    assert evidence.speaker.auc.value >= 0.84
    assert evidence.recording.sensitivity.value >= 0.90
    assert 0.92 <= evidence.retake_coverage.value <= 0.98
    with serving("--models", tmp_path) as server:
        route = "/v1/models/sakar/screen/batch?speaker=id&explain=none"
        study = server.client.post(route, content=table.read_bytes()).json()
    assert (len(study["recordings"]), len(study["speakers"])) == (756, 252)
