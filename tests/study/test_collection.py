"""From folders, file names and a sheet of people to a table."""

import io

import numpy as np
import polars as pl
import pytest

from tests.audio.synthetic import encode, vowel
from tests.servers import run
from voicescreen import InputError, audio
from voicescreen.collection import Naming, list_recordings
from voicescreen_training.cohort import Columns, read_cohort


def listed(root, names, pattern=None, people=None, sources=(".",)):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    sheet = root.with_suffix(".csv")
    sheet.write_text(people or "")
    naming = Naming(pattern, sheet if people else None)
    return list_recordings([root / each for each in sources], naming).columns.drop("path")


@pytest.mark.parametrize("sources", [(".",), ("HC", "PD")])
def test_folders_and_names_become_columns(tmp_path, sources):
    names = ["HC/01/a_1.wav", "PD/01/a_1.WAV", "PD/01/a_2.wav"]
    found = listed(tmp_path, names, "{speaker}/{speaker}/*_{take}", sources=sources)
    assert found.rows() == [("HC", "HC-01", "1"), ("PD", "PD-01", "1"), ("PD", "PD-01", "2")]


def test_a_sheet_is_joined_by_the_id_that_starts_a_name(tmp_path, capsys):
    names = ["007_1.wav", "s1 take 2.wav", "S10_1.wav", "S10_b_1.wav", "S99.wav"]
    people = "Clinic list\nNo;Age;Patient\n1;70;S01\n2;71;S10\n3;72;S10 b\n4;73;7\n5;74;S11\n"
    found = listed(tmp_path, names, people=people)
    assert found["speaker", "Age"].rows() == [
        *(("7", "73"), ("S10", "71"), ("S10 b", "72"), (None, None), ("S01", "70"))
    ]
    said = capsys.readouterr().err
    assert ("S99.wav" in said, "S11" in said) == (True, True)


def test_a_pattern_finds_an_id_that_stands_elsewhere(tmp_path):
    found = listed(tmp_path, ["2024_S1.wav", "2025_S2.wav"], "*_{speaker}", "id,sex\nS01,f\n")
    assert found["speaker", "sex"].rows() == [("S01", "f"), ("S2", None)]


@pytest.mark.parametrize(
    ("pattern", "people", "message"),
    [
        ("{speaker}-*", None, "2 of 2 names do not fit"),
        ("speaker", None, "parts in braces"),
        ("{folder}_*", None, "column folder already"),
        (None, "id,age\nA,60\n", "No column holds the ids"),
        (None, "id,age\n1,60\n1,61\n2,62\n", "'1' more than once"),
        (None, "id,age\n1,60\n01,61\n2,62\n", "may be one person"),
        (None, "No,Study id\n1,PD01\n2,HC01\n", "only counts the rows"),
        (None, "id,age,sex,site\n1,60,F,Bari\n2,M,Bari\n", "Row 3 has fewer cells"),
        (None, "row,id\n1,2\n2,1\n", "could each hold the ids"),
    ],
)
def test_what_is_unclear_stops_before_anything_is_measured(tmp_path, pattern, people, message):
    with pytest.raises(InputError, match=message):
        listed(tmp_path, ["1_a.wav", "2_a.wav"], pattern, people)


def test_the_noise_floor_is_that_of_the_noise_that_was_added():
    voice = np.pad(vowel(), 16_000)
    hiss = np.random.default_rng(0).normal(0, 1, len(voice))
    quiet, noisy = (audio.hear(encode(voice + hiss * size)).equipment for size in (1e-4, 1e-3))
    assert noisy.noise_floor_db - quiet.noise_floor_db == pytest.approx(20, abs=3)


@pytest.mark.parametrize("labels", [("+", "-"), ("+ve", "-ve")])
def test_the_output_of_measure_is_read_back_unchanged(tmp_path, labels):
    (tmp_path / "a.m4a").write_bytes(encode(vowel(seed=1), kind="m4a"))
    (tmp_path / "b.wav").write_bytes(encode(vowel(seed=2, tremor=30)))
    manifest = pl.DataFrame({"path": ["a.m4a", "b.wav"], "who": ["=1", "@a"], "pd": labels})
    manifest.write_csv(tmp_path / "list.csv")
    written = run("voicescreen", "measure", "list.csv", cwd=tmp_path).stdout
    assert pl.read_csv(io.StringIO(written))["who"].to_list() == ["'=1", "'@a"]
    (tmp_path / "measures.csv").write_text(written)
    cohort = read_cohort(tmp_path / "measures.csv", Columns("who", "pd"))
    assert (cohort.identities.speakers, cohort.target.tolist()) == (["=1", "@a"], [1, 0])
    assert cohort.covariates["codec"].tolist() == ["aac", "pcm_s16le"]
    assert cohort.covariates["sample_rate_hz"].min() >= 16_000
