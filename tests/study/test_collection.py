"""From folders, file names and a sheet of people to a table."""

import io
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.audio.synthetic import encode, vowel
from tests.servers import run
from voicescreen import InputError, audio
from voicescreen.collection import Naming, list_recordings
from voicescreen_training.cohort import Columns, read_cohort

LAYOUTS = ["{id}_{take}", "{id}_take{take}", "{id}/{take}", "{day}_{id}_t{take}", "{take}_{id}"]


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


def test_a_sheet_is_joined_by_a_whole_part_of_the_name_and_says_how(tmp_path, capsys):
    names = ["007_a.wav", "s1_take 2.wav", "S10_a.wav", "S10 b_a.wav", "S10S_a.wav", "S99.wav"]
    people = "Clinic list\nNo;Age;Patient\n1;70;S01\n2;71;S10\n3;72;S10 b\n4;73;7\n5;74;S11\n"
    found = listed(tmp_path, [*names, ".Trash-1000/files/S1_bad.wav"], people=people)
    assert found["speaker", "Age"].rows() == [
        *(("7", "73"), ("S10 b", "72"), (None, None), ("S10", "71"), (None, None), ("S01", "70"))
    ]
    said = capsys.readouterr().err
    assert all(each in said for each in ("'Patient'", "{Patient}_*", "S99.wav", "S11"))


@pytest.mark.parametrize(
    ("names", "people", "ages"),
    [
        ("101/1 101/2 102/1", "No,ID,age 1,101,61 2,102,62", ["61", "61", "62"]),
        ("F1_1 F1_2 F1-2_1", "id,age F1,61 F1-2,62", ["62", "61", "61"]),
        ("03_05_2024_101", "No,Patient,age 3,103,63 4,101,61", ["61"]),
        ("PD_01_a PD_02_a", "No,Patient,age 1,PD_02,62 2,PD_01,61", ["61", "62"]),
        ("May/S1_a June/S1_a", "id,age S1,61", ["61", "61"]),
    ],
)
def test_where_two_readings_fit_it_prints_a_pattern_that_settles_it(tmp_path, names, people, ages):
    files, people = [f"{each}.wav" for each in names.split()], people.replace(" ", "\n")
    with pytest.raises(InputError) as caught:
        listed(tmp_path, files, people=people)
    found = []
    for pattern in re.findall(r"--names '(.*?)'", str(caught.value)):
        with suppress(InputError):
            found.append(listed(tmp_path, files, pattern, people)["age"].to_list())
    assert ages in found


@pytest.mark.parametrize(
    ("ending", "pattern"),
    [(".wav", None), (".wav", "{speaker}"), (".wav", "{group}/{speaker}"), ("/a.wav", None)],
)
def test_one_id_in_two_groups_stops_even_under_a_pattern(tmp_path, ending, pattern):
    files = [f"{each}{ending}" for each in ("PD/01", "PD/02", "HC/01")]
    with pytest.raises(InputError, match="stands in the folders HC, PD"):
        listed(tmp_path, files, pattern, "id,age\n1,61\n2,62")


@pytest.mark.parametrize(
    "people",
    [
        "Record ID,age,Complete?,Complete?,path\n101,71,yes,no,x\n102,68,no,no,y",
        "record_id,event,age,updrs\n101,base,71,\n101,later,,22\n102,base,68,\n102,later,,0",
    ],
)
def test_columns_that_are_not_used_cannot_stop_a_sheet(tmp_path, people):
    found = listed(tmp_path, ["101_a.wav", "102_a.wav"], people=people)
    assert found["speaker", "age"].rows() == [("101", "71"), ("102", "68")]


def test_a_detail_on_which_a_persons_rows_disagree_is_not_chosen(tmp_path, capsys):
    found = listed(tmp_path, ["S1.wav", "S2.wav"], people="id,ill\nS1,yes\nS1,no\nS2,no")
    assert (found["ill"].to_list(), "empty: ill" in capsys.readouterr().err) == ([None, "no"], True)


@st.composite
def clinics(draw):
    """Files, whose each one is, and a sheet in which `who` tells the people apart."""
    count, restarts = draw(st.integers(2, 6)), draw(st.booleans())
    form = draw(st.sampled_from(["{}", "{:02}", "10{}", "P{}", "F{}-2", "PD_{:02}"]))
    layout = draw(st.sampled_from(LAYOUTS))
    owners, rows = {}, []
    for who in range(count):
        group, name = ("PD", "HC")[who % 2], form.format(1 + (who // 2 if restarts else who))
        for take in range(1, draw(st.integers(2, 3))):
            day = f"{draw(st.integers(1, 6)):02}{draw(st.sampled_from('-_'))}05"
            owners[f"{group}/{layout.format(id=name, take=take, day=day)}.wav"] = f"w{who}"
        if group == "PD" or not restarts:
            rows.append(f"{name},w{who}")
    rows = draw(st.permutations(rows))[: max(len(rows) - draw(st.integers(0, 1)), 1)]
    if draw(st.booleans()):
        return owners, "\n".join(["Patient,who", *rows])
    return owners, "\n".join(["No,Patient,who", *(f"{n},{e}" for n, e in enumerate(rows, 1))])


def test_no_recording_ever_gets_another_persons_row(tmp_path_factory):
    joined = []

    @settings(max_examples=400)
    @given(clinics())
    def check(clinic):
        owners, people = clinic
        with suppress(InputError):
            found = listed(tmp_path_factory.mktemp("clinic"), owners, people=people)["who"]
            expected = [owners[name] for name in sorted(owners, key=Path)]
            for got, own in zip(found, expected, strict=True):
                assert got in (own, None), clinic
            joined.append(clinic)

    check()
    assert len(joined) > 20


def test_a_pattern_finds_an_id_that_stands_elsewhere(tmp_path):
    found = listed(tmp_path, ["2024_S1.wav", "2025_S2.wav"], "*_{speaker}", "id,sex\nS01,f\n")
    assert found["speaker", "sex"].rows() == [("S01", "f"), ("S2", None)]


@pytest.mark.parametrize(
    ("pattern", "people", "message"),
    [
        ("{speaker}-*", None, "2 of 2 names do not fit"),
        ("speaker", None, "parts in braces"),
        ("{folder}_*", None, "column folder already"),
        ("{codec}_*", None, "column codec already"),
        (None, "id,age\nZ,60\n", "No column holds an id"),
        (None, "id,age\n1,60\n01,61\n2,62\n", "may be one person"),
        (None, "No,Study id\n1,PD01\n2,HC01\n", "for the column No"),
        (None, "id,age,sex,site\n1,60,F,Bari\n2,M,Bari\n3,61,F,Bari\n", "row 3: The row has fewer"),
        (None, "row,id\n1,2\n2,1\n", "for the column row, or"),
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
    assert (cohort.ids, cohort.target.tolist()) == (["=1", "@a"], [1, 0])
    assert cohort.covariates["codec"].tolist() == ["aac", "pcm_s16le"]
    assert cohort.covariates["sample_rate_hz"].min() >= 16_000
